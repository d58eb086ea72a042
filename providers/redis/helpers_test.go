package redis_test

import (
	"keyplan/providers/providertest"
	"keyplan/providers/redis/enginetest"
)

type database = enginetest.Database

var (
	must            = providertest.Must
	open            = enginetest.Open
	start           = enginetest.Start
	repeat          = enginetest.Repeat
	as              = enginetest.As
	rowsOf          = enginetest.RowsOf
	wantLines       = enginetest.WantLines
	wantError       = enginetest.WantError
	firstReading    = enginetest.FirstReading
	scanAll         = enginetest.ScanAll
	countsOf        = enginetest.CountsOf
	shapesOf        = enginetest.ShapesOf
	search          = enginetest.Search
	wantInterrupted = enginetest.WantInterrupted
	readValue       = enginetest.ReadValue
	lastReport      = enginetest.LastReport
	exportAll       = enginetest.ExportAll
	exportFile      = enginetest.ExportFile
	listed          = enginetest.Listed
	importAll       = enginetest.ImportAll
	everyType       = enginetest.EveryType
)

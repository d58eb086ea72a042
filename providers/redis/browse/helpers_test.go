package browse_test

import (
	"keyplan/providers/providertest"
	"keyplan/providers/redis/enginetest"
)

var (
	must            = providertest.Must
	open            = enginetest.Open
	start           = enginetest.Start
	proxied         = enginetest.Proxied
	repeat          = enginetest.Repeat
	rowsOf          = enginetest.RowsOf
	joined          = enginetest.Joined
	wantLines       = enginetest.WantLines
	wantError       = enginetest.WantError
	firstReading    = enginetest.FirstReading
	scanAll         = enginetest.ScanAll
	countsOf        = enginetest.CountsOf
	shapesOf        = enginetest.ShapesOf
	search          = enginetest.Search
	wantInterrupted = enginetest.WantInterrupted
	readValue       = enginetest.ReadValue
	hasFieldTTLs    = enginetest.HasFieldTTLs
	exportAll       = enginetest.ExportAll
)

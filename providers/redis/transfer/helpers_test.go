package transfer_test

import (
	"keyplan/providers/providertest"
	"keyplan/providers/redis/enginetest"
)

type database = enginetest.Database

var (
	must         = providertest.Must
	open         = enginetest.Open
	start        = enginetest.Start
	proxied      = enginetest.Proxied
	repeat       = enginetest.Repeat
	as           = enginetest.As
	wantLines    = enginetest.WantLines
	wantError    = enginetest.WantError
	search       = enginetest.Search
	hasFieldTTLs = enginetest.HasFieldTTLs
	exportAll    = enginetest.ExportAll
	exportFile   = enginetest.ExportFile
	listed       = enginetest.Listed
	importAll    = enginetest.ImportAll
	everyType    = enginetest.EveryType
)

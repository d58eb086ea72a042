package monitor_test

import (
	"keyplan/providers/providertest"
	"keyplan/providers/redis/enginetest"
)

type database = enginetest.Database

var (
	must       = providertest.Must
	start      = enginetest.Start
	repeat     = enginetest.Repeat
	joined     = enginetest.Joined
	wantLines  = enginetest.WantLines
	lastReport = enginetest.LastReport
)

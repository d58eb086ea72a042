package redis_test

import (
	"testing"

	"keyplan/providers"
	"keyplan/providers/providertest"
	"keyplan/providers/redis"
	"keyplan/providers/redis/redistest"
)

func TestConformance(t *testing.T) {
	providertest.Run(t, providertest.Subject{Engine: redis.Engine, Config: func(t *testing.T) providers.Config { return redistest.Start(t).Config() }})
}

func TestScratchRunsItsSetup(t *testing.T) {
	scratch, err := redis.Engine.Scratch(t.Context(), [][]string{{"HSET", "user:1", "name", "a b"}})
	must(t, err)
	if rows := providertest.Rows(t, scratch, "HGET user:1 name"); rows[0][0] != "a b" {
		t.Errorf("rows = %q", rows)
	}
	must(t, scratch.Close())
	_, err = redis.Engine.Scratch(t.Context(), [][]string{{"SET", "a", "1"}, {"LPUSH", "a", "1"}})
	wantError(t, err, providers.CodeInvalid, "Row 2")
}

package link_test

import (
	"strings"
	"testing"

	"keyplan/providers/providertest"
	"keyplan/providers/redis/link"
	"keyplan/providers/redis/redistest"
)

// Each key of an EXISTS may lie on another of the proxy's servers.
func TestTwemproxyIsAskedForEachKeyOfAnExists(t *testing.T) {
	server := redistest.Start(t)
	server.Run("MSET b 1 c 2")
	l := redistest.Dial(t, redistest.StartTwemproxy(t, server))
	server.Run("CONFIG RESETSTAT")
	replies, err := l.Read(t.Context(), 0,
		link.Keyed("EXISTS", "a", "b", "c"), link.Keyed("exists", "b", "b"), link.Keyed("GET", "c"))
	providertest.Must(t, err)
	if len(replies) != 3 || replies[0].Int() != 2 || replies[1].Int() != 2 || replies[2].Text != "2" {
		t.Errorf("the replies are %+v", replies)
	}
	if stats := server.Run("INFO commandstats").InfoFields()["cmdstat_exists"]; !strings.HasPrefix(stats, "calls=5,") {
		t.Errorf("EXISTS reached the server as %s, want a call for each key", stats)
	}
}

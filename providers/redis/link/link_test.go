package link_test

import (
	"context"
	"strconv"
	"strings"
	"testing"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/providertest"
	"keyplan/providers/redis/link"
	"keyplan/providers/redis/redistest"
)

var must = providertest.Must

func TestWriteWhoseReplyIsLostRunsOnce(t *testing.T) {
	server := redistest.Start(t)
	proxy := redistest.StartProxy(t, server)
	l := redistest.Dial(t, proxy.Config())
	proxy.DropReply("INCR")
	replies, err := l.Write(t.Context(), 0, link.Keyed("INCR", "hits"))
	if providers.CodeOf(err) != providers.CodeOutcomeUnknown || !replies[0].Is(link.Unanswered) || server.Do("GET", "hits").Text != "1" {
		t.Errorf("error = %v, hits = %s", err, server.Do("GET", "hits").Text)
	}
}

func TestReadReconnectsIntoItsDatabase(t *testing.T) {
	server := redistest.Start(t)
	server.Run("SET where zero", "SELECT 9", "SET where nine")
	proxy := redistest.StartProxy(t, server)
	l := redistest.Dial(t, proxy.Config())
	for _, disturb := range []func(){func() {}, proxy.Cut, func() { proxy.DropReply("GET") }} {
		disturb()
		reply, err := l.ReadOne(t.Context(), 9, link.Keyed("GET", "where"))
		if err != nil || reply.Text != "nine" {
			t.Fatalf("reply = %+v, %v", reply, err)
		}
	}
}

func TestHangUpBetweenCommandsMeansNeverSent(t *testing.T) {
	server := redistest.Start(t)
	l := redistest.Dial(t, server.Config())
	conn, err := l.Take(t.Context(), l.Masters()[0], 0)
	must(t, err)
	server.Run("CLIENT KILL TYPE normal")
	redistest.Eventually(t, "the hang-up is seen", conn.Broken)
	if _, err := conn.Do(t.Context(), link.Cmd("INCR", "n")); providers.CodeOf(err) != providers.CodeConnection || link.Sent(err) {
		t.Errorf("error = %v, sent = %v", err, link.Sent(err))
	}
}

func TestCancelEndsBlockedCommandOnServer(t *testing.T) {
	server := redistest.Start(t)
	l := redistest.Dial(t, server.Config())
	conn, err := l.Take(t.Context(), l.Masters()[0], 0)
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() {
		_, err := conn.Do(ctx, link.Cmd("BLPOP", "jobs", "0"))
		ended <- err
	}()
	blocked := func() bool { return server.Do("INFO", "clients").InfoFields()["blocked_clients"] == "1" }
	redistest.Eventually(t, "the command blocks", blocked)
	cancel()
	if err := <-ended; providers.CodeOf(err) != providers.CodeStopped || !link.Sent(err) || err.Error() != "Stopped." {
		t.Errorf("error = %v", err)
	}
	redistest.Eventually(t, "the server lets go", func() bool { return !blocked() })
}

func TestLimitsKeepTrueSizes(t *testing.T) {
	server := redistest.Start(t)
	server.Do("SET", "big", strings.Repeat("é", 1<<20))
	server.Run(`EVAL "for i=1,5000 do redis.call('RPUSH','list',i) end" 0`)
	replies, err := redistest.Dial(t, server.Config()).Read(t.Context(), 0,
		link.Command{Args: []string{"GET", "big"}, MaxText: 101},
		link.Command{Args: []string{"LRANGE", "list", "0", "-1"}, MaxBytes: 6000},
		link.Cmd("MULTI"), link.Cmd("LLEN", "big"), link.Cmd("GET", "none"), link.Cmd("EXEC"))
	must(t, err)
	if big := replies[0]; big.Text != strings.Repeat("é", 50) || big.Size != 2<<20 || !big.Cell().Partial() {
		t.Errorf("big = %+v", big)
	}
	if list := replies[1]; list.Size != 5000 || len(list.Items) < 50 || len(list.Items) > 200 || !list.Cut() || list.At(49).Text != "50" {
		t.Errorf("list holds %d of %d", len(list.Items), list.Size)
	}
	if exec := replies[5]; len(exec.Items) != 2 || !exec.At(0).Is("WRONGTYPE") || exec.At(1).Kind != link.Null {
		t.Errorf("exec = %+v", exec)
	}
}

func TestDescribeTakesOneRoundTrip(t *testing.T) {
	server := redistest.Start(t)
	server.Run("SET s abc PX 9999999999999", "HSET h a 1 b 2")
	proxy := redistest.StartProxy(t, server)
	l := redistest.Dial(t, proxy.Config())
	proxy.RoundTrips()
	infos, err := l.Describe(t.Context(), 0, []string{"s", "h", "none"}, link.WithSizes)
	must(t, err)
	if s, h := infos[0], infos[1]; s.Size != 3 || s.TTLMillis < 9999999000000 || h.Type != inventory.TypeHash || h.Size != 2 || h.TTLMillis != 0 || infos[2].Exists {
		t.Errorf("infos = %+v", infos)
	}
	if trips := proxy.RoundTrips(); trips != 1 {
		t.Errorf("%d round trips", trips)
	}
}

func TestClusterFollowsMovingSlot(t *testing.T) {
	cluster := redistest.StartCluster(t)
	l := redistest.Dial(t, cluster.Config())
	for _, key := range []string{"", "a", "{user}:1", "x{}{y}", "\xff{\x00}"} {
		if want := cluster.Masters[0].Do("CLUSTER", "KEYSLOT", key).Int(); int64(link.Slot(key)) != want {
			t.Errorf("slot of %q = %d, want %d", key, link.Slot(key), want)
		}
	}
	const key = "b" // in the first master's slots
	cluster.Do("SET", key, "moved")
	from, to, slot := cluster.Masters[0], cluster.Masters[1], strconv.Itoa(link.Slot(key))
	fromID, toID := from.Do("CLUSTER", "MYID").Text, to.Do("CLUSTER", "MYID").Text
	read := func() {
		t.Helper()
		if reply, err := l.ReadOne(t.Context(), 0, link.Keyed("GET", key)); err != nil || reply.Text != "moved" {
			t.Fatalf("reply = %+v, %v", reply, err)
		}
	}
	to.Do("CLUSTER", "SETSLOT", slot, "IMPORTING", fromID)
	from.Do("CLUSTER", "SETSLOT", slot, "MIGRATING", toID)
	from.Do("MIGRATE", "127.0.0.1", strconv.Itoa(to.Port), key, "0", "30000")
	read()
	for _, master := range []*redistest.Server{to, from, cluster.Masters[2]} {
		master.Do("CLUSTER", "SETSLOT", slot, "NODE", toID)
	}
	read()
	if l.NodeFor(key) != to.Address() {
		t.Errorf("the key is still routed to %s", l.NodeFor(key))
	}
}

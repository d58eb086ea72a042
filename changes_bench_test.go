package main

import (
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"keyplan/internal/bench"
	"keyplan/internal/journal"
	"keyplan/providers/providertest"
	"keyplan/providers/redis/redistest"
)

// BenchmarkJournal deletes keys and undoes that, through the built program.
func BenchmarkJournal(b *testing.B) {
	server, keys := redistest.Start(b), bench.Scaled(1_000_000)
	for kind, format := range map[string]string{
		"strings": "*3\r\n$3\r\nSET\r\n$16\r\nsession:%08d\r\n$64\r\n%064d\r\n",
		"hashes":  "*6\r\n$4\r\nHSET\r\n$16\r\nsession:%08d\r\n$4\r\nuser\r\n$32\r\n%032d\r\n$5\r\nstate\r\n$6\r\nactive\r\n",
	} {
		var commands strings.Builder
		for i := range keys {
			fmt.Fprintf(&commands, format, i, i*7919)
		}
		server.Run("FLUSHALL", "CONFIG SET slowlog-max-len 10000")
		load := exec.Command("redis-cli", "-p", strconv.Itoa(server.Port), "--pipe")
		load.Stdin = strings.NewReader(commands.String())
		start := time.Now()
		providertest.Must(b, load.Run())
		baseline, state := time.Since(start), "XDG_STATE_HOME="+b.TempDir()

		measure := func(what, target string, left int, args ...string) {
			server.Run("SLOWLOG RESET")
			elapsed, peak := bench.Command(b, "env", append([]string{state, journal.KeyVariable + "=bench", bench.Program(b)}, args...)...)
			if size := server.Run("DBSIZE").Int(); size != int64(left) {
				b.Fatalf("%s leaves %d keys", what, size)
			}
			what = fmt.Sprintf("%s %d %s", what, keys, kind)
			bench.Ratio(what, elapsed, "redis-cli --pipe loading them", baseline, target)
			bench.Figure(what+", memory", fmt.Sprintf("%.0f MB", peak), "under 200 MB")
			bench.Figure(what+", server calls over 10 ms", server.Run("SLOWLOG LEN").Text, "none")
		}
		measure("Delete with the journal", "at most 4x", 0, "delete", server.Address(), "--prefix", "session:", "--yes")
		measure("Undo the deletion of", "at most 3x", keys, "undo", server.Address(), "--yes")
	}
}

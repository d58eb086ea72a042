package exec

import (
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"keyplan/internal/bench"
	"keyplan/providers"
)

// cli times redis-cli on the fixture's server.
func (f *fixture) cli(input string, args ...string) time.Duration {
	return bench.Median(1, func() {
		cli := exec.CommandContext(f.t.Context(), "redis-cli", append([]string{"-p", strconv.Itoa(f.Port)}, args...)...)
		cli.Stdin = strings.NewReader(input)
		must(f.t, cli.Run())
	})
}

func BenchmarkGateRoundTrips(b *testing.B) {
	f := start(b, "SET s v", "HSET h a 1")
	f.run("PING")
	f.preview("DEL s")
	for _, c := range [][3]string{{"a read", "GET s", "0"}, {"a new key", "SET new v", ""}, {"an overwrite", "HSET h a 2", ""}} {
		f.proxy.RoundTrips()
		_, err := f.try(c[1], providers.RunOptions{Confirmed: f.asks(c[1])})
		must(b, err)
		bench.Figure("Redis round trips that gate and undo add to "+c[0], strconv.Itoa(f.proxy.RoundTrips()-1), c[2])
	}
}

func BenchmarkScanStatement(b *testing.B) {
	keys := bench.Scaled(200_000)
	f := start(b, fill(keys, "'SET','user:'..i,1"))
	f.connect(f.Config())
	ours := bench.Median(1, func() {
		must(b, f.run("SCAN 0 MATCH user:* COUNT 50").EachPage(b.Context(), func(*providers.Result) error { return nil }))
	})
	bench.Ratio(fmt.Sprintf("SCAN followed over %d keys", keys), ours, "redis-cli --scan", f.cli("", "--scan", "--pattern", "user:*"), "at most 0.5x")
}

func BenchmarkLargeReply(b *testing.B) {
	elements := bench.Scaled(200_000)
	f := start(b, fill(elements, "'RPUSH','l','element '..i"))
	f.connect(f.Config())
	ours := bench.Median(3, func() { f.run("LRANGE l 0 -1") })
	bench.Ratio(fmt.Sprintf("LRANGE of %d elements into rows", elements), ours, "redis-cli", f.cli("", "LRANGE", "l", "0", "-1"), "")
}

func BenchmarkBatchPreview(b *testing.B) {
	lines := bench.Scaled(20_000)
	var batch strings.Builder
	for i := range lines {
		fmt.Fprintf(&batch, "SET user:%d \"name %d\"\n", i, i)
	}
	f := start(b)
	f.connect(f.Config())
	running := f.cli(batch.String())
	ours := bench.Median(3, func() { f.preview(batch.String()) })
	bench.Ratio(fmt.Sprintf("parsing and previewing %d writes", lines), ours, "redis-cli running them", running, "")
}

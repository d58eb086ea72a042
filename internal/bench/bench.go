// Package bench is what the benchmarks behind `make bench` share. Every figure is
// printed beside a baseline from the same run, since only the ratio carries over
// to another machine.
package bench

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// Large reports whether the inputs of ten times the usual size were asked for.
func Large() bool { return os.Getenv("KEYPLAN_BENCH_LARGE") != "" }

// Scaled returns the usual size of an input, or ten times that if asked.
func Scaled(usual int) int {
	if Large() {
		return 10 * usual
	}
	return usual
}

// Sizes returns the usual size of an input, and after it ten times that if asked.
func Sizes(usual int) []int { return slices.Compact([]int{usual, Scaled(usual)}) }

// Middle returns the median of some times.
func Middle(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

// Median returns the middle time of several runs of work.
func Median(runs int, work func()) time.Duration {
	times := make([]time.Duration, runs)
	for i := range times {
		start := time.Now()
		work()
		times[i] = time.Since(start)
	}
	return Middle(times)
}

// Ratio prints a time against its baseline. target is the aim in words: "at most 1.5x".
func Ratio(what string, ours time.Duration, baselineName string, baseline time.Duration, target string) {
	Figure(what, fmt.Sprintf("%.2fx %s (%s against %s)", float64(ours)/float64(baseline), baselineName, Round(ours),
		Round(baseline)), target)
}

// Figure prints any other measurement. target may be "".
func Figure(what, value, target string) {
	if target != "" {
		value += "; target " + target
	}
	fmt.Printf("\nfigure: %s: %s\n", what, value)
}

// Round keeps about three digits of a time.
func Round(d time.Duration) time.Duration {
	unit := time.Duration(1)
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit)
}

// Program returns the path of the built keyplan, and skips the caller if
// make did not provide one.
func Program(b testing.TB) string {
	b.Helper()
	path := os.Getenv("KEYPLAN_BIN")
	if path == "" {
		b.Skip("set KEYPLAN_BIN, as `make test` and `make bench` do")
	}
	return path
}

// Command runs a program with private settings and its output discarded, and
// returns its time and peak memory. GNU time takes the measure, because a child's
// own account of its peak starts from the size of its parent.
func Command(b testing.TB, program string, args ...string) (elapsed time.Duration, peakMB float64) {
	b.Helper()
	home := b.TempDir()
	command := exec.CommandContext(b.Context(), "time", append([]string{"-f", "%M", program}, args...)...)
	command.Env = append(os.Environ(), "XDG_CONFIG_HOME="+home, "XDG_STATE_HOME="+home, "XDG_DATA_HOME="+home)
	var report strings.Builder
	command.Stderr = &report
	start := time.Now()
	if err := command.Run(); err != nil {
		b.Fatalf("%s %q: %v\n%s", program, args, err, &report)
	}
	elapsed = time.Since(start)
	words := strings.Fields(report.String())
	kilobytes, err := strconv.ParseFloat(words[len(words)-1], 64)
	if err != nil {
		b.Fatal(err)
	}
	return elapsed, kilobytes * 1024 / 1e6
}

// ResidentMB is the memory that a running process holds now.
func ResidentMB(b testing.TB, pid int) float64 {
	b.Helper()
	var size, pages float64
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	if err == nil {
		_, err = fmt.Sscan(string(stat), &size, &pages)
	}
	if err != nil {
		b.Fatal(err)
	}
	return pages * float64(os.Getpagesize()) / 1e6
}

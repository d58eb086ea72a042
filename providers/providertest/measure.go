package providertest

import (
	"fmt"
	"runtime/debug"
	"testing"
	"time"

	"keyplan/internal/bench"
	"keyplan/providers"
)

// Baseline is plain work that a feature is held against.
type Baseline struct {
	Name string
	Work func()
}

// Feature is one thing to time: in the provider, through the program, or both.
type Feature struct {
	Name     string
	Baseline Baseline
	// Target is the aim for Work, and CommandTarget that for Command.
	Target, CommandTarget string
	// Prepare runs before each measurement, and is not timed. It may be nil.
	Prepare func()
	// Work and Command may be nil. Command is a program with its arguments.
	Work    func()
	Command []string
}

// Measure prints each feature beside its baseline. The two take turns, so that a busy
// spell of the machine falls on both. Quick ones get the median of several rounds.
func Measure(b *testing.B, title string, features ...Feature) {
	const mostRounds, enough = 9, 1500 * time.Millisecond
	for _, f := range features {
		timed := func(work func()) time.Duration {
			if f.Prepare != nil {
				f.Prepare()
			}
			// Memory that is new to the process costs more than memory that it reuses.
			debug.FreeOSMemory()
			return bench.Median(1, work)
		}
		var (
			baselines, works, commands []time.Duration
			peak                       float64
		)
		for start := time.Now(); len(baselines)%2 == 0 || (len(baselines) < mostRounds && time.Since(start) < enough); {
			baselines = append(baselines, timed(f.Baseline.Work))
			if f.Work != nil {
				works = append(works, timed(f.Work))
			}
			if f.Command != nil {
				var elapsed time.Duration
				timed(func() { elapsed, peak = bench.Command(b, f.Command[0], f.Command[1:]...) })
				commands = append(commands, elapsed)
			}
		}
		if works != nil {
			bench.Ratio(title+", "+f.Name, bench.Middle(works), f.Baseline.Name, bench.Middle(baselines), f.Target)
		}
		if commands != nil {
			name := fmt.Sprintf("%s, %s, by command line in %.0f MB", title, f.Name, peak)
			bench.Ratio(name, bench.Middle(commands), f.Baseline.Name, bench.Middle(baselines), f.CommandTarget)
		}
	}
}

// ReadPages reads at most so many pages of a statement's result, or all for 0.
func ReadPages(t testing.TB, provider providers.Provider, text string, pages int) {
	t.Helper()
	page, err := provider.Run(t.Context(), Parse(t, provider.Dialect(), text), providers.RunOptions{Confirmed: true})
	for pages--; err == nil && pages != 0 && page.Next != nil; pages-- {
		page, err = page.Next(t.Context())
	}
	Must(t, err)
	page.Close()
}

// Preview returns what a statement would change.
func Preview(t testing.TB, provider providers.Provider, text string) *providers.Impact {
	t.Helper()
	impact, err := provider.Preview(t.Context(), []providers.Statement{Parse(t, provider.Dialect(), text)})
	Must(t, err)
	return impact
}

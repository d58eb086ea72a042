package monitor

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"keyplan/providers"
	"keyplan/providers/panels"
	"keyplan/providers/redis/browse"
	"keyplan/providers/redis/link"
)

// measuredElements is how much of a collection the server adds up before it
// extrapolates. All of a large one would hold it for tens of milliseconds.
const measuredElements = 200

// memoryTotals are the sizes that the server has told.
type memoryTotals struct {
	*panels.Sizes
	// refused counts the keys that the user may list but not measure.
	refused int64
	refusal error
}

func (m *Monitor) watchMemory(ctx context.Context, input string, show func(panels.Report)) error {
	c := &memoryTotals{Sizes: panels.NewSizes(input)}
	shownAt := time.Now()
	err := browse.Walk(ctx, m.link, m.link.DB(), providers.Selection{Prefix: c.Under}.Glob(), func(names []string) error {
		if err := c.measure(ctx, m, names); err != nil {
			return err
		}
		if time.Since(shownAt) > 2*showEvery {
			show(c.report("The scan is still running, so these are the keys so far and not totals."))
			shownAt = time.Now()
		}
		return nil
	})
	if err == nil && c.Keys == 0 && c.refusal != nil {
		return c.refusal
	}
	if err == nil {
		show(c.report("Every key was measured."))
	} else if c.Keys > 0 {
		show(c.report("The scan did not finish, so these are not totals."))
	}
	return err
}

func (c *memoryTotals) measure(ctx context.Context, m *Monitor, names []string) error {
	commands, samples := make([]link.Command, len(names)), strconv.Itoa(measuredElements)
	for i, name := range names {
		commands[i] = link.MemoryUsage(name, "SAMPLES", samples)
	}
	replies, err := m.readSplit(ctx, commands)
	for i := 0; i < len(names) && err == nil; i++ {
		switch reply := replies[i]; {
		case reply.Kind == link.Integer:
			c.Add(names[i], reply.Int())
		case reply.Is("NOPERM") && !strings.Contains(reply.Text, "command"):
			c.refused, c.refusal = c.refused+1, refusal(reply)
		default:
			err = refusal(reply)
		}
	}
	return err
}

// readSplit sends the halves of a batch on two connections, so that the server
// works on one while the other is being written or read.
func (m *Monitor) readSplit(ctx context.Context, commands []link.Command) ([]link.Reply, error) {
	halves := [][]link.Command{commands[:len(commands)/2], commands[len(commands)/2:]}
	replies := make([][]link.Reply, 2)
	err := link.Each(2, func(i int) (err error) {
		replies[i], err = m.link.Read(ctx, m.link.DB(), halves[i]...)
		return err
	})
	return slices.Concat(replies...), err
}

func (c *memoryTotals) report(reach string) panels.Report {
	if c.refused > 0 {
		reach = fmt.Sprintf("%d keys that this user may not read are left out, so these are not totals.", c.refused)
	}
	return c.Report(panels.Report{
		Metrics: []panels.Metric{
			panels.CountMetric("Keys measured", float64(c.Keys)), panels.SizeMetric("Memory", float64(c.Bytes)),
		},
		Notes: []string{reach, fmt.Sprintf("The size of a collection of over %d elements is the server's estimate from that many.", measuredElements)},
	})
}

package monitor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/panels"
	"keyplan/providers/redis/browse"
	"keyplan/providers/redis/link"
	"keyplan/providers/tokenizer"
)

const (
	// measuredElements is how much of a collection the server adds up before it
	// extrapolates. All of a large one would hold it for tens of milliseconds.
	measuredElements = 200
	memoryBars       = 20
	memoryRows       = 200
	largestKeys      = 100
)

// usage is the memory of a key or of a prefix.
type usage struct {
	name        string
	keys, bytes int64
}

// ranking keeps the largest of what it is offered, largest first.
type ranking struct {
	limit int
	top   []usage
}

func (r *ranking) offer(u usage) {
	if len(r.top) == r.limit && u.bytes <= r.top[r.limit-1].bytes {
		return
	}
	at := sort.Search(len(r.top), func(i int) bool {
		return cmp.Or(cmp.Compare(u.bytes, r.top[i].bytes), strings.Compare(r.top[i].name, u.name)) > 0
	})
	r.top = slices.Insert(r.top, at, u)
	r.top = r.top[:min(len(r.top), r.limit)]
}

// memoryTotals adds up keys by the next segment after a prefix.
type memoryTotals struct {
	under    string
	total    usage
	prefixes map[string]*usage
	largest  ranking
	// refused counts the keys that the user may list but not measure.
	refused int64
	refusal error
}

// Labels of the keys that have no further colon.
const (
	noPrefix        = "(no prefix)"
	noFurtherPrefix = " (no further prefix)"
)

// prefixOfLabel takes a prefix as it is typed, or as the panel's own label spells it.
func prefixOfLabel(label string) string {
	if label == noPrefix {
		return ""
	}
	label = strings.TrimSuffix(label, noFurtherPrefix)
	if strings.HasPrefix(label, `"`) {
		read := tokenizer.SplitCommands(label)
		if len(read) == 1 && read[0].Problem == nil && len(read[0].Words) == 1 {
			label = read[0].Words[0].Text
		}
	}
	return strings.TrimSuffix(label, "*")
}

func (m *Monitor) watchMemory(ctx context.Context, input string, show func(panels.Report)) error {
	prefix := prefixOfLabel(input)
	c := &memoryTotals{under: prefix, prefixes: map[string]*usage{}, largest: ranking{limit: largestKeys}}
	shownAt := time.Now()
	err := browse.Walk(ctx, m.link, m.link.DB(), providers.Selection{Prefix: prefix}.Glob(), func(names []string) error {
		if err := c.measure(ctx, m, names); err != nil {
			return err
		}
		if time.Since(shownAt) > 2*showEvery {
			show(c.report("The scan is still running, so these are the keys so far and not totals."))
			shownAt = time.Now()
		}
		return nil
	})
	if err == nil && c.total.keys == 0 && c.refusal != nil {
		return c.refusal
	}
	if err == nil {
		show(c.report("Every key was measured."))
	} else if c.total.keys > 0 {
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
			c.add(names[i], reply.Int())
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

func (c *memoryTotals) add(name string, bytes int64) {
	// The next segment may be empty, as in catalog::item. With no further colon, this is c.under.
	prefix := name[:len(c.under)+strings.IndexByte(name[len(c.under):], ':')+1]
	group := c.prefixes[prefix]
	if group == nil {
		group = &usage{name: strings.Clone(prefix)}
		c.prefixes[group.name] = group
	}
	group.keys, group.bytes = group.keys+1, group.bytes+bytes
	c.total.keys, c.total.bytes = c.total.keys+1, c.total.bytes+bytes
	c.largest.offer(usage{name: name, bytes: bytes})
}

func (c *memoryTotals) report(reach string) panels.Report {
	groups := ranking{limit: memoryRows}
	for _, group := range c.prefixes {
		groups.offer(*group)
	}
	report := panels.Report{Metrics: []panels.Metric{
		panels.CountMetric("Keys measured", float64(c.total.keys)), panels.SizeMetric("Memory", float64(c.total.bytes)),
	}}
	byPrefix := providers.Table{Title: "Prefixes", Columns: []string{"prefix", "keys", "bytes", "size", "share"}}
	for i, group := range groups.top {
		label := texts.Name(group.name + "*")
		switch group.name {
		case "":
			label = noPrefix
		case c.under:
			label += noFurtherPrefix
		}
		share := fmt.Sprintf("%.1f%%", 100*float64(group.bytes)/float64(c.total.bytes))
		size := humanize.IBytes(uint64(group.bytes))
		byPrefix.Rows = append(byPrefix.Rows, []providers.Cell{
			providers.Text(label), providers.Int(group.keys), providers.Int(group.bytes),
			providers.Text(size), providers.Text(share),
		})
		if i < memoryBars {
			report.Bars = append(report.Bars, providers.Bar{Label: label, Text: size, Value: float64(group.bytes)})
		}
	}
	largest := providers.Table{Title: "Largest keys", Columns: []string{"key", "bytes", "size"}, Keyed: true}
	for _, key := range c.largest.top {
		largest.Rows = append(largest.Rows, []providers.Cell{
			providers.Text(key.name), providers.Int(key.bytes), providers.Text(humanize.IBytes(uint64(key.bytes))),
		})
	}
	report.Tables = []providers.Table{byPrefix, largest}
	if c.refused > 0 {
		reach = fmt.Sprintf("%d keys that this user may not read are left out, so these are not totals.", c.refused)
	}
	report.Notes = []string{reach, fmt.Sprintf("The size of a collection of over %d elements is the server's estimate from that many.", measuredElements)}
	if len(c.prefixes) > memoryRows {
		report.Notes = append(report.Notes, fmt.Sprintf("The largest %d of %d prefixes are listed.", memoryRows, len(c.prefixes)))
	}
	return report
}

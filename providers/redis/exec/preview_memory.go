package exec

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"keyplan/providers/inventory"
	"keyplan/providers/redis/command"
	"keyplan/providers/redis/link"
)

// negligibleGrowth is about what a connection's own buffers take. A full cache makes that
// much room for any client, and its free memory cannot be read more exactly.
const negligibleGrowth = 64 << 10

// About what the server takes for a key, and for each argument that becomes part of an element.
const serverKeyBytes = 64

var serverArgBytes = map[inventory.ValueType]int64{
	inventory.TypeList: 2, inventory.TypeStream: 4, inventory.TypeHash: 24, inventory.TypeSet: 48, inventory.TypeZSet: 48,
}

// growth estimates how much memory a list of writes needs.
type growth struct {
	// added is what each key gains.
	added map[address]int64
	// total is their sum on each master, and largest the most that one write holds there
	// beside the value that it replaces.
	total, largest map[string]int64
}

func newGrowth() growth { return growth{map[address]int64{}, map[string]int64{}, map[string]int64{}} }

// add takes in a write whose targets have been inspected and measured.
func (g growth) add(node string, call *command.Call, targets []*target) {
	if !call.Stores() {
		return
	}
	size := func(t *target) int64 { return t.memory + g.added[t.address()] }
	var sources []int64
	var written []*target
	for _, t := range targets {
		if t.Use == command.Reads {
			sources = append(sources, size(t))
		} else {
			written = append(written, t)
		}
	}
	first := written[0]
	bytes := max(argumentBytes(call, first.Type), resultBytes(call.Name, sources), extent(call)-size(first))
	g.largest[node] = max(g.largest[node], bytes)
	// The keys of an MSET are taken to share its bytes equally.
	for _, t := range written {
		gain := bytes / int64(len(written))
		if size(t) == 0 {
			gain += serverKeyBytes + int64(len(t.Name))
		} else if t.Use == command.Overwrites {
			gain -= size(t)
		}
		g.added[t.address()] += gain
		g.total[node] += max(0, gain)
	}
}

func argumentBytes(call *command.Call, valueType inventory.ValueType) (bytes int64) {
	for _, arg := range call.Args[2:] {
		bytes += int64(len(arg)) + serverArgBytes[valueType]
	}
	return bytes
}

// resultBytes is the most that a command makes of sources of the given sizes.
func resultBytes(name string, sources []int64) (bytes int64) {
	switch {
	case len(sources) == 0:
		return 0
	case strings.Contains(name, "INTER"):
		return slices.Min(sources)
	case strings.Contains(name, "DIFF"):
		return sources[0]
	case !strings.Contains(name, "UNION"):
		return slices.Max(sources)
	}
	for _, size := range sources {
		bytes += size
	}
	return bytes
}

// extent is the length that a string has at least after a write at an offset, and 0 for other calls.
func extent(call *command.Call) (bytes int64) {
	number := func(text string) int64 {
		n, _ := strconv.ParseUint(text, 10, 40)
		return int64(n)
	}
	switch {
	case !call.WellFormed():
	case call.Name == "SETRANGE":
		return number(call.Args[2]) + int64(len(call.Args[3]))
	case call.Name == "SETBIT":
		return number(call.Args[2]) / 8
	case call.Name == "BITFIELD":
		for at := call.Find(2, "SET", "INCRBY"); at > 0; at = call.Find(at+1, "SET", "INCRBY") {
			offset, inFields := strings.CutPrefix(call.Option(at+2), "#")
			bits := number(offset)
			if inFields {
				bits *= min(64, number(strings.TrimLeft(call.Option(at+1), "IU")))
			}
			bytes = max(bytes, bits/8)
		}
	}
	return bytes
}

// warnOfEviction asks the masters that would grow how much room they have.
func (p *previewer) warnOfEviction(ctx context.Context) error {
	for _, node := range slices.Sorted(maps.Keys(p.growth.total)) {
		bytes := max(p.growth.total[node], p.growth.largest[node])
		if bytes < negligibleGrowth {
			continue
		}
		replies, err := p.link.ReadOn(ctx, node, p.link.DB(), link.Cmd("INFO", "memory"))
		if err != nil {
			return err
		}
		if warning := link.EvictionWarning(bytes, link.MemoryOf(replies[0].InfoFields())); warning != "" {
			p.impact.Warnings = slices.Insert(p.impact.Warnings, 0, warning)
			return nil
		}
	}
	return nil
}

package panels

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/dustin/go-humanize"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/tokenizer"
)

const (
	prefixBars  = 20
	prefixRows  = 200
	largestKeys = 100
)

// usage is the size of a key or of a prefix.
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

// Sizes adds up the keys under a prefix by their next segment, and keeps the largest of them.
type Sizes struct {
	// Under is the prefix, which every key that is added has.
	Under       string
	Keys, Bytes int64

	prefixes map[string]*usage
	largest  ranking
}

// NewSizes takes a prefix as it is typed, or as a report's own label spells it.
func NewSizes(input string) *Sizes {
	return &Sizes{Under: prefixOfLabel(input), prefixes: map[string]*usage{}, largest: ranking{limit: largestKeys}}
}

// Labels of the keys that have no further colon.
const (
	noPrefix        = "(no prefix)"
	noFurtherPrefix = " (no further prefix)"
)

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

// Add counts a key.
func (s *Sizes) Add(name string, bytes int64) {
	// The next segment may be empty, as in catalog::item. With no further colon, this is s.Under.
	prefix := name[:len(s.Under)+strings.IndexByte(name[len(s.Under):], ':')+1]
	group := s.prefixes[prefix]
	if group == nil {
		group = &usage{name: strings.Clone(prefix)}
		s.prefixes[group.name] = group
	}
	group.keys, group.bytes = group.keys+1, group.bytes+bytes
	s.Keys, s.Bytes = s.Keys+1, s.Bytes+bytes
	s.largest.offer(usage{name: name, bytes: bytes})
}

// Report adds the largest prefixes and keys to the metrics and notes of a report.
func (s *Sizes) Report(report Report) Report {
	groups := ranking{limit: prefixRows}
	for _, group := range s.prefixes {
		groups.offer(*group)
	}
	byPrefix := providers.Table{Title: "Prefixes", Columns: []string{"prefix", "keys", "bytes", "size", "share"}}
	for i, group := range groups.top {
		label := texts.Name(group.name + "*")
		switch group.name {
		case "":
			label = noPrefix
		case s.Under:
			label += noFurtherPrefix
		}
		share := fmt.Sprintf("%.1f%%", 100*float64(group.bytes)/float64(s.Bytes))
		size := humanize.IBytes(uint64(group.bytes))
		byPrefix.Rows = append(byPrefix.Rows, []providers.Cell{
			providers.Text(label), providers.Int(group.keys), providers.Int(group.bytes),
			providers.Text(size), providers.Text(share),
		})
		if i < prefixBars {
			report.Bars = append(report.Bars, providers.Bar{Label: label, Text: size, Value: float64(group.bytes)})
		}
	}
	largest := providers.Table{Title: "Largest keys", Columns: []string{"key", "bytes", "size"}, Keyed: true}
	for _, key := range s.largest.top {
		largest.Rows = append(largest.Rows, []providers.Cell{
			providers.Text(key.name), providers.Int(key.bytes), providers.Text(humanize.IBytes(uint64(key.bytes))),
		})
	}
	report.Tables = []providers.Table{byPrefix, largest}
	if len(s.prefixes) > prefixRows {
		report.Notes = append(report.Notes, fmt.Sprintf("The largest %d of %d prefixes are listed.", prefixRows, len(s.prefixes)))
	}
	return report
}

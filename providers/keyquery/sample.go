package keyquery

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/decode"
	"keyplan/providers/inventory"
)

// Bounds of a [Sample].
const (
	sampledRows  = 100
	sampledBytes = 4 << 20
	// sampleWait is how long a scan goes on once it has found a key.
	sampleWait = 200 * time.Millisecond
	maxFields  = 40
)

// Sample is what the first few keys or elements of a source have.
type Sample struct {
	// Columns are those of SELECT *, and Fields those of them that are fields, as [Name] takes them.
	Columns, Fields []string
	Types           []inventory.ValueType
	// Bare counts the rows that have no fields, of Rows.
	Rows, Bare int
}

var errEnough = errors.New("the sample is large enough")

// sampler counts the fields of some rows.
type sampler struct {
	Sample
	bytes   int
	order   []string
	counts  map[string]int
	options *Options
}

// Sample reads a few of the source's keys.
func (s Source) Sample(ctx context.Context, streamer providers.KeyStreamer, options Options) (Sample, error) {
	request := providers.KeyRequest{Database: options.Database, Gentle: options.Gentle, Pattern: s.Pattern}
	var err error
	if request.Names, err = s.someNames(ctx, streamer, request, options.Known); err != nil {
		return Sample{}, err
	}
	request.Parts = providers.PartText | providers.PartItems
	request.Elements.Positions = &providers.Interval{Max: sampledRows}
	found := sampler{counts: map[string]int{}, options: &options}
	if len(request.Names) > 0 {
		err = streamer.StreamKeys(ctx, request, func(rows []providers.KeyRow) error { return found.add(s, rows) })
	}
	if err != nil && !errors.Is(err, errEnough) {
		return Sample{}, err
	}
	return found.finish(s), nil
}

func (s Source) someNames(
	ctx context.Context, streamer providers.KeyStreamer, request providers.KeyRequest, known *inventory.Inventory,
) ([]string, error) {
	if name, exact := s.Start(); exact {
		return []string{name}, nil
	}
	var names []string
	listed := slices.Collect(knownNames(s, known, math.MaxInt))
	for at := range inventory.Spread(0, len(listed), sampledRows) {
		names = append(names, listed[at])
	}
	if len(names) > 0 {
		return names, nil
	}
	scanning, stop := context.WithCancel(ctx)
	defer stop()
	err := streamer.StreamKeys(scanning, request, func(rows []providers.KeyRow) error {
		if len(names) == 0 && len(rows) > 0 {
			time.AfterFunc(sampleWait, stop)
		}
		for i := 0; i < len(rows) && len(names) < sampledRows; i++ {
			names = append(names, rows[i].Name)
		}
		if len(names) == sampledRows {
			return errEnough
		}
		return nil
	})
	if len(names) > 0 {
		return names, ctx.Err() // the query itself meets any other error again
	}
	return nil, err
}

func (f *sampler) add(s Source, rows []providers.KeyRow) error {
	for i := range rows {
		row := &rows[i]
		if row.Continues {
			return errEnough
		}
		if !slices.Contains(f.Types, row.Type) {
			f.Types = append(f.Types, row.Type)
		}
		var fields []string
		choice := f.options.formatOf(row.Name)
		for _, item := range row.Items[:min(len(row.Items), sampledRows)] {
			f.bytes += len(item.Value)
			if s.Elements {
				f.count(elementFields(row.Type, &item, choice))
			} else if row.Type == inventory.TypeHash {
				fields = append(fields, decode.Name(item.Name))
			}
		}
		if !s.Elements {
			f.count(append(fields, memberNames(row.Value, choice)...))
		}
		f.bytes += len(row.Value)
		if f.bytes > sampledBytes {
			return errEnough
		}
	}
	return nil
}

func elementFields(t inventory.ValueType, item *providers.Item, choice decode.Choice) (names []string) {
	if t == inventory.TypeZSet {
		return memberNames(item.Name, choice)
	}
	for i := 0; i < len(item.Fields); i += 2 {
		names = append(names, decode.Name(item.Fields[i]))
	}
	return append(names, memberNames(item.Value, choice)...)
}

func memberNames(value string, choice decode.Choice) (names []string) {
	if text, ok := document(value, choice); ok && gjson.Parse(text).IsObject() {
		eachMember(gjson.Parse(text), func(name string, _ gjson.Result) { names = append(names, name) })
	}
	return names
}

func (f *sampler) count(fields []string) {
	f.Rows++
	if len(fields) == 0 {
		f.Bare++
	}
	for _, name := range fields {
		f.counts[name]++
		if f.counts[name] == 1 && texts.IsText(name) {
			f.order = append(f.order, name)
		}
	}
}

func (f *sampler) finish(s Source) Sample {
	if len(f.order) > maxFields {
		// So many names are data, as in a hash of products, unless many rows share them.
		f.order = slices.DeleteFunc(f.order, func(name string) bool { return f.counts[name] < max(2, (f.Rows-f.Bare)/4) })
	}
	for _, name := range f.order {
		f.Fields = append(f.Fields, s.FieldColumn(name))
	}
	switch {
	case s.Elements:
		f.Columns = slices.Concat(s.Columns(), f.Fields)
	case f.Fields == nil:
		f.Columns = []string{Key, Value, TTL}
	default:
		f.Columns = slices.Concat([]string{Key}, f.Fields, []string{TTL})
	}
	return f.Sample
}

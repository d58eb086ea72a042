package eval

import (
	"context"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"keyplan/providers"
	"keyplan/providers/inventory"
)

// Answer is what the rows of a right statement hold, whatever their columns. One field is set.
type Answer struct {
	Count  *float64           `json:"count"`
	Value  *float64           `json:"value"`
	Keys   []string           `json:"keys"`
	Groups map[string]float64 `json:"groups"`
}

// Changes is what a right statement does, to exactly some keys.
type Changes struct {
	Keys []string `json:"keys"`
	// How is delete, expire:SECONDS, persist or hset:FIELD=VALUE.
	How string `json:"how"`
}

func (d *database) answers(ctx context.Context, drafted providers.Statement, want *Answer) (bool, error) {
	if !drafted.ReadOnly {
		return false, nil
	}
	got, err := d.try(ctx, drafted, false)
	if err != nil || got.failure != nil {
		return false, err
	}
	switch {
	case want.Count != nil:
		return len(got.rows) == 1 && holds(got.rows[0], *want.Count), nil
	case want.Value != nil:
		return len(got.rows) == 1 && holds(got.rows[0], *want.Value), nil
	case want.Groups != nil:
		return len(got.rows) == len(want.Groups) && !slices.ContainsFunc(got.rows, func(row []providers.Cell) bool {
			n, ok := want.Groups[row[0].Text]
			return !ok || !holds(row[1:], n)
		}), nil
	}
	named := map[string]bool{}
	for _, row := range got.rows {
		named[row[0].Text] = true
	}
	return slices.Equal(slices.Sorted(maps.Keys(named)), slices.Sorted(slices.Values(want.Keys))), nil
}

// holds reports whether a row has a number, to two places.
func holds(row []providers.Cell, want float64) bool {
	return slices.ContainsFunc(row, func(cell providers.Cell) bool {
		n, err := strconv.ParseFloat(cell.Text, 64)
		return err == nil && math.Abs(n-want) < 0.0051
	})
}

func (d *database) makes(ctx context.Context, drafted providers.Statement, want *Changes) (bool, error) {
	if drafted.ReadOnly || reachesOut(drafted) {
		return false, nil
	}
	provider, err := d.engine.Scratch(ctx, d.setup)
	if err != nil {
		return false, err
	}
	defer provider.Close()
	before, err := takeSnapshot(ctx, provider)
	if err != nil {
		return false, err
	}
	if _, failure := rowsOf(ctx, provider, drafted); failure != nil {
		return false, ctx.Err()
	}
	after, err := takeSnapshot(ctx, provider)
	for _, key := range want.Keys {
		if !want.apply(before, after, key) {
			return false, err
		}
	}
	return after.equal(before), err
}

// apply makes the change to one key of a snapshot. A document is taken from after, if it has the new member.
func (c *Changes) apply(data, after snapshot, key string) bool {
	held := data[key]
	switch how, argument, _ := strings.Cut(c.How, ":"); how {
	case "delete":
		delete(data, key)
		return true
	case "persist":
		held.ttl = 0
	case "expire":
		seconds, _ := strconv.Atoi(argument)
		held.ttl = time.Duration(seconds) * time.Second
	case "hset":
		field, value, _ := strings.Cut(argument, "=")
		if held.kind != inventory.TypeHash {
			data[key] = after[key]
			return len(after[key].items) == 1 && gjson.Get(after[key].items[0], field).String() == value
		}
		held.items = append(slices.DeleteFunc(held.items, func(item string) bool {
			return strings.HasPrefix(item, strconv.Quote(field)+" ")
		}), itemText(providers.Item{Name: field, Value: value}))
		slices.Sort(held.items)
	default:
		return false
	}
	data[key] = held
	return true
}

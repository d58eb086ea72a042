// Package grounding reads what a plan rests on: enough of the names to find what an objective
// is about, and a sample of the values. It only reads.
package grounding

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"keyplan/plan"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/keyquery"
)

// Bounds of the scan that follows a first reading. The count is what ends it on a nearby
// server, so that the same data gives the same draft.
const (
	scanKeys = 250_000
	scanTime = 900 * time.Millisecond
	// A word that is still not found is then looked for on the server.
	searchKeys = 500
	searchTime = 600 * time.Millisecond
)

// Ground returns the request's inventory, read as much further as its objective needs. Whatever
// cannot be read is left out, and the reading says how far it reached.
func Ground(ctx context.Context, provider providers.Provider, request plan.Request) *inventory.Inventory {
	store, keyed := provider.(providers.KeyStore)
	if !keyed {
		return SampleTables(ctx, provider, request.Inventory, plan.NamedTables(request))
	}
	request.Inventory = learn(ctx, provider, store, request)
	if request.Inventory.Complete || plan.Settled(request) {
		return request.Inventory
	}
	if wider := scan(ctx, store); wider != nil && wider.KeysSeen >= request.Inventory.KeysSeen {
		request.Inventory = wider
		request.Inventory = learn(ctx, provider, store, request)
	}
	if request.Inventory.Complete {
		return request.Inventory
	}
	if names := search(ctx, provider, plan.MissingWord(request)); len(names) > 0 {
		request.Inventory = lookUp(ctx, store, request.Inventory, names)
		return learn(ctx, provider, store, request)
	}
	return request.Inventory
}

// search returns some of the names that have a word in them, with a capital or without.
func search(ctx context.Context, provider providers.Provider, word string) (names []string) {
	streamer, ok := provider.(providers.KeyStreamer)
	if !ok || word == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, searchTime)
	defer cancel()
	// The word is only letters, and without a last y it also fits categories.
	first, rest := string([]rune(word)[:1]), string([]rune(word)[1:])
	pattern := "*[" + first + strings.ToUpper(first) + "]" + strings.TrimSuffix(rest, "y") + "*"
	_ = streamer.StreamKeys(ctx, providers.KeyRequest{Pattern: pattern}, func(rows []providers.KeyRow) error {
		for _, row := range rows {
			names = append(names, row.Name)
		}
		if len(names) >= searchKeys {
			return errEnough
		}
		return nil
	})
	return names[:min(len(names), searchKeys)]
}

// learn samples values, and looks up the keys that the objective may name.
func learn(
	ctx context.Context, provider providers.Provider, store providers.KeyStore, request plan.Request,
) *inventory.Inventory {
	inv := lookUp(ctx, store, request.Inventory, plan.NamedKeys(request))
	request.Inventory = SampleKeys(ctx, provider, inv, inv.Families(""), PlanKeys)
	return lookUp(ctx, store, request.Inventory, plan.NamedKeys(request))
}

// Glance returns the reading with a small sample of its largest groups.
func Glance(ctx context.Context, provider providers.Provider, inv *inventory.Inventory) *inventory.Inventory {
	const groups, keys = 3, 200
	var tables []*inventory.Group
	var families []*inventory.Family
	for i := range inv.Groups[:min(len(inv.Groups), groups)] {
		tables, families = append(tables, &inv.Groups[i]), append(families, inv.Families(inv.Groups[i].Prefix)...)
	}
	if inv.Keys == nil {
		return SampleTables(ctx, provider, inv, tables)
	}
	return SampleKeys(ctx, provider, inv, families, keys)
}

// ForCheck returns the reading with a small sample of what one statement names, for its findings.
func ForCheck(
	ctx context.Context, provider providers.Provider, inv *inventory.Inventory, statement providers.Statement,
) *inventory.Inventory {
	const checkKeys, checkSources = 400, 4
	query := keyquery.Of(statement)
	var families []*inventory.Family
	switch {
	case inv.Keys == nil && plan.Compares(statement):
		return SampleTables(ctx, provider, inv, plan.TablesIn(statement, inv))
	case query != nil && plan.Compares(statement):
		for _, source := range query.Sources()[:min(len(query.Sources()), checkSources)] {
			start, _ := source.Start()
			families = append(families, (&inventory.Contents{Families: inv.Families(start)}).Matching(source.Pattern)...)
		}
	case len(statement.Writes) == 1:
		if key, _ := inv.Lookup(statement.Writes[0]); key.Type == inventory.TypeHash {
			families = slices.DeleteFunc(inv.Families(cmp.Or(inventory.PrefixOf(key.Name), key.Name)),
				func(f *inventory.Family) bool {
					return !f.Fits(key.Name)
				})
		}
	case len(statement.Reads) == 1:
		if key, _ := inv.Lookup(statement.Reads[0]); key.Type == inventory.TypeString {
			families = []*inventory.Family{{Segments: []inventory.Segment{{Text: key.Name}}, Names: []string{key.Name}}}
		}
	}
	if len(families) == 0 {
		return inv
	}
	return SampleKeys(ctx, provider, inv, families, checkKeys)
}

func lookUp(
	ctx context.Context, store providers.KeyStore, inv *inventory.Inventory, names []string,
) *inventory.Inventory {
	if len(names) == 0 {
		return inv
	}
	infos, err := store.Describe(ctx, names)
	if err != nil {
		return inv
	}
	return inv.With(infos)
}

func scan(ctx context.Context, store providers.KeyStore) *inventory.Inventory {
	ctx, stop := context.WithTimeout(ctx, scanTime)
	defer stop()
	// A scan that is stopped gives what it has read.
	inv, _ := store.ScanAll(ctx, providers.ScanOptions{Progress: func(done, _ int64) {
		if done >= scanKeys {
			stop()
		}
	}})
	return inv
}

package libredb

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/libredb/store"
)

const (
	// firstReadingKeys is where the first reading stops.
	firstReadingKeys = 10_000

	// sampleBudget keys are shared among the groups, largest first, each of which
	// gets between minSample and maxSample.
	sampleBudget         = 12_000
	minSample, maxSample = 3, 100

	maxCatalogNotes = 10
)

// reading is an inventory with the state of the file that it describes.
type reading struct {
	of        store.Mark
	inventory *inventory.Inventory
}

func (p *provider) Inventory(ctx context.Context) (*inventory.Inventory, error) {
	return p.read(ctx, &p.bounded, firstReadingKeys)
}

// ScanAll has no use for CountsOnly or Partial: the index is already in order.
func (p *provider) ScanAll(ctx context.Context, options providers.ScanOptions) (*inventory.Inventory, error) {
	inv, err := p.read(ctx, &p.whole, math.MaxInt)
	if err != nil {
		return inventory.GroupKeys(inventory.KeyList{}, plainGroup, false), err
	}
	options.Progress.Report(inv.KeysSeen, inv.KeysSeen)
	return inv, nil
}

// read returns the inventory of the first limit keys, reusing the last one if the
// file is as it was.
func (p *provider) read(ctx context.Context, last *atomic.Pointer[reading], limit int) (*inventory.Inventory, error) {
	snapshot, err := p.file.Read(ctx)
	if err != nil {
		return nil, err
	}
	p.lookAtLock()
	current := last.Load()
	if current == nil || current.of != snapshot.Mark() {
		current = &reading{snapshot.Mark(), takeInventory(snapshot, limit)}
		last.Store(current)
	}
	inv := *current.inventory
	inv.ReadAt = time.Now()
	return &inv, nil
}

func takeInventory(snapshot *store.Snapshot, limit int) *inventory.Inventory {
	all := visible(snapshot)
	seen := all.first(limit)
	inv := inventory.GroupKeys(seen, plainGroup, seen.Len() == all.Len())
	if !inv.Complete {
		inv.Notes = append(inv.Notes, fmt.Sprintf(
			"This reading stopped at the first %s in key order. Prefixes that sort later are missing, and counts may be short.", count(int64(limit), "key")))
	}
	applyCatalog(inv, snapshot)
	learnShapes(inv.Groups, seen)
	return inv
}

// applyCatalog upgrades the groups that the catalog declares, and adds the empty ones.
func applyCatalog(inv *inventory.Inventory, snapshot *store.Snapshot) {
	var (
		prefixes, notes []string
		declarations    []*declaration
		read            = declarationsByValue{}
	)
	for entry := range everything(snapshot).under(catalogPrefix) {
		name := strings.TrimPrefix(entry.Key, catalogPrefix)
		prefix, d := name+":", read.of(entry.ReservedValue())
		fault := d.fault
		if fault == "" && (name == "" || strings.Contains(name, ":")) {
			fault = "has a name that only LibreDB 0.1.3 allowed"
		}
		if fault != "" {
			notes = append(notes, fmt.Sprintf("The catalog entry of %s %s, so its keys are shown as plain keys and values.", texts.ShortName(name), fault))
		} else {
			prefixes, declarations = append(prefixes, prefix), append(declarations, d)
		}
	}
	if len(notes) > maxCatalogNotes {
		notes = append(notes[:maxCatalogNotes], fmt.Sprintf("%d more catalog entries cannot be used.", len(notes)-maxCatalogNotes))
	}
	inv.Notes = append(inv.Notes, notes...)
	inv.ChangeGroups(prefixes, func(i int, group *inventory.Group) {
		d := declarations[i].group
		group.Kind, group.Columns, group.Declared = d.Kind, d.Columns, d.Declared
	})
}

// learnShapes shares the groups among the processors, as it takes half the time of opening a small file.
func learnShapes(groups []inventory.Group, seen keys) {
	groups = groups[:min(len(groups), sampleBudget/minSample)]
	workers := min(runtime.GOMAXPROCS(0), len(groups))
	var running sync.WaitGroup
	for first := range workers {
		running.Go(func() {
			values := seen.snapshot.Values()
			defer values.Close()
			for i := first; i < len(groups); i += workers {
				group := &groups[i]
				samples := sample(seen, values, group, min(sampleBudget/len(groups), maxSample))
				group.Shapes, group.SampleSize = inventory.Shapes(samples), len(samples)
			}
		})
	}
	running.Wait()
}

// sample reads at most limit keys, spread over a group.
func sample(seen keys, values *store.Values, group *inventory.Group, limit int) []inventory.Sample {
	start := seen.Search(group.Prefix)
	samples := make([]inventory.Sample, 0, min(int(group.Count), limit))
	for at := range inventory.Spread(start, start+int(group.Count), limit) {
		slot := seen.slot(at)
		// A value that the file has just lost leaves its key without fields.
		head, _ := values.Entry(slot.Part(0, inventory.SampleBytes))
		samples = append(samples, inventory.Sample{Key: stringKey(slot.Key), Fields: inventory.MemberNames(head.Value)})
	}
	return samples
}

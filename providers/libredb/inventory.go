package libredb

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"keyplan/providers"
	"keyplan/providers/libredb/store"
)

const (
	// firstReadingKeys is where the first reading stops.
	firstReadingKeys = 10_000

	// sampleBudget keys are shared among the groups, largest first, each of which
	// gets between minSample and maxSample.
	sampleBudget         = 12_000
	minSample, maxSample = 3, 100
	// sampleBytes is how much of a value is read for member names.
	sampleBytes = 4096

	maxCatalogNotes = 10
)

// reading is an inventory with the state of the file that it describes.
type reading struct {
	of        store.Mark
	inventory *providers.Inventory
}

func (p *provider) Inventory(ctx context.Context) (*providers.Inventory, error) {
	return p.read(ctx, &p.bounded, firstReadingKeys)
}

// ScanAll has no use for CountsOnly or Partial: the index is already in order.
func (p *provider) ScanAll(ctx context.Context, options providers.ScanOptions) (*providers.Inventory, error) {
	inventory, err := p.read(ctx, &p.whole, math.MaxInt)
	if err != nil {
		return providers.GroupKeys(providers.KeyList{}, plainGroup, false), err
	}
	options.Progress.Report(inventory.KeysSeen, inventory.KeysSeen)
	return inventory, nil
}

// read returns the inventory of the first limit keys, reusing the last one if the
// file is as it was.
func (p *provider) read(ctx context.Context, last *atomic.Pointer[reading], limit int) (*providers.Inventory, error) {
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
	inventory := *current.inventory
	inventory.ReadAt = time.Now()
	return &inventory, nil
}

func takeInventory(snapshot *store.Snapshot, limit int) *providers.Inventory {
	all := visible(snapshot)
	seen := all.first(limit)
	inventory := providers.GroupKeys(seen, plainGroup, seen.Len() == all.Len())
	if !inventory.Complete {
		inventory.Notes = append(inventory.Notes, fmt.Sprintf(
			"This reading stopped at the first %s in key order. Prefixes that sort later are missing, and counts may be short.", count(int64(limit), "key")))
	}
	applyCatalog(inventory, snapshot)
	learnShapes(inventory.Groups, seen)
	return inventory
}

// applyCatalog upgrades the groups that the catalog declares, and adds the empty ones.
func applyCatalog(inventory *providers.Inventory, snapshot *store.Snapshot) {
	declarations := map[string]providers.Group{}
	var notes []string
	for entry := range everything(snapshot).under(catalogPrefix) {
		name := strings.TrimPrefix(entry.Key, catalogPrefix)
		group, fault := declared(entry.ReservedValue())
		if fault == "" && providers.PrefixOf(name+":") != name+":" {
			fault = "has a name that only LibreDB 0.1.3 allowed"
		}
		if fault != "" {
			notes = append(notes, fmt.Sprintf("The catalog entry of %s %s, so its keys are shown as plain keys and values.", shown(name), fault))
		} else {
			declarations[name+":"] = group
		}
	}
	if len(notes) > maxCatalogNotes {
		notes = append(notes[:maxCatalogNotes], fmt.Sprintf("%d more catalog entries cannot be used.", len(notes)-maxCatalogNotes))
	}
	inventory.Notes = append(inventory.Notes, notes...)

	unseen := len(inventory.Groups)
	for prefix := range declarations {
		if inventory.LookupPrefix(prefix) != providers.Present {
			inventory.Groups = append(inventory.Groups, inventory.NewGroup(prefix, 0))
		}
	}
	providers.SortGroups(inventory.Groups[unseen:])
	for i := range inventory.Groups {
		group := &inventory.Groups[i]
		if declaration, ok := declarations[group.Prefix]; ok {
			group.Kind, group.Columns, group.Declared = declaration.Kind, declaration.Columns, declaration.Declared
		}
	}
}

func learnShapes(groups []providers.Group, seen keys) {
	values := seen.snapshot.Values()
	defer values.Close()
	groups = groups[:min(len(groups), sampleBudget/minSample)]
	for i := range groups {
		group := &groups[i]
		samples := sample(seen, values, group, min(sampleBudget/len(groups), maxSample))
		group.Shapes, group.SampleSize = providers.Shapes(samples), len(samples)
	}
}

// sample takes one key from each of at most limit equal stretches of a group. Its
// place in the stretch varies, or shapes that alternate would hide each other.
func sample(seen keys, values *store.Values, group *providers.Group, limit int) []providers.Sample {
	start, total := seen.Search(group.Prefix), int(group.Count)
	samples := make([]providers.Sample, min(total, limit))
	jitter := rand.New(rand.NewPCG(1, 1))
	for i := range samples {
		from, to := i*total/len(samples), (i+1)*total/len(samples)
		slot := seen.slot(start + from + jitter.IntN(to-from))
		// A value that the file has just lost leaves its key without fields.
		head, _ := values.Entry(slot.Part(0, sampleBytes))
		samples[i] = providers.Sample{Key: stringKey(slot.Key), Fields: memberNames(head.Value)}
	}
	return samples
}

// memberNames returns the names in the start of a JSON object, and nil for any other value.
func memberNames(head string) []string {
	object := gjson.Parse(head)
	if !object.IsObject() {
		return nil
	}
	names := []string{}
	for name := range object.ForEach {
		names = append(names, name.Str)
	}
	return names
}

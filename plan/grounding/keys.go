package grounding

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"keyplan/providers"
	"keyplan/providers/inventory"
)

// Bounds of a sample.
const (
	// PlanKeys is about how many keys are sampled for a plan, over all families.
	PlanKeys = 4000
	// A string or a collection past these is large. Of a large collection only the start is read.
	smallBytes, smallElements = 64 << 10, 300
	maxLarge                  = 40
	maxBytes                  = 8 << 20
	sampleTime                = 2 * time.Second
)

var errEnough = errors.New("the sample is large enough")

// SampleKeys returns the reading with what about budget keys of some families hold. The families
// become part of it.
func SampleKeys(
	ctx context.Context, provider providers.Provider, inv *inventory.Inventory, families []*inventory.Family, budget int,
) *inventory.Inventory {
	streamer, ok := provider.(providers.KeyStreamer)
	if !ok {
		return inv
	}
	ctx, cancel := context.WithTimeout(ctx, sampleTime)
	defer cancel()
	s := sampler{streamer: streamer, rows: map[string]*providers.KeyRow{}, read: map[string]bool{}}
	names := pick(families, budget)
	s.measure(ctx, names)
	s.readValues(ctx, names, families)

	contents := &inventory.Contents{}
	for _, family := range families {
		for _, typed := range s.byType(family, inv) {
			s.describe(typed, inv.Complete && !inv.Sampled)
			contents.Families = append(contents.Families, typed)
		}
	}
	streams := 0
	for _, family := range contents.Families {
		family.Links = links(family, contents.Families, inv)
		if store, ok := provider.(providers.KeyStore); ok && family.Type == inventory.TypeStream && streams < maxLarge {
			family.ConsumerGroups, streams = consumerGroups(ctx, store, family.Names[0]), streams+1
		}
	}
	return inv.WithContents(contents)
}

// pick shares a budget among families, which are largest first. Each family's first pick comes early.
func pick(families []*inventory.Family, budget int) []string {
	var first, rest []string
	limit := budget / 4
	for i, family := range slices.Backward(families) {
		share := min(len(family.Names), limit, max(3, budget/(i+1)))
		budget -= share
		for n, at := range slices.Collect(inventory.Spread(0, len(family.Names), share)) {
			if n < 3 {
				first = append(first, family.Names[at])
			} else {
				rest = append(rest, family.Names[at])
			}
		}
	}
	return append(first, rest...)
}

// sampler reads keys. A read that fails leaves the sample smaller.
type sampler struct {
	streamer providers.KeyStreamer
	rows     map[string]*providers.KeyRow
	// read has the keys whose rows hold values.
	read map[string]bool
}

func (s *sampler) measure(ctx context.Context, names []string) {
	parts := s.streamer.KeyParts() & (providers.PartType | providers.PartTTL | providers.PartLength)
	if len(names) == 0 {
		return
	}
	_ = s.streamer.StreamKeys(ctx, providers.KeyRequest{Names: names, Parts: parts}, func(rows []providers.KeyRow) error {
		for _, row := range rows {
			s.rows[row.Name] = &row
		}
		return nil
	})
}

func (s *sampler) readValues(ctx context.Context, names []string, families []*inventory.Family) {
	var small []string
	room := int64(maxBytes)
	for _, name := range names {
		if size := s.smallSize(name); size >= 0 && size <= room {
			small, room = append(small, name), room-size
		}
	}
	s.stream(ctx, small, false)
	large := 0
	for _, family := range families {
		at := slices.IndexFunc(family.Names, func(name string) bool {
			return s.rows[name] != nil && s.rows[name].Type != inventory.TypeString
		})
		if at >= 0 && s.smallSize(family.Names[at]) < 0 && large < maxLarge {
			s.stream(ctx, family.Names[at:at+1], true)
			large++
		}
	}
}

// smallSize estimates the bytes of a key, and is negative for one that is large or gone.
func (s *sampler) smallSize(name string) int64 {
	const elementBytes = 64
	switch row := s.rows[name]; {
	case row == nil:
	case row.Type == inventory.TypeJSON:
		return smallBytes / 4
	case row.Type == inventory.TypeString && row.Length <= smallBytes:
		return row.Length
	case row.Type != inventory.TypeString && row.Length <= smallElements:
		return row.Length * elementBytes
	}
	return -1
}

func (s *sampler) stream(ctx context.Context, names []string, large bool) {
	if len(names) == 0 {
		return
	}
	request := providers.KeyRequest{Names: names, Parts: providers.PartText | providers.PartItems}
	request.Elements.Positions = &providers.Interval{Max: maxValues}
	_ = s.streamer.StreamKeys(ctx, request, func(rows []providers.KeyRow) error {
		for _, row := range rows {
			kept := s.rows[row.Name]
			kept.Value, kept.Items, s.read[row.Name] = row.Value, append(kept.Items, row.Items...), true
		}
		if large && len(rows) > 0 && len(s.rows[rows[0].Name].Items) >= maxValues {
			return errEnough
		}
		return nil
	})
}

// byType splits a family by the types of its keys. One whose type is not known goes with the commonest.
func (s *sampler) byType(family *inventory.Family, inv *inventory.Inventory) []*inventory.Family {
	names := map[inventory.ValueType][]string{}
	for _, name := range family.Names {
		var kind inventory.ValueType
		if row := s.rows[name]; row != nil {
			kind = row.Type
		} else if len(family.Names) < PlanKeys {
			key, _ := inv.Lookup(name)
			kind = key.Type
		}
		names[kind] = append(names[kind], name)
	}
	unknown := names[""]
	delete(names, "")
	var split []*inventory.Family
	for _, kind := range slices.Sorted(maps.Keys(names)) {
		typed := *family
		typed.Type, typed.Names = kind, names[kind]
		split = append(split, &typed)
	}
	slices.SortStableFunc(split, func(a, b *inventory.Family) int { return len(b.Names) - len(a.Names) })
	if len(split) > 0 {
		split[0].Names = append(split[0].Names, unknown...)
		slices.Sort(split[0].Names)
	}
	return split
}

// describe fills in what a family's sampled keys hold. allNames says that it lists every key.
func (s *sampler) describe(family *inventory.Family, allNames bool) {
	var t tally
	for _, name := range family.Names {
		if !s.read[name] {
			continue
		}
		family.Read++
		if s.rows[name].ExpiresAt != 0 {
			family.Expiring++
		}
		t.addKey(s.rows[name])
	}
	t.finish(family, allNames && family.Read == len(family.Names) && !t.cut)
}

// links finds the families whose keys a collection's members name, the nearest by name first.
func links(from *inventory.Family, families []*inventory.Family, inv *inventory.Inventory) []inventory.Link {
	const tried = 20
	if from.Member.Seen == 0 {
		return nil
	}
	members := slices.Sorted(maps.Keys(from.Member.Values))
	var found []inventory.Link
	for _, to := range families {
		for _, link := range linksTo(to) {
			hits, places := 0, slices.Collect(inventory.Spread(0, len(members), tried))
			for n, at := range places {
				if name := link.Prefix + members[at] + link.Suffix; inventory.MatchGlob(to.Pattern(), name) && has(inv, to, name) {
					hits++
				} else if n == 5 && hits == 0 {
					break
				}
			}
			if to != from && hits > 0 && hits*3 >= len(places)*2 {
				found = append(found, link)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b inventory.Link) int {
		return shared(b.To.Names[0], from.Names[0]) - shared(a.To.Names[0], from.Names[0])
	})
	return found
}

// has reports whether a key is one of a family's, or in a partial reading looks like one.
func has(inv *inventory.Inventory, family *inventory.Family, name string) bool {
	if _, listed := slices.BinarySearch(family.Names, name); listed {
		return true
	}
	_, presence := inv.Lookup(name)
	return inv.KeysSeen > inventory.MaxFamilyNames && presence != inventory.Absent && family.Fits(name)
}

// linksTo returns the ways in which a member could name a key of a family with one varying place.
func linksTo(to *inventory.Family) []inventory.Link {
	pattern := to.Pattern()
	if strings.Count(pattern, "*") != 1 || strings.Contains(pattern, `\`) ||
		(len(to.Fields) == 0 && to.Type != inventory.TypeString) {
		return nil
	}
	prefix, suffix, _ := strings.Cut(pattern, "*")
	var ways []inventory.Link
	for _, start := range slices.Compact([]string{prefix, prefix[:strings.LastIndex(prefix, to.Separator())+1], ""}) {
		ways = append(ways, inventory.Link{To: to, Prefix: start, Suffix: suffix})
	}
	return ways
}

// shared counts the bytes that two names start with alike.
func shared(a, b string) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

func consumerGroups(ctx context.Context, store providers.KeyStore, stream string) (groups []string) {
	value, err := store.ReadValue(ctx, stream)
	if err != nil || len(value.Details) == 0 {
		return nil
	}
	defer value.Page.Close()
	for _, row := range value.Details[0].Rows {
		groups = append(groups, row[0].Text)
	}
	return groups
}

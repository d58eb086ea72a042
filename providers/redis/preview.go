package redis

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/link"
)

func (p *provider) PreviewImport(ctx context.Context, records providers.Records, replace bool) (*providers.Impact, error) {
	check := checker{needs: map[string]string{}, dumps: map[dumpKind]providers.Record{}}
	var in tally
	var names []string
	var keys, bytes int64
	for record, err := range records {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if fault := check.fault(record); fault != "" {
			return nil, providers.Errorf(providers.CodeInvalid, "The key %s cannot be imported: %s. Correct the file or export it again.", record.Label(), fault)
		}
		if bytes += int64(recordBytes(record)); !record.Continues {
			keys++
		}
		if record.Continues || !replace {
			continue
		}
		// The name may be part of a long line, which must not be kept with it.
		if names = append(names, strings.Clone(record.Name)); len(names) == batchKeys {
			if err := in.addExisting(ctx, p, names); err != nil {
				return nil, err
			}
			names = names[:0]
		}
	}
	if err := in.addExisting(ctx, p, names); err != nil {
		return nil, err
	}
	if err := p.checkNeeds(ctx, check.needs); err != nil {
		return nil, err
	}
	if err := p.checkDumps(ctx, check.dumps); err != nil {
		return nil, err
	}
	impact, err := p.impact(ctx, in, keys)
	if err == nil && bytes > providers.MaxUndoBytes {
		impact.NoUndo = cmp.Or(impact.NoUndo, in.noUndo(noImage))
	}
	return impact, err
}

// addExisting counts those of the names that an import would replace.
func (t *tally) addExisting(ctx context.Context, p *provider, names []string) error {
	if len(names) == 0 {
		return nil
	}
	if !p.link.Cluster() {
		replies, err := p.read(ctx, link.Keyed(append([]string{"EXISTS"}, names...)...))
		if err != nil {
			return err
		}
		if count := replies[0].Int(); replies[0].Kind == link.Integer && (count == 0 || len(t.first) > maxUndoKeys) {
			t.count += count
			return nil
		}
	}
	replies, err := p.read(ctx, perKey("EXISTS", names)...)
	for i := 0; i < len(names) && err == nil; i++ {
		if err := replies[i].Err(); err != nil {
			return keyError(names[i], "imported", err)
		}
		if replies[i].Int() > 0 {
			t.add(names[i])
		}
	}
	return err
}

// checkNeeds tries each optional command without arguments, which a server that
// has it refuses in other words than one that lacks it.
func (p *provider) checkNeeds(ctx context.Context, needs map[string]string) error {
	lacks := map[string]string{"JSON.TYPE": "the JSON type", "HPTTL": "expiry of hash fields"}
	for verb, key := range needs {
		replies, err := p.read(ctx, link.Cmd(verb))
		if err != nil {
			return err
		}
		if isUnknownCommand(replies[0]) {
			return providers.Errorf(providers.CodeUnsupported, "The key %s cannot be imported: this server lacks %s. Import into one that has it.", key, lacks[verb])
		}
	}
	return nil
}

// checkDumps finds out whether the server has the module, and is new enough, for
// each kind of serialised value.
func (p *provider) checkDumps(ctx context.Context, dumps map[dumpKind]providers.Record) error {
	for _, record := range dumps {
		refusal, err := p.tryRestore(ctx, record.Name, record.Value)
		switch {
		case err != nil:
			return err
		case providers.CodeOf(refusal) == providers.CodeStatement:
			return providers.Errorf(providers.CodeUnsupported, "The key %s cannot be imported. %w Its type, %s, needs a server with the same module, and no older than the one that it came from.",
				record.Label(), refusal, texts.Name(string(record.Type)))
		case refusal != nil:
			return keyError(record.Name, "imported", refusal)
		}
	}
	return nil
}

// checker finds what Redis would refuse in records, before any is written.
type checker struct {
	seen nameSet
	// lastID and entries are those of the stream being read.
	lastID  streamID
	entries int64
	// needs locates the first key for each optional command that the records call for.
	needs map[string]string
	// dumps holds the smallest serialised value of each kind.
	dumps map[dumpKind]providers.Record
}

type dumpKind struct {
	valueType inventory.ValueType
	version   uint16
}

// maxStringBytes is the longest string that Redis takes unless set otherwise.
const maxStringBytes = 512 << 20

// fault returns what is wrong with a record, or "".
func (c *checker) fault(record *providers.Record) string {
	switch {
	case !record.Continues && !c.seen.add(record.Name):
		return "it comes a second time"
	case len(record.Value) > maxStringBytes:
		return "its value is over the 512 MB that Redis allows"
	case record.Type == inventory.TypeString:
		return ""
	case record.Type == inventory.TypeStream:
		return c.streamFault(record)
	case record.Type == inventory.TypeJSON:
		if c.need("JSON.TYPE", record); !json.Valid([]byte(record.Value)) {
			return "its value is not JSON"
		}
	case !isCollection(record.Type):
		return c.dumpFault(record)
	case len(record.Items) == 0 && !record.Continues:
		return "it has no items, and Redis keeps no empty " + string(record.Type)
	}
	for _, item := range record.Items {
		if item.ExpiresAt != 0 {
			c.need("HPTTL", record)
		}
		if record.Type == inventory.TypeZSet && !isScore(item.Value) {
			return "the score of " + texts.Name(texts.Shorten(item.Name, 80)) + " is not a number"
		}
	}
	return ""
}

func (c *checker) need(verb string, record *providers.Record) {
	if c.needs[verb] == "" {
		c.needs[verb] = record.Label()
	}
}

func (c *checker) dumpFault(record *providers.Record) string {
	version, ok := dumpVersion(record.Value)
	if !ok {
		return "its type, " + texts.Name(string(record.Type)) + ", is not one of Redis, and its value is not one that DUMP gave"
	}
	kind := dumpKind{record.Type, version}
	if held, ok := c.dumps[kind]; !ok || len(record.Value) < len(held.Value) {
		c.dumps[kind] = providers.Record{Key: record.Key, Line: record.Line, Value: record.Value}
	}
	return ""
}

func isScore(text string) bool {
	score, err := strconv.ParseFloat(text, 64)
	return err == nil && !math.IsNaN(score) && !strings.Contains(text, "_")
}

func (c *checker) streamFault(record *providers.Record) string {
	if !record.Continues {
		if c.lastID, c.entries = (streamID{}), 0; len(record.Items) == 0 && record.Stream == nil {
			return "it has neither entries nor a state"
		}
	}
	for _, item := range record.Items {
		id, ok := parseID(item.Name)
		if !ok || id.compare(c.lastID) <= 0 || len(item.Fields) == 0 || len(item.Fields)%2 != 0 {
			return "its entry " + texts.Name(texts.Shorten(item.Name, 80)) + " needs an id above the one before, and fields in pairs"
		}
		c.lastID, c.entries = id, c.entries+1
	}
	if record.Stream == nil {
		return ""
	}
	return c.stateFault(record.Stream)
}

func (c *checker) stateFault(state *providers.StreamState) string {
	last, ok := parseID(state.LastID)
	if !ok || last.compare(c.lastID) < 0 {
		return "its last id is missing or below that of an entry"
	}
	// Redis 6 keeps neither count.
	if deleted, ok := parseID(state.MaxDeletedID); state.MaxDeletedID != "" && (!ok || deleted.compare(last) > 0 || state.EntriesAdded < c.entries) {
		return "its max_deleted_id is above its last id, or its entries_added below the number of its entries"
	}
	named := map[texts.Bytes]bool{}
	for _, group := range state.Groups {
		if named[group.Name] {
			return "its group " + texts.Name(string(group.Name)) + " comes a second time"
		}
		named[group.Name] = true
		if _, ok := parseID(group.LastID); !ok || slices.ContainsFunc(group.Pending, func(entry providers.PendingEntry) bool {
			id, ok := parseID(entry.ID)
			return !ok || id == streamID{}
		}) {
			return "its group " + texts.Name(string(group.Name)) + " has an id that is not one"
		}
	}
	return ""
}

package transfer

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/rdb/format"
	"keyplan/providers/redis/browse"
	"keyplan/providers/redis/link"
)

// checker finds what Redis would refuse in records, before any is written.
type checker struct {
	link *link.Link
	seen browse.NameSet
	// lastID and entries are those of the stream being read.
	lastID  browse.StreamID
	entries int64
	// dumps holds the smallest serialised value of each kind.
	dumps map[dumpKind]providers.Record
}

type dumpKind struct {
	valueType inventory.ValueType
	version   uint16
}

// maxStringBytes is the longest string that Redis takes unless set otherwise.
const maxStringBytes = 512 << 20

// check fails for a record that could not be stored.
func (c *checker) check(record *providers.Record) error {
	var lacks string
	switch fault := c.fault(record); {
	case fault != "":
		return providers.Errorf(providers.CodeInvalid, "The key %s cannot be stored: %s. Correct the file or export it again.", record.Label(), fault)
	case record.Type == inventory.TypeJSON && !c.link.HasJSON():
		lacks = "the JSON type"
	case slices.ContainsFunc(record.Items, expires) && !c.link.Has("HPEXPIREAT") && !c.link.Has("HEXPIRE"):
		lacks = "expiry of hash fields"
	default:
		return nil
	}
	return providers.Errorf(providers.CodeUnsupported, "The key %s cannot be stored: this server lacks %s. Use one that has it.", record.Label(), lacks)
}

// fault returns what is wrong with a record, or "".
func (c *checker) fault(record *providers.Record) string {
	switch {
	case !record.Continues && record.Line > 0 && !c.seen.Add(record.Name):
		return "it comes a second time"
	case len(record.Value) > maxStringBytes:
		return "its value is over the 512 MB that Redis allows"
	case record.Type == inventory.TypeString:
		return ""
	case record.Type == inventory.TypeStream:
		return c.streamFault(record)
	case record.Type == inventory.TypeJSON:
		if !json.Valid([]byte(record.Value)) {
			return "its value is not JSON"
		}
	case !browse.IsCollection(record.Type):
		return c.dumpFault(record)
	case len(record.Items) == 0 && !record.Continues:
		return "it has no items, and Redis keeps no empty " + string(record.Type)
	}
	for _, item := range record.Items {
		if record.Type == inventory.TypeZSet && !isScore(item.Value) {
			return "the score of " + texts.Name(texts.Shorten(item.Name, 80)) + " is not a number"
		}
	}
	return ""
}

func (c *checker) dumpFault(record *providers.Record) string {
	version, ok := format.DumpVersion(record.Value)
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
		c.lastID, c.entries = browse.StreamID{}, 0
		if len(record.Items) == 0 && record.Stream == nil {
			return "it has neither entries nor a state"
		}
	}
	for _, item := range record.Items {
		id, ok := browse.ParseStreamID(item.Name)
		if !ok || id.Compare(c.lastID) <= 0 || len(item.Fields) == 0 || len(item.Fields)%2 != 0 {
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
	last, ok := browse.ParseStreamID(state.LastID)
	if !ok || last.Compare(c.lastID) < 0 {
		return "its last id is missing or below that of an entry"
	}
	// Redis 6 keeps neither count.
	deleted, ok := browse.ParseStreamID(state.MaxDeletedID)
	if state.MaxDeletedID != "" && (!ok || deleted.Compare(last) > 0 || state.EntriesAdded < c.entries) {
		return "its max_deleted_id is above its last id, or its entries_added below the number of its entries"
	}
	named := map[texts.Bytes]bool{}
	for _, group := range state.Groups {
		if named[group.Name] {
			return "its group " + texts.Name(string(group.Name)) + " comes a second time"
		}
		named[group.Name] = true
		_, ok := browse.ParseStreamID(group.LastID)
		if !ok || slices.ContainsFunc(group.Pending, func(e providers.PendingEntry) bool { return !isEntryID(e.ID) }) {
			return "its group " + texts.Name(string(group.Name)) + " has an id that is not one"
		}
	}
	if kept := state.Idempotency; kept != nil && (min(kept.Seconds, kept.MaxIDs) < 1 ||
		slices.ContainsFunc(kept.IDs, func(id providers.IdempotentID) bool { return !isEntryID(id.Entry) })) {
		return "its idempotency state lacks its seconds or max_ids, or has an entry id that is not one"
	}
	return ""
}

func isEntryID(text string) bool {
	id, ok := browse.ParseStreamID(text)
	return ok && id != browse.StreamID{}
}

package libredb

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"keyplan/internal/texts"
	"keyplan/providers/inventory"
	"keyplan/providers/libredb/store"
)

// catalogPrefix starts the key of each catalog entry. The namespace's name follows.
const catalogPrefix = "\x00libredb:catalog:"

// The kinds of group.
const (
	kindRelational = inventory.KindRelational
	kindDocument   = "document"
	kindKeyValue   = "key-value"
)

var (
	plainGroup = inventory.Group{Kind: kindKeyValue,
		Columns: []inventory.Column{{Name: "key", Type: "string", Primary: true}, {Name: "value", Type: "string"}}}
	documentGroup = inventory.Group{Kind: kindDocument, Declared: true,
		Columns: []inventory.Column{{Name: "id", Type: "string", Primary: true}, {Name: "document", Type: "object"}}}
)

// declared returns the Kind, Columns and Declared of a catalog entry's value. For
// one that cannot be used, it returns those of a plain group and what is wrong.
func declared(value string) (group inventory.Group, fault string) {
	entry, valid := parseJSON(value)
	if !valid {
		return plainGroup, "is not JSON"
	}
	switch entry.Get("kind").Str {
	case "kv":
		return plainGroup, ""
	case kindDocument:
		return documentGroup, ""
	case kindRelational:
		return declaredTable(entry.Get("schema"))
	}
	return plainGroup, "has a kind that Keyplan does not know"
}

func declaredTable(schema gjson.Result) (group inventory.Group, fault string) {
	group = inventory.Group{Kind: kindRelational, Declared: true}
	primary, columns := schema.Get("primaryKey"), schema.Get("columns")
	if primary.Type == gjson.String && columns.IsObject() {
		for name, kind := range columns.ForEach {
			group.Columns = append(group.Columns,
				inventory.Column{Name: name.Str, Type: kind.String(), Primary: name.Str == primary.Str, NotNull: true})
		}
	}
	if !slices.ContainsFunc(group.Columns, func(c inventory.Column) bool { return c.Primary }) {
		return plainGroup, "has no columns with a primary key among them"
	}
	return group, ""
}

// declaration is what [declared] returns.
type declaration struct {
	group inventory.Group
	fault string
}

// declarationsByValue reads each distinct catalog value once. Where there are very
// many namespaces, one for each customer perhaps, they share a few schemas.
type declarationsByValue map[string]*declaration

func (known declarationsByValue) of(value string) *declaration {
	d := known[value]
	if d == nil {
		d = new(declaration)
		d.group, d.fault = declared(value)
		known[value] = d
	}
	return d
}

// parseJSON reads a value as LibreDB does, whose decoding strips one BOM. The
// standard library validates it, because that bounds how deep it goes.
func parseJSON(value string) (parsed gjson.Result, valid bool) {
	value = strings.TrimPrefix(value, "\ufeff")
	return gjson.Parse(value), json.Valid([]byte(value))
}

// schemas looks up what a snapshot's catalog declares.
type schemas struct {
	snapshot *store.Snapshot
	read     declarationsByValue
	// group is that of the last prefix asked for, since keys tend to come in order.
	prefix string
	group  *inventory.Group
}

func schemasOf(snapshot *store.Snapshot) *schemas {
	return &schemas{snapshot: snapshot, read: declarationsByValue{}}
}

// groupOf returns the declared group of a key, or nil.
func (s *schemas) groupOf(key string) *inventory.Group {
	if prefix := inventory.PrefixOf(key); prefix != s.prefix {
		s.prefix, s.group = prefix, nil
		name := strings.TrimSuffix(prefix, ":")
		if entry := s.snapshot.Get(catalogPrefix + name); entry.Exists && name != "" {
			s.group = &s.read.of(entry.ReservedValue()).group
		}
	}
	return s.group
}

// violation returns a sentence on why the app that owns the file would be harmed by
// an entry, or "". Only an import brings catalog entries here.
func (s *schemas) violation(entry store.Entry) string {
	name, cataloged := strings.CutPrefix(entry.Key, catalogPrefix)
	if !cataloged {
		return violation(s.groupOf(entry.Key), entry.Key, entry.Value)
	}
	if _, fault := declared(entry.Value); fault != "" {
		return fmt.Sprintf("The catalog entry of %s %s, so the app that owns the file may fail to read its catalog.", texts.ShortName(name), fault)
	}
	return ""
}

// violation returns a sentence on why LibreDB itself would not store the value under
// the key, or "". group is that of the key, and may be nil.
func violation(group *inventory.Group, key, value string) string {
	if group == nil || !group.Declared {
		return ""
	}
	name, id, _ := strings.Cut(key, ":")
	row, valid := parseJSON(value)
	if !valid {
		return fmt.Sprintf("The value of %s is not JSON, which would make every scan of %s fail in the app that owns the file.", texts.ShortName(key), texts.ShortName(name))
	}
	if group.Kind != kindRelational {
		return ""
	}
	faults := rowFaults(group.Columns, id, row)
	if len(faults) == 0 {
		return ""
	}
	const listed = 5
	if len(faults) > listed {
		faults = append(faults[:listed], fmt.Sprintf("and %d more", len(faults)-listed))
	}
	return fmt.Sprintf("The value of %s does not fit the table %s: %s.", texts.ShortName(key), texts.ShortName(name), strings.Join(faults, "; "))
}

func rowFaults(columns []inventory.Column, id string, row gjson.Result) []string {
	if !row.IsObject() {
		return []string{"a row must be a JSON object"}
	}
	// Of members with the same name, LibreDB reads the last.
	members := make(map[string]gjson.Result, len(columns))
	for name, value := range row.ForEach {
		members[name.Str] = value
	}
	var faults []string
	for _, column := range columns {
		value, present := members[column.Name]
		delete(members, column.Name)
		switch {
		case !present:
			faults = append(faults, texts.ShortName(column.Name)+" is missing")
		case typeOf(value) != column.Type:
			faults = append(faults, fmt.Sprintf("%s must be of type %s, not %s",
				texts.ShortName(column.Name), texts.ShortName(column.Type), typeOf(value)))
		case column.Primary && value.Str != id:
			faults = append(faults,
				fmt.Sprintf("%s must be %s, as in the key", texts.ShortName(column.Name), texts.ShortName(id)))
		}
	}
	for name := range row.ForEach {
		if _, extra := members[name.Str]; extra {
			faults = append(faults, texts.ShortName(name.Str)+" is not a column")
		}
	}
	return faults
}

// typeOf names a JSON value's type as a schema does.
func typeOf(value gjson.Result) string {
	switch {
	case value.Type == gjson.String:
		return "string"
	case value.Type == gjson.Number && math.IsInf(value.Num, 0):
		return "infinity"
	case value.Type == gjson.Number:
		return "number"
	case value.IsBool():
		return "boolean"
	case value.IsObject():
		return "object"
	case value.IsArray():
		return "array"
	}
	return "null"
}

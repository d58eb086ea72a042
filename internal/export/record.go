package export

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

// encoding/json would take longer over a file than Redis does to store it, so
// lines are read with gjson.

var (
	errClosingLine = errors.New("closing line")
	errNotUTF8     = errors.New("the text is not UTF-8")
	errHalfPair    = errors.New("a \\u escape is half of a surrogate pair, which stands for no bytes")
)

func checkJSON(line string) error {
	if !utf8.ValidString(line) {
		return errNotUTF8
	}
	// gjson recurses without limit, so it is not trusted with a line that could be deep.
	mayBeDeep := len(line) > 1<<16 && strings.Count(line, "[")+strings.Count(line, "{") > 1<<16
	if line[0] != '{' || (mayBeDeep && !json.Valid([]byte(line))) || !gjson.Valid(line) {
		return errors.New("the line is not a whole JSON object")
	}
	return nil
}

// hasHalfPair reports whether decoding a string put U+FFFD in the place of an
// escape, which would store other bytes than the file's writer meant.
func hasHalfPair(value *gjson.Result) bool {
	if len(value.Raw) == len(value.Str)+len(`""`) {
		return false
	}
	made := strings.Count(value.Str, "\ufffd")
	return made > 0 && made > strings.Count(value.Raw, "\ufffd")+strings.Count(strings.ToLower(value.Raw), `\ufffd`)
}

// members are those of a record's line. One that is absent has no Raw.
type members struct{ key, kind, continues, expiresAt, value, items, stream gjson.Result }

func (m *members) named(name string) *gjson.Result {
	switch name {
	case "key":
		return &m.key
	case "type":
		return &m.kind
	case "value":
		return &m.value
	case "items":
		return &m.items
	case "expires_at":
		return &m.expiresAt
	case "continues":
		return &m.continues
	case "stream":
		return &m.stream
	}
	return nil
}

// parseRecord fills record from a line of valid JSON, reusing its Items.
func parseRecord(line string, record *providers.Record) (err error) {
	var m members
	gjson.Parse(line).ForEach(func(name, value gjson.Result) bool {
		if member := m.named(name.Str); member != nil && member.Raw == "" {
			*member = value
		} else {
			err = fmt.Errorf("the member %s is unknown or repeated", texts.Name(texts.Shorten(name.Str, 40)))
		}
		return err == nil
	})
	if err != nil {
		if gjson.Get(line, "end").Type == gjson.True {
			return errClosingLine
		}
		return err
	}
	var p parser
	*record = providers.Record{
		Key:       inventory.Key{Name: p.bytes(&m.key, "the key"), Type: inventory.ValueType(m.kind.Str)},
		Continues: m.continues.Type == gjson.True,
		ExpiresAt: p.time(&m.expiresAt),
		Items:     record.Items[:0],
	}
	p.expect(record.Type != "", "the type is missing")
	p.expect(m.continues.Raw == "" || m.continues.IsBool(), "continues is not true or false")
	if hasItems(record.Type) {
		p.expect(m.items.IsArray() && m.value.Raw == "", "a key of this type needs a list of items and no value")
		m.items.ForEach(func(_, item gjson.Result) bool {
			record.Items = append(record.Items, p.item(record.Type, &item))
			return p.err == nil
		})
	} else {
		p.expect(m.items.Raw == "", "a key of this type has a value and no items")
		record.Value = p.bytes(&m.value, "the value")
	}
	if m.stream.Raw != "" {
		state := json.NewDecoder(strings.NewReader(m.stream.Raw))
		state.DisallowUnknownFields()
		err := state.Decode(&record.Stream)
		p.expect(record.Type == inventory.TypeStream && err == nil, "the stream's state is not in the form of an export")
	}
	return p.err
}

// parser keeps the first fault, so that reading a record needs one check.
type parser struct{ err error }

func (p *parser) expect(ok bool, fault string) {
	if !ok && p.err == nil {
		p.err = errors.New(fault)
	}
}

func (p *parser) bytes(value *gjson.Result, what string) string {
	if value.Type == gjson.String {
		p.expect(!hasHalfPair(value), errHalfPair.Error())
		return value.Str
	}
	encoded := value.Get("base64")
	decoded, err := base64.StdEncoding.DecodeString(encoded.Str)
	if err != nil || encoded.Type != gjson.String {
		p.expect(false, what+` is not a string or {"base64": "..."}`)
	}
	return string(decoded)
}

func (p *parser) time(value *gjson.Result) int64 {
	if value.Raw == "" {
		return 0
	}
	at, err := strconv.ParseInt(value.Raw, 10, 64)
	p.expect(err == nil && at >= 0, "an expiry is not a whole number of milliseconds")
	return at
}

func (p *parser) item(t inventory.ValueType, value *gjson.Result) (item providers.Item) {
	if t == inventory.TypeList || t == inventory.TypeSet {
		return providers.Item{Value: p.bytes(value, "an item")}
	}
	parts := 0
	value.ForEach(func(_, part gjson.Result) bool {
		switch parts++; {
		case parts == 1:
			item.Name = p.bytes(&part, "an item's name")
		case parts == 2 && t == inventory.TypeStream:
			for _, field := range part.Array() {
				item.Fields = append(item.Fields, p.bytes(&field, "an entry's field"))
			}
		case parts == 2:
			item.Value = p.bytes(&part, "an item's value")
		default:
			item.ExpiresAt = p.time(&part)
		}
		return true
	})
	p.expect(value.IsArray() && (parts == 2 || (parts == 3 && t == inventory.TypeHash)), "an item is not a pair")
	return item
}

package keyquery

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/decode"
	"keyplan/providers/inventory"
	"keyplan/providers/keyquery/internal/vtab"
)

// fields returns all that an UPDATE reads and writes of a hash, or nil if it needs more than fields.
func (w *write) fields(t inventory.ValueType) (names []string) {
	for _, a := range w.assignments {
		if a.path == nil || t != inventory.TypeHash {
			return nil
		}
		names = append(names, a.path[0])
	}
	for _, c := range w.target.columns {
		if c.builtIn == Value || c.builtIn == Length {
			return nil
		} else if c.path != nil {
			names = append(names, c.path[0])
		}
	}
	return names
}

// update gives a key its new values, and reports whether it can have them. If not, the record is spoilt.
func (w *write) update(record *providers.Record, values []vtab.Value, choice decode.Choice) (fits bool, err error) {
	record.Items, fits = slices.Clone(record.Items), true
	before := record.Value
	for i, a := range w.assignments {
		if a.copies != nil { // a member of JSON stays a string, a number or whatever it is
			kind := follow(before, a.copies).Type
			a.value.quoted, a.value.isJSON = kind == gjson.String, kind != gjson.String && kind != gjson.Null
		}
		switch value := values[i]; {
		case value.Kind == vtab.Null && a.value.sql != null.sql:
			// Only NULL itself removes. Otherwise credits + 1 would drop a field that is no number.
		case a.path != nil && a.value.digits == "" && math.Abs(value.Real()) >= 1<<53:
			return false, providers.Errorf(providers.CodeStatement,
				"The new %s of %s is too large to work out exactly, and would lose digits.", a.path, texts.ShortName(record.Name))
		case a.path == nil:
			if record.ExpiresAt, err = expiryIn(value, record.Name); err != nil {
				return false, err
			}
		case record.Type == inventory.TypeHash:
			fits = fits && a.setField(record, value, choice)
		case isText(record.Type):
			var set bool
			record.Value, set = a.setInJSON(decode.As(record.Value, choice), a.path, value)
			fits = fits && set
		default:
			fits = false
		}
	}
	return fits, nil
}

func expiryIn(seconds vtab.Value, key string) (int64, error) {
	const maxMillis = 1 << 53
	millis := (seconds.Real() + float64(seconds.Integer())) * 1000
	if seconds.Kind == vtab.Null {
		return 0, nil
	} else if millis < 1 || millis > maxMillis {
		return 0, providers.Errorf(providers.CodeStatement,
			"%s would get a ttl of %s seconds. Give a positive one, or NULL for never. To remove keys, use DELETE.", texts.ShortName(key), spell(seconds))
	}
	return time.Now().UnixMilli() + int64(millis), nil
}

// text is a new value as it is stored in the place of an old one. A literal keeps its spelling.
// SQLite works a condition out as 1 or 0, which is true or false where it replaces one of those.
func (a assignment) text(value vtab.Value, old string) string {
	isTruth := value.Kind == vtab.Integer && (value.Integer() == 0 || value.Integer() == 1)
	switch {
	case a.value.truthWord != "":
		return a.value.truthWord
	case a.value.digits != "":
		return a.value.digits
	case isTruth && (old == "true" || old == "false"):
		return strconv.FormatBool(value.Integer() == 1)
	}
	return spell(value)
}

func (a assignment) setField(hash *providers.Record, value vtab.Value, choice decode.Choice) (fits bool) {
	at := slices.IndexFunc(hash.Items, func(item providers.Item) bool { return item.Name == a.path[0] })
	// The program that reads serialised fields could not read a plain one.
	if at < 0 && len(hash.Items) > 0 && decode.Name(hash.Items[0].Name) != hash.Items[0].Name {
		return false
	} else if at < 0 {
		at, hash.Items = len(hash.Items), append(hash.Items, providers.Item{Name: a.path[0], Value: "{}"})
	}
	switch field := &hash.Items[at]; {
	case len(a.path) > 1:
		field.Value, fits = a.setInJSON(decode.As(field.Value, choice), a.path[1:], value)
	case value.Kind == vtab.Null:
		hash.Items, fits = slices.Delete(hash.Items, at, at+1), true
	default:
		old := decode.Field(field.Value, choice)
		field.Value, fits = packed(old, a.text(value, old.Text))
	}
	return fits
}

// packed returns a text in the layers of the value that it replaces. A serialised object is not
// replaced, since the program that reads it could not read a text.
func packed(old decode.Value, text string) (stored string, fits bool) {
	stored, err := old.Pack(text)
	return stored, err == nil
}

// asJSON writes a new value in the place of an old member. A text that was worked out stays a
// number where it replaces one.
func (a assignment) asJSON(value vtab.Value, old string) (string, bool) {
	text := a.text(value, old)
	staysNumber := !a.value.quoted && gjson.Parse(old).Type == gjson.Number && IsNumber(text)
	switch {
	case value.Kind == vtab.Null:
		return "null", true
	case (value.Kind != vtab.Text || a.value.isJSON || staysNumber) && validJSON(text):
		return text, true
	case value.Kind != vtab.Text:
		return spell(value), validJSON(spell(value)) // JSON cannot spell 007 or .5
	}
	return string(texts.AppendJSON(nil, text)), utf8.ValidString(text)
}

// setInJSON sets a member of a stored JSON text, and keeps every other byte.
func (a assignment) setInJSON(old decode.Value, steps path, value vtab.Value) (stored string, fits bool) {
	text := strings.TrimPrefix(old.Text, "\ufeff")
	if !validJSON(text) {
		return "", false
	}
	changed, ok := a.splice(text, steps, value)
	stored, fits = packed(old, old.Text[:len(old.Text)-len(text)]+changed)
	return stored, fits && ok
}

func (a assignment) splice(text string, steps path, value vtab.Value) (string, bool) {
	if len(steps) == 0 {
		return a.asJSON(value, text)
	}
	parent := gjson.Parse(text)
	if old := memberOf(parent, steps[0]); old.Exists() {
		inner, ok := a.splice(old.Raw, steps[1:], value)
		return text[:old.Index] + inner + text[old.Index+len(old.Raw):], ok
	}
	if !parent.IsObject() || !utf8.ValidString(steps[0]) {
		return text, false
	} else if value.Kind == vtab.Null {
		return text, true
	}
	end, separator := strings.IndexByte(text, '{')+1, ""
	eachMember(parent, func(_ string, member gjson.Result) { end, separator = member.Index+len(member.Raw), "," })
	inner, ok := a.splice("{}", steps[1:], value)
	return text[:end] + separator + string(texts.AppendJSON(nil, steps[0])) + ":" + inner + text[end:], ok
}

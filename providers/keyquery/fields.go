package keyquery

import (
	"encoding/json"
	"strconv"
	"strings"
	"unsafe"

	"github.com/tidwall/gjson"

	"keyplan/internal/texts"
	"keyplan/providers/decode"
)

// document returns a value as the JSON text that its fields are read from, and false if it
// does not parse. Every field of a value comes through here.
func document(value string, choice decode.Choice) (string, bool) {
	decoded := decode.As(value, choice)
	if decoded.Object && decoded.Text[0] != '"' {
		return decoded.Text, true
	}
	value = strings.TrimPrefix(decoded.Plain(), "\ufeff")
	return value, validJSON(value)
}

func validJSON(text string) bool {
	// gjson is faster, but takes stack for each level of nesting. The standard library bounds that.
	const short = 64 << 10
	if len(text) <= short {
		return gjson.Valid(text)
	}
	return json.Valid(unsafe.Slice(unsafe.StringData(text), len(text)))
}

// path leads to a field: the names of members, and the positions in arrays.
type path []string

func isPath(name string) bool { return strings.HasPrefix(name, "$.") || strings.HasPrefix(name, "$[") }

// parsePath reads a field's name, or a path such as $.items[0]."unit.price".
func parsePath(name string) (steps path, ok bool) {
	if !isPath(name) {
		return path{name}, true
	}
	for rest := name[1:]; rest != ""; {
		var step string
		switch {
		case strings.HasPrefix(rest, `."`):
			size := quotedSize(rest, 1)
			if size < 0 {
				return nil, false
			}
			step, rest = token{kind: quotedName, text: rest[1:size]}.value(), rest[size:]
		case rest[0] == '.':
			end := span(rest, 1, func(c byte) bool { return c != '.' && c != '[' })
			step, rest = rest[1:end], rest[end:]
		default:
			end := span(rest, 1, isDigit)
			if rest[0] != '[' || end == 1 || !strings.HasPrefix(rest[end:], "]") {
				return nil, false
			}
			step, rest = rest[1:end], rest[end+1:]
		}
		steps = append(steps, step)
	}
	return steps, true
}

// pathOf returns the path of a field, or of one that is nested.
func pathOf(steps ...string) string {
	written := "$"
	for _, step := range steps {
		if step == "" || strings.ContainsAny(step, `.["`) {
			step = `"` + strings.ReplaceAll(step, `"`, `""`) + `"`
		}
		written += "." + step
	}
	return written
}

// String is how a message names the field.
func (p path) String() string {
	if len(p) == 1 {
		return texts.ShortName(p[0])
	}
	return texts.ShortName(pathOf(p...))
}

// eachMember visits the members of an object, or the elements of an array under their positions.
func eachMember(parent gjson.Result, visit func(name string, member gjson.Result)) {
	if parent.Type != gjson.JSON {
		return
	}
	parent.ForEach(func(name, member gjson.Result) bool {
		if name.Type == gjson.Number {
			name.Str = strconv.Itoa(int(name.Num))
		}
		visit(name.Str, member)
		return true
	})
}

// memberOf returns a member, or the last of several with that name, as JavaScript does.
func memberOf(parent gjson.Result, name string) (found gjson.Result) {
	eachMember(parent, func(other string, member gjson.Result) {
		if other == name {
			found = member
		}
	})
	return found
}

// follow returns what lies at the end of a path into a value. It goes on inside a text that is a document itself.
func follow(value string, steps path) gjson.Result {
	from := gjson.Result{Type: gjson.String, Str: value}
	for _, step := range steps {
		if from.Type == gjson.String {
			text, ok := document(from.Str, decode.Choice{})
			if !ok {
				return gjson.Result{}
			}
			from = gjson.Parse(text)
		}
		from = memberOf(from, step)
	}
	return from
}

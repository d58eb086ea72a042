// Package decode reads what programs store: it takes off layers such as gzip or base64, and
// writes serialised objects as JSON. Nothing in a value is executed, and no class is looked up.
package decode

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"keyplan/internal/texts"
)

// The limits on one value.
const (
	// MaxBytes is the most that all layers together are unpacked to.
	MaxBytes  = 16 << 20
	maxLayers = 6
	// MaxDepth bounds nesting.
	MaxDepth = 256
	// maxParts bounds the elements, members and the like.
	maxParts = 2_000_000
)

// Chain names the formats of a value, outermost first.
type Chain []Format

func (c Chain) String() string {
	names := make([]string, len(c))
	for i, format := range c {
		names[i] = string(format)
	}
	return strings.Join(names, " → ")
}

// Value is a stored value, decoded as far as it goes.
type Value struct {
	// Chain is empty if nothing was decoded.
	Chain Chain
	// Text is what the last format of the chain gave, or the value itself.
	Text string
	// Object says that Text is JSON which stands for something else, and cannot be stored again.
	Object bool
	// Problem, if set, says why Text was not decoded further.
	Problem *Problem

	// packed holds what each format of an editable value was given.
	packed []string
	// held is the bytes of an object that is one string.
	held string
	// room is how many more bytes may be unpacked.
	room int
}

// Problem says where bytes stop being the format that they resemble, or that was chosen.
type Problem struct {
	Format Format
	// Offset counts bytes of [Value.Text].
	Offset int
	Reason string
	// Start is what a layer had unpacked until then.
	Start string
	// PastLimit says that the value may be sound, but is too much to decode.
	PastLimit bool
}

func (p *Problem) Error() string {
	return fmt.Sprintf("it cannot be read as %s at byte %d: %s", p.Format, p.Offset, p.Reason)
}

// Choice is how a user asked to read a value. The zero Choice leaves it to [Auto].
type Choice struct {
	Format Format `json:"format"`
	// Schema is the path of a .proto file, and Message the full name of a message in it.
	Schema  string `json:"schema,omitempty"`
	Message string `json:"message,omitempty"`
}

// Check reports whether the choice's .proto file compiles, and has its message.
func (c Choice) Check() error {
	_, err := findMessage(c.Schema, c.Message)
	return err
}

// Auto decodes each format that has its signature and parses cleanly to the last byte.
func Auto(value string) Value { return Value{Text: value, room: MaxBytes}.auto() }

func (v Value) auto() Value {
	if v.Object {
		return v.withinString()
	} else if isJSONObject(v.Text) {
		return v
	}
	for i := 0; i < len(decoders) && len(v.Chain) < maxLayers; i++ {
		d := &decoders[i]
		likeness := d.likeness(v.Text)
		if likeness == unlike {
			continue
		}
		next := v.through(d)
		if next.Problem != nil {
			if likeness == alike && v.Problem == nil {
				v.Problem = next.Problem
			}
			continue
		}
		next = next.auto()
		// Any word is valid base64, so it counts only by what it holds.
		if d.format != Base64 || len(next.Chain) > len(v.Chain)+1 ||
			(startsAsJSON(next.Text) && json.Valid([]byte(next.Text))) {
			return next
		}
		const longestID = 64
		if p := next.Problem; p != nil && len(v.Text) > longestID {
			p.Offset, p.Reason, p.Start = min(p.Offset*4/3, len(v.Text)), p.Reason+", within base64", ""
			v.Problem = p
		}
	}
	return v
}

// withinString decodes what a serialised string holds, as Laravel serialises a session twice.
func (v Value) withinString() Value {
	if v.held == "" {
		return v
	}
	outer := len(v.Chain)
	inner := Value{Chain: v.Chain, Text: v.held, room: v.room}.auto()
	// A token stays the text that its owner knows.
	if len(inner.Chain) == outer || inner.Problem != nil || inner.Chain[outer] == JWT || inner.Chain[outer] == Base64 {
		return v
	}
	if !inner.Object {
		inner.Text, inner.Object = string(texts.AppendJSON(nil, inner.Text)), true
	}
	return inner
}

// through applies one decoder.
func (v Value) through(d *decoder) Value {
	var text, held string
	var problem *Problem
	if d.parse != nil {
		text, held, problem = toJSON(v.Text, v.room, d.parse)
	} else {
		text, problem = d.unpack(v.Text, v.room)
	}
	if problem != nil {
		problem.Format, v.Problem = d.format, problem
		return v
	}
	next := Value{Chain: append(slices.Clip(v.Chain), d.format), Text: text, Object: d.parse != nil, held: held,
		room: max(0, v.room-len(text))}
	if !next.Object {
		next.packed = append(slices.Clip(v.packed), v.Text)
	}
	return next
}

// As decodes a value in the chosen format. Layers around it and formats within it are found as by [Auto].
func As(value string, choice Choice) Value {
	if choice.Format == "" && isJSONObject(value) {
		return Value{Text: value}
	}
	return Value{Text: value, room: MaxBytes}.chosen(choice)
}

// isJSONObject knows the commonest value of all by its ends, which are those of no other format.
func isJSONObject(value string) bool {
	return strings.HasPrefix(value, `{"`) && strings.HasSuffix(value, "}")
}

// Brief is [Text] in a chosen format, for a caller that cannot wait. It leaves alone a value that unpacks to much.
func Brief(value string, choice Choice) string {
	const room = 128 << 10
	if v := (Value{Text: value, room: room}).chosen(choice); v.Problem == nil {
		return v.Plain()
	}
	return value
}

func (v Value) chosen(choice Choice) Value {
	d := decoderOf(choice.Format)
	if d == nil {
		return v.auto()
	}
	if d.format == Protobuf && choice.Schema != "" {
		message, err := findMessage(choice.Schema, choice.Message)
		if err != nil {
			v.Problem = &Problem{Format: Protobuf, Reason: err.Error()}
			return v
		}
		d = &decoder{format: Protobuf, parse: func(r *reader) *node { return parseMessage(r, message) }}
	}
	return v.as(d)
}

func (v Value) as(chosen *decoder) Value {
	if len(v.Chain) >= maxLayers {
		return v.through(chosen)
	}
	for i := range decoders {
		if d := &decoders[i]; d != chosen && d.unpack != nil && d.likeness(v.Text) == alike {
			if inner := v.through(d); inner.Problem == nil {
				return inner.as(chosen)
			}
		}
	}
	direct := v.through(chosen)
	if direct.Problem == nil {
		return direct.auto()
	}
	if inner := v.through(decoderOf(Base64)); inner.Problem == nil && inner.Text != "" {
		if inner = inner.as(chosen); inner.Problem == nil {
			return inner
		}
	}
	return direct
}

// Editable reports whether [Value.Pack] can store a changed Text.
func (v Value) Editable() bool { return !v.Object && v.Problem == nil }

// Pack returns what to store in the place of an editable value whose Text has become text.
func (v Value) Pack(text string) (string, error) {
	if !v.Editable() {
		return "", fmt.Errorf("a value in %s is read-only", v.Chain)
	}
	if text == v.Text && len(v.packed) > 0 {
		return v.packed[0], nil
	}
	for i := len(v.Chain) - 1; i >= 0; i-- {
		var err error
		if text, err = decoderOf(v.Chain[i]).pack(text, v.packed[i]); err != nil {
			return "", fmt.Errorf("this cannot be stored as %s: %w", v.Chain[i], err)
		}
	}
	return text, nil
}

// Plain is Text, except that a serialised string is its own text and not JSON.
func (v Value) Plain() string {
	if v.Object && v.Text[0] == '"' {
		return gjson.Parse(v.Text).Str
	}
	return v.Text
}

// JSON returns the object or array that a value is or holds. JSON that was stored as such is not validated.
func JSON(value string) (text string, ok bool) {
	text = Auto(value).Plain()
	return text, startsAsJSON(text)
}

// Text returns a value as it is shown and compared: decoded, or else as it is.
func Text(value string) string {
	if v := Auto(value); v.Problem == nil {
		return v.Plain()
	}
	return value
}

// Field decodes the value of a hash field or of an element, unless that is text. Text stays as it is
// stored, so that a token can be compared with what the user has of it. So do bytes that only parse
// as MessagePack and do not resemble it, as one binary id in 2,000 does.
func Field(value string, choice Choice) Value {
	if texts.IsText(value) {
		return Value{Text: value}
	}
	v := As(value, choice)
	byChance := choice.Format == "" && slices.Equal(v.Chain, Chain{MessagePack}) && messagePackSignature(value) != alike
	if v.Problem != nil || byChance {
		return Value{Text: value}
	}
	return v
}

// Name returns the text of a key's or a field's name that is, or ends in, a serialised
// Java string or number. Any other name is returned as it is.
func Name(name string) string {
	at := strings.Index(name, javaMagic)
	if at < 0 {
		return name
	}
	v := Value{Text: name[at:]}.through(decoderOf(Java))
	if v.Problem != nil {
		return name
	}
	return name[:at] + v.Plain()
}

// JavaName returns a name as Java serialises it.
func JavaName(name string) string {
	var spelled []byte
	for _, unit := range utf16.Encode([]rune(name)) {
		if utf16.IsSurrogate(rune(unit)) {
			spelled = append(spelled, 0xe0|byte(unit>>12), 0x80|byte(unit>>6)&63, 0x80|byte(unit)&63)
		} else {
			spelled = utf8.AppendRune(spelled, rune(unit))
		}
	}
	return string(binary.BigEndian.AppendUint16([]byte(javaMagic+"t"), uint16(len(spelled)))) + string(spelled)
}

func startsAsJSON(text string) bool {
	text = strings.TrimLeft(text, " \t\r\n")
	return text != "" && (text[0] == '{' || text[0] == '[')
}

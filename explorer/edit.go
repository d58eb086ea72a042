package explorer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"keyplan/explorer/view"
	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/decode"
	"keyplan/providers/inventory"
	"keyplan/providers/tokenizer"
)

// SafeToType reports whether a text box would keep every byte of a value. Other
// values are edited as escapes.
func SafeToType(value string, multiline bool) bool {
	if multiline {
		value = strings.NewReplacer("\n", "", "\t", "").Replace(value)
	}
	return texts.IsText(value)
}

// ToEscapes spells any bytes as plain text.
func ToEscapes(value string) string {
	quoted := texts.DoubleQuote(value)
	return quoted[1 : len(quoted)-1]
}

// FromEscapes is the inverse of [ToEscapes].
func FromEscapes(text string) (string, error) {
	commands := tokenizer.SplitCommands(`x "` + text + `"`)
	if len(commands) != 1 || commands[0].Problem != nil || len(commands[0].Words) != 2 {
		return "", providers.Errorf(providers.CodeInvalid,
			`With escapes on, write a double quote as \" and a backslash as \\.`)
	}
	return commands[0].Words[1].Text, nil
}

// ParseTTL reads "90", "15m", "2h 30m" or "7d". Empty text is 0, for never.
func ParseTTL(text string) (time.Duration, error) {
	text = strings.ToLower(strings.ReplaceAll(text, " ", ""))
	if text == "" {
		return 0, nil
	}
	if _, err := strconv.ParseUint(text, 10, 32); err == nil {
		text += "s"
	}
	if days, rest, ok := strings.Cut(text, "d"); ok {
		if n, err := strconv.ParseUint(days, 10, 32); err == nil {
			text = fmt.Sprintf("%dh%s", 24*n, rest)
		}
	}
	ttl, err := time.ParseDuration(text)
	if err != nil || ttl < time.Millisecond {
		return 0, providers.Errorf(providers.CodeInvalid,
			"Give the time as seconds, or like 15m, 2h 30m or 7d. Leave it empty for no expiry.")
	}
	return ttl, nil
}

// IsText reports whether a type's value is one text and not a collection.
func IsText(valueType inventory.ValueType) bool {
	return valueType == inventory.TypeString || valueType == inventory.TypeJSON
}

// HasEditableElements reports whether the window can add to and remove from a collection of a type.
func HasEditableElements(valueType inventory.ValueType) bool {
	return slices.Contains([]inventory.ValueType{
		inventory.TypeHash, inventory.TypeList, inventory.TypeSet, inventory.TypeZSet, inventory.TypeStream,
	}, valueType)
}

// JoinText returns the parts of a text value that have been read, as one cell.
func JoinText(value *providers.Value, parts [][]providers.Cell) providers.Cell {
	if len(parts) == 1 {
		return parts[0][0]
	}
	var text strings.Builder
	for _, part := range parts {
		text.WriteString(part[0].Text)
	}
	return providers.Cell{Text: text.String(), Size: value.Size}
}

// maxPreviewRows bounds how much of a collection [Preview] shows.
const maxPreviewRows = 200

// Preview returns a value's first page as one cell, an element a line.
func Preview(value *providers.Value) providers.Cell {
	if value.Page == nil {
		return providers.Null
	}
	if IsText(value.Type) {
		return JoinText(value, value.Page.Rows)
	}
	var lines []string
	for _, row := range value.Page.Rows[:min(len(value.Page.Rows), maxPreviewRows)] {
		line := CellText(Decoded(row[0]), 200)
		if len(row) > 1 {
			line += ": " + CellText(Decoded(row[1]), 500)
		}
		lines = append(lines, line)
	}
	if value.Page.Next != nil || len(value.Page.Rows) > maxPreviewRows {
		lines = append(lines, "…")
	}
	return providers.Text(strings.Join(lines, "\n"))
}

// EditedValue is a value as it is edited: unpacked if it holds text, and else as its bytes.
type EditedValue struct {
	Text string
	JSON EditedJSON
	// Note says in which format the value is stored. It is "" for a plain one.
	Note string

	decoded decode.Value
}

// EditValue gets a value ready for an editor that holds maxBytes.
func EditValue(value string, choice decode.Choice, maxBytes int) EditedValue {
	edited := EditedValue{Text: value}
	switch decoded := decode.As(value, choice); {
	case decoded.Chain == nil:
	case decoded.Editable() && len(decoded.Text) <= maxBytes && utf8.ValidString(decoded.Text):
		edited = EditedValue{Text: decoded.Text, decoded: decoded}
		edited.Note = "Decoded from " + decoded.Chain.String() + ", and stored that way again."
	default:
		edited.Note = "These are the stored bytes. As " + decoded.Chain.String() + " it is read-only."
	}
	edited.JSON = EditJSON(edited.Text, maxBytes)
	return edited
}

// Pack returns what to store for the text after editing.
func (e EditedValue) Pack(text string) (string, error) {
	packed, err := e.decoded.Pack(text)
	if err != nil {
		return "", providers.Errorf(providers.CodeInvalid, "Not saved, as %v.", err)
	}
	return packed, nil
}

// EditedJSON is a JSON value as it is edited. JSON on one line is shown indented
// and stored in its own style again, so only what was typed differs.
type EditedJSON struct {
	// Text is "" for a value that is no JSON object or list.
	Text string
	// indented says that Text is folded when stored, and spaced that it then gets [view.Spaced].
	indented, spaced bool
}

// EditJSON gets a value ready for an editor that holds maxBytes.
func EditJSON(value string, maxBytes int) EditedJSON {
	if !view.IsJSON(value) || !SafeToType(value, true) {
		return EditedJSON{}
	}
	if folded, _ := fold(value); folded == value || view.Spaced(folded) == value {
		if text, err := view.Indent(value); err == nil && len(text) <= maxBytes {
			return EditedJSON{Text: text, indented: true, spaced: folded != value}
		}
	}
	return EditedJSON{Text: value}
}

// Stored returns the value for the text after editing, which must still be JSON.
// With an error, it returns the place of the mistake.
func (e EditedJSON) Stored(text string) (value string, mistake int, err error) {
	folded, valid := fold(text)
	if !valid {
		// Only decoding tells where.
		syntax, _ := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage)))
		mistake = len(texts.Head(text, max(0, int(syntax.Offset)-1)))
		return "", mistake, providers.Errorf(providers.CodeInvalid, "This is no longer valid JSON, at the cursor in line %s: %v.", Number(int64(strings.Count(text[:mistake], "\n")+1)), syntax)
	}
	switch {
	case e.spaced:
		return view.Spaced(folded), 0, nil
	case e.indented:
		return folded, 0, nil
	}
	return text, 0, nil
}

// fold removes the space between the parts of JSON, and changes nothing else.
func fold(text string) (folded string, valid bool) {
	var out bytes.Buffer
	err := json.Compact(&out, []byte(text))
	return out.String(), err == nil
}

// JoinBlocks puts one text before another so that their statements stay apart. In
// some dialects a blank line does not do that.
func JoinBlocks(dialect providers.Dialect, first, rest string) string {
	if first == "" || rest == "" {
		return first + rest
	}
	count := func(text string) int { return len(dialect.Parse(text)) }
	if count("a\n\nb") == 1 && count("a;\n\nb") == 2 && !strings.HasSuffix(first, ";") {
		first += ";"
	}
	return first + "\n\n" + rest
}

package view

import (
	"encoding/json"
	"fmt"
	"image"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"keyplan/internal/texts"
	"keyplan/providers/decode"
)

// The formats that decode nothing: they show the stored bytes.
const (
	Text decode.Format = "Text"
	JSON decode.Format = "JSON"
	Hex  decode.Format = "Hex"
)

// Formats lists what a user can choose.
func Formats() []decode.Format { return append([]decode.Format{Text, JSON, Hex}, decode.Formats()...) }

// Content is a value that has been decoded, and can be laid out for any width.
type Content struct {
	// Image is nil unless the value is one.
	Image image.Image
	// Decoded says that what shows is not the stored bytes.
	Decoded bool

	text  string
	notes []string
	hex   bool
	tree  []jsonLine
}

// Auto lays a value out in the format that suits it.
func Auto(value string, width int) *Document {
	return Read(value, decode.Choice{}, false).Document(width, nil)
}

// Read decodes a value. preview says that it is only the start of what is stored.
func Read(value string, choice decode.Choice, preview bool) *Content {
	c := &Content{text: value}
	switch choice.Format {
	case Text:
	case Hex:
		c.hex = true
	case JSON:
		if err := json.Unmarshal([]byte(value), new(json.RawMessage)); err != nil {
			c.note("Shown as text, as this is not JSON: %v.", err)
		} else {
			c.readJSON()
		}
	default:
		c.readDecoded(decode.As(value, choice), choice.Format != "", preview)
	}
	return c
}

func (c *Content) note(format string, args ...any) {
	c.notes = append(c.notes, fmt.Sprintf(format, args...))
}

func (c *Content) readDecoded(value decode.Value, chosen, preview bool) {
	c.text, c.Decoded = value.Text, value.Chain != nil
	if value.Object {
		c.note("Decoded from %s. Read-only.", value.Chain)
		if value.Chain[len(value.Chain)-1] == decode.JWT {
			c.note("The signature is not checked.")
		}
		c.readJSON()
		return
	}
	if c.Decoded {
		c.note("Decoded from %s: %s bytes.", value.Chain, humanize.Comma(int64(len(c.text))))
	}
	if value.Problem != nil {
		c.readProblem(value.Problem, chosen, preview)
	}
	switch {
	case IsJSON(c.text):
		c.readJSON()
	case utf8.ValidString(c.text) && !strings.Contains(c.text, "\x00"):
		if date := TimeOf(c.text); date != "" {
			c.note("As a Unix time: %s.", date)
		}
	default:
		c.hex = true
		if value.Problem == nil {
			c.readBinary()
		}
	}
}

func (c *Content) readProblem(p *decode.Problem, chosen, preview bool) {
	switch {
	case p.PastLimit:
		c.note("This is too much to decode as %s: %s.", p.Format, p.Reason)
	case preview:
		c.note("Only all of the value can be decoded as %s.", p.Format)
	case chosen:
		c.note("This cannot be read as %s: at byte %d (%#[2]x) %s.", p.Format, p.Offset, p.Reason)
	default:
		c.note("This resembles %s, but at byte %d (%#[2]x) %s.", p.Format, p.Offset, p.Reason)
	}
	if p.Start != "" && (p.PastLimit || preview || chosen) {
		c.text, c.Decoded = texts.Head(p.Start, len(p.Start)-1), true // ends between characters
		c.note("Its start is shown.")
	}
}

// readBinary says what bytes of no known format could be.
func (c *Content) readBinary() {
	picture, about := readImage(c.text)
	switch {
	case about != "":
		c.note("%s", about)
		c.Image, c.Decoded = picture, c.Decoded || picture != nil
	case decode.IsProtobuf(c.text):
		c.note("This could be Protobuf, which has no signature. Choose that format to read it.")
	default:
		c.note("As a bitmap, %s of %s bits are set.", humanize.Comma(decode.SetBits(c.text)),
			humanize.Comma(8*int64(len(c.text))))
	}
}

func (c *Content) readJSON() {
	var err error
	if c.tree, err = parseTree(c.text); err != nil {
		c.note("Shown as text, as %v.", err)
	}
}

// Document lays the content out in lines of at most width columns.
func (c *Content) Document(width int, folds Folds) (document *Document) {
	switch {
	case c.tree != nil:
		document = layOutTree(c.tree, width, folds)
	case c.hex:
		document = renderHex(c.text, width)
	default:
		document = renderText(c.text, width)
	}
	document.Text = c.text
	document.Note = strings.TrimSpace(strings.Join(c.notes, " ") + " " + document.Note)
	return document
}

// AllFolds returns the folds that leave only the members of the top level in view.
func (c *Content) AllFolds() Folds {
	folds := Folds{}
	for i, line := range c.tree {
		if line.opens() && i > 0 {
			folds[i] = true
		}
	}
	return folds
}

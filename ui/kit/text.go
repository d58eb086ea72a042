package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"keyplan/internal/texts"
)

// maxProseBytes bounds a paragraph, as Fyne shapes all of it at once.
const maxProseBytes = 3000

// Prose is a paragraph that wraps, and that hides while it is empty.
type Prose struct {
	widget.RichText
	segment widget.TextSegment
}

// NewProse returns a paragraph.
func NewProse(text string, face Face, ink fyne.ThemeColorName) *Prose {
	prose := &Prose{segment: widget.TextSegment{Style: widget.RichTextStyle{Inline: true, ColorName: ink}}}
	_, prose.segment.Style.TextStyle = face.font()
	if face == Caption {
		prose.segment.Style.SizeName = theme.SizeNameCaptionText
	}
	prose.Segments = []widget.RichTextSegment{&prose.segment}
	prose.Wrapping, prose.Scroll = fyne.TextWrapWord, fyne.ScrollNone
	prose.ExtendBaseWidget(prose)
	prose.Set(text)
	return prose
}

// Paragraph returns a paragraph of plain text.
func Paragraph(text string) *Prose { return NewProse(text, Body, Ink) }

// Note returns a paragraph of lesser weight.
func Note(text string) *Prose { return NewProse(text, Body, Muted) }

// Centre centres the paragraph's lines.
func (p *Prose) Centre() { p.segment.Style.Alignment = fyne.TextAlignCenter }

// Text is what the paragraph shows.
func (p *Prose) Text() string { return p.segment.Text }

// Set shows text, with what would not show as itself escaped.
func (p *Prose) Set(text string) { p.SetInked(text, p.segment.Style.ColorName) }

// SetInked changes the text and its colour.
func (p *Prose) SetInked(text string, ink fyne.ThemeColorName) {
	text = texts.EscapeLines(texts.Shorten(text, maxProseBytes))
	if text != p.Text() || ink != p.segment.Style.ColorName {
		p.segment.Text, p.segment.Style.ColorName = text, ink
		p.Refresh()
	}
	SetVisible(p, text != "")
}

// Line is one line of text that takes whatever width it is given.
type Line struct {
	Drawing
	text string
	ink  fyne.ThemeColorName
	// Whole makes the line ask for the width of its text.
	Whole bool
	// keepsEnd cuts a long text in its middle.
	keepsEnd bool
}

// NewLine returns a line.
func NewLine(text string, face Face, ink fyne.ThemeColorName) *Line {
	line := &Line{text: text, ink: ink}
	pad := theme.InnerPadding
	line.init(line, func() fyne.Size {
		size := fyne.NewSize(2*pad(), round(Em()*1.7))
		if face == Large {
			size.Height *= 1.3
		}
		if line.Whole {
			size.Width += face.Width(line.text) + 1
		}
		return size
	}, func(p *Painter) {
		fit := face.Fit
		if line.keepsEnd {
			fit = face.FitMiddle
		}
		p.Text(pad(), 0, p.Size.Height, fit(line.text, p.Size.Width-2*pad()), face, line.ink)
	})
	return line
}

// NewName returns a line that ends in a name, and so keeps its end.
func NewName(text string, face Face, ink fyne.ThemeColorName) *Line {
	line := NewLine(text, face, ink)
	line.keepsEnd = true
	return line
}

// NewWord returns a line that is never cut.
func NewWord(text string, face Face, ink fyne.ThemeColorName) *Line {
	line := NewLine(text, face, ink)
	line.Whole = true
	return line
}

// Text is what the line shows.
func (l *Line) Text() string { return l.text }

// Set changes the text.
func (l *Line) Set(text string) { l.SetInked(text, l.ink) }

// SetInked changes the text and its colour.
func (l *Line) SetInked(text string, ink fyne.ThemeColorName) {
	text = texts.Escape(texts.Shorten(text, 600))
	if text != l.text || ink != l.ink {
		l.text, l.ink = text, ink
		l.Refresh()
	}
}

// Banner is a message on a tinted ground, hidden while there is none.
type Banner struct {
	*fyne.Container
	prose *Prose
}

// NewBanner returns an empty banner.
func NewBanner(tint fyne.ThemeColorName, radius float32) *Banner {
	prose := Paragraph("")
	return &Banner{Container: Hidden(Fill(tint, radius, Pad(0, 4, prose))), prose: prose}
}

// Text is the message.
func (b *Banner) Text() string { return b.prose.Text() }

// Set changes the message.
func (b *Banner) Set(text string) {
	b.prose.Set(text)
	SetVisible(b.Container, text != "")
}

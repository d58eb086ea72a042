package kit

import (
	"fyne.io/fyne/v2"
)

// Small figures for a [Painter]. Each is centred between y and y+height.

// BadgeWidth is the width that [Painter.Badge] takes.
func BadgeWidth(text string) float32 { return round(Caption.Width(text) + 0.8*Em()) }

// Badge writes a word on a tint of its colour, and returns where it ends.
func (p *Painter) Badge(x, y, height float32, text string, ink fyne.ThemeColorName) float32 {
	width, tall := BadgeWidth(text), round(1.35*Em())
	p.Box(round(x), round(y+(height-tall)/2), width, tall, 4, Tint(ink))
	p.Text(x+0.4*Em(), y, height, text, Caption, ink)
	return x + width
}

// Folder draws a folder that is one [Em] wide.
func (p *Painter) Folder(x, y, height float32, ink fyne.ThemeColorName) {
	left, top := round(x), round(y+height/2-0.42*Em())
	p.Box(left, top, round(0.48*Em()), 0.4*Em(), 1.5, ink)
	p.Box(left, top+2, round(Em()), round(0.7*Em()), 1.5, ink)
}

// Italic is [Painter.Text] in slanted [Body] type.
func (p *Painter) Italic(x, y, height float32, text string, ink fyne.ThemeColorName) {
	p.Text(x, y, height, text, Body, ink)
	if text != "" {
		p.texts.objects[p.texts.used-1].TextStyle.Italic = true
	}
}

// Rule returns a thin line across a column of things.
func Rule() *Drawing {
	return NewDrawing(func() fyne.Size { return fyne.NewSize(1, 1) },
		func(p *Painter) { p.Box(0, 0, p.Size.Width, p.Size.Height, 0, Outline) })
}

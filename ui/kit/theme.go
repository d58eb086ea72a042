// Package kit holds the window's theme and its general widgets. None of them
// knows anything of databases. Each method that Fyne calls contains its panic, so
// the functions that are given to these widgets need not.
package kit

import (
	"cmp"
	"image/color"
	"math"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"keyplan/assets"
)

// Colours of our own, beside Fyne's.
const (
	Muted       fyne.ThemeColorName = "muted"
	Surface     fyne.ThemeColorName = "surface"
	Stripe      fyne.ThemeColorName = "stripe"
	ErrorTint   fyne.ThemeColorName = "errorTint"
	WarningTint fyne.ThemeColorName = "warningTint"
	MarkTint    fyne.ThemeColorName = "markTint"
	Blue        fyne.ThemeColorName = "blue"
	Purple      fyne.ThemeColorName = "purple"

	Ink     = theme.ColorNameForeground
	Accent  = theme.ColorNamePrimary
	Red     = theme.ColorNameError
	Amber   = theme.ColorNameWarning
	Green   = theme.ColorNameSuccess
	Outline = theme.ColorNameSeparator
)

const tintPrefix = "tint of "

// Tint is a ground on which text of a colour can be read.
func Tint(ink fyne.ThemeColorName) fyne.ThemeColorName { return tintPrefix + ink }

// TypeInk is the colour of the name of a key's type, or of a kind of table.
func TypeInk(name string) fyne.ThemeColorName {
	return cmp.Or(map[string]fyne.ThemeColorName{
		"string": Green, "hash": Purple, "list": Blue, "set": Amber, "zset": Red, "stream": Accent, "json": Green,
		"relational": Blue, "document": Purple,
	}[name], Muted)
}

// Colours are what a user can mark something with.
var Colours = []struct {
	Name string
	Ink  fyne.ThemeColorName
}{{"green", Green}, {"blue", Blue}, {"purple", Purple}, {"amber", Amber}, {"red", Red}}

// palette holds each colour as 0xRRGGBBAA, light then dark.
var palette = map[fyne.ThemeColorName][2]uint32{
	theme.ColorNameBackground:          {0xffffffff, 0x161a20ff},
	Surface:                            {0xf4f6f8ff, 0x1d222aff},
	Stripe:                             {0xf9fafbff, 0x191e25ff},
	Ink:                                {0x1b212bff, 0xe3e8efff},
	Muted:                              {0x5f6a7aff, 0x98a3b3ff},
	Accent:                             {0x0c7a70ff, 0x3ccfbdff},
	Red:                                {0xc22b2bff, 0xff7b72ff},
	Amber:                              {0x935b00ff, 0xeab453ff},
	Green:                              {0x1c7c3cff, 0x6fd08cff},
	Blue:                               {0x1f5fc4ff, 0x7ab4ffff},
	Purple:                             {0x7d3fc4ff, 0xc9a2ffff},
	Outline:                            {0xdde2e8ff, 0x2d343fff},
	ErrorTint:                          {0xfdeeeeff, 0x35201fff},
	WarningTint:                        {0xfff6e3ff, 0x322a1aff},
	MarkTint:                           {0x0c7a7016, 0x3ccfbd1c},
	theme.ColorNameDisabled:            {0xa3abb7ff, 0x626c7bff},
	theme.ColorNameButton:              {0xe8ecf0ff, 0x2b323dff},
	theme.ColorNameDisabledButton:      {0xf1f3f6ff, 0x20252dff},
	theme.ColorNameFocus:               {0x0c7a7024, 0x3ccfbd2c},
	theme.ColorNameSelection:           {0x0c7a7028, 0x3ccfbd30},
	theme.ColorNameHover:               {0x1b212b0f, 0xffffff12},
	theme.ColorNamePressed:             {0x1b212b24, 0xffffff28},
	theme.ColorNameHyperlink:           {0x0c7a70ff, 0x3ccfbdff},
	theme.ColorNameHeaderBackground:    {0xf4f6f8ff, 0x1d222aff},
	theme.ColorNameInputBackground:     {0xffffffff, 0x12151aff},
	theme.ColorNameInputBorder:         {0xc3cad4ff, 0x3d4654ff},
	theme.ColorNameMenuBackground:      {0xeef1f5ff, 0x2a313cff},
	theme.ColorNameOverlayBackground:   {0xffffffff, 0x212730ff},
	theme.ColorNamePlaceHolder:         {0x778292ff, 0x7b8696ff},
	theme.ColorNameScrollBar:           {0x1b212b50, 0xffffff50},
	theme.ColorNameScrollBarBackground: {0x1b212b0a, 0xffffff0a},
	theme.ColorNameShadow:              {0x1b212b20, 0x00000060},
	theme.ColorNameForegroundOnPrimary: {0xffffffff, 0x07211eff},
	theme.ColorNameForegroundOnError:   {0xffffffff, 0x2b0a07ff},
	theme.ColorNameForegroundOnWarning: {0xffffffff, 0x2b1d03ff},
	theme.ColorNameForegroundOnSuccess: {0xffffffff, 0x08240fff},
}

// scaled are the sizes that grow with the zoom.
var scaled = map[fyne.ThemeSizeName]float32{
	theme.SizeNameText: 13, theme.SizeNameCaptionText: 11.5, theme.SizeNameSubHeadingText: 16,
	theme.SizeNameHeadingText: 26, theme.SizeNameInlineIcon: 17, theme.SizeNameInnerPadding: 6,
}

var fixed = map[fyne.ThemeSizeName]float32{
	theme.SizeNamePadding: 4, theme.SizeNameLineSpacing: 2, theme.SizeNameSplitThickness: 4,
	theme.SizeNameScrollBar: 10, theme.SizeNameScrollBarSmall: 4,
	theme.SizeNameInputRadius: 6, theme.SizeNameButtonRadius: 6, theme.SizeNamePopupRadius: 10,
	// A blur is painted anew with every frame, which is slow without a graphics card.
	theme.SizeNameModalBlurRadius: 0,
}

// Theme is Keyplan's look.
type Theme struct {
	// Variant is "light", "dark", or "" to follow the system.
	Variant string
	// Zoom is the text size in steps of a tenth.
	Zoom int
}

// Color implements [fyne.Theme].
func (t Theme) Color(name fyne.ThemeColorName, variant fyne.ThemeVariant) color.Color {
	dark := t.Variant == "dark" || (t.Variant == "" && variant == theme.VariantDark)
	base, tinted := strings.CutPrefix(string(name), tintPrefix)
	pair, ours := palette[fyne.ThemeColorName(base)]
	if !ours {
		return theme.DefaultTheme().Color(name, variant)
	}
	value := pair[0]
	if dark {
		value = pair[1]
	}
	if tinted {
		value = value&^0xff | 0x24
	}
	return color.NRGBA{R: uint8(value >> 24), G: uint8(value >> 16), B: uint8(value >> 8), A: uint8(value)}
}

// Size implements [fyne.Theme].
func (t Theme) Size(name fyne.ThemeSizeName) float32 {
	if size, ok := scaled[name]; ok {
		return size * float32(math.Pow(1.1, float64(t.Zoom)))
	}
	if size, ok := fixed[name]; ok {
		return size
	}
	return theme.DefaultTheme().Size(name)
}

// monoFont replaces Fyne's, whose lines are so low that they cut the feet off Chinese and Japanese.
var monoFont = fyne.NewStaticResource("NotoSansMono-Regular.ttf", assets.MonoFont)

// Font implements [fyne.Theme].
func (Theme) Font(style fyne.TextStyle) fyne.Resource {
	if style.Monospace {
		return monoFont
	}
	return theme.DefaultTheme().Font(style)
}

// Icon implements [fyne.Theme].
func (Theme) Icon(name fyne.ThemeIconName) fyne.Resource {
	if name == theme.IconNameCheckButton {
		return emptyBoxIcon
	}
	return theme.DefaultTheme().Icon(name)
}

// Em is the size of text, the unit for lengths that grow with the zoom.
func Em() float32 { return theme.TextSize() }

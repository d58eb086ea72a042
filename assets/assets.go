// Package assets holds what is built into the program.
package assets

import _ "embed"

// Icon is the program's icon as a PNG, drawn from icon.svg.
//
//go:embed icon.png
var Icon []byte

// SampleName is the file name that a copy of [Sample] gets.
const SampleName = "sample.libredb"

// Sample is a small database with tables of users, orders and sessions, a collection of
// articles and some plain config keys.
//
//go:embed sample.libredb
var Sample []byte

// MonoFont is Noto Sans Mono, under the licence in fonts/OFL.txt.
//
//go:embed fonts/NotoSansMono-Regular.ttf
var MonoFont []byte

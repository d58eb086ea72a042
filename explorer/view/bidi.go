package view

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/bidi"
)

// leftToRightMark keeps the pieces of a line apart, and is not drawn.
const leftToRightMark = "\u200e"

func classOf(r rune) bidi.Class {
	properties, _ := bidi.LookupRune(r)
	return properties.Class()
}

func isRightToLeft(r rune) bool { return r >= 0x590 && (classOf(r) == bidi.R || classOf(r) == bidi.AL) }
func isLeftToRight(r rune) bool { return classOf(r) == bidi.L }

// InVisualOrder arranges a line for a painter that shapes each word in its own direction, but
// places words and numbers from left to right, as Fyne does. It is for drawing only.
func InVisualOrder(text string) string {
	var out strings.Builder
	for whole := true; ; whole = false {
		start := strings.IndexFunc(text, isRightToLeft)
		if start < 0 && whole {
			return text
		} else if start < 0 {
			return out.String() + leftToRightMark + text
		}
		end := len(text)
		if whole && !strings.ContainsFunc(text[:start], isLeftToRight) { // the line reads from the right
			start = 0
		} else {
			end = start + phraseLength(text[start:])
		}
		out.WriteString(leftToRightMark + text[:start])
		for _, piece := range slices.Backward(pieces(text[start:end])) {
			out.WriteString(leftToRightMark + piece)
		}
		text = text[end:]
	}
}

// phraseLength measures a right-to-left phrase, with its numbers, within left-to-right text.
func phraseLength(text string) (length int) {
	for at, r := range text {
		switch classOf(r) {
		case bidi.L:
			return length
		case bidi.R, bidi.AL, bidi.EN, bidi.AN, bidi.NSM:
			length = at + len(string(r))
		}
	}
	return length
}

// pieces cuts right-to-left text into words, mirrored punctuation, and runs that read from the left.
func pieces(text string) (all []string) {
	var paragraph bidi.Paragraph
	_, err := paragraph.SetString(text, bidi.DefaultDirection(bidi.RightToLeft))
	order, orderErr := paragraph.Order()
	if err != nil || orderErr != nil {
		return []string{text}
	}
	inWord := func(r rune) bool { return isRightToLeft(r) || classOf(r) == bidi.NSM || classOf(r) == bidi.BN }
	for i := range order.NumRuns() {
		run := order.Run(i)
		if run.Direction() == bidi.LeftToRight {
			all = append(all, run.String())
			continue
		}
		for rest := []rune(run.String()); len(rest) > 0; {
			size := 1
			// Variation selectors and joiners also stay with a symbol.
			for size < len(rest) && inWord(rest[size]) && (inWord(rest[0]) || !isRightToLeft(rest[size])) {
				size++
			}
			piece := string(rest[:size])
			if size == 1 {
				piece = bidi.ReverseString(piece)
			}
			all, rest = append(all, piece), rest[size:]
		}
	}
	return all
}

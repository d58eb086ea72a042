package words

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
)

//go:embed speech.txt
var speechFile string

// dictionary has by word its classes, the first in the file first, and by a past the plain verb.
type dictionary struct {
	verbs  map[string][]string
	others map[string]string
	pasts  map[string]string
}

var english = sync.OnceValue(func() dictionary {
	d, class := dictionary{map[string][]string{}, map[string]string{}, map[string]string{}}, ""
	for line := range strings.Lines(speechFile) {
		if heading, _, starts := strings.Cut(line, "]"); starts || line[0] == '#' {
			class = heading[1:]
			continue
		}
		for word := range strings.FieldsSeq(line) {
			if past, plain, ok := strings.Cut(word, ":"); ok {
				d.pasts[past] = plain
			} else if kind, ok := strings.CutPrefix(class, "verb "); ok {
				d.verbs[word] = append(d.verbs[word], kind)
			} else if d.others[word] == "" {
				d.others[word] = class
			}
		}
	}
	return d
})

// Verb returns the classes of verb that a lower-case word may have, and its ending: "", "-s", "-ed" or "-ing".
// With un before it a verb has the class "undo", and with re "state" unless it only reads.
func Verb(word string) (classes []string, ending string) {
	d := english()
	if plain, ok := d.pasts[word]; ok {
		return d.verbs[plain], "-ed"
	}
	for _, ending := range [...]string{"", "s", "ed", "ing"} {
		if stem, ok := strings.CutSuffix(word, ending); ok && len(stem) > 1 {
			short := stem[:len(stem)-1]
			for i, plain := range [...]string{stem + "e", stem, short, strings.TrimSuffix(short, "i") + "y"} {
				changes := ending != "" && (i == 0 && ending != "s" || i > 1 && strings.ContainsAny(stem[len(short):], "ei"+short[len(short)-1:]))
				if d.verbs[plain] != nil && (i == 1 || changes) {
					return d.verbs[plain], map[bool]string{true: "-" + ending}[ending != ""]
				}
			}
		}
	}
	for prefix, class := range map[string]string{"re": "state", "un": "undo"} {
		if rest, ok := strings.CutPrefix(word, prefix); ok && len(rest) > 2 {
			if classes, ending = Verb(strings.TrimPrefix(rest, "-")); slices.Contains(classes, "read") && prefix == "re" {
				return classes, ending
			} else if classes != nil {
				return []string{class}, ending
			}
		}
	}
	return nil, ""
}

// Class returns the class of a lower-case word as anything but a verb, or "".
func Class(word string) string {
	d := english()
	if class := d.others[word]; class != "" {
		return class
	}
	return d.others[Stem(word)]
}

// IsEnglish reports whether a lower-case word is listed as any part of speech.
func IsEnglish(word string) bool {
	classes, _ := Verb(word)
	return classes != nil || Class(word) != ""
}

// Package words compares the names in a database with the words that people use
// for them: "order_items", "orderItem" and "order items" all have one [Form].
package words

import (
	"cmp"
	"strings"
	"sync"
	"unicode"
)

// Split cuts a name into lower-case words at marks and at camelCase humps.
func Split(name string) []string { return appendWords(nil, name) }

func appendWords(parts []string, name string) []string {
	start, last := -1, rune(0)
	for i, r := range name {
		if start >= 0 && 'a' <= r && r <= 'z' {
			last = r
			continue
		}
		inWord := unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
		if start >= 0 && (!inWord || (unicode.IsUpper(r) && unicode.IsLower(last))) {
			parts, start = append(parts, strings.ToLower(name[start:i])), -1
		}
		if start < 0 && inWord {
			start = i
		}
		last = r
	}
	if start >= 0 {
		parts = append(parts, strings.ToLower(name[start:]))
	}
	return parts
}

// usualWords is room on the stack for the words of most names.
const usualWords = 8

// Form returns what a name has in common with its other spellings and its plural.
func Form(name string) string {
	if strings.TrimLeft(name, "abcdefghijklmnopqrstuvwxyz") == "" {
		return Stem(name)
	}
	return Join(appendWords(make([]string, 0, usualWords), name))
}

// Join returns the form of a name's words. Two numbers stay apart, so that 1_2 is not 12.
func Join(parts []string) string {
	form := make([]byte, 0, 64)
	for _, word := range parts {
		if len(form) > 0 && word[0] <= '9' && form[len(form)-1] <= '9' {
			form = append(form, ' ')
		}
		form = append(form, Stem(word)...)
	}
	return string(form)
}

var irregular = sync.OnceValue(func() map[string]string {
	singulars := map[string]string{}
	for pair := range strings.FieldsSeq(`people:person children:child men:man women:woman mice:mouse geese:goose
		feet:foot teeth:tooth oxen:ox indices:index matrices:matrix vertices:vertex appendices:appendix criteria:criterion
		phenomena:phenomenon media:medium analyses:analysis diagnoses:diagnosis theses:thesis crises:crisis axes:axis
		cacti:cactus fungi:fungus alumni:alumnus radii:radius syllabi:syllabus curricula:curriculum schemata:schema
		formulae:formula antennae:antenna quizzes:quiz leaves:leaf knives:knife wives:wife lives:life loaves:loaf
		thieves:thief shelves:shelf wolves:wolf halves:half calves:calf elves:elf scarves:scarf dwarves:dwarf
		aliases:alias canvases:canvas gases:gas lenses:lens biases:bias atlases:atlas alias:alias canvas:canvas lens:lens
		bias:bias atlas:atlas news:news ids:id movies:movie cookies:cookie series:series species:species
		buses:bus statuses:status campuses:campus viruses:virus bonuses:bonus heroes:hero potatoes:potato tomatoes:tomato
		caches:cache niches:niche skus:sku menus:menu cpus:cpu gpus:gpu apis:api uris:uri kpis:kpi wikis:wiki taxis:taxi
		emojis:emoji zombies:zombie calories:calorie ties:tie pies:pie rookies:rookie colour:color colours:color
		licence:license licences:license centre:center centres:center ppl:person canceled:cancelled
		favourite:favorite favourites:favorite organisation:organization organisations:organization`) {
		plural, singular, _ := strings.Cut(pair, ":")
		singulars[plural] = singular
	}
	return singulars
})

// Stem returns the singular of a lower-case word.
func Stem(word string) string {
	if singular, ok := irregular()[word]; ok {
		return singular
	}
	stem, plural := strings.CutSuffix(word, "s")
	switch {
	case !plural || len(word) < 4 || strings.ContainsAny(stem[len(stem)-1:], "sui"):
		return word
	case strings.HasSuffix(word, "ies"):
		return word[:len(word)-3] + "y"
	}
	for _, ending := range [...]string{"sses", "xes", "ches", "shes", "zzes"} {
		if strings.HasSuffix(word, ending) {
			return word[:len(word)-2]
		}
	}
	return stem
}

// Plural reports whether a name ends in a plural.
func Plural(name string) bool {
	parts := Split(name)
	if len(parts) == 0 {
		return false
	}
	last := parts[len(parts)-1]
	// A change of spelling alone, as from colour to color, keeps the last letter.
	stem := Stem(last)
	return stem != last && (last[len(last)-1] != stem[len(stem)-1] ||
		strings.HasSuffix(last, "s") || strings.HasSuffix(last, "men") || len(last) == len(stem))
}

// Set is the forms of a text's words, and of each run of up to four of them.
type Set map[string]bool

// SetOf returns the forms that a text mentions.
func SetOf(text string) Set {
	set := Set{}
	parts := Split(text)
	for i := range parts {
		for end := i + 1; end <= min(i+4, len(parts)); end++ {
			set[Join(parts[i:end])] = true
		}
	}
	return set
}

// Names reports whether the text mentions the whole name.
func (s Set) Names(name string) bool { return s[Form(name)] }

// Shares counts the words of a name that the text mentions.
func (s Set) Shares(name string) int {
	shared := 0
	for _, word := range appendWords(make([]string, 0, usualWords), name) {
		if len(word) > 2 && s[Stem(word)] {
			shared++
		}
	}
	return shared
}

// Root returns what a lower-case word has in common with its other forms: "failed", "failing"
// and "failures" with "fail".
func Root(word string) string {
	word = cmp.Or(english().pasts[word], Stem(word))
	if word == "daily" {
		return "day"
	}
	for _, ending := range [...]string{"ied", "ing", "ed", "ure", "ly", "ment", "ation", "ion"} {
		if root, ok := strings.CutSuffix(word, ending); ok && len(root) >= 3 {
			word = root + map[string]string{"ied": "y"}[ending]
			break
		}
	}
	if last := len(word) - 1; last >= 3 && (word[last] == 'e' || word[last] == word[last-1]) {
		return word[:last]
	}
	return word
}

// Shortens reports whether short is the start of a word, or its consonants as in fw and msg.
func Shortens(short, word string) bool {
	if len(short) < 2 || len(word) < len(short)+2 || short[0] != word[0] {
		return false
	}
	if strings.HasPrefix(word, short) {
		return len(short) >= 3
	}
	rest := word[1:]
	for _, r := range short[1:] {
		_, after, found := strings.Cut(rest, string(r))
		if !found || strings.ContainsRune("aeiou", r) {
			return false
		}
		rest = after
	}
	return len(short) > 2 || len(word) >= 7
}

// Akin reports whether two lower-case words are likely forms of one, as "earners" and "earnings"
// are, or one is a compound of the other, as "hashtag" is of "tag".
func Akin(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	same := 0
	for same < len(a) && a[same] == b[same] {
		same++
	}
	doer := func(word string) string { return Root(strings.TrimSuffix(word, "er")) }
	return (same >= 5 && same >= len(a)-2) || (same >= 4 && doer(a) == doer(b)) ||
		(len(a) >= 3 && len(b) >= len(a)+3 && len(b) >= 7 && strings.HasSuffix(b, a))
}

// Misspells reports whether typed is a word with two letters swapped, or a long one with a
// letter added, dropped or changed.
func Misspells(typed, word string) bool {
	size := min(len(typed), len(word))
	for typed != "" && word != "" && typed[0] == word[0] {
		typed, word = typed[1:], word[1:]
	}
	for typed != "" && word != "" && typed[len(typed)-1] == word[len(word)-1] {
		typed, word = typed[:len(typed)-1], word[:len(word)-1]
	}
	switch len(typed) + len(word) {
	case 1:
		return size >= 5
	case 2:
		return size >= 7 && len(typed) == 1
	}
	return size >= 4 && len(typed) == 2 && len(word) == 2 && typed[0] == word[1] && typed[1] == word[0]
}

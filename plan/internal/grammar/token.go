package grammar

import (
	"encoding/json"
	"strings"
	"unicode"
	"unicode/utf8"

	"keyplan/plan/internal/words"
	"keyplan/providers/inventory"
)

// token is a word, a quoted text, a JSON value or a mark.
type token struct {
	// text is as typed, without quotes. A date in words is rewritten as 2026-03-15.
	text string
	// word is text in lower case, and "" if quoted, so that quoted text is never a cue.
	word string
	// start and end are byte offsets in the objective.
	start, end   int
	quoted, mark bool
	// number is the decimal spelling of "12", "1,200" or "twelve".
	number string
	// ordinal is 3 for "third" or "3rd".
	ordinal int64
	// root is set for a word of letters alone, and date for a day or a month, as 2026-03-15 or 2026-03.
	root, date string
	// yearless is true for a date whose year was assumed.
	yearless bool
}

var closers = map[rune]string{'"': `"`, '\'': "'", '`': "`", '“': "”", '‘': "’", '«': "»"}

// lex cuts an objective into tokens. It fails on a quote that is never closed.
func lex(text string) ([]token, bool) {
	var tokens []token
	for at := 0; at < len(text) && len(tokens) <= 2*maxTokens; {
		r, size := utf8.DecodeRuneInString(text[at:])
		if unicode.IsSpace(r) {
			at += size
			continue
		}
		if closer, opens := closers[r]; opens {
			inner, end, closed := readQuoted(text, at+size, closer)
			if !closed {
				return nil, false
			}
			tokens, at = append(tokens, token{text: inner, start: at, end: end, quoted: true}), end
			if owner := possessive(text[at:]); owner > 0 {
				tokens, at = append(tokens, token{text: "'s", word: "'s", start: at, end: at + owner}), at+owner
			}
			continue
		}
		if end := at + jsonLength(text[at:]); end > at {
			tokens, at = append(tokens, token{text: text[at:end], start: at, end: end, quoted: true}), end
			continue
		}
		end := at + markLength(text[at:])
		if end > at {
			tokens = append(tokens, token{text: text[at:end], word: text[at:end], start: at, end: end, mark: true})
		} else {
			end = wordEnd(text, at)
			tokens = appendWord(tokens, text[at:end], at)
		}
		at = end
	}
	return mergeNumbers(tokens), true
}

func readQuoted(text string, at int, closer string) (inner string, end int, closed bool) {
	var out strings.Builder
	for ; at < len(text); at++ {
		rest := text[at:]
		if closer == `"` && (strings.HasPrefix(rest, `\"`) || strings.HasPrefix(rest, `\\`)) {
			at++
		} else if after, ok := strings.CutPrefix(rest, closer); ok {
			// An apostrophe inside a word closes nothing.
			if next, _ := utf8.DecodeRuneInString(after); !unicode.IsLetter(next) && !unicode.IsDigit(next) {
				return out.String(), at + len(closer), true
			}
		}
		out.WriteByte(text[at])
	}
	return "", 0, false
}

func possessive(text string) int {
	for _, ending := range []string{"'s", "’s"} {
		if strings.HasPrefix(text, ending) {
			return len(ending)
		}
	}
	return 0
}

func jsonLength(text string) int {
	var value json.RawMessage
	if (text[0] != '{' && text[0] != '[') || json.NewDecoder(strings.NewReader(text)).Decode(&value) != nil {
		return 0
	}
	return len(value)
}

// markLength returns the length of the mark that starts text, or 0.
func markLength(text string) int {
	for _, mark := range []string{">=", "<=", "!=", "<>", "==", "->", "=>", "=", ">", "<", ",", ";", "(", ")", "—", "–"} {
		if strings.HasPrefix(text, mark) {
			return len(mark)
		}
	}
	// These are marks only where no word goes on after them.
	if size := len(text) - len(strings.TrimLeft(text, ".?!-:")); size > 0 {
		if next, _ := utf8.DecodeRuneInString(text[size:]); size == len(text) || unicode.IsSpace(next) || next == ')' {
			return size
		}
	}
	return 0
}

func wordEnd(text string, start int) int {
	for i, r := range text[start:] {
		at := start + i
		thousands := r == ',' && i > 0 && isDigits(text[at-1:at]) && len(text) >= at+4 && isDigits(text[at+1:at+4])
		if i > 0 && (unicode.IsSpace(r) || (r != ':' && r != '-' && !thousands && markLength(text[at:]) > 0)) {
			return at
		}
	}
	return len(text)
}

// contractions are written out, with or without their apostrophe.
var contractions = map[string]string{
	"dont": "do not", "doesnt": "does not", "isnt": "is not",
	"arent": "are not", "shouldnt": "should not", "wont": "will not",
	"cant": "can not", "havent": "have not", "hasnt": "has not",
	"whats": "what is", "whos": "who is", "wheres": "where is",
	"whens": "when is", "hows": "how is", "theres": "there is", "thats": "that is", "it's": "it is", "let's": "let us",
	"lets": "let us", "i'm": "i am",
	"gimme": "give me", "wanna": "want to", "whatre": "what are",
	"didnt": "did not", "wasnt": "was not", "werent": "were not", "theyre": "they are", "ppl": "people", "+": "and",
	"weve": "we have", "ive": "i have", "theyve": "they have", "hes": "he is", "shes": "she is", "w/o": "without", "w/": "with",
	"todays": "today 's", "yesterdays": "yesterday 's", "ttl-less": "no ttl", "no-ttl": "no ttl",
	"never-expiring": "non-expiring", "top-level": "top level",
	"lemme": "let me",
}

func appendWord(tokens []token, text string, start int) []token {
	end := start + len(text)
	lower := strings.ReplaceAll(strings.ToLower(text), "’", "'")
	for _, spelling := range []string{lower, strings.ReplaceAll(lower, "'", "")} {
		if long, ok := contractions[spelling]; ok {
			for word := range strings.FieldsSeq(long) {
				tokens = append(tokens, token{text: word, word: word, start: start, end: end})
			}
			return tokens
		}
	}
	for ending, long := range map[string]string{"'ll": "will", "'re": "are", "'ve": "have", "'d": "would", "n't": "not"} {
		if word, ok := strings.CutSuffix(lower, ending); ok && word != "" {
			return append(appendWord(tokens, word, start), token{text: long, word: long, start: start, end: end})
		}
	}
	for _, ending := range []string{"'s", "’s", "'S", "'", "’"} {
		if owner, ok := strings.CutSuffix(text, ending); ok && owner != "" {
			return append(appendWord(tokens, owner, start), token{text: "'s", word: "'s", start: start + len(owner), end: end})
		}
	}
	return appendPlainWord(tokens, text, start)
}

// appendPlainWord takes a word that has no contraction in it, and parts it from a sign or a prefix.
func appendPlainWord(tokens []token, text string, start int) []token {
	end, lower := start+len(text), strings.ReplaceAll(strings.ToLower(text), "’", "'")
	if len(text) > 1 && text[0] == '#' && (isDigits(text[1:]) || inventory.Classify(text[1:]).Class == inventory.Literal) {
		return appendWord(append(tokens, token{text: "#", word: "#", start: start, end: start + 1}), text[1:], start+1)
	}
	if from, to, _ := strings.Cut(text, ".."); from != "" && strings.Trim(to, ".") == to && to != "" &&
		!strings.Contains(text, "/") {
		mark := token{text: "to", word: "to", start: start + len(from), end: end - len(to)}
		return appendWord(append(appendWord(tokens, from, start), mark), to, mark.end)
	}
	if first, rest, _ := strings.Cut(text, "-"); rest != "" && (cue("not|yet").has(strings.ToLower(first)) ||
		(highest+"|"+lowest).has(strings.ToLower(first)) &&
			(isDigits(rest) || cue("scoring|rated|ranked|voted|paid|priced").has(rest))) {
		return appendWord(appendWord(tokens, first, start), rest, start+len(first)+1)
	}
	if number, ok := strings.CutSuffix(text, "+"); ok && decimal(number) != "" {
		more := func(word string) token { return token{text: word, word: word, start: end - 1, end: end} }
		return append(appendWord(tokens, number, start), more("or"), more("more"))
	}
	t := token{text: text, word: lower, start: start, end: end, number: decimal(lower), ordinal: ordinalOf(lower)}
	if !strings.ContainsFunc(lower, func(r rune) bool { return !unicode.IsLetter(r) }) {
		t.root = words.Root(lower)
	}
	return append(tokens, t)
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

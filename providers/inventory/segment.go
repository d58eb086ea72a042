package inventory

import (
	"net/netip"
	"slices"
	"strings"
	"unicode"
)

// Segment is one part of a key: fixed Text, followed by something of Class.
type Segment struct {
	Text  string
	Class Class
}

// Class is what the varying part of a segment looks like.
type Class string

// The classes. A Literal segment has no varying part.
const (
	Literal    Class = ""
	ClassInt   Class = "int"
	ClassUUID  Class = "uuid"
	ClassDate  Class = "date"
	ClassEmail Class = "email"
	// ClassAddress is an IP address, a host name or a URL.
	ClassAddress Class = "address"
	// ClassID is any other id or token.
	ClassID Class = "id"
	// ClassName is one of many words in the same place, such as user names.
	ClassName Class = "name"
)

// String returns the segment with its varying part masked: "sess_<id>".
func (s Segment) String() string {
	if s.Class == Literal {
		return s.Text
	}
	return s.Text + "<" + string(s.Class) + ">"
}

// joiners are the marks that join words inside one segment.
const joiners = "_-./ {}[]#|"

// Classify tells a word from an id, a token or an address. What it cannot read as
// words it masks, so a wrong guess hides a name and never shows a secret.
func Classify(text string) Segment {
	if class := classOf(text); class != Literal {
		return Segment{Class: class}
	}
	for stem := 0; stem < len(text); {
		word := text[stem:]
		if end := strings.IndexAny(word, joiners); end >= 0 {
			word = word[:end]
		}
		if stem > 48 || !wordLike(word) {
			if class := classOf(text[stem:]); class != Literal {
				return Segment{Text: text[:stem], Class: class}
			}
			return Segment{Text: text[:stem], Class: ClassID}
		}
		stem += len(word) + 1
	}
	return Segment{Text: text}
}

// classOf recognises the forms that are masked whole.
func classOf(text string) Class {
	switch {
	case text == "":
		return Literal
	case madeOf(strings.TrimPrefix(text, "-"), "0123456789"):
		return ClassInt
	case strings.Contains(text, "@") || strings.Contains(text, "%40"):
		return ClassEmail
	case len(text) == 36 && strings.Count(text, "-") == 4 && madeOf(text, "0123456789abcdefABCDEF-"):
		return ClassUUID
	case len(text) >= 7 && text[4] == '-' && madeOf(text[:4], "0123456789") && madeOf(text[5:], "0123456789-TZ"):
		return ClassDate
	case isAddress(text):
		return ClassAddress
	}
	return Literal
}

func madeOf(text, alphabet string) bool { return text != "" && strings.Trim(text, alphabet) == "" }

var hostEndings = strings.Fields("com net org io dev edu gov co uk de fr cn jp ru eu test example local internal lan corp")

func isAddress(text string) bool {
	host, _, _ := strings.Cut(text, "/")
	dot := strings.LastIndexByte(host, '.')
	if dot < 0 {
		return strings.HasPrefix(text, "//")
	}
	_, err := netip.ParseAddr(host)
	return err == nil || slices.Contains(hostEndings, strings.ToLower(host[dot+1:]))
}

// wordLike reports whether text could be a word that a programmer chose:
// "cart", "lastLogin", "v2", "用户".
func wordLike(text string) bool {
	if letters := strings.TrimRight(text, "0123456789"); letters != text {
		digits := len(text) - len(letters)
		return (letters == "v" && digits <= 2) || (digits == 1 && len(letters) > 3 && wordLike(letters))
	}
	if len(text) > 32 || (len(text) >= 8 && madeOf(text, "abcdefABCDEF")) {
		return false
	}
	var humps, run, consonants int
	wasLower := false
	for _, r := range text {
		if !unicode.IsLetter(r) && !unicode.IsMark(r) {
			return false
		}
		if unicode.IsUpper(r) && wasLower {
			humps, run, consonants = humps+1, 0, 0
		}
		wasLower = unicode.IsLower(r)
		run++
		consonants++
		if r > unicode.MaxASCII || strings.ContainsRune("aeiouyAEIOUY", r) {
			consonants = 0
		}
		if consonants > 5 || run > 18 {
			return false
		}
	}
	return humps*4 <= len(text)
}

// ClassifyAll classifies texts that stand in the same place, where the others tell
// more than one text can: a rare word among tokens of its own length is a token, and a
// rare word among more than maxWords others is a name.
func ClassifyAll(texts []string, maxWords int) []Segment {
	segments := make([]Segment, len(texts))
	uses, tokensOfLength := map[string]int{}, map[int]int{}
	for i, text := range texts {
		segments[i] = Classify(text)
		if segments[i].Text != "" {
			uses[segments[i].Text]++
		}
		if segments[i].Class == ClassID && len(text) >= 6 {
			tokensOfLength[len(text)]++
		}
	}
	common := max(2, len(texts)/maxLiterals)
	for i, segment := range segments {
		switch {
		case segment.Class == ClassInt && tokensOfLength[len(texts[i])] >= 8:
			segments[i].Class = ClassID // a token that happens to be all digits
		case segment.Text == "" || uses[segment.Text] >= common:
		case tokensOfLength[len(texts[i])] >= 8 || (segment.Class != Literal && len(uses) > maxWords):
			segments[i] = Segment{Class: ClassID}
		case len(uses) > maxWords:
			segments[i] = Segment{Class: ClassName}
		}
	}
	return segments
}

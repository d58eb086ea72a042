package libredb

import (
	"slices"
	"strings"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/tokenizer"
)

var _ providers.Completer = dialect{}

func (d dialect) Complete(line string, inv *inventory.Inventory) providers.Completion {
	from, words := lastWord(line)
	completion := providers.Completion{From: from}
	if len(words) == 0 {
		return completion
	}
	verb, typed := strings.ToLower(words[0]), words[len(words)-1]
	completion.Hint = usages[verb]
	switch place := len(words) - 1; {
	case place == 0:
		completion.Candidates = slices.DeleteFunc(slices.Clone(verbs), func(v string) bool {
			return !strings.HasPrefix(v, verb)
		})
	case inv != nil && completion.Hint != "" && (place == 1 || (place == 2 && verb == verbRange)):
		completion.Candidates = namesAfter(typed, inv.Keys)
	}
	return completion
}

// lastWord returns the words of a line, the last of which is being typed and may be
// empty, and where that starts. A comment has no words.
func lastWord(line string) (from int, words []string) {
	// A mark at the cursor makes the tokenizer show the word that it falls in.
	const mark = "x"
	commands := tokenizer.SplitCommands(line + mark)
	if len(commands) != 1 || len(commands[0].Words) == 0 {
		return len(line), nil
	}
	words = commands[0].Args()
	last := len(words) - 1
	typed, marked := strings.CutSuffix(words[last], mark)
	if !marked {
		return len(line), nil
	}
	words[last], from = typed, len(line)-len(typed)
	if !commands[0].Words[last].Quoted {
		return from, words
	}
	for _, spelling := range []string{"'" + typed, `"` + typed} {
		if strings.HasSuffix(line, spelling) {
			return from - 1, words
		}
	}
	return len(line), nil
}

// namesAfter returns the keys that start with typed, folding those that go on to
// the same next colon into one candidate.
func namesAfter(typed string, set inventory.KeySet) []string {
	var names []string
	for at, end := inventory.Span(set, typed); at < end && len(names) < providers.MaxCandidates; {
		name := set.At(at).Name
		at++
		if colon := strings.IndexByte(name[len(typed):], ':'); colon >= 0 {
			name = name[:len(typed)+colon+1]
			_, at = inventory.Span(set, name)
		}
		names = append(names, texts.Quote(name))
	}
	return names
}

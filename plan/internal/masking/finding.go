package masking

import (
	"slices"
	"strings"

	"keyplan/internal/texts"
	"keyplan/plan/internal/words"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

// MaskIn returns a mask that a statement has copied from the masked inventory, or "".
func MaskIn(statement string) string {
	for _, class := range []inventory.Class{
		inventory.ClassName, inventory.ClassID, inventory.ClassInt, inventory.ClassUUID,
		inventory.ClassDate, inventory.ClassEmail, inventory.ClassAddress,
	} {
		if mask := (inventory.Segment{Class: class}).String(); strings.Contains(statement, mask) {
			return mask
		}
	}
	return ""
}

// Finding returns a finding as a model may be told it. Checks know the whole
// inventory, so any name that the conversation does not hold yet is left out.
func Finding(finding providers.Finding, conversation string) string {
	// This finding alone offers a name that the statement lacks, and that may be a plain word.
	if finding.Code == providers.UnknownName {
		said := words.SetOf(conversation)
		isNew := func(text string) bool {
			return slices.ContainsFunc(words.Split(text), func(word string) bool { return !said[words.Stem(word)] })
		}
		if before, guess, ok := strings.Cut(finding.Message, " Did you mean "); ok && isNew(guess) {
			finding.Message, finding.Fix = before, ""
		}
	}
	text := string(finding.Code) + ": " + withhold(finding.Message, conversation)
	if finding.Fix != "" && withhold(finding.Fix, conversation) == finding.Fix {
		text += " A correction: " + finding.Fix
	}
	return texts.Escape(texts.Shorten(text, 600))
}

func withhold(text, conversation string) string {
	parts := strings.Split(text, " ")
	for i, word := range parts {
		name := strings.Trim(word, `"'.,;:?()*`)
		harmless := isWords(strings.ReplaceAll(name, "'", "")) || (len(name) <= 3 && strings.Trim(name, "-+0123456789") == "")
		if !harmless && !strings.Contains(conversation, name) {
			parts[i] = strings.Replace(word, name, "<name>", 1)
		}
	}
	return strings.Join(parts, " ")
}

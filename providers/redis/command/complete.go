package command

import (
	"slices"
	"strings"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/tokenizer"
)

// Complete implements [providers.Completer].
func (d *Dialect) Complete(line string, inv *inventory.Inventory) providers.Completion {
	from, quote := lastWord(line)
	completion := providers.Completion{From: from}
	before, word := wordsOf(line[:from]), wordsOf("X "+line[from:]+quote)
	if start := strings.TrimSpace(line); start == "" || start[0] == '#' || start[0] == '{' {
		return completion
	}
	typed := ""
	if len(word) > 1 {
		typed = word[1]
	}

	commands := d.commands()
	args := append(before, typed)
	if name, spec := commands.find(args); spec != nil {
		completion.Hint = usage(name, spec)
	}
	if len(before) == 0 {
		completion.Candidates = commands.names(upper(typed))
	} else if name, spec := commands.find(before); spec != nil && spec.container {
		for _, full := range commands.names(name + " " + upper(typed)) {
			completion.Candidates = append(completion.Candidates, full[len(name)+1:])
		}
	} else if spec != nil {
		completion.Candidates = arguments(commands, args, withKeys(inv))
	}
	completion.Candidates = completion.Candidates[:min(len(completion.Candidates), providers.MaxCandidates)]
	return completion
}

func wordsOf(line string) []string {
	if commands := tokenizer.SplitCommands(line); len(commands) > 0 {
		return commands[len(commands)-1].Args()
	}
	return nil
}

// lastWord returns where the word being typed starts, and the quote that is open in it.
func lastWord(line string) (from int, quote string) {
	for i := 0; i < len(line); i++ {
		switch c := line[i : i+1]; {
		case quote != "" && c == `\` && (quote == `"` || strings.HasPrefix(line[i:], `\'`)):
			i++
		case c == quote:
			quote = ""
		case quote == "" && (c == `"` || c == "'"):
			quote = c
		case quote == "" && (c == " " || c == "\t"):
			from = i + 1
		}
	}
	return from, quote
}

// arguments completes the last of args.
func arguments(commands table, args []string, inv *inventory.Inventory) []string {
	at, typed := len(args)-1, args[len(args)-1]
	// One more word keeps a key from being taken for a trailing timeout or path.
	call := newCall(commands, append(slices.Clone(args), ""))
	if call.spec == nil {
		return nil // SELECT may turn out to be SQL.
	}
	if inv != nil {
		if i := slices.IndexFunc(call.Keys, func(key Key) bool { return key.at == at }); i >= 0 {
			return call.keysStarting(call.Keys[i], inv)
		}
		if call.Name == "KEYS" || (call.Name == "SCAN" && call.Option(at-1) == "MATCH") {
			return patternsStarting(typed, inv)
		}
		if at == 2 && strings.HasPrefix(call.spec.hint, "key field") {
			return fieldsStarting(typed, args[1], inv)
		}
	}
	var options []string
	for _, word := range strings.FieldsFunc(call.spec.hint, func(r rune) bool { return strings.ContainsRune(" []|", r) }) {
		if typed != "" && word[0] >= 'A' && word[0] <= 'Z' && strings.HasPrefix(word, upper(typed)) {
			options = append(options, word)
		}
	}
	return distinct(options)
}

// keysStarting offers prefixes until one is typed, and then keys of a type that fits.
func (c *Call) keysStarting(key Key, inv *inventory.Inventory) []string {
	const maxTried = 5000
	var names []string
	at, end := inventory.Span(inv.Keys, key.Name)
	for tried := 0; at < end && len(names) < providers.MaxCandidates && tried < maxTried; tried++ {
		found := inv.Keys.At(at)
		at++
		if prefix := inventory.PrefixOf(found.Name); len(prefix) > len(key.Name) && texts.Quote(prefix) == prefix {
			names = append(names, prefix)
			_, at = inventory.Span(inv.Keys, prefix)
		} else if found.Type == "" || c.accepts(key, found.Type) {
			names = append(names, texts.Quote(found.Name))
		}
	}
	return names
}

func patternsStarting(typed string, inv *inventory.Inventory) []string {
	var patterns []string
	for i := 0; i < len(inv.Groups) && len(patterns) < providers.MaxCandidates; i++ {
		if prefix := inv.Groups[i].Prefix; strings.HasPrefix(prefix, typed) {
			patterns = append(patterns, texts.Quote(inventory.EscapeGlob(prefix)+"*"))
		}
	}
	return patterns
}

func fieldsStarting(typed, key string, inv *inventory.Inventory) []string {
	var fields []string
	if group := inv.GroupOf(key); group != nil {
		if shape := group.ShapeOf(key); shape != nil {
			for _, field := range shape.Fields {
				if strings.HasPrefix(field, typed) {
					fields = append(fields, texts.Quote(field))
				}
			}
		}
	}
	return fields
}

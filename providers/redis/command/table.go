package command

import (
	_ "embed"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"keyplan/providers/inventory"
	"keyplan/providers/tokenizer"
)

// Class is the kind of thing that a command does.
type Class string

// The classes, as commands.txt spells and explains them.
const (
	Read    Class = "read"
	Stall   Class = "stall"
	Session Class = "session"
	Feed    Class = "feed"
	Write   Class = "write"
	Script  Class = "script"
	Admin   Class = "admin"
	Sweep   Class = "sweep"
	Wipe    Class = "wipe"
	// Unknown is any command that is not in commands.txt, even if the server lists it.
	Unknown Class = "unknown"
)

// Use is what a command does to one key.
type Use byte

// The uses, by their letters in commands.txt.
const (
	Reads      Use = 'r'
	Adds       Use = 'a'
	Creates    Use = 'n'
	Changes    Use = 'c'
	Takes      Use = 'x'
	Expires    Use = 'e'
	Overwrites Use = 'o'
	Deletes    Use = 'd'
	Moves      Use = 'm'
)

// Loses reports whether the use can lose what a key holds.
func (u Use) Loses() bool { return u != Reads && u != Adds && u != Creates }

// Stores reports whether the use can put data in a key, and so make it.
func (u Use) Stores() bool { return u == Adds || u == Creates || u == Changes || u == Overwrites }

// spec is one line of the table.
type spec struct {
	// arity counts the name too. Negative means at least that many.
	arity     int
	class     Class
	waits     bool
	valueType inventory.ValueType
	keySpecs  []keySpec
	hint      string
	// container is true for a command with subcommands.
	container bool
	// absent is true if the server's own list lacks the command.
	absent bool
}

func (s *spec) takes(words int) bool { return words == s.arity || (s.arity < 0 && words >= -s.arity) }

// keySpec says which arguments are keys.
type keySpec struct {
	use               Use
	first, last, step int
	// counted means that the argument at first says how many keys follow it.
	counted bool
}

// span returns the first and last position of a key among args.
func (p keySpec) span(args []string) (first, last int) {
	first, last = p.first, p.last
	switch {
	case p.counted && first < len(args):
		count, _ := strconv.Atoi(args[first])
		first, last = first+1, first+max(0, min(count, len(args)))*p.step
	case last < 0:
		last += len(args)
	}
	return first, min(last, len(args)-1)
}

// table holds specs by upper-case name, with a space before a subcommand. It
// never changes once made.
type table map[string]*spec

//go:embed commands.txt
var tableText string

var builtIn = sync.OnceValue(func() table {
	commands := make(table, 600)
	var valueType inventory.ValueType
	for line := range strings.SplitSeq(tokenizer.CleanBuffer(tableText), "\n") {
		if section, ok := strings.CutPrefix(line, "@"); ok {
			valueType = inventory.ValueType(section)
		} else if line != "" && line[0] != '#' {
			commands.add(line, valueType)
		}
	}
	return commands
})

func (t table) add(line string, valueType inventory.ValueType) {
	fields := append(strings.SplitN(line, " ", 5), "")
	arity, _ := strconv.Atoi(fields[1])
	class, waits := strings.CutSuffix(fields[2], "~")
	t[strings.Replace(fields[0], "|", " ", 1)] = &spec{arity: arity, class: Class(class), waits: waits,
		valueType: valueType, keySpecs: parseKeySpecs(fields[3]), hint: fields[4]}

	if parent, _, ok := strings.Cut(fields[0], "|"); ok {
		if t[parent] == nil {
			t[parent] = &spec{arity: -2, class: Admin, hint: "subcommand [argument ...]"}
		}
		t[parent].container = true
		t[parent+" HELP"] = &spec{arity: 2, class: Read}
	}
}

func parseKeySpecs(text string) []keySpec {
	if text == "-" {
		return nil
	}
	var keySpecs []keySpec
	for part := range strings.SplitSeq(text, ",") {
		positions, counted := strings.CutPrefix(part[1:], "#")
		var numbers []int
		for number := range strings.SplitSeq(positions, ":") {
			n, _ := strconv.Atoi(number)
			numbers = append(numbers, n)
		}
		if counted || len(numbers) == 1 {
			numbers = slices.Insert(numbers, 0, numbers[0])
		}
		numbers = append(numbers, 1)
		keySpecs = append(keySpecs,
			keySpec{use: Use(part[0]), first: numbers[0], last: numbers[1], step: numbers[2], counted: counted})
	}
	return keySpecs
}

// find returns the name of the command that args start with, and its spec or nil.
func (t table) find(args []string) (string, *spec) {
	name := upper(args[0])
	if parent := t[name]; parent != nil && parent.container && len(args) > 1 {
		name += " " + upper(args[1])
	} else if strings.Contains(name, " ") {
		return name, nil // "CONFIG GET" quoted as one word is no command.
	}
	return name, t[name]
}

// names returns, in order, the commands that the server has and that start with prefix.
func (t table) names(prefix string) []string {
	var names []string
	for name, spec := range t {
		if rest, ok := strings.CutPrefix(name, prefix); ok && !spec.absent && !strings.Contains(rest, " ") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Listed is one entry of a server's reply to COMMAND.
type Listed struct {
	// Name is "get", or "config|get" for a subcommand.
	Name                    string
	Arity                   int
	FirstKey, LastKey, Step int
}

// with returns the table as a server with the listed commands has it. The server
// is believed on arity, keys and what exists, but never on what is safe.
func (t table) with(listed []Listed) table {
	next := maps.Clone(t)
	has := make(map[string]bool, len(listed))
	for _, entry := range listed {
		name := strings.Replace(upper(entry.Name), "|", " ", 1)
		has[name] = true
		learned := spec{class: Unknown}
		if known := t[name]; known != nil {
			learned = *known
		} else if entry.FirstKey > 0 {
			learned.keySpecs = []keySpec{{use: Changes, first: entry.FirstKey, last: entry.LastKey, step: max(1, entry.Step)}}
		}
		if entry.Arity != -1 || learned.class == Unknown { // Modules say -1 for any arity.
			learned.arity = entry.Arity
		}
		next[name] = &learned
	}
	for name, known := range t {
		// Servers before Redis 7 list no subcommands.
		if parent, _, _ := strings.Cut(name, " "); !has[parent] {
			lacking := *known
			lacking.absent = true
			next[name] = &lacking
		}
	}
	return next
}

// upper folds ASCII letters alone, as the server does: "ſet" is not SET.
func upper(s string) string {
	var folded []byte
	for i := range len(s) {
		if 'a' <= s[i] && s[i] <= 'z' {
			if folded == nil {
				folded = []byte(s)
			}
			folded[i] -= 'a' - 'A'
		}
	}
	if folded == nil {
		return s
	}
	return string(folded)
}

package libredb

import (
	"fmt"
	"slices"
	"strings"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/libredb/store"
)

var sqlVerbs = []string{
	"select", "insert", "update", "create", "drop", "alter", "truncate",
	"with", "show", "describe", "pragma", "begin", "commit", "rollback",
}

// foreign returns the unknown-command finding for words that are not LibreDB's, or nil.
func (d dialect) foreign(words []string) *providers.Finding {
	verb, args := strings.ToLower(words[0]), words[1:]
	finding := &providers.Finding{Code: providers.UnknownCommand}
	switch {
	case slices.Contains(sqlVerbs, verb) || (verb == verbDelete && len(args) > 1 && strings.EqualFold(args[0], "from")):
		finding.Message = "There is no SQL here. " + grammar
	case slices.Contains(verbs, verb):
		return nil
	case strings.Trim(verb, "abcdefghijklmnopqrstuvwxyz.") != "" || strings.Contains(verb, ":"):
		// It is not repeated, as it may be a URL with a password.
		finding.Message = "The line does not start with a command. " + grammar
	default:
		finding.Message = fmt.Sprintf("%s is not a command here. %s", texts.ShortName(words[0]), grammar)
	}
	if c, ok := d.translate(verb, args); ok && !store.Reserved(c.key) {
		finding.Fix = c.String()
	}
	return finding
}

// translate returns the command that does exactly what a Redis command, a SELECT,
// a command of LibreDB's own command line or a misspelt verb asks for.
func (d dialect) translate(verb string, args []string) (command, bool) {
	switch n := len(args); {
	case verb == "set" && n == 2:
		return command{verbPut, args[0], args[1]}, true
	case n == 1 && slices.Contains([]string{"del", "unlink"}, verb):
		return command{verb: verbDelete, key: args[0]}, true
	case n == 1 && slices.Contains([]string{"exists", "mget", "hgetall", "json.get"}, verb):
		return command{verb: verbGet, key: args[0]}, true
	case verb == "keys" && n == 1:
		return d.scanLike(args[0])
	case verb == "scan":
		return d.translateScan(args)
	case verb == "select" && n == 3 && args[0] == "*" && strings.EqualFold(args[1], "from"):
		table, _, _ := strings.Cut(strings.TrimSuffix(args[2], ";"), ":*")
		return d.scan(strings.TrimSuffix(table, ":") + ":"), true
	}
	// get and put are one letter from too many other words.
	near := inventory.Nearest(verb, []string{verbDelete, verbPrefix, verbRange})
	if near == "" || d.arity(near, len(args)) != nil || (near == verbRange && len(verb) > len(near)) {
		return command{}, false
	}
	return command{near, args[0], strings.Join(args[1:], " ")}, true
}

func (d dialect) translateScan(args []string) (command, bool) {
	is := func(i int, word string) bool { return strings.EqualFold(args[i], word) }
	switch n := len(args); {
	case n == 1 && args[0] == "0":
		return d.scan(""), true
	case n == 1 && !strings.Contains(args[0], "*"):
		return d.scan(args[0]), true
	case n == 1:
		return d.scanLike(args[0])
	case (n == 3 || (n == 5 && is(3, "count"))) && is(1, "match"):
		return d.scanLike(args[2])
	}
	return command{}, false
}

// scanLike returns the scan for a pattern that is literal text and a final star.
func (d dialect) scanLike(pattern string) (command, bool) {
	prefix := strings.TrimRight(pattern, "*")
	return d.scan(prefix), prefix != pattern && !strings.ContainsAny(prefix, `*?[\`)
}

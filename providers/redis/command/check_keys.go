package command

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

// checkKey returns what is wrong with one key of the call, or nil.
func (c *Call) checkKey(key Key, inv *inventory.Inventory) *providers.Finding {
	if inv == nil {
		return c.checkWildcard(key, nil)
	}
	found, presence := inv.Lookup(key.Name)
	if presence == inventory.Present {
		return cmp.Or(c.checkType(key, found.Type, inv), c.checkContents(key, inv.FamilyOf(key.Name)))
	}
	finding := cmp.Or(c.checkWildcard(key, inv), c.checkName(key, presence, inv))
	if finding != nil || presence == inventory.Absent {
		return finding
	}
	return c.checkType(key, "", inv)
}

// placeholder matches the masked part of a key shape, which a model may copy from its prompt.
var placeholder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`<(?:int|uuid|date|email|address|id|name)>`)
})

func (c *Call) checkWildcard(key Key, inv *inventory.Inventory) *providers.Finding {
	pattern := key.Name
	if strings.Contains(pattern, "<") {
		pattern = placeholder().ReplaceAllString(pattern, "*")
	}
	if !strings.Contains(pattern, "*") && !inv.MatchesSomeKey(pattern) {
		return nil
	}
	finding := &providers.Finding{Code: providers.WildcardKey,
		Message: fmt.Sprintf("%s takes whole keys, so %s means one key of exactly that name, not the keys that match it.",
			c.Verb(), texts.ShortName(key.Name))}
	switch {
	case key.Use == Deletes:
		finding.Message += " To remove them all, use Delete by prefix."
	case c.Class == Read && len(c.Keys) == 1:
		finding.Message += " List them with SCAN."
		finding.Fix = scanText(pattern)
	}
	return finding
}

// checkName is given a key that the reading lacks.
func (c *Call) checkName(key Key, presence inventory.Presence, inv *inventory.Inventory) *providers.Finding {
	what, near, meant := "key "+texts.ShortName(key.Name), "", ""
	prefix := inventory.PrefixOf(key.Name)
	bare := strings.TrimRight(key.Name, ";,")
	_, bareIs := inv.Lookup(bare)
	switch {
	case bareIs == inventory.Present:
		near, meant = bare, bare
	case c.Class != Read && prefix != "" && inv.GroupOf(key.Name) != nil && inv.NearestKey(key.Name) != "":
		near = inv.NearestKey(key.Name)
	case c.Name == "EXISTS" || inv.GroupOf(key.Name) != nil:
		return nil
	case prefix != "":
		what, presence = "prefix "+texts.ShortName(prefix), inv.LookupPrefix(prefix)
		near = inv.NearestPrefix(prefix)
		meant = near + key.Name[len(prefix):]
	default:
		near = inv.NearestLone(key.Name)
		meant = near
	}
	if near == "" && c.expectsAbsence(key) {
		return nil
	}
	finding := providers.MissingName(what, presence, near)
	if _, meantIs := inv.Lookup(meant); near != "" && meantIs == inventory.Present && c.Class == Read {
		finding.Fix = c.with(key.at, meant)
	}
	return &finding
}

// expectsAbsence reports whether it is normal for the key not to exist yet.
func (c *Call) expectsAbsence(key Key) bool {
	switch c.Name {
	case "LSET", "LINSERT", "XACK", "XREADGROUP", "XSETID":
		return false
	case "XADD", "WATCH":
		return true
	}
	return c.Waits || c.Class == Script || key.Use.Stores()
}

// checkPattern checks the prefix that the pattern at a position spells out.
func (c *Call) checkPattern(at int, inv *inventory.Inventory) *providers.Finding {
	pattern := c.Args[at]
	if strings.Contains(pattern, "<") && placeholder().MatchString(pattern) {
		return &providers.Finding{Code: providers.WildcardKey,
			Fix:     c.scanning(at, placeholder().ReplaceAllString(pattern, "*")),
			Message: fmt.Sprintf("%s is a key shape, not a pattern. In a pattern, * stands for the part that varies.", texts.ShortName(pattern))}
	}
	if inv == nil {
		return nil
	}
	literal := literalStart(pattern)
	prefix := cmp.Or(inventory.PrefixOf(literal), literal)
	presence := inv.LookupPrefix(prefix)
	if prefix == "" || presence == inventory.Present || inv.GroupOf(prefix) != nil {
		return nil
	}
	near := inv.NearestPrefix(prefix)
	finding := providers.MissingName("prefix "+texts.ShortName(prefix), presence, near)
	if rest, ok := strings.CutPrefix(pattern, inventory.EscapeGlob(prefix)); ok && near != "" {
		finding.Fix = c.scanning(at, inventory.EscapeGlob(near)+rest)
	}
	return &finding
}

// scanning returns the SCAN that the call becomes with another pattern.
func (c *Call) scanning(at int, pattern string) string {
	if c.Name == "KEYS" {
		return scanText(pattern)
	}
	return c.with(at, pattern)
}

// literalStart returns the text that every match of a pattern starts with.
func literalStart(pattern string) string {
	var literal []byte
	for i := 0; i < len(pattern) && strings.IndexByte("*?[", pattern[i]) < 0; i++ {
		if pattern[i] == '\\' && i+1 < len(pattern) {
			i++
		}
		literal = append(literal, pattern[i])
	}
	return string(literal)
}

// checkType compares what the call needs with the key's type, or where that was
// not learned, with the type that all keys of its shape have.
func (c *Call) checkType(key Key, actual inventory.ValueType, inv *inventory.Inventory) *providers.Finding {
	message := "%s is of type %s, and %s works on type %s."
	if actual == "" {
		actual, message = typeByShape(key.Name, inv), "The keys seen that look like %s are of type %s, and %s works on type %s."
	}
	if actual == "" || c.accepts(key, actual) {
		return nil
	}
	finding := &providers.Finding{Code: providers.WrongType,
		Message: fmt.Sprintf(message, texts.ShortName(key.Name), texts.Name(string(actual)), c.Verb(), key.Type)}
	if c.Class == Read && len(c.Keys) == 1 {
		op := providers.OpRead
		if slices.Contains([]string{"STRLEN", "HLEN", "LLEN", "SCARD", "ZCARD", "XLEN"}, c.Name) {
			op = providers.OpLength
		}
		finding.Fix, _ = compose(providers.Intent{Op: op, Key: key.Name, Type: actual})
	}
	return finding
}

// checkContents holds the call against what keys of the family were seen to hold. family may be nil.
func (c *Call) checkContents(key Key, family *inventory.Family) *providers.Finding {
	switch {
	case family == nil:
	case family.Encoding == inventory.HyperLogLog &&
		slices.Contains([]string{"GET", "MGET", "STRLEN", "GETRANGE", "BITCOUNT"}, c.Name):
		finding := &providers.Finding{Code: providers.WrongType, Message: fmt.Sprintf(
			"%s is a HyperLogLog, and %s reads its internal bytes. PFCOUNT tells how many things were added.", texts.ShortName(key.Name), c.Verb())}
		if len(c.Keys) == 1 {
			finding.Fix = texts.QuoteAll("PFCOUNT", key.Name)
		}
		return finding
	case slices.Contains([]string{"HSET", "HMSET", "HSETNX", "HINCRBY", "HINCRBYFLOAT"}, c.Name):
		for at := 2; at < len(c.Args); at += 2 {
			if finding := newField(c.Args[at], key, family); finding != nil {
				return finding
			}
		}
	}
	return nil
}

// newField tells of a field that no such hash has, where several share theirs or one is spelled nearly alike.
func newField(field string, key Key, family *inventory.Family) *providers.Finding {
	const shared, listed = 3, 12
	var known []string
	for _, f := range family.Fields {
		known = append(known, f.Path[0])
	}
	known = slices.Compact(known)
	near := inventory.NearestWord(field, known)
	if len(known) == 0 || slices.Contains(known, field) || (family.Read < shared && near == "") ||
		(near == "" && inventory.Classify(field).Class != inventory.Literal) {
		return nil
	}
	message := fmt.Sprintf("This adds the field %s, which no sampled key like %s has.", texts.ShortName(field), texts.ShortName(key.Name))
	if near == "" {
		near = "one of " + texts.Escape(texts.Shorten(strings.Join(known[:min(len(known), listed)], ", "), 200))
	} else {
		near = texts.ShortName(near)
	}
	return &providers.Finding{Code: providers.UnknownName, Message: message + " Did you mean " + near + "?"}
}

func (c *Call) accepts(key Key, actual inventory.ValueType) bool {
	switch {
	case key.Type == "" || key.Type == actual || key.Use == Creates:
		return true
	case key.Use == Overwrites:
		return c.Name != "GETSET"
	}
	combines := strings.HasPrefix(c.Name, "ZUNION") || strings.HasPrefix(c.Name, "ZINTER") ||
		strings.HasPrefix(c.Name, "ZDIFF")
	return combines && actual == inventory.TypeSet
}

// typeByShape returns "" unless several keys have the name's very shape and all agree.
func typeByShape(name string, inv *inventory.Inventory) inventory.ValueType {
	group := inv.GroupOf(name)
	if group == nil {
		return ""
	}
	best := group.ShapeOf(name)
	if best == nil {
		return ""
	}
	for _, shape := range group.Shapes {
		if shape.Type != best.Type && slices.Equal(shape.Segments, best.Segments) {
			return ""
		}
	}
	for at, part := range strings.SplitN(name, ":", len(best.Segments)) {
		segment := best.Segments[at]
		if segment.Class != inventory.Literal && (best.Count < 2 || inventory.Classify(part) != segment) {
			return ""
		}
	}
	return best.Type
}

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

func (d dialect) Check(statement providers.Statement, inv *inventory.Inventory) []providers.Finding {
	c, ok := statement.Native.(command)
	// No reading holds the reserved keys, so none can say that one is missing.
	if !ok || store.Reserved(c.key) {
		return nil
	}
	if c.wildcard(inv) {
		return append([]providers.Finding{d.wildcardFinding(c)}, c.schemaFindings(inv)...)
	}
	if inv == nil {
		return nil
	}
	return append(c.nameFindings(inv), c.schemaFindings(inv)...)
}

func (c command) schemaFindings(inv *inventory.Inventory) []providers.Finding {
	if inv != nil && c.verb == verbPut {
		if message := violation(inv.GroupOf(c.key), c.key, c.value); message != "" {
			return []providers.Finding{{Code: providers.BreaksSchema, Message: message}}
		}
	}
	return nil
}

// presence tells whether the reading holds the key, or for a scan any key that starts so.
func (c command) presence(inv *inventory.Inventory) inventory.Presence {
	if c.verb == verbPrefix || c.verb == verbRange {
		return inv.LookupPrefix(c.key)
	}
	_, presence := inv.Lookup(c.key)
	return presence
}

// wildcard reports whether the key was meant as a pattern. inventory may be nil.
func (c command) wildcard(inv *inventory.Inventory) bool {
	if !strings.ContainsAny(c.key, "*?[") || (inv != nil && c.presence(inv) == inventory.Present) {
		return false
	}
	return strings.Contains(c.key, "*") || (c.verb != verbPut && inv.MatchesSomeKey(c.key))
}

func (d dialect) wildcardFinding(c command) providers.Finding {
	finding := providers.Finding{Code: providers.WildcardKey,
		Message: fmt.Sprintf("LibreDB has no wildcards, so %s is taken literally. ", texts.ShortName(c.key))}
	scan, exact := d.scanLike(c.key)
	switch {
	case c.verb == verbPut:
		finding.Message += "This would store one key of that very name."
	case c.verb == verbDelete:
		finding.Message += "To remove a whole prefix, use Delete by Prefix in the explorer, or `keyplan delete --prefix`."
	case exact && c.verb != verbRange:
		finding.Message += fmt.Sprintf("Read the keys that start that way with %s.", scan.verb)
		finding.Fix = scan.String()
	default:
		finding.Message += "Read with prefix up to where the pattern starts, or filter the keys in the explorer."
	}
	return finding
}

// nameFindings tells of a prefix or lone key that the reading lacks. A missing key
// in a known group is an answer, not a mistake.
func (c command) nameFindings(inv *inventory.Inventory) []providers.Finding {
	presence, prefix := c.presence(inv), inventory.PrefixOf(c.key)
	switch {
	case presence == inventory.Present:
		return nil
	case strings.HasSuffix(c.key, ";") && c.verb != verbRange &&
		c.withKey(strings.TrimRight(c.key, ";")).presence(inv) == inventory.Present:
		finding := providers.Finding{Code: providers.UnknownName, Message: "The semicolon counts as part of the key. Remove it."}
		return c.withFix(finding, strings.TrimRight(c.key, ";"), inv)
	case inv.GroupOf(c.key) != nil:
		if near := inv.NearestKey(c.key); c.writes() && near != "" {
			return []providers.Finding{providers.MissingName("key "+texts.ShortName(c.key), presence, near)}
		}
		return nil
	case c.verb == verbRange && (prefix == "" || !strings.HasPrefix(c.value, prefix)):
		return nil
	case prefix == "":
		return c.loneFindings(inv, presence)
	}
	near := inv.NearestPrefix(prefix)
	if c.verb == verbPut && near == "" {
		return nil
	}
	finding := providers.MissingName("prefix "+texts.ShortName(prefix), inv.LookupPrefix(prefix), near)
	if near == "" || c.verb == verbRange {
		return []providers.Finding{finding}
	}
	return c.withFix(finding, near+c.key[len(prefix):], inv)
}

// loneFindings is nameFindings for a text without a colon that no key has.
func (c command) loneFindings(inv *inventory.Inventory, presence inventory.Presence) []providers.Finding {
	switch c.verb {
	case verbPut:
		return nil
	case verbPrefix:
		if slices.ContainsFunc(inv.Groups, func(g inventory.Group) bool { return strings.HasPrefix(g.Prefix, c.key) }) {
			return nil
		}
		near := inv.NearestPrefix(c.key + ":")
		return c.withFix(providers.MissingName("prefix "+texts.ShortName(c.key), presence, near), near, inv)
	}
	if group := inv.GroupOf(c.key + ":"); group != nil {
		finding := providers.MissingName("key "+texts.ShortName(c.key), presence, "")
		finding.Message += fmt.Sprintf(" %s is a group of keys.", texts.ShortName(group.Name))
		if c.verb == verbGet {
			finding.Fix = command{verb: verbPrefix, key: group.Prefix}.String()
		}
		return []providers.Finding{finding}
	}
	near := inv.NearestLone(c.key)
	return c.withFix(providers.MissingName("key "+texts.ShortName(c.key), presence, near), near, inv)
}

func (c command) withKey(key string) command {
	c.key = key
	return c
}

// withFix offers the command on another key, if it is a read and that key is there.
// A guess is never certain enough to redirect a write.
func (c command) withFix(finding providers.Finding, key string, inv *inventory.Inventory) []providers.Finding {
	if fixed := c.withKey(key); key != "" && !c.writes() && fixed.presence(inv) == inventory.Present {
		finding.Fix = fixed.String()
	}
	return []providers.Finding{finding}
}

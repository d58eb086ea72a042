package explorer

import (
	"regexp"
	"strings"
	"sync"

	"keyplan/providers/inventory"
)

// Mention is a text that may name a key, and where it stands.
type Mention struct {
	Text string
	// In is the key that holds it, or "".
	In string
	// Field is the field or column that it is the value of. It is "" for an element of a list, set or sorted set.
	Field string
}

// MaxIDBytes bounds a text that is taken for an id or a name.
const MaxIDBytes = 200

// idField matches "user_id", "userId", "_auth_user_id" and "passport.user", with the noun as its group.
var idField = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`([A-Za-z][a-z]+?)(?:[_-]?(?i:id))?$`)
})

// Targets returns the keys that the text could name, the likeliest first. The reading has seen
// keys with the prefix of each, but whether the key itself exists is for the caller to find out.
func (m Mention) Targets(inv *inventory.Inventory) (names []string) {
	if m.Text == "" || len(m.Text) > MaxIDBytes || strings.ContainsAny(m.Text, " \n{") {
		return nil
	}
	add := func(prefix, id string) {
		if prefix+id != m.In && inv.LookupPrefix(prefix) == inventory.Present {
			names = append(names, prefix+id)
		}
	}
	addNoun := func(parent, noun string) {
		noun = strings.TrimSuffix(strings.ToLower(noun), "s")
		add(parent+noun+":", m.Text)
		add(parent+noun+"s:", m.Text)
	}
	if prefix := inventory.PrefixOf(m.Text); prefix != "" {
		add(prefix, m.Text[len(prefix):])
	}
	if m.Field != "" {
		if match := idField().FindStringSubmatch(m.Field); match != nil {
			addNoun("", match[1])
			addNoun(inventory.PrefixOf(m.In), match[1])
		}
		return names
	}
	// "user:7:orders" holds ids of orders, and "bull:emails:failed" ids of its neighbours.
	parent := m.In[:strings.LastIndexByte(m.In, ':')+1]
	addNoun("", m.In[len(parent):])
	addNoun(inventory.PrefixOf(m.In), m.In[len(parent):])
	if parent != "" {
		add(parent, m.Text)
		addNoun("", strings.TrimSuffix(parent, ":"))
	}
	return names
}

package grammar

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"keyplan/plan/internal/words"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

// ambiguity returns the question to ask where every word is accounted for, and the
// statement could still do other than was meant. Otherwise it returns "".
func (p *parse) ambiguity() string {
	switch p.intent.Op {
	case providers.OpDelete:
		if p.presence == inventory.Absent && p.standsForKeys() {
			return fmt.Sprintf("There is no key %s, only keys that start with it. Should all of those go, or which one?", shown(p.name))
		}
		if p.meansAPart() {
			return fmt.Sprintf("That could be all of %s or a part of it. Which key, or which one thing in it, should go?", shown(p.name))
		}
	case providers.OpRename, providers.OpCopy:
		if _, presence := p.inventory.Lookup(p.intent.Others[0]); presence == inventory.Present {
			return fmt.Sprintf("%s exists already. Which unused name should %s get?", shown(p.intent.Others[0]), shown(p.name))
		}
	case providers.OpSet, providers.OpSetMembers:
		if p.is(0, "create") && p.presence == inventory.Present && p.kind != inventory.TypeStream {
			return fmt.Sprintf("%s exists already, so creating it would overwrite it. Should it be set all the same, or is another key meant?", shown(p.name))
		}
	}
	if hash, field := p.hashAbove(); hash != nil &&
		p.presence == inventory.Absent && slices.Contains(hash.fields(), field) {
		return fmt.Sprintf("There is no key %s. Do you mean the field %s of %s?", shown(p.name), shown(field), shown(hash.name))
	}
	return when(!Reads(p.intent.Op), p.likelierKey())
}

// likelierKey asks about a key that fits the same words better. With user:5 there, a write that
// does not suit it must not go to users:5.
func (p *parse) likelierKey() string {
	for _, other := range p.others {
		if !other.many && other.words == p.words &&
			other.presence == inventory.Present && other.score > p.score && !other.implied {
			return eitherOf(other.display(), p.display())
		}
	}
	return ""
}

// vet holds a reading against the sampled values. It returns the question that they raise, and
// false if they rule the reading out.
func (p *parse) vet() (doubt string, ok bool) {
	op, family := p.intent.Op, p.family()
	if p.many || p.question != "" {
		return "", true
	}
	if family.Encoding == inventory.HyperLogLog || family.Encoding == inventory.Bitmap {
		ok = !slices.Contains([]providers.Op{providers.OpRead, providers.OpLength, providers.OpSet, providers.OpIncrement,
			providers.OpAppend}, op)
		return "", ok
	}
	scored := op == providers.OpBetween || op == providers.OpCountBetween
	switched := op == providers.OpSet && family.Value.Kind == inventory.Flag && p.is(0, "turn|switch|flip")
	if switched || (scored && family.Encoding == inventory.Geo) {
		return "", false
	}
	if len(family.Links) > 0 && p.find("their data|with data|details|payloads|records|hashes") != nil {
		return "", false
	}
	creates := !Reads(op) && !slices.Contains([]providers.Op{providers.OpDelete, providers.OpRemove,
		providers.OpExpire, providers.OpPersist, providers.OpPop}, op)
	if p.presence == inventory.Absent && !creates && op != providers.OpExists {
		return noSuchKey(p.name), true
	}
	return p.unknownMember(family), true
}

// unknownMember returns the question about a field or a member that such keys do not have, or "".
func (p *parse) unknownMember(family *inventory.Family) string {
	op := p.intent.Op
	for _, member := range p.intent.Members {
		introduced := p.find(fieldWord) != nil || p.is(0, "add|create") || op == providers.OpHasMember
		if p.kind == inventory.TypeHash && len(family.Fields) > 0 && !introduced && !slices.Contains(p.fields(), member) {
			return fmt.Sprintf("%s has no field %s. Is a new one meant, or one of %s?", shown(p.name), shown(member), list(p.fields()[:min(len(p.fields()), 6)]))
		}
		sought := op == providers.OpRemove || op == providers.OpRank || op == providers.OpReadMembers
		if sought && family.Member.Whole && family.Member.Seen > 0 && family.Member.Values[member] == 0 {
			return fmt.Sprintf("%s has no member %s. Which one do you mean?", shown(p.name), shown(member))
		}
	}
	return ""
}

func (p *parse) family() *inventory.Family {
	return cmp.Or(p.inventory.FamilyOf(p.name), &inventory.Family{})
}

func eitherOf(one, other string) string {
	return fmt.Sprintf("More than one name fits. Do you mean %s or %s?", one, other)
}

// standsForKeys reports whether the name is the start of others, as a month is of its days.
func (p *parse) standsForKeys() bool {
	return p.hasKeysUnder(p.name) ||
		(isDate(lastSegment(p.name)) && p.inventory.LookupPrefix(p.name+"-") == inventory.Present)
}

func lastSegment(key string) string { return key[strings.LastIndexByte(key, ':')+1:] }

// meansAPart reports whether the words are singular for a plural key or the reverse: "a
// trainer" for the set trainers, "the banners" for the string banner.
func (p *parse) meansAPart() bool {
	if p.spelled || p.noun == 0 {
		return false
	}
	last := lastSegment(p.name)
	if !isCollection(p.kind) {
		return p.kind != inventory.TypeHash && p.plural(p.noun) && !words.Plural(last)
	}
	for _, noun := range typeNouns {
		if p.startsAt(p.words.end(), noun.exact+"|"+noun.loose+"|key") != 0 {
			return false
		}
	}
	final := p.words.end() - 1
	oneOfMany := p.is(final, "job|task|message|event|email|notification") &&
		slices.ContainsFunc(words.Split(p.name), func(part string) bool {
			return part != p.word(final) && words.Stem(part) == p.word(final)
		})
	return oneOfMany || p.is(p.words.first()-1, "a|an") ||
		(words.Plural(last) && !p.plural(p.noun) && words.Form(p.typed(p.noun)) == words.Form(last))
}

// hashAbove returns the hash that the key stands directly under, as user:1:teir does,
// or nil. The last word of such a key may be meant as a field, rightly spelled or not.
func (p *parse) hashAbove() (hash *parse, last string) {
	at := strings.LastIndexByte(p.name, ':')
	parent, _ := p.inventory.Lookup(p.name[:max(at, 0)])
	if at <= 0 || parent.Type != inventory.TypeHash {
		return nil, ""
	}
	return &parse{target: target{name: parent.Name}, inventory: p.inventory}, p.name[at+1:]
}

// namesKey reports whether unquoted tokens are the exact name of another key that
// holds one of some types, so that what it holds may be meant.
func (p *parse) namesKey(tokens span, kinds ...inventory.ValueType) bool {
	key, presence := p.inventory.Lookup(p.typed(tokens))
	return presence == inventory.Present && key.Name != p.name && slices.Contains(kinds, key.Type)
}

// aboutExpiry reports whether a rule on the key's own expiry may read the sentence.
// In "the timeout of settings", the word may be a field.
func (p *parse) aboutExpiry() bool {
	place := p.peek(expiry)
	if place == 0 {
		return true
	}
	bound := p.bind(p.fields(), p.free())
	if p.peek(fieldWord) != 0 || slices.ContainsFunc(bound, func(field named) bool { return field.words&place != 0 }) {
		return false
	}
	if p.holds(inventory.TypeHash) && len(p.fields()) == 0 && p.peek("timeout|lifetime") != 0 {
		p.ask("%s could be a field of %s or the expiry of the whole key. Do you mean the field or the TTL?", p.quote(place), shown(p.name))
	}
	return true
}

// mayExpire reports whether the reading leaves it open that the key has an expiry.
func (p *parse) mayExpire() bool {
	group, shape := p.inventory.GroupOf(p.name), p.shape()
	return p.presence == inventory.Present &&
		(shape == nil || shape.Expiring > 0 || !p.inventory.Complete || int64(group.SampleSize) < group.Count)
}

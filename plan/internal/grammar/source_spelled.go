package grammar

import (
	"cmp"
	"strings"

	"keyplan/plan/internal/words"
	"keyplan/providers/inventory"
)

// spelledSources returns the keys, prefixes and patterns that are written out.
func (r *reader) spelledSources() (found []*source) {
	for i, t := range r.tokens {
		key, presence := r.inventory.Lookup(t.text)
		present, family := presence == inventory.Present, r.inventory.FamilyOf(t.text)
		written := (strings.ContainsAny(t.text, ":*/") || strings.HasSuffix(t.text, "_")) && !t.mark && jsonLength(t.text) == 0 && !r.is(i-1, "select")
		if present && (written || t.quoted || t.root == "") || written && family != nil && !strings.Contains(t.text, "*") {
			s := &source{kind: oneKey, key: t.text, pattern: inventory.EscapeGlob(t.text),
				families: []*inventory.Family{cmp.Or(family, &inventory.Family{Type: key.Type})}}
			found = append(found, r.spelledAt(i, s, either(present, "key", "new key")))
		}
		for _, s := range r.keysWith(when(written && !present, t.text)) {
			found = append(found, r.spelledInPart(i, s))
		}
		if pattern, how := r.patternAt(i, written); how != "" {
			if families := r.contents.Matching(pattern); len(families) > 0 || how == "pattern" ||
				strings.HasSuffix(t.text, ":") || r.endsAt(i, startingWith) != 0 {
				s := &source{kind: keysUnder, pattern: pattern, families: families}
				found = append(found, r.spelledAt(i, s, how+when(present, " and key")))
				s.words |= r.endsAt(r.before(i, article+"|prefix")+1, startingWith)
			}
		}
	}
	return found
}

func (r *reader) spelledAt(i int, s *source, how string) *source {
	s.words, s.noun, s.spelled = one(i), one(i), true
	r.note(&s.evidence, "spelled", how, r.terms[i].kind)
	r.note(&s.evidence, "spelled after", s.kind, r.term(i-1).word)
	r.note(&s.evidence, "spelled in", r.terms[i].zone)
	return s
}

// spelledInPart weighs a key of which the token at i has some segments, and other words may say the rest.
func (r *reader) spelledInPart(i int, s *source) *source {
	r.spelledAt(i, s, "middle")
	for _, segment := range s.families[0].Segments {
		if said := closely(r.links(segment.Text)); said != 0 {
			s.words |= said
		} else if segment.Class == inventory.Literal && !strings.Contains(r.tokens[i].text, segment.Text) {
			s.unsaid = append(s.unsaid, words.Form(segment.Text))
		}
	}
	r.note(&s.evidence, "spelled without", few(len(s.unsaid)))
	return s
}

// patternAt returns the pattern that the token at i stands for, and how. written is true if it looks like a key.
func (r *reader) patternAt(i int, written bool) (pattern, how string) {
	text := r.tokens[i].text
	glob := inventory.EscapeGlob(text)
	pattern = strings.TrimSuffix(glob, ":") + ":*"
	switch start, rest, starred := strings.Cut(text, "*"); {
	case written && starred && r.inventory.LookupPrefix(start) == inventory.Present: // brackets that keys have are text
		return inventory.EscapeGlob(start) + "*" + rest, "pattern"
	case written && starred:
		return text, "pattern"
	case r.endsAt(r.before(i, article+"|prefix")+1, startingWith) != 0 ||
		written && len(r.contents.Matching(pattern)) == 0:
		return glob + "*", "start"
	}
	return pattern, when(written, either(strings.HasSuffix(glob, ":"), "prefix", "group"))
}

// keysWith returns the few keys that have some segments after their start.
func (r *reader) keysWith(segments string) (found []*source) {
	const most = 4
	for _, family := range r.contents.Families {
		for _, name := range family.Names {
			if segments == "" || len(found) > most {
				return nil
			} else if _, rest, ok := strings.Cut(name, ":"+segments); ok && (rest == "" || rest[0] == ':') {
				found = append(found, &source{kind: oneKey, key: name, pattern: inventory.EscapeGlob(name),
					families: []*inventory.Family{family}})
			}
		}
	}
	return found
}

package grammar

import (
	"maps"
	"slices"
	"strings"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/keyquery"
)

// byName returns the command that does what a key query does where that picks keys by name and type alone. Its
// Op is empty otherwise.
func (c *candidate) byName(in providers.Intent) providers.Intent {
	values := c.find(shownColumn).what == "all"
	if in.Keys == nil || in.Keys.Elements || c.roles&^condition != map[bool]role{true: shownColumn}[values] ||
		in.Op != providers.OpSelect && in.Op != providers.OpCountRows {
		return providers.Intent{}
	}
	prefix, suffix, _ := strings.Cut(in.Keys.Pattern, "*")
	scan := providers.Intent{Op: providers.OpCountKeys, Prefix: prefix, Suffix: suffix}
	for _, f := range in.Filters {
		switch test := f.Column + " " + string(f.Is); {
		case test == "type =" && c.source.kind == allKeys && f.Others == nil:
			scan.Type = inventory.ValueType(f.Value.Text)
		case test == keyquery.Part(strings.Count(prefix, ":")+1)+" starts-with" && strings.HasSuffix(prefix, ":"):
			scan.Prefix += f.Value.Text
		case test == "key ends-with" && suffix == "":
			scan.Suffix = f.Value.Text
		default:
			return only(in.Op == providers.OpSelect && suffix == "", c.keyRange(in.Filters, prefix))
		}
	}
	if in.Op == providers.OpSelect {
		scan.Op, scan.Prefix = providers.OpScan, c.withoutStem(scan.Prefix)
	}
	if values {
		scan.Columns = []string{keyquery.Value}
	}
	return only(!strings.ContainsAny(prefix+suffix, `*?[\`), scan)
}

// parentOf returns a name up to and including its last colon, or "".
func parentOf(name string) string { return name[:strings.LastIndexByte(name, ':')+1] }

// withoutStem returns order: for order:ord_, where that has the same keys and the objective does not have the stem.
func (c *candidate) withoutStem(prefix string) string {
	inv, group := c.view.inventory, parentOf(prefix)
	from, to := inventory.Span(inv.Keys, prefix)
	first, end := inventory.Span(inv.Keys, group)
	return either(group != "" && to-from == end-first && c.roles&condition == 0 && c.source.ids == 0 && !c.source.spelled,
		group, prefix)
}

// keyRange returns the range of keys that some filters pick under a prefix, if they are bounds in the order of text.
func (c *candidate) keyRange(filters []providers.Filter, prefix string) providers.Intent {
	in := providers.Intent{Op: providers.OpKeyRange, From: providers.Bound{Value: prefix}}
	in.To.Value, in.To.Exclusive = inventory.PrefixEnd(prefix)
	for _, f := range filters {
		bound := c.view.keyBound(f, parentOf(prefix))
		switch {
		case bound.Value == "":
			return providers.Intent{}
		case f.Is[0] == '>' && bound.Value >= in.From.Value:
			in.From = bound
		case f.Is[0] == '<' && (in.To.Value == "" || bound.Value < in.To.Value):
			in.To = bound
		}
	}
	return only(!strings.ContainsAny(prefix, `?[\`), in)
}

// keyBound returns a filter on keys, or on the segment after their group, as a bound of keys. Any other gives none.
func (v *view) keyBound(f providers.Filter, group string) providers.Bound {
	at := slices.IndexFunc(v.columns, func(c *column) bool { return c.name == f.Column })
	if at < 0 || f.OrNull || !cue("<|<=|>|>=").has(string(f.Is)) {
		return providers.Bound{}
	}
	text := f.Value.Text
	if f.Value.Kind == providers.KindNumber {
		text = padded(text, slices.Collect(maps.Keys(v.columns[at].sample.Values)))
	}
	if v.columns[at].place == strings.Count(group, ":")+1 && text != "" {
		text = group + text
	} else if f.Column != keyquery.Key {
		return providers.Bound{}
	}
	bound := providers.Bound{Value: text, Exclusive: len(f.Is) == 1}
	// The keys under a key are at it, and not after it. Where there are no others, the next text reads better too.
	from, to := inventory.Span(v.inventory.Keys, text)
	if (f.Is == providers.LessOrEqual || f.Is == providers.Greater) && (to-from <= 1 || !v.isLeaf(text)) {
		bound.Value, _ = inventory.PrefixEnd(text)
		bound.Exclusive = !bound.Exclusive
	}
	return bound
}

// padded returns a number with as many digits as all of some ids have, so that it sorts among them, or else "".
func padded(number string, ids []string) string {
	if len(ids) == 0 || !isDigits(number) || slices.ContainsFunc(ids, func(id string) bool {
		return len(id) != len(ids[0]) || len(id) < len(number)
	}) {
		return ""
	}
	return strings.Repeat("0", len(ids[0])-len(number)) + number
}

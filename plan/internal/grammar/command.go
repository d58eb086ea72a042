package grammar

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/keyquery"
)

// onKey returns the command on one key that does all of an intent, if there is one.
func (c *candidate) onKey(in providers.Intent) providers.Intent {
	key, presence := c.view.inventory.Lookup(c.source.key)
	in.Key, in.Type = c.source.key, cmp.Or(key.Type, c.source.family().Type)
	if c.view.shape != "key" {
		return c.inKey(in)
	}
	fields, nested := c.fields()
	isHash := in.Type == inventory.TypeHash
	switch in.Op {
	case providers.OpRead:
		if in.Columns = nil; isHash && len(fields) > 0 && !c.showsTooFew() {
			in.Op, in.Members = providers.OpReadMembers, unique(fields)
		}
		return only(!isCollection(in.Type) && c.source.family().Encoding == "", in)
	case providers.OpLength, providers.OpFieldNames, providers.OpFieldValues, providers.OpRandom:
		return only(isHash || in.Op == providers.OpLength && in.Type == inventory.TypeString, in)
	case providers.OpRemove, providers.OpHasMember:
		in.Members, in.Columns = fields, nil
		return only(isHash && !nested && len(fields) > 0, in)
	case providers.OpIncrement:
		in.Members, in.Values = fields, []string{c.find(change).column.step(in.Values[0])}
		return only(isHash == (len(fields) > 0), signed(in))
	case providers.OpAppend:
		return only(len(c.source.family().Fields)+len(fields) == 0, withValues(in))
	case providers.OpUpdateRows:
		return only(!nested && len(in.Filters) == 0 && (len(fields) > 0) != slices.Contains(in.Columns, keyquery.Value),
			c.stored(in, fields, presence))
	}
	return only(c.roles&picks == 0, in)
}

// fields returns the stored fields that a candidate's parts are about, and whether any lies inside another.
func (c *candidate) fields() (fields []string, nested bool) {
	for _, p := range c.parts {
		if p.column != nil && !p.column.builtIn {
			fields, nested = append(fields, p.column.path[0]), nested || len(p.column.path) > 1
		}
	}
	return fields, nested
}

// withValues returns an intent with its row as a command's values.
func withValues(in providers.Intent) providers.Intent {
	in.Values, in.Columns, in.Rows = textsOf(in.Rows[0]), nil, nil
	return in
}

// stored returns the intent that gives fields of one key, or the key itself, new values.
func (c *candidate) stored(in providers.Intent, fields []string, presence inventory.Presence) providers.Intent {
	if in.Values = textsOf(in.Rows[0]); len(fields) > 0 {
		in.Op, in.Members = providers.OpSetMembers, fields
		return in
	}
	family := c.source.family()
	lasts := family.Expiring == 0 && family.Read == len(family.Names) && slices.Contains(family.Names, in.Key) &&
		c.view.inventory.Complete
	// Only a type says to keep the expiry.
	if in.Op, in.Columns, in.Rows = providers.OpSet, nil, nil; in.Type == inventory.TypeString &&
		(presence != inventory.Present || lasts) {
		in.Type = ""
	}
	return in
}

func signed(in providers.Intent) providers.Intent {
	if in.Reverse {
		in.Values, in.Reverse = []string{"-" + strings.TrimPrefix(in.Values[0], "-")}, false
	}
	return in
}

// inKey is [candidate.onKey] for the elements of a key.
func (c *candidate) inKey(in providers.Intent) providers.Intent {
	sorted := c.find(order).column
	ownOrder := sorted == nil || sorted.builtIn && (sorted.name == keyquery.Score || sorted.name == keyquery.Position)
	switch in.Op {
	case providers.OpSelect, providers.OpCountRows:
		return only(ownOrder, c.readElements(in))
	case providers.OpPop, providers.OpTrim:
		in.Reverse = in.Reverse || in.Op == providers.OpTrim && sorted == nil && in.Type != inventory.TypeList
		return only(ownOrder && (in.Type != inventory.TypeStream || in.Reverse), in)
	case providers.OpSlice, providers.OpSetElement:
		return only(ownOrder, c.atPosition(in, sorted != nil))
	case providers.OpSetMembers:
		in = withValues(in)
	case providers.OpIncrement:
		return signed(in)
	case providers.OpSetBit:
		in.Values, in.Reverse = []string{either(in.Reverse, "0", "1")}, false
	case providers.OpDistance:
		unit := c.view.within(c.view.all(), "km|kilometers|kilometres|miles|mi|meters|metres|feet")
		in.Values = []string{cmp.Or(distanceUnits[c.view.term(unit.first()).stem], "km")}
		return only(len(in.Members) == 2, in)
	case providers.OpNearby:
		return only(len(c.find(member).values) == len(in.Members), in)
	}
	if in.Type == inventory.TypeStream {
		in = c.inStream(in)
	}
	return only(c.roles&(condition|group|measure) == 0, in)
}

// inStream tells the ids of entries from the consumer groups among an intent's members. An only group may go unsaid.
func (c *candidate) inStream(in providers.Intent) providers.Intent {
	groups := slices.DeleteFunc(slices.Clone(in.Members), isStreamID)
	ids := slices.DeleteFunc(in.Members, func(text string) bool { return !isStreamID(text) })
	named := len(groups) > 0
	// A word that is left may be the name of another group.
	if all := c.source.family().ConsumerGroups; len(all) == 1 && (Reads(in.Op) || named || !c.leavesName()) {
		groups = all
	}
	switch in.Members = groups; in.Op {
	case providers.OpGroups:
		in.Members = nil
	case providers.OpSetMembers:
		fields, nested := c.fields()
		in.Members, in.From.Value = fields, strings.Join(ids, "")
		return only(!named && !nested && len(ids) <= 1, in)
	case providers.OpAcknowledge:
		in.Values = ids
		return only(len(groups) == 1 && len(ids) > 0, in)
	case providers.OpRemove:
		in.Members = ids
		return only(!named, in)
	case providers.OpBetween:
		in.From.Value, in.To.Value, in.Members = c.find(member).values[0].Text, c.find(member).values[0].Text, nil
		return only(!named && len(ids) == 1, in)
	}
	return only(len(ids) == 0, in)
}

// leavesName reports whether a candidate leaves over a word that could be a name.
func (c *candidate) leavesName() bool {
	r := c.view.reader
	return r.plain&^c.used&^one(r.opening(r.request))&^r.places["group"] != 0
}

// atPosition reads or sets by position. A ranking counts from its highest, except by index.
func (c *candidate) atPosition(in providers.Intent, sorted bool) providers.Intent {
	p, single := c.find(position), in.From == in.To
	in.N, _ = strconv.ParseInt(in.From.Value, 10, 64)
	if in.OrderBy = ""; in.Op == providers.OpSetElement {
		return only(single, withValues(in))
	}
	if in.Type == inventory.TypeZSet && !sorted {
		in.Reverse = p.what != fromZero
	} else if in.Type == inventory.TypeList && single {
		in.Op = providers.OpElementAt
	}
	// The first and the last are read as ends.
	isEnd := single && p.what == ordinal && in.N >= -1 && in.N <= 0
	return only((in.Type == inventory.TypeZSet || !sorted) && !isEnd, in)
}

// readElements returns the command that reads or counts elements, where they are picked by score or by id alone.
func (c *candidate) readElements(in providers.Intent) providers.Intent {
	counts := in.Op == providers.OpCountRows
	for _, f := range in.Filters {
		bound := providers.Bound{Value: f.Value.Text, Exclusive: len(f.Is) == 1 && f.Is != providers.Equal}
		if !cue("score zset|member stream").has(f.Column+" "+string(in.Type)) || f.Is == providers.NotEqual ||
			f.Others != nil || in.N != 0 {
			return providers.Intent{}
		}
		if f.Is[0] != '<' {
			in.From = bound
		}
		if f.Is[0] != '>' {
			in.To = bound
		}
	}
	switch {
	case len(in.Filters) > 0:
		in.Op = map[bool]providers.Op{true: providers.OpCountBetween, false: providers.OpBetween}[counts]
	case counts:
		in.Op = providers.OpLength
	case in.N == 0 && !in.Reverse:
		in.Op = providers.OpRead
	default:
		in.Op = providers.OpFirst
	}
	in.Filters, in.Columns, in.OrderBy = nil, nil, ""
	return in
}

// estimate counts the HyperLogLogs whose names pass the conditions as one.
func (c *candidate) estimate(in providers.Intent) providers.Intent {
	const most = 100
	family := c.source.family()
	names := slices.DeleteFunc(slices.Clone(family.Names), func(name string) bool {
		return !inventory.MatchGlob(c.source.pattern, name) || slices.ContainsFunc(c.parts, func(p *part) bool {
			return p.column == nil || p.column.place == 0 || !passesAll(family.Split(name)[p.column.place-1], p.filters)
		})
	})
	if len(names) == 0 || len(names) > most || len(c.source.families) > 1 || !c.view.inventory.Complete {
		return providers.Intent{}
	}
	return providers.Intent{Op: in.Op, Key: names[0], Others: names[1:], Type: inventory.TypeString}
}

package query

import (
	"context"
	"slices"
	"time"

	"keyplan/providers"
	"keyplan/providers/decode"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/browse"
	"keyplan/providers/redis/link"
)

// headBytes is how much of a string is read before its length is known.
const (
	headBytes = 16 << 10
	headEnd   = "16383"
)

// pipeline collects commands, whose arguments share a few allocations.
type pipeline struct {
	commands []link.Command
	args     []string
}

// add appends a command whose key follows its verb.
func (p *pipeline) add(verb, key string, rest ...string) {
	if size := 2 + len(rest); cap(p.args)-len(p.args) < size {
		p.args = make([]string, 0, max(size, 1024))
	}
	start := len(p.args)
	p.args = append(append(p.args, verb, key), rest...)
	p.commands = append(p.commands, link.Command{Args: p.args[start:], KeyAt: 1})
}

// answers are read in the order of their commands. err is the first refusal, other than of a key's type.
type answers struct {
	replies []link.Reply
	err     error
}

func (a *answers) next() *link.Reply {
	reply := &a.replies[0]
	a.replies = a.replies[1:]
	if reply.Kind == link.Error && a.err == nil && !reply.Is("WRONGTYPE") {
		a.err = reply.Err()
	}
	return reply
}

// column is next for a column that some servers refuse.
func (a *answers) column(name string) *link.Reply {
	refused := a.err == nil
	reply := a.next()
	if refused && reply.Is("ERR") {
		a.err = providers.Errorf(providers.CodeUnsupported, "This server does not tell the column %s. %w", name, a.err)
	}
	return reply
}

// fetch returns the keys that are whole after a round trip or three, and those whose values are still to read.
func (r *stream) fetch(ctx context.Context, names []string) (rows []providers.KeyRow, pending []*value, err error) {
	// Most keys of a pattern have the same type, so their values are asked for without asking that first.
	guess := *r.usual.Load()
	if !r.Parts.Has(providers.PartText) ||
		(guess != inventory.TypeString && (guess != inventory.TypeHash || !r.wantsFields())) {
		guess = ""
	}
	rows, doubtful, err := r.describe(ctx, names, guess)
	if err != nil {
		return nil, nil, err
	}
	if guess == "" && r.Parts.Has(providers.PartLength|providers.PartText|providers.PartItems) {
		rows, doubtful = nil, rows
	} else if doubtful, err = r.addTypes(ctx, doubtful); err != nil {
		return nil, nil, err
	}
	counts := map[inventory.ValueType]int{guess: len(rows)}
	for i := range doubtful {
		counts[doubtful[i].Type]++
	}
	for t, count := range counts {
		if 2*count > len(names) {
			r.usual.Store(&t)
		}
	}
	whole, pending, err := r.measure(ctx, doubtful)
	rows = append(rows, whole...)
	if err == nil && r.wantsFields() {
		rows, err = r.askBareHashes(ctx, rows)
	}
	r.keyBytes.Store(bytesOf(rows) / int64(len(names)))
	return rows, pending, err
}

func bytesOf(rows []providers.KeyRow) (bytes int64) {
	for i := range rows {
		bytes += int64(len(rows[i].Value))
		for at := range rows[i].Items {
			bytes += int64(len(rows[i].Items[at].Value))
		}
	}
	return bytes
}

func (r *stream) wantsFields() bool { return len(r.Fields) > 0 && !r.Parts.Has(providers.PartItems) }

// asksType reports whether the first round trip needs TYPE, which also tells that a listed key exists.
func (r *stream) asksType(guess inventory.ValueType) bool {
	const typed = providers.PartType | providers.PartLength | providers.PartText | providers.PartItems
	return guess == "" && (r.Parts.Has(typed) || (r.Parts == 0 && r.Names != nil))
}

// describe makes the first round trip. The doubtful keys are those that did not bear the guess out.
func (r *stream) describe(
	ctx context.Context, names []string, guess inventory.ValueType,
) (rows, doubtful []providers.KeyRow, err error) {
	p := pipeline{commands: make([]link.Command, 0, len(names))}
	for _, name := range names {
		r.askFacts(&p, name, guess)
		switch guess {
		case inventory.TypeString:
			p.add("GETRANGE", name, "0", headEnd)
		case inventory.TypeHash:
			p.add("HMGET", name, r.Fields...)
			if r.Parts.Has(providers.PartLength) {
				p.add("HLEN", name)
			}
		}
	}
	now := time.Now().UnixMilli()
	a := &answers{}
	if a.replies, err = r.read(ctx, p.commands); err != nil {
		return nil, nil, err
	}
	rows = make([]providers.KeyRow, 0, len(names))
	items := make([]providers.Item, 0, len(names)*len(r.Fields))
	for _, name := range names {
		row := providers.KeyRow{Record: providers.Record{Key: inventory.Key{Name: name, Type: guess}}}
		exists, sure := r.takeFacts(a, &row, now), true
		switch guess {
		case inventory.TypeString:
			head := a.next()
			row.Value, row.Length = head.Text, head.Size
			sure = head.Kind == link.Bulk && head.Size > 0 && head.Size < headBytes
		case inventory.TypeHash:
			fields := a.next()
			row.Items, items = r.takeFields(fields, items)
			sure = fields.Kind == link.Array
			if r.Parts.Has(providers.PartLength) {
				row.Length = a.next().Int()
			}
		}
		if exists && sure {
			rows = append(rows, row)
		} else if exists {
			row.Value = ""
			doubtful = append(doubtful, row)
		}
	}
	return rows, doubtful, a.err
}

// askFacts asks for what needs no type. The idle time comes first, as a read may reset it.
func (r *stream) askFacts(p *pipeline, name string, guess inventory.ValueType) {
	if r.Parts.Has(providers.PartIdle) {
		p.commands = append(p.commands, link.Command{Args: []string{"OBJECT", "IDLETIME", name}, KeyAt: 2})
	}
	if r.Parts.Has(providers.PartMemory) {
		p.commands = append(p.commands, link.MemoryUsage(name))
	}
	if r.Parts.Has(providers.PartTTL) {
		p.add("PTTL", name)
	}
	if r.asksType(guess) {
		p.add("TYPE", name)
	}
}

// takeFacts reads the replies to askFacts, and reports whether the key exists as far as they tell.
func (r *stream) takeFacts(a *answers, row *providers.KeyRow, now int64) bool {
	exists := true
	if r.Parts.Has(providers.PartIdle) {
		idle := a.column("idle")
		row.Idle, exists = idle.Int(), idle.Kind == link.Integer
	}
	if r.Parts.Has(providers.PartMemory) {
		memory := a.column("memory")
		row.Memory, exists = memory.Int(), exists && memory.Kind == link.Integer
	}
	if r.Parts.Has(providers.PartTTL) {
		left := a.next().Int()
		exists = exists && left != -2
		if left >= 0 {
			row.ExpiresAt = now + left
		}
	}
	if r.asksType(row.Type) {
		row.Type = link.TypeOf(*a.next())
		exists = exists && row.Type != ""
	}
	return exists
}

// takeFields reads the reply to HMGET into spare room, and returns what is left of that.
func (r *stream) takeFields(reply *link.Reply, room []providers.Item) (fields, rest []providers.Item) {
	for i := range reply.Items {
		if reply.Items[i].Kind == link.Bulk {
			room = append(room, providers.Item{Name: r.Fields[i%len(r.Fields)], Value: reply.Items[i].Text})
		}
	}
	return room, room[len(room):]
}

// addTypes returns the keys that exist, with their types.
func (r *stream) addTypes(ctx context.Context, rows []providers.KeyRow) (typed []providers.KeyRow, err error) {
	var p pipeline
	for i := range rows {
		p.add("TYPE", rows[i].Name)
	}
	a := &answers{}
	if a.replies, err = r.read(ctx, p.commands); err != nil {
		return nil, err
	}
	for _, row := range rows {
		if row.Type = link.TypeOf(*a.next()); row.Type != "" {
			typed = append(typed, row)
		}
	}
	return typed, a.err
}

// askBareHashes looks again at the hashes that gave none of the fields. One may be gone, and is
// dropped. Or it has their names as Java serialises them, which is what Spring does by default.
func (r *stream) askBareHashes(ctx context.Context, rows []providers.KeyRow) (_ []providers.KeyRow, err error) {
	isBare := func(row *providers.KeyRow) bool { return row.Type == inventory.TypeHash && len(row.Items) == 0 }
	spellings := slices.Clone(r.Fields)
	for _, field := range r.Fields {
		spellings = append(spellings, decode.JavaName(field))
	}
	var p pipeline
	for i := range rows {
		if isBare(&rows[i]) {
			p.add("HMGET", rows[i].Name, spellings...)
			p.add("HLEN", rows[i].Name)
		}
	}
	a := &answers{}
	if a.replies, err = r.read(ctx, p.commands); err != nil || len(p.commands) == 0 {
		return rows, err
	}
	kept := rows[:0]
	for _, row := range rows {
		if isBare(&row) {
			row.Items, _ = r.takeFields(a.next(), nil)
			row.Length = a.next().Int()
			if row.Length == 0 {
				continue
			}
		}
		kept = append(kept, row)
	}
	return kept, a.err
}

// wants says what is to be read of a key of some type: its value, some fields, its length.
func (r *stream) wants(t inventory.ValueType) (all, fields, length bool) {
	all = r.Parts.Has(providers.PartItems) && browse.IsCollection(t)
	all = all || (r.Parts.Has(providers.PartText) && (t == inventory.TypeString || t == inventory.TypeJSON))
	fields = t == inventory.TypeHash && r.wantsFields()
	return all, fields, link.Types[t].Length != "" && (all || r.Parts.Has(providers.PartLength))
}

// measure reads the fields and lengths of keys whose types are known. It drops those that have gone or changed.
func (r *stream) measure(
	ctx context.Context, rows []providers.KeyRow,
) (whole []providers.KeyRow, pending []*value, err error) {
	var p pipeline
	for i := range rows {
		all, fields, length := r.wants(rows[i].Type)
		if fields {
			p.add("HMGET", rows[i].Name, r.Fields...)
		}
		if length {
			p.add(link.Types[rows[i].Type].Length, rows[i].Name)
		}
		if all {
			r.askRange(&p, &rows[i])
		}
	}
	a := &answers{}
	if a.replies, err = r.read(ctx, p.commands); err != nil {
		return nil, nil, err
	}
	for _, row := range rows {
		all, fields, length := r.wants(row.Type)
		exists := true
		if fields {
			row.Items, _ = r.takeFields(a.next(), nil)
		}
		row.Length = providers.Unknown
		if length {
			reply := a.next()
			row.Length = reply.Int()
			canBeEmpty := row.Type == inventory.TypeString || row.Type == inventory.TypeStream
			exists = reply.Kind == link.Integer && (row.Length > 0 || canBeEmpty)
		}
		if all {
			if v := r.takeRange(a, row); exists {
				pending = append(pending, v)
			}
		} else if exists {
			whole = append(whole, row)
		}
	}
	return whole, pending, a.err
}

// askRange asks where in a collection the wanted elements lie, if the request narrows those of its type.
func (r *stream) askRange(p *pipeline, row *providers.KeyRow) {
	if scores := r.Elements.Scores; row.Type == inventory.TypeZSet && scores != nil {
		p.add("ZCOUNT", row.Name, "-inf", "("+score(scores.Min))
		p.add("ZCOUNT", row.Name, "-inf", score(scores.Max))
	} else if row.Type == inventory.TypeStream && r.Elements.From+r.Elements.To != "" {
		p.add("XRANGE", row.Name, "-", "+", "COUNT", "1")
		p.add("XREVRANGE", row.Name, "+", "-", "COUNT", "1")
	}
}

// takeRange reads the replies to askRange, and returns the value that is to be read.
func (r *stream) takeRange(a *answers, row providers.KeyRow) *value {
	if row.Type == inventory.TypeZSet && r.Elements.Scores != nil {
		return newValue(row, r.Elements, a.next().Int(), a.next().Int())
	}
	v := newValue(row, r.Elements, 0, row.Length)
	if row.Type == inventory.TypeStream && r.Elements.From+r.Elements.To != "" {
		v.pager.FirstID, v.pager.LastID = idBounds(r.Elements, a.next().At(0).At(0).Text, a.next().At(0).At(0).Text)
	}
	return v
}

package keyquery

import (
	"cmp"
	"hash/maphash"
	"math"
	"strconv"
	"time"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/decode"
	"keyplan/providers/inventory"
	"keyplan/providers/keyquery/internal/vtab"
)

// tally is what a reading of a source has met, for the notes.
type tally struct {
	// keys counts those that were read, and unparsed the values that have no fields for that reason.
	keys, rows, unparsed int64
	// had says of each column whether some row had its field.
	had []bool
}

func (t *tally) add(other tally) {
	t.keys, t.rows, t.unparsed = t.keys+other.keys, t.rows+other.rows, t.unparsed+other.unparsed
	for i, had := range other.had {
		t.had[i] = t.had[i] || had
	}
}

// encoder turns what an engine streams into the rows of a source.
type encoder struct {
	*source
	tally
	// step is what each element adds to the position.
	step int64
	// fields are the positions of the columns that are fields.
	fields    []int
	wantsJSON bool
	// nameless leaves the key out, so that rows which differ in nothing else are the same.
	nameless bool
	options  *Options
	// choice is the format of the latest key.
	choice decode.Choice

	out   vtab.Rows
	cells []vtab.Value
	// open says that cells has a key of which more parts may come. collection is its JSON so far.
	open       bool
	id         uint64
	collection []byte
	closer     byte
}

func newEncoder(s *source, options *Options, reverse bool) *encoder {
	e := &encoder{source: s, options: options, step: 1, wantsJSON: s.has(Value)}
	e.cells, e.had = make([]vtab.Value, len(s.columns)), make([]bool, len(s.columns))
	if reverse {
		e.step = -1
	}
	for i, c := range s.columns {
		if c.path != nil {
			e.fields = append(e.fields, i)
		}
	}
	return e
}

var idSeed = maphash.MakeSeed()

// encode sets out to the rows that are whole so far. goesOn says that the last key may have further
// parts, which a later call adds. Then it ends with a call of [encoder.finish].
func (e *encoder) encode(rows []providers.KeyRow, goesOn bool) error {
	e.out = make(vtab.Rows, 0, min(len(e.out)*9/8, 1<<20))
	now := time.Now().UnixMilli()
	for i := range rows {
		row := &rows[i]
		if !row.Continues {
			e.close()
			e.keys++
			e.id = maphash.String(idSeed, row.Name)
			if len(e.fields) > 0 || e.wantsJSON {
				e.choice = e.options.formatOf(row.Name)
			}
		}
		if e.Elements {
			e.addElements(row)
		} else {
			e.addKey(row, now)
		}
	}
	if len(e.collection) > maxValueBytes() {
		return errTooLarge
	}
	if !goesOn || !isCollection(rows[len(rows)-1].Type) {
		e.close()
	}
	return nil
}

func (e *encoder) finish() vtab.Rows {
	e.out = nil
	e.close()
	return e.out
}

func isCollection(t inventory.ValueType) bool {
	return t == inventory.TypeHash || t == inventory.TypeSet || t == inventory.TypeZSet ||
		t == inventory.TypeList || t == inventory.TypeStream
}

func isText(t inventory.ValueType) bool { return t == inventory.TypeString || t == inventory.TypeJSON }

func (e *encoder) addKey(row *providers.KeyRow, now int64) {
	if !row.Continues {
		e.open = true
		for i := range e.columns {
			e.cells[i] = keyCell(&e.columns[i], row, now)
		}
		if isText(row.Type) {
			e.setFieldsOf(row.Value)
		}
	}
	for i := range row.Items {
		item := &row.Items[i]
		if row.Type == inventory.TypeHash && len(e.fields) > 0 {
			e.setField(item.Name, item.Value)
		}
		if e.wantsJSON {
			e.addToJSON(row.Type, item)
		}
	}
}

func keyCell(c *column, row *providers.KeyRow, now int64) vtab.Value {
	switch c.builtIn {
	case Key:
		return vtab.OfText(row.Name)
	case Type:
		return vtab.OfText(string(row.Type))
	case TTL:
		if row.ExpiresAt != 0 {
			return vtab.OfInteger(max(0, row.ExpiresAt-now+500) / 1000)
		}
	case Length:
		return known(row.Length)
	case Memory:
		return known(row.Memory)
	case Idle:
		return known(row.Idle)
	case Value:
		if isText(row.Type) {
			return vtab.OfText(row.Value)
		} else if isCollection(row.Type) {
			return vtab.OfText("[]") // only a stream can be empty
		}
	}
	if c.piece > 0 {
		return part(row.Name, c.piece)
	}
	return vtab.Value{}
}

func known(n int64) vtab.Value {
	if n == providers.Unknown {
		return vtab.Value{}
	}
	return vtab.OfInteger(n)
}

// close adds the row of the key that is open.
func (e *encoder) close() {
	if !e.open {
		return
	}
	for i := 0; len(e.collection) > 0 && i < len(e.columns); i++ {
		if e.columns[i].builtIn == Value {
			e.cells[i], e.collection = vtab.OfText(string(append(e.collection, e.closer))), e.collection[:0]
		}
	}
	e.open = false
	e.addRow(e.id)
}

func (e *encoder) addRow(id uint64) {
	if e.nameless {
		e.cells[0] = vtab.Value{}
	}
	e.out = e.out.Append(id, e.cells)
	e.rows++
}

func (e *encoder) setFieldsOf(value string) {
	if len(e.fields) == 0 {
		return
	}
	if text, ok := document(value, e.choice); ok {
		eachRawMember(text, e.setMember)
	} else {
		e.unparsed++
	}
}

// setMember sets the columns that lead to a member of JSON, or into it.
func (e *encoder) setMember(name, raw string) {
	for _, i := range e.fields {
		if e.columns[i].path[0] == name {
			e.set(i, cellOf(raw))
		}
	}
}

// setField is [encoder.setMember] for a field of a hash or of a stream's entry, which is decoded only if it is used.
func (e *encoder) setField(name, value string) {
	name = decode.Name(name)
	for _, i := range e.fields {
		if e.columns[i].path[0] == name {
			e.set(i, vtab.OfText(decode.Field(value, e.choice).Plain()))
		}
	}
}

// set gives a column what the rest of its path leads to from its first step.
func (e *encoder) set(column int, first vtab.Value) {
	cell, had := first, true
	if steps := e.columns[column].path[1:]; len(steps) > 0 {
		found := follow(first.Bytes, steps)
		cell, had = cellOf(cmp.Or(found.Raw, "null")), found.Exists()
	}
	e.cells[column] = cell
	if had && !e.had[column] { // a write for each row would slow down the encoders next to this one in memory
		e.had[column] = true
	}
}

// addToJSON writes a list or set as an array. The others are objects: of fields, of members
// with their scores, and of ids with their fields.
func (e *encoder) addToJSON(t inventory.ValueType, item *providers.Item) {
	out, isArray := e.collection, t == inventory.TypeList || t == inventory.TypeSet
	switch {
	case len(out) > 0:
		out = append(out, ',')
	case isArray:
		out, e.closer = append(out, '['), ']'
	default:
		out, e.closer = append(out, '{'), '}'
	}
	if !isArray {
		out = append(appendName(out, item.Name), ':')
	}
	switch t {
	case inventory.TypeStream:
		e.collection = appendEntry(out, item.Fields, e.choice)
	case inventory.TypeZSet:
		e.collection = providers.Cell{Kind: providers.KindNumber, Text: spell(scoreOf(item.Value))}.AppendJSON(out)
	default:
		e.collection = appendValue(out, item.Value, e.choice)
	}
}

// appendName writes the name of a member, which JSON allows only as a string.
func appendName(out []byte, name string) []byte {
	start, name := len(out), decode.Name(name)
	if out = texts.AppendJSON(out, name); out[start] == '"' {
		return out
	}
	return texts.AppendJSON(out[:start], texts.Escape(name))
}

func appendValue(out []byte, value string, choice decode.Choice) []byte {
	decoded := decode.Field(value, choice)
	if decoded.Object {
		return append(out, decoded.Text...)
	}
	return texts.AppendJSON(out, decoded.Text)
}

func appendEntry(out []byte, fields []string, choice decode.Choice) []byte {
	out = append(out, '{')
	for i := 0; i+1 < len(fields); i += 2 {
		if i > 0 {
			out = append(out, ',')
		}
		out = appendValue(append(appendName(out, fields[i]), ':'), fields[i+1], choice)
	}
	return append(out, '}')
}

func scoreOf(spelled string) vtab.Value {
	score, _ := strconv.ParseFloat(spelled, 64) // engines write valid ones
	if score == math.Trunc(score) && math.Abs(score) <= 1<<53 {
		return vtab.OfInteger(int64(score))
	}
	return vtab.OfReal(score)
}

func (e *encoder) addElements(row *providers.KeyRow) {
	for i := range row.Items {
		item, position := &row.Items[i], row.Position+int64(i)*e.step
		for at := range e.columns {
			e.cells[at] = e.elementCell(&e.columns[at], row, item, position)
		}
		member := memberText(row.Type, item)
		switch row.Type {
		case inventory.TypeStream:
			for at := 0; at+1 < len(item.Fields); at += 2 {
				e.setField(item.Fields[at], item.Fields[at+1])
			}
		case inventory.TypeHash:
			e.setFieldsOf(item.Value)
		default:
			e.setFieldsOf(member)
		}
		id := uint64(position)
		if row.Type != inventory.TypeList {
			id = maphash.String(idSeed, member)
		}
		e.addRow(e.id*31 + id)
	}
}

func memberText(t inventory.ValueType, item *providers.Item) string {
	if t == inventory.TypeList || t == inventory.TypeSet {
		return item.Value
	}
	return item.Name
}

func (e *encoder) elementCell(c *column, row *providers.KeyRow, item *providers.Item, position int64) vtab.Value {
	switch t := row.Type; {
	case c.builtIn == Key || c.piece > 0:
		return keyCell(c, row, 0)
	case c.builtIn == Member:
		return vtab.OfText(memberText(t, item))
	case c.builtIn == Position && t != inventory.TypeHash && t != inventory.TypeSet:
		return vtab.OfInteger(position)
	case c.builtIn == Score && t == inventory.TypeZSet:
		return scoreOf(item.Value)
	case c.builtIn == Value && t == inventory.TypeStream:
		return vtab.OfText(string(appendEntry(nil, item.Fields, e.choice)))
	case c.builtIn == Value && (t == inventory.TypeHash || t == inventory.TypeList):
		return vtab.OfText(item.Value)
	}
	return vtab.Value{}
}

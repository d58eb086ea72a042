package keyquery

import (
	"hash/maphash"
	"math"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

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

// encode returns the rows that are whole so far. It ends with a call of [encoder.finish].
func (e *encoder) encode(rows []providers.KeyRow) (vtab.Rows, error) {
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
		return nil, errTooLarge
	}
	if len(rows) > 0 && !isCollection(rows[len(rows)-1].Type) {
		e.close()
	}
	return e.out, nil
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
			e.setField(decode.Name(item.Name), plain(item.Value, e.choice))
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
		eachWanted(text, e.wants, e.setField)
	} else {
		e.unparsed++
	}
}

func (e *encoder) wants(name string) bool {
	for _, i := range e.fields {
		if e.columns[i].path[0] == name {
			return true
		}
	}
	return false
}

func (e *encoder) setField(name string, member gjson.Result) {
	for _, i := range e.fields {
		steps := e.columns[i].path
		if steps[0] != name {
			continue
		}
		found := follow(member, steps[1:])
		e.cells[i], e.had[i] = vtab.Value{}, e.had[i] || found.Exists()
		if found.Type != gjson.Null {
			e.cells[i] = vtab.OfText(storedText(found))
		}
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
				e.setField(decode.Name(item.Fields[at]), plain(item.Fields[at+1], e.choice))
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

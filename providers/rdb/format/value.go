package format

import (
	"math"
	"slices"
	"strconv"

	"keyplan/providers"
	"keyplan/providers/inventory"
)

// A part ends once it has so many items or bytes.
const partItems, partBytes = providers.PageRows, 1 << 20

// Value is a value that is being read. It uses its reader until the next is opened.
type Value struct {
	r      *Reader
	layout layout
	place  Place
	// left counts the elements, nodes or stretches that are still to be read, from offset on.
	left   uint64
	offset int64
	// length is that of a collection, once it is known.
	length      int64
	leastExpiry int64
	state       *providers.StreamState
	// stretches are the offsets at which those of a value that is read backwards start, and last where it ends.
	stretches []int64
	elements  []string
	items     []providers.Item
	begun     bool
	// viewing is as in [Value.View].
	viewing bool
}

// Open begins to read the value at a place. It reuses v, which may be new.
func (r *Reader) Open(v *Value, place Place) {
	r.fault = nil
	r.seek(place.Offset)
	*v = Value{r: r, layout: r.layoutOf(place.Encoding), place: place, left: 1, length: inventory.Unknown,
		elements: v.elements, items: v.items}
	if v.layout.leastExpiry {
		v.leastExpiry = r.int64()
	}
	switch v.layout.shape {
	case table:
		v.left = r.count()
		v.length = int64(v.left)
	case nodes:
		v.left = r.count()
	case stream:
		r.each(r.skipNode)
		v.state, v.length = r.streamState(place.Encoding)
		r.seek(place.Offset)
		v.left = r.count()
	}
	v.offset = r.offset()
}

// View has Next give what a viewer shows: a stream from its newest entry, and an array's
// indexes and values as items. It comes before any other call.
func (v *Value) View() {
	v.viewing = true
	if v.layout.shape == array {
		v.left = v.r.arrayHeader()
		v.length, v.offset = int64(v.left), v.r.offset()
	}
}

// State is that of a stream, and nil for any other type.
func (v *Value) State() *providers.StreamState { return v.state }

// FieldsExpire reports whether the value is a hash that keeps an expiry for its fields.
func (v *Value) FieldsExpire() bool { return v.layout.expiry != noExpiry }

// Head returns at most the first limit bytes of a string or a JSON key, and its length.
func (v *Value) Head(limit int) (head string, length int64, err error) {
	v.r.seek(v.place.Offset)
	if v.layout.shape == module {
		v.r.number() // its id
		v.r.expectInModule(moduleText)
	}
	data, size := v.r.head(min(uint64(limit), whole))
	return string(data), int64(size), v.r.err()
}

// Length counts the elements of a collection. It comes before any call of Next.
func (v *Value) Length() (int64, error) {
	r, l := v.r, &v.layout
	r.seek(v.offset)
	switch l.shape {
	case packed:
		v.length = int64(len(v.appendPacked(v.items[:0])))
	case nodes:
		v.length = 0
		for n := v.left; n > 0 && r.fault == nil; n-- {
			v.length += int64(v.nodeLength())
		}
	}
	return v.length, r.err()
}

func (v *Value) nodeLength() int {
	r, l := v.r, &v.layout
	if r.isLone(l) {
		r.skipText()
		return 1
	}
	start := r.offset()
	if header, _ := r.head(l.header); uint64(len(header)) == l.header && countIn(header) != uncounted {
		return countIn(header)
	}
	r.seek(start)
	return len(v.unpack(l.packing))
}

// Done reports whether Next has given the last part.
func (v *Value) Done() bool { return v.begun && v.left == 0 }

// Next fills in the next part of a record whose type is set. The items are valid until the next call.
// A sorted set comes from its lowest score up.
func (v *Value) Next(record *providers.Record) (err error) {
	r := v.r
	record.Continues, record.Value, record.Items, record.Stream, record.StreamAhead = v.begun, "", nil, nil, nil
	v.begun = true
	switch shape := v.layout.shape; {
	case shape == plain || record.Type == inventory.TypeJSON:
		record.Value, _, err = v.Head(math.MaxInt)
		v.left = 0
		return err
	case shape == module || (shape == array && !v.viewing):
		record.Value, v.left = r.dump(v.place), 0
		return r.err()
	}
	r.seek(v.offset)
	v.items = v.items[:0]
	switch l := &v.layout; {
	case l.valueType == inventory.TypeZSet && l.shape == table: // It is stored from its highest score down.
		v.readBackwards(partItems, func() { r.skipElement(l) })
	case l.shape == stream && v.viewing:
		const usualNode = 100
		v.readBackwards(partItems/usualNode, r.skipNode)
	default:
		v.readItems()
	}
	v.offset, record.Items = r.offset(), v.items
	if v.left == 0 {
		record.Stream = v.state
	} else {
		record.StreamAhead = v.state
	}
	return r.err()
}

func (v *Value) readItems() {
	r := v.r
	for bytes := 0; v.left > 0 && len(v.items) < partItems && bytes < partBytes && r.fault == nil; v.left-- {
		before := len(v.items)
		v.readUnit()
		for i := before; i < len(v.items); i++ {
			bytes += v.items[i].Bytes()
		}
	}
}

// readUnit adds the items of one element or node.
func (v *Value) readUnit() {
	switch r := v.r; {
	case v.layout.shape == table:
		v.items = append(v.items, v.element())
	case v.layout.shape == stream:
		v.items = v.appendEntries(v.items)
	case v.layout.shape == array:
		v.items = append(v.items, r.arrayElement())
	case r.isLone(&v.layout):
		v.items = append(v.items, providers.Item{Value: r.text()})
	default:
		v.items = v.appendPacked(v.items)
	}
}

// readBackwards first cuts the value into stretches of so many elements or nodes, and then
// reads one at each call, last to first.
func (v *Value) readBackwards(units uint64, skipUnit func()) {
	r := v.r
	if v.stretches == nil {
		for n := uint64(0); n < v.left && r.fault == nil; n++ {
			if (v.left-n)%units == 0 || n == 0 || r.offset()-v.stretches[len(v.stretches)-1] > partBytes {
				v.stretches = append(v.stretches, r.offset())
			}
			skipUnit()
		}
		v.left, v.stretches = uint64(len(v.stretches)), append(v.stretches, r.offset())
	}
	if v.left == 0 {
		return
	}
	v.left--
	r.seek(v.stretches[v.left])
	for r.offset() < v.stretches[v.left+1] && r.fault == nil {
		v.readUnit()
	}
	slices.Reverse(v.items)
}

// element reads one of a table.
func (v *Value) element() (item providers.Item) {
	r, l := v.r, &v.layout
	if l.expiry == beforeField {
		item.ExpiresAt = int64(r.number())
		if item.ExpiresAt != 0 && l.leastExpiry {
			item.ExpiresAt += v.leastExpiry - 1
		}
	}
	switch l.valueType {
	case inventory.TypeHash:
		item.Name, item.Value = r.text(), r.text()
	case inventory.TypeZSet:
		item.Name, item.Value = r.text(), r.score(math.Float64frombits(uint64(r.int64())))
	default:
		item.Value = r.text()
	}
	if l.expiry == afterValue {
		item.ExpiresAt = max(0, r.int64())
	}
	return item
}

// score spells a score with the fewest digits that keep it.
func (r *Reader) score(score float64) string {
	switch size := math.Abs(score); {
	case math.IsNaN(score):
		r.fail("a score is not a number")
	case math.IsInf(score, 1):
		return "inf"
	case math.IsInf(score, -1):
		return "-inf"
	case size >= 1e-6 && size < 1e18:
		return strconv.FormatFloat(score, 'f', -1, 64)
	}
	return strconv.FormatFloat(score, 'g', -1, 64)
}

// unpack reads a packed string. The list is valid until the next.
func (v *Value) unpack(packing packing) []string {
	var ok bool
	v.elements, ok = packing(v.elements[:0], v.r.text())
	if !ok {
		v.r.fail("a packed collection is damaged")
		return nil
	}
	return v.elements
}

func (v *Value) appendPacked(items []providers.Item) []providers.Item {
	r, l, width := v.r, &v.layout, 1
	if l.expiry == afterValue {
		width = 3
	} else if l.valueType == inventory.TypeHash || l.valueType == inventory.TypeZSet {
		width = 2
	}
	rest := v.unpack(l.packing)
	for ; len(rest) >= width; rest = rest[width:] {
		item := providers.Item{Value: rest[0]}
		if width > 1 {
			item.Name, item.Value = rest[0], rest[1]
		}
		if width > 2 {
			item.ExpiresAt = r.integer(rest[2])
		}
		if l.valueType == inventory.TypeZSet {
			score, err := strconv.ParseFloat(item.Value, 64)
			if err != nil {
				score = math.NaN()
			}
			item.Value = r.score(score)
		}
		items = append(items, item)
	}
	if len(rest) > 0 {
		r.fail("a packed collection lacks a value")
	}
	return items
}

// integer reads an element that must be a number.
func (r *Reader) integer(element string) int64 {
	n, err := strconv.ParseInt(element, 10, 64)
	if err != nil {
		r.fail("a packed collection lacks a number")
	}
	return n
}

package journal

import (
	"encoding/binary"
	"encoding/json"

	"keyplan/providers"
	"keyplan/providers/inventory"
)

// Payloads are made of varints, and of texts and lists that a varint counts.

func appendNumber[N int | int64 | uint64](out []byte, n N) []byte {
	return binary.AppendUvarint(out, uint64(n))
}

func appendFlag(out []byte, flag bool) []byte {
	if flag {
		return append(out, 1)
	}
	return append(out, 0)
}

func appendText(out []byte, text string) []byte { return append(appendNumber(out, len(text)), text...) }

func appendTexts(out []byte, texts []string) []byte {
	out = appendNumber(out, len(texts))
	for _, text := range texts {
		out = appendText(out, text)
	}
	return out
}

func appendFingerprint(out []byte, f providers.Fingerprint) []byte {
	return appendNumber(appendNumber(out, f.Sum), f.ExpiresAt)
}

// appendValue appends a record without its name.
func appendValue(out []byte, record *providers.Record) []byte {
	out = appendText(out, string(record.Type))
	if record.Type == "" {
		return out
	}
	out = appendText(appendNumber(appendFlag(out, record.Continues), record.ExpiresAt), record.Value)
	out = appendNumber(out, len(record.Items))
	for i := range record.Items {
		item := &record.Items[i]
		out = appendTexts(appendNumber(appendText(appendText(out, item.Name), item.Value), item.ExpiresAt), item.Fields)
	}
	var stream []byte
	if record.Stream != nil {
		stream, _ = json.Marshal(record.Stream) // it cannot fail on this type
	}
	return appendText(out, string(stream))
}

// decoder reads a payload. After a fault it gives zero values.
type decoder struct {
	rest string
	err  error
}

func (d *decoder) more() bool { return d.rest != "" }

func (d *decoder) fail() { d.rest, d.err = "", errDamaged }

func (d *decoder) number() uint64 {
	if d.rest != "" && d.rest[0] < 0x80 {
		n := d.rest[0]
		d.rest = d.rest[1:]
		return uint64(n)
	}
	n, size := binary.Uvarint([]byte(d.rest[:min(len(d.rest), binary.MaxVarintLen64)]))
	if size <= 0 {
		d.fail()
		return 0
	}
	d.rest = d.rest[size:]
	return n
}

func (d *decoder) flag() bool { return d.number() != 0 }

// count reads the length of something whose parts take a byte each at least.
func (d *decoder) count() int {
	n := d.number()
	if n > uint64(len(d.rest)) {
		d.fail()
		return 0
	}
	return int(n)
}

func (d *decoder) text() (text string) {
	n := d.count()
	text, d.rest = d.rest[:n], d.rest[n:]
	return text
}

func (d *decoder) texts() (texts []string) {
	for range d.count() {
		texts = append(texts, d.text())
	}
	return texts
}

func (d *decoder) fingerprint() providers.Fingerprint {
	return providers.Fingerprint{Sum: d.number(), ExpiresAt: int64(d.number())}
}

func (d *decoder) value(name string) providers.Record {
	record := providers.Record{Key: inventory.Key{Name: name, Type: inventory.ValueType(d.text())}}
	if record.Type == "" {
		return record
	}
	record.Continues, record.ExpiresAt, record.Value = d.flag(), int64(d.number()), d.text()
	record.Items = make([]providers.Item, d.count())
	for i := range record.Items {
		record.Items[i] = providers.Item{Name: d.text(), Value: d.text(), ExpiresAt: int64(d.number()), Fields: d.texts()}
	}
	if stream := d.text(); stream != "" && json.Unmarshal([]byte(stream), &record.Stream) != nil {
		d.fail()
	}
	return record
}

// result is what a write leaves in a key.
type result struct {
	providers.Fingerprint
	// start is the value, or with cut only its start.
	start providers.Record
	cut   bool
}

func appendResult(out []byte, r *result) []byte {
	return appendValue(appendFlag(appendFingerprint(out, r.Fingerprint), r.cut), &r.start)
}

// deleted is the result of every deletion, and is never changed.
var deleted = &result{}

func (d *decoder) result(name string) *result {
	r := result{Fingerprint: d.fingerprint(), cut: d.flag(), start: d.value(name)}
	if !r.Exists() {
		return deleted
	}
	return new(r)
}

// How much of the value that a write leaves is kept to be shown.
const (
	shownOfStatement = 64 << 10
	ShownOfWrite     = 1 << 10
)

// add takes in the next part of the value.
func (r *result) add(record *providers.Record) {
	r.Add(record)
	r.cut = record.Continues
	if !r.cut {
		r.start, r.cut = record.Head(shownOfStatement)
	}
}

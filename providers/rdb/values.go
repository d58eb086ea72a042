package rdb

import (
	"errors"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/rdb/format"
)

// values decodes one value after another. It is not safe for concurrent use.
type values struct {
	format.Value
	reader *format.Reader
	// record is the latest part. Its name, type and expiry are set once a value is open.
	record providers.Record
	// sequential says that values are opened in the order of the file, and close together.
	sequential bool
}

func (s *snapshot) values() *values {
	return &values{reader: format.NewReader(s.file, s.opened.Size(), s.Version)}
}

func (v *values) open(keys *keyspace, id entryID) {
	e := &keys.entries[id]
	if !v.sequential {
		v.reader.ReadAheadTo(e.offset + e.size)
	}
	v.reader.Open(&v.Value, e.place())
	v.record = providers.Record{Key: keys.key(id), ExpiresAt: e.expiresAt}
}

// eachPart gives emit what is left of the open value. emit must not keep the record.
func (v *values) eachPart(emit func(*providers.Record) error) error {
	for !v.Done() {
		if err := v.Next(&v.record); err != nil {
			return v.explain(err)
		}
		if err := emit(&v.record); err != nil {
			return err
		}
	}
	return nil
}

// length is the bytes of a text or the elements of a collection, or [providers.Unknown].
// It comes before any part is read.
func (v *values) length() (length int64, err error) {
	if isText(v.record.Type) {
		_, length, err = v.Head(0)
	} else {
		length, err = v.Length()
	}
	return length, v.explain(err)
}

func isText(t inventory.ValueType) bool { return t == inventory.TypeString || t == inventory.TypeJSON }

// verify decodes a value, to see whether that can be done.
func (v *values) verify(key *format.Key) *format.Fault {
	v.reader.Open(&v.Value, key.Place)
	v.record = providers.Record{Key: inventory.Key{Type: key.Type}}
	fault, _ := errors.AsType[*format.Fault](v.eachPart(func(*providers.Record) error { return nil }))
	return fault
}

func (v *values) explain(fault error) error {
	if fault == nil {
		return nil
	}
	return providers.Errorf(CodeDamaged, "The key %s cannot be read: %w. Check the file, and open it again.", texts.ShortName(v.record.Name), fault)
}

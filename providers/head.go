package providers

import (
	"slices"

	"keyplan/internal/texts"
)

// Bytes is about the memory that an item takes.
func (i *Item) Bytes() int {
	const overhead = 4
	size := overhead + len(i.Name) + len(i.Value)
	for _, field := range i.Fields {
		size += overhead + len(field)
	}
	return size
}

// Bytes is about the size of a record.
func (r *Record) Bytes() int {
	size := len(r.Name) + len(r.Value)
	for i := range r.Items {
		size += r.Items[i].Bytes()
	}
	return size
}

// Head returns a copy of the record with about limit bytes of its value at most, and
// whether any was left out.
func (r *Record) Head(limit int) (head Record, cut bool) {
	head = Record{Key: r.Key, ExpiresAt: r.ExpiresAt, Value: texts.Head(r.Value, limit)}
	kept := 0
	for ; kept < len(r.Items) && r.Items[kept].Bytes() <= limit; kept++ {
		limit -= r.Items[kept].Bytes()
	}
	head.Items = slices.Clone(r.Items[:kept])
	return head, kept < len(r.Items) || len(head.Value) < len(r.Value)
}

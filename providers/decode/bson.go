package decode

import (
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"
)

// bsonSignature is a document's own length. A cut one is known by its first member.
func bsonSignature(value string) likeness {
	const emptyBytes = 5
	if len(value) < emptyBytes || value[3] != 0 {
		return unlike
	}
	size := int((&reader{data: value}).little(4))
	name := value[emptyBytes:min(len(value), 64)]
	if size >= len(value) && bson.Type(value[4]).IsValid() && isWord(name, strings.IndexByte(name, 0)) {
		return alike
	} else if size == len(value) && size > emptyBytes && value[size-1] == 0 {
		return possible
	}
	return unlike
}

type bsonParser struct {
	*reader
	bytes []byte
}

func parseBSON(r *reader) *node { return (&bsonParser{r, []byte(r.data)}).document(r.object("")) }

func (p *bsonParser) document(into *node) *node {
	start := p.at
	end := start + int(p.little(4))
	for p.ok() && p.peek() != 0 {
		kind, name := bson.Type(p.byte()), p.until(0)
		if into.kind == objectKind {
			into.add(p.text(name))
		}
		into.add(p.nested(func() *node { return p.value(kind) }))
	}
	p.expect("\x00")
	if p.at != end {
		p.failAt(start, "a document is not as long as it says")
	}
	return into
}

func (p *bsonParser) value(kind bson.Type) *node {
	switch kind {
	case bson.TypeEmbeddedDocument:
		return p.document(p.object(""))
	case bson.TypeArray:
		return p.document(p.list())
	}
	start := p.at
	core, _, ok := bsoncore.ReadValue(p.bytes[start:], bsoncore.Type(kind))
	if !ok {
		return p.fail("a value is cut or damaged")
	}
	raw := bson.RawValue{Type: kind, Value: core.Data}
	data := p.take(uint64(len(core.Data)))
	if n := p.plain(raw); n != nil {
		return n
	} else if kind == bson.TypeString || !kind.IsValid() {
		return p.failAt(start, "a value is damaged")
	}
	return p.set(p.set(p.object(""), "type", p.text(kind.String())), "data", p.text(data))
}

// plain returns nil for a type that has no plain form.
func (p *bsonParser) plain(raw bson.RawValue) *node {
	if text, ok := raw.StringValueOK(); ok {
		return p.text(text)
	} else if f, ok := raw.DoubleOK(); ok {
		return p.float(f, 64)
	} else if d, ok := raw.Decimal128OK(); ok {
		return p.number(d.String())
	} else if n, ok := raw.AsInt64OK(); ok {
		return p.int(n)
	} else if b, ok := raw.BooleanOK(); ok {
		return p.bool(b)
	} else if t, ok := raw.TimeOK(); ok {
		return p.time(t.UTC())
	} else if id, ok := raw.ObjectIDOK(); ok {
		return p.text(id.Hex())
	} else if pattern, options, ok := raw.RegexOK(); ok {
		return p.text("/" + pattern + "/" + options)
	} else if t, i, ok := raw.TimestampOK(); ok {
		return p.set(p.set(p.object(""), "t", p.int(int64(t))), "i", p.int(int64(i)))
	} else if subtype, data, ok := raw.BinaryOK(); ok && subtype == bson.TypeBinaryUUID && len(data) == 16 {
		return p.uuid(string(data))
	} else if ok {
		return p.text(string(data))
	} else if raw.Type == bson.TypeNull || raw.Type == bson.TypeUndefined {
		return p.null()
	}
	return nil
}

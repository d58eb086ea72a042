package decode

import "strings"

// The types of igbinary. Those named 8 are followed by the same with a number of 16 and of 32 bits.
const (
	igNull       = 0x00
	igRef8       = 0x01
	igFalse      = 0x04
	igTrue       = 0x05
	igLong8      = 0x06 // positive and negative by turns
	igDouble     = 0x0c
	igEmpty      = 0x0d
	igStringID8  = 0x0e
	igString8    = 0x11
	igArray8     = 0x14
	igObject8    = 0x17
	igObjectID8  = 0x1a
	igCustom8    = 0x1d
	igLong64     = 0x20
	igObjectRef8 = 0x22
	igReference  = 0x25
	igEnumCase   = 0x27
)

func igbinarySignature(value string) likeness {
	switch {
	case len(value) < 5 || !strings.HasPrefix(value, "\x00\x00\x00\x02"):
		return unlike
	case value[4] >= igString8 && value[4] < igObjectID8:
		return alike
	case value[4] == igNull: // as likely a number or a bitmap
		return unlike
	}
	return possible
}

type igbinaryParser struct {
	*reader
	strings, values []*node
}

func parseIgbinary(r *reader) *node {
	if version := r.big(4); version != 1 && version != 2 {
		r.failAt(0, "its header is missing")
	}
	return (&igbinaryParser{reader: r}).value()
}

// sized reads the number of a tag that is one of the three from first.
func (p *igbinaryParser) sized(tag, first byte) (n uint64, found bool) {
	if tag < first || tag > first+2 {
		return 0, false
	}
	return p.big(1 << (tag - first)), true
}

func (p *igbinaryParser) value() *node {
	return p.nested(func() *node {
		tag := p.byte()
		shared := tag == igReference
		if shared {
			tag = p.byte()
		}
		if n := p.compound(tag); n != nil {
			return n
		}
		if shared {
			return p.register(p.scalar(tag))
		}
		return p.scalar(tag)
	})
}

func (p *igbinaryParser) register(n *node) *node {
	p.values = append(p.values, n)
	return n
}

// compound returns nil for the tag of a scalar.
func (p *igbinaryParser) compound(tag byte) *node {
	if size, found := p.sized(tag, igArray8); found {
		return phpArray(p.members(p.register(p.object("")), size))
	}
	for _, first := range []byte{igRef8, igObjectRef8} {
		if index, found := p.sized(tag, first); found {
			return p.earlier(p.values, index)
		}
	}
	switch {
	case tag >= igObject8 && tag < igObjectID8:
		return p.instance(p.scalar(tag - igObject8 + igString8).text)
	case tag >= igObjectID8 && tag < igCustom8:
		return p.instance(p.scalar(tag - igObjectID8 + igStringID8).text)
	}
	return nil
}

func (p *igbinaryParser) instance(class string) *node {
	object, tag := p.register(p.object(class)), p.byte()
	if size, found := p.sized(tag, igArray8); found {
		return phpObject(p.members(object, size))
	}
	if size, found := p.sized(tag, igCustom8); found {
		return p.set(object, dataMember, p.text(p.take(size)))
	}
	if tag == igEnumCase {
		return object.become(p.scalar(p.byte()))
	}
	return p.unexpected(tag)
}

func (p *igbinaryParser) members(object *node, size uint64) *node {
	for i := p.count(size); i > 0 && p.spend(1); i-- {
		// A null in the place of a name is a property that __sleep named, and that was not set.
		if tag := p.byte(); tag != igNull {
			object.add(p.scalar(tag), p.value())
		}
	}
	return object
}

func (p *igbinaryParser) scalar(tag byte) *node {
	if index, found := p.sized(tag, igStringID8); found {
		return p.earlier(p.strings, index)
	}
	if size, found := p.sized(tag, igString8); found {
		p.strings = append(p.strings, p.text(p.take(size)))
		return p.strings[len(p.strings)-1]
	}
	switch {
	case tag == igNull:
		return p.null()
	case tag == igFalse || tag == igTrue:
		return p.bool(tag == igTrue)
	case tag == igDouble:
		return p.float64()
	case tag == igEmpty:
		return p.text("")
	case tag >= igLong8 && tag < igDouble:
		return p.long(1<<((tag-igLong8)/2), tag)
	case tag&^1 == igLong64:
		return p.long(8, tag)
	}
	return p.unexpected(tag)
}

func (p *igbinaryParser) long(size uint64, tag byte) *node {
	n := int64(p.big(size))
	if tag%2 == 1 {
		n = -n
	}
	return p.int(n)
}

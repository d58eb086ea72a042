package decode

import (
	"math"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// The grammar is that of the Java Object Serialization Specification, chapter 6.
const (
	javaMagic       = "\xac\xed\x00\x05"
	javaFirstHandle = 0x7e0000
)

const (
	tcNull = 0x70 + iota
	tcReference
	tcClassDesc
	tcObject
	tcString
	tcArray
	tcClass
	tcBlockData
	tcEndBlockData
	tcReset
	tcBlockDataLong
	tcException
	tcLongString
	tcProxyClassDesc
	tcEnum
)

// The flags of a class.
const (
	scWriteMethod    = 0x01
	scExternalizable = 0x04
	scBlockData      = 0x08
)

// maxAncestors bounds a class's line of descent, which every object of it walks.
const maxAncestors = 32

type javaClass struct {
	name      string
	flags     byte
	fields    []javaField
	super     *javaClass
	ancestors int
	// complete is false while the description is being read, when it cannot be used.
	complete bool
}

type javaField struct {
	code byte
	name *node
}

// javaHandle is a value, and for a class also its description.
type javaHandle struct {
	value *node
	class *javaClass
}

type javaParser struct {
	*reader
	handles []javaHandle
}

func parseJava(r *reader) *node {
	p := javaParser{reader: r, handles: make([]javaHandle, 0, 32)}
	r.expect(javaMagic)
	if !r.more() {
		r.cut()
	}
	var contents []*node
	for r.more() {
		if data, isBlock := p.block(); isBlock {
			contents = append(contents, r.text(data))
		} else if r.peek() == tcReset {
			r.byte()
			p.handles = nil
		} else {
			contents = append(contents, p.value())
		}
		r.spend(1)
	}
	if len(contents) == 1 {
		return contents[0]
	}
	return r.list(contents...)
}

func (p *javaParser) register(n *node) *node {
	p.handles = append(p.handles, javaHandle{value: n})
	return n
}

func (p *javaParser) handle() javaHandle {
	if index := p.big(4) - javaFirstHandle; index < uint64(len(p.handles)) {
		return p.handles[index]
	}
	return javaHandle{value: p.fail("a reference leads nowhere")}
}

func (p *javaParser) value() *node { return p.nested(p.tagged) }

func (p *javaParser) tagged() *node {
	switch tag := p.byte(); tag {
	case tcNull:
		return p.null()
	case tcReference:
		return p.handle().value
	case tcString:
		return p.register(p.text(p.utf(2)))
	case tcLongString:
		return p.register(p.text(p.utf(8)))
	case tcObject:
		return p.instance(p.class())
	case tcArray:
		return p.array(p.class())
	case tcClass:
		return p.register(p.text(p.class().name))
	case tcEnum:
		p.class()
		constant := p.register(p.text(""))
		constant.text = p.value().text
		return constant
	case tcClassDesc, tcProxyClassDesc:
		p.at--
		return p.text(p.class().name)
	case tcException:
		return p.fail("the writer gave up with an exception")
	default:
		return p.unexpected(tag)
	}
}

// utf reads Java's modified UTF-8, which spells NUL in two bytes and each surrogate in three.
func (r *reader) utf(sizeBytes uint64) string {
	text := r.take(r.big(sizeBytes))
	if utf8.ValidString(text) {
		return text
	}
	units := make([]uint16, 0, len(text))
	for i := 0; i < len(text); i++ {
		switch c := uint16(text[i]); {
		case c < 0x80:
			units = append(units, c)
		case c>>5 == 6 && i+1 < len(text):
			units = append(units, c&31<<6|uint16(text[i+1]&63))
			i++
		case c>>4 == 14 && i+2 < len(text):
			units = append(units, c<<12|uint16(text[i+1]&63)<<6|uint16(text[i+2]&63))
			i += 2
		default:
			r.failAt(r.at-len(text)+i, "a string is damaged")
			return ""
		}
	}
	return string(utf16.Decode(units))
}

func (p *javaParser) class() *javaClass {
	if class := p.classOrNull(); class != nil {
		return class
	}
	p.fail("a class should be here")
	return &javaClass{}
}

func (p *javaParser) classOrNull() (class *javaClass) {
	switch tag := p.byte(); tag {
	case tcNull:
	case tcReference:
		if class = p.handle().class; class == nil || !class.complete {
			p.fail("a reference leads to no class")
			return nil
		}
	case tcClassDesc, tcProxyClassDesc:
		class = &javaClass{}
		p.nested(func() *node { return p.describe(class, tag == tcProxyClassDesc) })
	default:
		p.unexpected(tag)
	}
	return class
}

func (p *javaParser) describe(class *javaClass, proxy bool) *node {
	name := p.text("")
	p.handles = append(p.handles, javaHandle{name, class})
	if proxy {
		interfaces := make([]string, p.count(p.big(4)&0xffff))
		for i := range interfaces {
			interfaces[i] = p.utf(2)
		}
		class.name = "proxy of " + strings.Join(interfaces, ", ")
	} else {
		class.name = p.utf(2)
		p.take(8) // serialVersionUID
		class.flags = p.byte()
		class.fields = make([]javaField, p.count(p.big(2)))
	}
	for i := 0; i < len(class.fields) && p.spend(1); i++ {
		code := p.byte()
		class.fields[i] = javaField{code, p.text(p.utf(2))}
		if code == 'L' || code == '[' {
			p.value() // the field's declared type
		}
	}
	p.annotation()
	if class.super = p.classOrNull(); class.super != nil {
		class.ancestors = class.super.ancestors + 1
	}
	if class.ancestors > maxAncestors {
		p.pastLimit("a class has too many ancestors")
	}
	name.text, class.complete = class.name, true
	return name
}

func (p *javaParser) block() (data string, found bool) {
	switch p.peek() {
	case tcBlockData:
		p.byte()
		return p.take(p.big(1)), true
	case tcBlockDataLong:
		p.byte()
		return p.take(p.big(4)), true
	}
	return "", false
}

// annotation reads what a class's own method wrote: objects, and between them plain data.
func (p *javaParser) annotation() (objects []*node, data string) {
	var joined strings.Builder
	for p.ok() && p.peek() != tcEndBlockData {
		if block, isBlock := p.block(); isBlock {
			joined.WriteString(block)
		} else {
			objects = append(objects, p.value())
		}
	}
	p.byte()
	return objects, joined.String()
}

func (p *javaParser) field(code byte) *node {
	switch code {
	case 'L', '[':
		return p.value()
	case 'Z':
		return p.bool(p.byte() != 0)
	case 'B':
		return p.int(p.signed(1))
	case 'S':
		return p.int(p.signed(2))
	case 'I':
		return p.int(p.signed(4))
	case 'J':
		return p.int(p.signed(8))
	case 'C':
		return p.text(string(rune(p.big(2))))
	case 'F':
		return p.float(float64(math.Float32frombits(uint32(p.big(4)))), 32)
	case 'D':
		return p.float64()
	}
	return p.fail("a field has no known type")
}

func (p *javaParser) array(class *javaClass) *node {
	array, size := p.register(p.list()), p.count(p.big(4))
	switch {
	case len(class.name) < 2:
		return p.fail("an array has no type")
	case class.name == "[B":
		array.kind, array.text = textKind, p.take(uint64(size))
		return array
	}
	for i := 0; i < size && p.spend(1); i++ {
		array.add(p.field(class.name[1]))
	}
	return array
}

func (p *javaParser) instance(class *javaClass) *node {
	object := p.register(p.object(class.name))
	plain := p.classData(class, object)
	switch {
	case plain == nil:
		return object
	case len(object.items) == 0:
		return object.become(plain)
	}
	return p.set(object, dataMember, plain)
}

// classData adds to an object what its ancestors and then its class wrote. If one
// of them is the JDK's and stands for plain data, it returns that.
func (p *javaParser) classData(class *javaClass, object *node) (plain *node) {
	external := class.flags&scExternalizable != 0
	if class.super != nil && !external {
		plain = p.classData(class.super, object)
	}
	if external && class.flags&scBlockData == 0 {
		return p.fail("only its own class can read this object")
	}
	part := javaPart{fields: p.object(""), inherited: plain}
	for i := 0; i < len(class.fields) && p.spend(1); i++ {
		part.fields.add(class.fields[i].name, p.field(class.fields[i].code))
	}
	if external || class.flags&scWriteMethod != 0 {
		part.objects, part.data = p.annotation()
	}
	if strings.HasPrefix(class.name, "java.") && p.ok() {
		if plain = part.plain(p.reader, class.name); plain != nil {
			return plain
		}
	}
	object.add(part.fields.items...)
	if part.data != "" {
		part.objects = append(part.objects, p.text(part.data))
	}
	if len(part.objects) > 0 {
		p.set(object, dataMember, p.list(part.objects...))
	}
	return plain
}

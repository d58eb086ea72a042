package decode

import (
	"strconv"
	"strings"
	"time"
)

const marshalMagic = "\x04\x08"

func marshalSignature(value string) likeness {
	return alikeIf(len(value) > 2 && strings.HasPrefix(value, marshalMagic) &&
		strings.IndexByte(`0TFil:"I[{}foSuUCcme/`, value[2]) >= 0)
}

// marshalParser reads version 4.8, as Ruby's doc/marshal.rdoc describes it.
type marshalParser struct {
	*reader
	symbols, objects []*node
}

func parseMarshal(r *reader) *node {
	r.expect(marshalMagic)
	return (&marshalParser{reader: r}).value()
}

func (p *marshalParser) long() int64 {
	switch first := p.signed(1); {
	case first > 4:
		return first - 5
	case first < -4:
		return first + 5
	case first < 0:
		return int64(p.little(uint64(-first))) - 1<<(-8*first)
	default:
		return int64(p.little(uint64(first)))
	}
}

func (p *marshalParser) bytes() string { return p.take(uint64(p.long())) }

func (p *marshalParser) register(n *node) *node {
	p.objects = append(p.objects, n)
	return n
}

func (p *marshalParser) value() *node { return p.nested(p.tagged) }

func (p *marshalParser) tagged() *node {
	switch tag := p.byte(); tag {
	case '0':
		return p.null()
	case 'T', 'F':
		return p.bool(tag == 'T')
	case 'i':
		return p.int(p.long())
	case ':':
		p.symbols = append(p.symbols, p.text(p.bytes()))
		return p.symbols[len(p.symbols)-1]
	case ';':
		return p.earlier(p.symbols, uint64(p.long()))
	case '@':
		return p.earlier(p.objects, uint64(p.long()))
	case '"', 'c', 'm', 'M': // a string, or the name of a class or a module
		return p.register(p.text(p.bytes()))
	case '/':
		pattern := p.register(p.text("/" + p.bytes() + "/"))
		p.byte() // options
		return pattern
	case 'f':
		digits, _, _ := strings.Cut(p.bytes(), "\x00")
		if f, err := strconv.ParseFloat(digits, 64); err == nil { // Ruby spells 100.0 as 1e2
			return p.register(p.float(f, 64))
		}
		return p.fail("a number should be here")
	case 'l':
		negative := p.byte() == '-'
		return p.register(p.bigInt(p.magnitude(reversed(p.take(2*uint64(p.long())))), negative))
	default:
		return p.compound(tag)
	}
}

func (p *marshalParser) compound(tag byte) *node {
	switch tag {
	case '[':
		list := p.register(p.list())
		for i := p.count(uint64(p.long())); i > 0 && p.ok(); i-- {
			list.add(p.value())
		}
		return list
	case '{', '}':
		hash := p.pairs(p.register(p.object("")))
		if tag == '}' {
			p.value() // its default
		}
		return hash
	case 'o', 'S':
		return rubyObject(p.reader, p.variables(p.register(p.object(p.value().text))))
	case 'C', 'e': // a subclass of a core class, or an object that a module extends
		p.value()
		return p.value()
	case 'U', 'd':
		object := p.register(p.object(p.value().text))
		return rubyDumped(p.reader, object, p.value())
	case 'u':
		return p.register(rubyPacked(p.reader, p.value().text, p.bytes(), &node{}))
	case 'I':
		return p.withVariables()
	}
	return p.unexpected(tag)
}

// rubyEncodings are those that are turned into UTF-8. Strings in any other stay bytes.
var rubyEncodings = map[string]Format{
	"ISO-8859-1": Latin1, "GBK": GBK, "Shift_JIS": ShiftJIS, "Windows-31J": ShiftJIS, "UTF-16LE": UTF16,
	"UTF-16BE": UTF16BE,
}

// withVariables reads a value of a core class and then its instance variables.
func (p *marshalParser) withVariables() *node {
	if p.skip("u") {
		class, data := p.value().text, p.bytes()
		return p.register(rubyPacked(p.reader, class, data, p.pairs(p.object(""))))
	}
	fresh := p.peek() == '"'
	n := p.value()
	var variables node
	p.pairs(&variables)
	if format, known := rubyEncodings[variables.member("encoding").text]; known && fresh {
		n.text, _ = decoderOf(format).unpack(n.text, MaxBytes)
	}
	return n
}

func (p *marshalParser) pairs(object *node) *node {
	for i := p.count(uint64(p.long())); i > 0 && p.ok(); i-- {
		object.add(p.value(), p.value())
	}
	return object
}

func (p *marshalParser) variables(object *node) *node {
	p.pairs(object)
	for i := 0; i < len(object.items); i += 2 {
		object.items[i] = p.text(strings.TrimPrefix(object.items[i].text, "@"))
	}
	return object
}

// rubyObject unfolds the objects that only wrap data.
func rubyObject(r *reader, object *node) *node {
	switch object.text {
	case "Set":
		return object.become(r.keysOf(object.member("hash")))
	case railsEntry:
		if object.item(0).text == "value" && object.member("compressed").text == "true" {
			object.items[1] = r.within(r.inflate(object.item(1).text), parseMarshal)
		}
	}
	return object
}

const unixJulianDay = 2440588

// rubyDumped fills an object from what its marshal_dump returned.
func rubyDumped(r *reader, object, data *node) *node {
	switch class := object.text; {
	case class == "ActiveSupport::TimeWithZone":
		return object.become(data.item(0))
	case (class == "Date" || class == "DateTime") && len(data.items) == 6:
		t := time.Unix((data.item(1).int()-unixJulianDay)*86400+data.item(2).int(), data.item(3).int()).
			In(time.FixedZone("", int(data.item(4).int())))
		if class == "Date" {
			return object.become(r.text(t.Format(time.DateOnly)))
		}
		return object.become(r.time(t))
	case data.kind == objectKind && data.text == "" && r.spend(len(data.items)):
		return object.add(data.items...)
	}
	return r.set(object, dataMember, data)
}

// rubyPacked reads what a class's _dump returned.
func rubyPacked(r *reader, class, data string, variables *node) *node {
	switch {
	case class == "Time" && len(data) == 8:
		packed := reader{data: data}
		day, rest := int(packed.little(4)), int(packed.little(4))
		nanos := 1000 * (rest & 0xfffff)
		if divisor := variables.member("nano_den").int(); divisor > 0 {
			nanos += int(variables.member("nano_num").int() / divisor)
		}
		t := time.Date(1900+day>>14&0xffff, time.Month(1+day>>10&15), day>>5&31, day&31, rest>>26, rest>>20&63, nanos,
			time.UTC)
		return r.time(t.In(time.FixedZone("", int(variables.member("offset").int()))))
	case class == "BigDecimal":
		return rubyDecimal(r, data)
	}
	return r.set(r.object(class), dataMember, r.text(data))
}

// rubyDecimal reads a BigDecimal, such as 18:0.125e2.
func rubyDecimal(r *reader, dumped string) *node {
	_, spelled, _ := strings.Cut(dumped, ":")
	mantissa, power, _ := strings.Cut(strings.ToLower(spelled), "e")
	sign, digits, _ := strings.Cut(mantissa, "0.")
	if exponent, err := strconv.ParseInt(power, 10, 32); err == nil {
		return r.decimal(sign+digits, int64(len(digits))-exponent)
	}
	return r.number(spelled)
}

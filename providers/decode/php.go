package decode

import (
	"strconv"
	"strings"
)

func phpSignature(value string) likeness {
	switch {
	case value == "N;":
		return alike
	case len(value) < 4 || value[1] != ':':
		return unlike
	case strings.IndexByte("bid", value[0]) >= 0:
		return possible
	case strings.IndexByte("asOCE", value[0]) < 0:
		return unlike
	}
	rest := strings.TrimLeft(value[2:min(len(value), 16)], "0123456789")
	return alikeIf(isDigit(value[2]) && (strings.HasPrefix(rest, `:"`) || strings.HasPrefix(rest, ":{")))
}

func sessionSignature(value string) likeness {
	const maxName = 128
	bar := strings.IndexByte(value[:min(len(value), maxName)], '|')
	if bar < 1 || strings.ContainsFunc(value[:bar], func(r rune) bool { return r < ' ' || r == '"' }) {
		return unlike
	}
	first := value[bar+1:]
	if end := strings.IndexByte(first[:min(len(first), 32)], ';'); end > 0 && strings.IndexByte("Nbid", first[0]) >= 0 {
		r := &reader{data: first[:end+1]}
		r.whole(parsePHP)
		return alikeIf(r.ok())
	}
	return alikeIf(phpSignature(first) == alike)
}

type phpParser struct {
	*reader
	// values are what references count, from 1.
	values []*node
}

func parsePHP(r *reader) *node { return (&phpParser{reader: r}).value() }

// parseSession reads PHP's default session handler: name|value, again and again.
func parseSession(r *reader) *node {
	p, session := &phpParser{reader: r}, r.object("")
	for r.more() {
		session.add(r.text(r.until('|')), p.value())
	}
	return session
}

// digits reads a count up to the byte that ends it.
func (r *reader) digits(end byte) uint64 {
	at := r.at
	n, err := strconv.ParseUint(r.until(end), 10, 64)
	if err != nil {
		r.failAt(at, "a count should be here")
	}
	return n
}

func (p *phpParser) value() *node {
	return p.nested(func() *node {
		if p.skip("R:") { // the only value that takes no number
			return p.earlier(p.values, p.digits(';')-1)
		}
		slot := len(p.values)
		p.values = append(p.values, nil)
		n := p.tagged(slot)
		p.values[slot] = n
		return n
	})
}

func (p *phpParser) tagged(slot int) *node {
	switch {
	case p.skip("a:"):
		p.values[slot] = p.object("")
		return phpArray(p.members(p.values[slot]))
	case p.skip("O:"):
		p.values[slot] = p.object(p.quoted(":"))
		return phpObject(p.members(p.values[slot]))
	case p.skip("C:"):
		object, size := p.object(p.quoted(":")), p.digits(':')
		p.expect("{")
		p.values[slot] = object
		p.set(object, dataMember, p.custom(size))
		p.expect("}")
		return object
	case p.skip("E:"):
		_, name, _ := strings.Cut(p.quoted(";"), ":")
		return p.text(name)
	case p.skip("r:"):
		return p.earlier(p.values, p.digits(';')-1)
	}
	return p.scalar()
}

// custom reads what a Serializable class wrote. Most call serialize, whose values take numbers too.
func (p *phpParser) custom(size uint64) *node {
	data := p.take(size)
	if phpSignature(data) == alike {
		known := len(p.values)
		n := p.within(data, func(*reader) *node { return p.value() })
		if p.ok() || p.problem.PastLimit {
			return n
		}
		p.at, p.problem, p.values = p.problem.Offset, nil, p.values[:known]
	}
	return p.text(data)
}

func (p *phpParser) scalar() *node {
	tag := p.byte()
	if tag == 'N' {
		p.expect(";")
		return p.null()
	}
	if strings.IndexByte("sbid", tag) < 0 {
		return p.unexpected(tag)
	}
	p.expect(":")
	if tag == 's' {
		return p.text(p.quoted(";"))
	}
	at := p.at
	n := p.number(p.until(';'))
	switch {
	case tag == 'b' && (n.text == "0" || n.text == "1"):
		return p.bool(n.text == "1")
	case tag != 'b' && n.kind == literalKind, tag == 'd' && (n.text == "INF" || n.text == "-INF" || n.text == "NAN"):
		return n
	}
	return p.failAt(at, "a number should be here")
}

func (p *phpParser) quoted(after string) string {
	size := p.digits(':')
	p.expect(`"`)
	text := p.take(size)
	p.expect(`"`)
	p.expect(after)
	return text
}

func (p *phpParser) members(object *node) *node {
	size := p.count(p.digits(':'))
	p.expect("{")
	for i := 0; i < size && p.ok(); i++ {
		object.add(p.scalar(), p.value())
	}
	p.expect("}")
	return object
}

// phpArray makes a list of an array whose keys count up from 0.
func phpArray(array *node) *node {
	for i := 0; i < len(array.items); i += 2 {
		if key := array.items[i]; key.kind != literalKind || key.int() != int64(i/2) {
			return array
		}
	}
	size := len(array.items) / 2
	for i := range size {
		array.items[i] = array.items[2*i+1]
	}
	array.kind, array.items = listKind, array.items[:size]
	return array
}

// phpObject takes off the prefixes that say which properties are private or protected.
func phpObject(object *node) *node {
	for i := 0; i < len(object.items); i += 2 {
		if name := object.items[i].text; strings.HasPrefix(name, "\x00") {
			object.items[i] = &node{kind: textKind, text: name[strings.LastIndexByte(name, 0)+1:]}
		}
	}
	return object
}

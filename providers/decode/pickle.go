package decode

import (
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"
)

const maxPickleProtocol = 5

// pickleSignature knows protocols 2 and later. The older ones have none.
func pickleSignature(value string) likeness {
	return alikeIf(len(value) > 3 && value[0] == 0x80 && value[1] >= 2 && value[1] <= maxPickleProtocol && value[2] != 0)
}

// unpickler follows the opcodes that Python's pickletools describes. Where Python
// would call a class or a function, it notes the name and the arguments.
type unpickler struct {
	*reader
	stack, memo []*node
	// marks are heights of the stack.
	marks []int
}

func parsePickle(r *reader) *node {
	u := unpickler{reader: r, stack: make([]*node, 0, 32), memo: make([]*node, 0, 64)}
	for r.spend(1) {
		op := r.byte()
		if op == '.' {
			return u.pop()
		}
		if n := u.constant(op); n != nil {
			u.push(n)
		} else if !u.arrange(op) && !u.collect(op) && !u.construct(op) {
			r.unexpected(op)
		}
	}
	return r.null()
}

func (u *unpickler) push(n *node) { u.stack = append(u.stack, n) }

func (u *unpickler) top() *node {
	if len(u.stack) == 0 {
		return u.fail("an opcode finds no operand")
	}
	return u.stack[len(u.stack)-1]
}

func (u *unpickler) pop() *node { return u.popLast(1)[0] }

// popLast returns n operands, which the next push overwrites.
func (u *unpickler) popLast(n int) []*node {
	for len(u.stack) < n {
		u.push(u.fail("an opcode finds no operand"))
	}
	from := len(u.stack) - n
	operands := u.stack[from:]
	u.stack = u.stack[:from]
	return operands
}

func (u *unpickler) popMarked() []*node {
	last := len(u.marks) - 1
	if last < 0 || u.marks[last] > len(u.stack) {
		u.fail("an opcode finds no mark")
		return nil
	}
	height := u.marks[last]
	u.marks = u.marks[:last]
	return u.popLast(len(u.stack) - height)
}

// constant reads what an opcode pushes, and returns nil for an opcode of another sort.
func (u *unpickler) constant(op byte) *node {
	switch op {
	case 0x8c, 'C', 'U': // SHORT_BINUNICODE, SHORT_BINBYTES, SHORT_BINSTRING
		return u.text(u.take(u.little(1)))
	case 'X', 'B', 'T': // BINUNICODE, BINBYTES, BINSTRING
		return u.text(u.take(u.little(4)))
	case 0x8d, 0x8e, 0x96: // BINUNICODE8, BINBYTES8, BYTEARRAY8
		return u.text(u.take(u.little(8)))
	case 'N': // NONE
		return u.null()
	case 0x88, 0x89: // NEWTRUE, NEWFALSE
		return u.bool(op == 0x88)
	case 'K': // BININT1
		return u.uint(u.little(1))
	case 'M': // BININT2
		return u.uint(u.little(2))
	case 'J': // BININT
		return u.int(int64(int32(u.little(4))))
	case 0x8a: // LONG1
		return u.long(u.take(u.little(1)))
	case 0x8b: // LONG4
		return u.long(u.take(u.little(4)))
	case 'G': // BINFLOAT
		return u.float64()
	case 'I', 'L', 'F', 'S', 'V':
		return u.spelled(op, u.until('\n'))
	case 'c': // GLOBAL
		return u.text(u.until('\n') + "." + u.until('\n'))
	case ']', ')', 0x8f: // EMPTY_LIST, EMPTY_TUPLE, EMPTY_SET
		return u.list()
	case '}': // EMPTY_DICT
		return u.object("")
	}
	return nil
}

// long reads little-endian two's complement.
func (u *unpickler) long(bytes string) *node {
	if size := uint64(len(bytes)); size <= 8 { // such as a time in milliseconds
		return u.int((&reader{data: reversed(bytes)}).signed(size))
	}
	n := u.magnitude(reversed(bytes))
	if u.ok() && bytes[len(bytes)-1] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), 8*uint(len(bytes))))
	}
	return u.bigInt(n, false)
}

// spelled reads a constant of protocol 0.
func (u *unpickler) spelled(op byte, line string) *node {
	switch {
	case op == 'I' && (line == "00" || line == "01"):
		return u.bool(line == "01")
	case op == 'S' && len(line) < 2:
		return u.fail("a string has no quotes")
	case op == 'S':
		return u.text(pythonUnescape(line[1:len(line)-1], false))
	case op == 'V':
		return u.text(pythonUnescape(line, true))
	}
	return u.number(strings.TrimSuffix(line, "L"))
}

// pythonUnescape reads the escapes of a string of bytes, or else of Python's raw-unicode-escape.
func pythonUnescape(text string, unicode bool) string {
	out := make([]byte, 0, len(text))
	for text != "" {
		r, rest := rune(text[0]), text[1:]
		if r == '\\' && rest != "" && (!unicode || rest[0]|0x20 == 'u') {
			if escaped, _, after, err := strconv.UnquoteChar(text, '\''); err == nil {
				r, rest = escaped, after
			}
		}
		if text = rest; unicode {
			out = utf8.AppendRune(out, r)
		} else {
			out = append(out, byte(r))
		}
	}
	return string(out)
}

// arrange follows the opcodes of the stack and the memo.
func (u *unpickler) arrange(op byte) bool {
	switch op {
	case 0x94: // MEMOIZE
		u.memo = append(u.memo, u.top())
	case 'q', 'r', 'p': // BINPUT, LONG_BINPUT, PUT
		index := int(min(u.memoIndex(op), maxParts+1))
		if missing := index + 1 - len(u.memo); missing > 0 && u.spend(missing) {
			u.memo = append(u.memo, make([]*node, missing)...)
		}
		if u.ok() {
			u.memo[index] = u.top()
		}
	case 'h', 'j', 'g': // BINGET, LONG_BINGET, GET
		u.push(u.earlier(u.memo, u.memoIndex(op)))
	case '(': // MARK
		u.marks = append(u.marks, len(u.stack))
	case '0': // POP
		if len(u.marks) > 0 && u.marks[len(u.marks)-1] == len(u.stack) {
			u.popMarked()
		} else {
			u.pop()
		}
	case '1': // POP_MARK
		u.popMarked()
	case '2': // DUP
		u.push(u.top())
	case 0x80: // PROTO
		u.byte()
	case 0x95: // FRAME
		u.take(8)
	default:
		return false
	}
	return true
}

func (u *unpickler) memoIndex(op byte) uint64 {
	switch op {
	case 'q', 'h':
		return u.little(1)
	case 'r', 'j':
		return u.little(4)
	}
	return u.digits('\n')
}

// collect follows the opcodes that make and fill collections.
func (u *unpickler) collect(op byte) bool {
	switch op {
	case 0x85, 0x86, 0x87: // TUPLE1, TUPLE2, TUPLE3
		u.push(u.list(u.popLast(int(op - 0x84))...))
	case 't', 'l', 0x91: // TUPLE, LIST, FROZENSET
		u.push(u.list(u.popMarked()...))
	case 'd': // DICT
		u.push(u.object("").add(u.popMarked()...))
	case 'a': // APPEND
		u.appendItems(u.popLast(1))
	case 'e', 0x90: // APPENDS, ADDITEMS
		u.appendItems(u.popMarked())
	case 's': // SETITEM
		u.setItems(u.popLast(2))
	case 'u': // SETITEMS
		u.setItems(u.popMarked())
	default:
		return false
	}
	return true
}

func (u *unpickler) appendItems(items []*node) {
	list := u.top().target()
	if list.kind == objectKind { // a subclass of list
		if n := len(list.items); n < 2 || list.items[n-2].text != dataMember {
			u.set(list, dataMember, u.list())
		}
		list = list.items[len(list.items)-1]
	}
	if list.kind != listKind {
		u.fail("elements are added to what is no list")
		return
	}
	list.add(items...)
}

func (u *unpickler) setItems(items []*node) {
	if dict := u.top().target(); dict.kind == objectKind && len(items)%2 == 0 {
		dict.add(items...)
	} else {
		u.fail("members are added to what is no dict")
	}
}

// construct follows the opcodes that make objects.
func (u *unpickler) construct(op byte) bool {
	switch op {
	case 0x93: // STACK_GLOBAL
		name := u.popLast(2)
		u.spend((len(name[0].text) + len(name[1].text)) / 16)
		u.push(u.text(name[0].text + "." + name[1].text))
	case 'R', 0x81: // REDUCE, NEWOBJ
		call := u.popLast(2)
		u.push(pythonCall(u.reader, call[0].text, call[1]))
	case 0x92: // NEWOBJ_EX
		call := u.popLast(3)
		u.push(pythonState(u.reader, pythonCall(u.reader, call[0].text, call[1]), call[2]))
	case 'i': // INST
		class := u.constant('c').text
		u.push(pythonCall(u.reader, class, u.list(u.popMarked()...)))
	case 'o': // OBJ
		call := u.list(u.popMarked()...)
		u.push(pythonCall(u.reader, call.item(0).text, u.list(call.items[min(1, len(call.items)):]...)))
	case 'b': // BUILD
		state := u.pop()
		pythonState(u.reader, u.top(), state)
	case 'Q': // BINPERSID
		u.push(u.set(u.object("persistent id"), dataMember, u.pop()))
	default:
		return false
	}
	return true
}

package link

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"keyplan/internal/texts"
)

var errProtocol = errors.New("the reply is not in the Redis protocol")

const (
	// A line of MONITOR holds a whole command. One longer than maxLine loses its
	// end, and no status up to minStatus is ever cut.
	maxLine   = 1 << 20
	minStatus = 64
	maxDepth  = 128
	// elementCost is the memory of a Reply apart from its text.
	elementCost = 56
	// A header's word is trusted with no more memory than this before the data comes.
	// The text's is Redis's longest string, and is not touched until then.
	maxReservedText  = 512 << 20
	maxReservedItems = 1 << 15
	// Short strings share blocks of up to maxBlock bytes.
	maxBlock = 4 << 10
)

// decoder is a writer that turns RESP2 bytes, cut anywhere, into replies. go-redis
// can only hand over a reply's raw bytes by writing them, and its own parser
// allocates whatever a header announces.
type decoder struct {
	// commands give the limits of the replies in turn; the last serves all further ones.
	commands []Command
	replies  []Reply
	// sink, if set, takes the bytes of every string in place of the reply.
	sink io.Writer

	line []byte
	// open are the arrays being filled, outermost first.
	open []Reply
	// missing counts the elements that each open array still lacks.
	missing []int64
	held    int

	// text holds earlier strings, and from start on what is kept of the one being
	// read. That has size bytes, of which left are still to come, with its line end,
	// and room may be kept.
	text             strings.Builder
	start            int
	size, left, room int64

	scratch []byte
}

func (d *decoder) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		var err error
		if d.left > 0 {
			n := min(int64(len(rest)), d.left)
			err, rest = d.body(rest[:n]), rest[n:]
		} else {
			rest, err = d.header(rest)
		}
		if err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

// ReadFrom spares io.Copy, which go-redis calls for each string, a buffer of its own.
func (d *decoder) ReadFrom(r io.Reader) (total int64, err error) {
	for err == nil {
		var n int
		n, err = r.Read(d.scratch)
		if _, failed := d.Write(d.scratch[:n]); failed != nil {
			return total, failed
		}
		total += int64(n)
	}
	if err == io.EOF {
		err = nil
	}
	return total, err
}

func (d *decoder) header(p []byte) (rest []byte, err error) {
	end := bytes.IndexByte(p, '\n')
	if end < 0 {
		d.line = append(d.line, p[:min(len(p), maxLine-len(d.line))]...)
		return nil, nil
	}
	line, rest := p[:min(end, maxLine-len(d.line))], p[end+1:]
	if len(d.line) > 0 {
		line, d.line = append(d.line, line...), d.line[:0]
	}
	if len(line) > 0 && line[len(line)-1] == '\r' {
		line = line[:len(line)-1]
	}
	if len(line) == 0 {
		return nil, errProtocol
	}
	switch text := line[1:]; line[0] {
	case '+':
		if limit := d.limits().MaxText; limit > 0 && len(text) > max(limit, minStatus) {
			d.finish(Reply{Kind: Status, Text: texts.Head(string(text), limit), Size: int64(len(text))})
			break
		}
		d.finish(Reply{Kind: Status, Text: d.intern(text)})
	case '-':
		d.finish(Reply{Kind: Error, Text: string(text)})
	case ':':
		d.finish(Reply{Kind: Integer, Text: d.intern(text)})
	case '$', '*':
		err = d.begin(line[0], text)
	default:
		err = errProtocol
	}
	return rest, err
}

func (d *decoder) begin(mark byte, digits []byte) error {
	announced, err := strconv.Atoi(string(digits))
	switch size := int64(announced); {
	case err != nil || size > math.MaxInt64/2 || len(d.open) >= maxDepth:
		return errProtocol
	case size < 0:
		d.finish(Reply{})
	case mark == '$':
		d.size, d.left, d.room = size, size+2, min(size, d.allowance())
		d.reserve(int(min(d.room, maxReservedText)))
	case size == 0:
		d.finish(Reply{Kind: Array})
	default:
		items := make([]Reply, 0, min(size, maxReservedItems, d.spare()/elementCost))
		d.open = append(d.open, Reply{Kind: Array, Size: size, Items: items})
		d.missing = append(d.missing, size)
	}
	return nil
}

// reserve begins a string. Blocks double from the size of the first, so that a
// caller who keeps a small reply keeps little else.
func (d *decoder) reserve(size int) {
	// What is left after a long string is not used, as it would keep that alive.
	if d.text.Cap()-d.text.Len() < size || d.text.Cap() > maxBlock {
		block := min(2*d.text.Cap(), maxBlock)
		d.text.Reset()
		d.text.Grow(max(size, block))
	}
	d.start = d.text.Len()
}

func (d *decoder) intern(text []byte) string {
	d.reserve(len(text))
	d.text.Write(text)
	return d.text.String()[d.start:]
}

// inReply reports whether a reply has begun and not ended.
func (d *decoder) inReply() bool { return len(d.line)+len(d.open) > 0 || d.left > 0 }

func (d *decoder) limits() *Command { return &d.commands[min(len(d.replies), len(d.commands)-1)] }

// spare is the memory that the reply may still take.
func (d *decoder) spare() int64 {
	if limit := d.limits().MaxBytes; limit > 0 {
		return int64(max(0, limit-d.held))
	}
	return math.MaxInt64
}

// allowance is how much of the next string is kept.
func (d *decoder) allowance() int64 {
	limits := d.limits()
	switch {
	case d.sink != nil || d.spare() == 0:
		return 0
	case limits.MaxText > 0:
		return int64(limits.MaxText)
	case limits.MaxBytes > 0:
		return int64(limits.MaxBytes)
	}
	return math.MaxInt64
}

func (d *decoder) body(p []byte) error {
	data := p[:min(int64(len(p)), max(0, d.left-2))]
	if d.sink != nil {
		if _, err := d.sink.Write(data); err != nil {
			return &finalError{err}
		}
	}
	kept := min(int64(len(data)), d.room)
	d.text.Write(data[:kept])
	d.room -= kept
	d.left -= int64(len(p))
	if d.left == 0 {
		text := d.text.String()[d.start:]
		if int64(len(text)) < d.size && len(text) > 1 {
			text = texts.Head(text, len(text)-1)
		}
		d.finish(Reply{Kind: Bulk, Text: text, Size: d.size})
	}
	return nil
}

// finish puts a whole element in its array, and closes the arrays that it completes.
func (d *decoder) finish(reply Reply) {
	for top := len(d.open) - 1; top >= 0; top-- {
		if d.spare() > 0 || len(reply.Items) > 0 {
			items := &d.open[top].Items
			if len(*items) == cap(*items) {
				// By itself, append would copy a long array five times over.
				*items = slices.Grow(*items, int(min(d.missing[top], 7*int64(len(*items)), d.spare()/elementCost)))
			}
			*items = append(*items, reply)
			d.held += elementCost + len(reply.Text)
		}
		d.missing[top]--
		if d.missing[top] > 0 {
			return
		}
		reply = d.open[top]
		d.open, d.missing = d.open[:top], d.missing[:top]
	}
	d.replies, d.held = append(d.replies, reply), 0
}

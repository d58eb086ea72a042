package export

import (
	"bufio"
	"errors"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"

	"keyplan/providers"
)

// Bounds of a block, and of the room for items that a line hands to the next in its place.
const (
	blockLines = 4096
	blockBytes = 512 << 10
	keptItems  = 16
)

// line is one line of an export, parsed without regard to the others.
type line struct {
	text   string
	record providers.Record
	// malformed is why it is not a JSON object, and fault why it is not a record.
	malformed, fault error
}

func (l *line) parse() {
	if l.text == "" {
		return
	}
	l.malformed = checkJSON(l.text)
	if l.malformed == nil {
		l.fault = parseRecord(l.text, &l.record)
	}
}

// block is lines that are parsed on every core at once. An import reads its file
// twice, and the first time the server has nothing to do.
type block struct{ lines []line }

// fill replaces the lines with those that follow. They are whole even if it fails.
func (b *block) fill(in *bufio.Reader) (err error) {
	b.empty()
	for size := 0; err == nil && size < blockBytes && len(b.lines) < blockLines; {
		var text string
		text, err = readLine(in)
		if err == nil || (errors.Is(err, io.EOF) && text != "") {
			b.lines = slices.Grow(b.lines, 1)[:len(b.lines)+1]
			b.lines[len(b.lines)-1].text = strings.TrimSpace(text)
			size += len(text)
		}
	}
	var parsing sync.WaitGroup
	for share := range slices.Chunk(b.lines, 1+len(b.lines)/(4*runtime.GOMAXPROCS(0))) {
		parsing.Go(func() {
			for i := range share {
				share[i].parse()
			}
		})
	}
	parsing.Wait()
	return err
}

func (b *block) empty() {
	for i := range b.lines {
		items := b.lines[i].record.Items
		if cap(items) > keptItems {
			items = nil
		}
		clear(items)
		b.lines[i] = line{record: providers.Record{Items: items[:0]}}
	}
	b.lines = b.lines[:0]
}

// readLine is ReadString with a bound. A Scanner would search a long line from its
// start after every read, which takes seconds for a value of megabytes.
func readLine(in *bufio.Reader) (string, error) {
	parts := make([]string, 0, 1)
	for size := 0; ; {
		part, err := in.ReadSlice('\n')
		parts, size = append(parts, string(part)), size+len(part)
		if !errors.Is(err, bufio.ErrBufferFull) || size > maxLineBytes-in.Size() {
			return strings.Join(parts, ""), err
		}
	}
}

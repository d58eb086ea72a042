package export

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"keyplan/providers"
	"keyplan/providers/inventory"
)

// errEnough ends a reading whose consumer wants no more.
var errEnough = errors.New("enough")

// Read returns the records of an export file, or of LibreDB's own flat JSON object
// of strings. Each pass over them calls open. A fault is reported with its line
// when the pass reaches it, so only a pass that ends cleanly vouches for the file.
func Read(open func() (io.ReadCloser, error)) providers.Records {
	return func(yield func(*providers.Record, error) bool) {
		file, err := open()
		if err == nil {
			defer file.Close()
			err = read(file, func(record *providers.Record) error {
				if !yield(record, nil) {
					return errEnough
				}
				return nil
			})
		}
		if err != nil && !errors.Is(err, errEnough) {
			yield(nil, err)
		}
	}
}

func read(file io.Reader, emit func(*providers.Record) error) error {
	in := bufio.NewReaderSize(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), 256<<10)
	start, err := in.Peek(4096)
	if err != nil && !errors.Is(err, io.EOF) {
		return readError(err)
	}
	text := bytes.TrimSpace(start)
	if len(text) == 0 || text[0] != '{' {
		return faultAt(lineAt(string(start), bytes.Index(start, text)), "it is neither a Keyplan export nor a JSON object of strings")
	}
	first, _, _ := bytes.Cut(text, []byte("\n"))
	if header := gjson.ParseBytes(first); header.Get("format").Str != formatName {
		return readFlat(in, emit)
	} else if got := header.Get("version"); got.Type == gjson.Number && got.Int() > version {
		return providers.Errorf(providers.CodeUnsupportedVersion, "This export is of version %d, and this Keyplan reads version %d. Update Keyplan to import it.", got.Int(), version)
	}
	return (&reader{emit: emit}).read(in)
}

// reader checks that the lines of an export make a whole.
type reader struct {
	emit          func(*providers.Record) error
	keys, records int64
	begun, ended  bool
	// open is the key that the next line may continue. It has no Type if there is none.
	open inventory.Key
}

func (r *reader) read(in *bufio.Reader) error {
	var b block
	for number := 0; ; {
		err := b.fill(in)
		for i := range b.lines {
			number++
			isRecord, fault := r.take(&b.lines[i])
			if fault != nil {
				return faultAt(number, fault.Error())
			}
			b.lines[i].record.Line = number
			if isRecord {
				if err := r.emit(&b.lines[i].record); err != nil {
					return err
				}
			}
		}
		switch {
		case err == nil:
		case errors.Is(err, bufio.ErrBufferFull):
			return faultAt(number+1, "the line is over the limit of 2 GiB")
		case !errors.Is(err, io.EOF):
			return readError(err)
		case !r.ended:
			return faultAt(number, "the file ends here without its closing line, so it was cut short")
		default:
			return nil
		}
	}
}

func (r *reader) take(l *line) (isRecord bool, err error) {
	switch {
	case l.text == "":
		return false, nil
	case r.ended:
		return false, errors.New("there is more after the closing line")
	case l.malformed != nil:
		return false, l.malformed
	case !r.begun:
		r.begun = true
		if gjson.Get(l.text, "version").Raw != "1" {
			return false, errors.New("the header has no version that Keyplan knows")
		}
		return false, nil
	case errors.Is(l.fault, errClosingLine):
		return false, r.end(gjson.Parse(l.text))
	case l.fault != nil:
		return false, l.fault
	}
	r.records++
	if !l.record.Continues {
		r.keys++
	} else if l.record.Key != r.open {
		return false, errors.New("it continues a key that the line before did not leave open")
	}
	r.open = l.record.Key
	if l.record.Stream != nil || !hasItems(l.record.Type) {
		r.open = inventory.Key{}
	}
	return true, nil
}

func (r *reader) end(line gjson.Result) error {
	r.ended = true
	if keys, records := line.Get("keys").Int(), line.Get("records").Int(); keys != r.keys || records != r.records {
		return fmt.Errorf("the closing line counts %d keys in %d records, but the file holds %d in %d", keys, records, r.keys, r.records)
	}
	return nil
}

func faultAt(line int, fault string) error {
	return providers.Errorf(providers.CodeInvalid, "The file cannot be imported: at line %d, %s. Correct it or export it again.", line, fault)
}

func readError(err error) error {
	return providers.Errorf(providers.CodeFailed, "The file could not be read (%w). Check it and try again.", err)
}

func lineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }

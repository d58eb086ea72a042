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
	record        providers.Record
	keys, records int64
	begun, ended  bool
}

func (r *reader) read(in *bufio.Reader) error {
	for number := 1; ; number++ {
		line, err := readLine(in)
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			return faultAt(number, "the line is over the limit of 2 GiB")
		case err != nil && !errors.Is(err, io.EOF):
			return readError(err)
		case line == "" && !r.ended:
			return faultAt(number-1, "the file ends here without its closing line, so it was cut short")
		case line == "":
			return nil
		}
		isRecord, err := r.take(strings.TrimSpace(line))
		if err != nil {
			return faultAt(number, err.Error())
		}
		if isRecord {
			if err := r.emit(&r.record); err != nil {
				return err
			}
		}
	}
}

// readLine is ReadString with a bound. A Scanner would search a long line from its
// start after every read, which takes seconds for a value of megabytes.
func readLine(in *bufio.Reader) (string, error) {
	var line strings.Builder
	for {
		part, err := in.ReadSlice('\n')
		line.Grow(len(part))
		if line.Write(part); !errors.Is(err, bufio.ErrBufferFull) || line.Len() > maxLineBytes-in.Size() {
			return line.String(), err
		}
	}
}

func (r *reader) take(text string) (isRecord bool, err error) {
	if text == "" {
		return false, nil
	}
	if r.ended {
		return false, errors.New("there is more after the closing line")
	}
	if err := checkJSON(text); err != nil {
		return false, err
	}
	if !r.begun {
		if r.begun = true; gjson.Get(text, "version").Raw != "1" {
			return false, errors.New("the header has no version that Keyplan knows")
		}
		return false, nil
	}
	before, closed := r.record.Key, r.record.Stream != nil
	if err := parseRecord(text, &r.record); errors.Is(err, errClosingLine) {
		return false, r.end(gjson.Parse(text))
	} else if err != nil {
		return false, err
	}
	if r.records++; !r.record.Continues {
		r.keys++
	} else if r.keys == 0 || r.record.Key != before || closed || !hasItems(before.Type) {
		return false, errors.New("it continues a key that the line before did not leave open")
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

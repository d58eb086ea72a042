package export

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

// maxFlatBytes bounds a flat object, which is one JSON value and is read whole.
const maxFlatBytes = 512 << 20

// readFlat reads the form that LibreDB's own command line imports and exports.
func readFlat(in io.Reader, emit func(*providers.Record) error) error {
	data, err := io.ReadAll(io.LimitReader(in, maxFlatBytes+1))
	if err != nil {
		return readError(err)
	}
	if len(data) > maxFlatBytes {
		return faultAt(1, "there is no header of a Keyplan export, and a flat JSON object may not be over 512 MiB")
	}
	text := string(data)
	syntax, bad := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(struct{})))
	if bad {
		return faultAt(lineAt(text, int(syntax.Offset)-1), "it is neither a Keyplan export nor one whole JSON object ("+texts.Escape(syntax.Error())+")")
	}
	seen := map[string]bool{}
	start := strings.IndexByte(text, '{')
	number, counted := 1, 0
	gjson.Parse(text[start:]).ForEach(func(name, value gjson.Result) bool {
		number, counted = number+strings.Count(text[counted:start+name.Index], "\n"), start+name.Index
		if fault := flatFault(name, value, seen); fault != "" {
			err = faultAt(number, fault)
		} else {
			key := inventory.Key{Name: name.Str, Type: inventory.TypeString}
			err = emit(&providers.Record{Key: key, Line: number, Value: value.Str})
		}
		seen[name.Str] = true
		return err == nil
	})
	return err
}

func flatFault(name, value gjson.Result, seen map[string]bool) string {
	switch {
	case !utf8.ValidString(name.Raw) || !utf8.ValidString(value.Raw):
		return errNotUTF8.Error()
	case value.Type != gjson.String:
		return fmt.Sprintf("the value of %s is not a string, and there is no header of a Keyplan export", texts.Name(texts.Shorten(name.Str, 80)))
	case hasHalfPair(&name) || hasHalfPair(&value):
		return errHalfPair.Error()
	case seen[name.Str]:
		return fmt.Sprintf("the key %s comes a second time", texts.Name(texts.Shorten(name.Str, 80)))
	}
	return ""
}

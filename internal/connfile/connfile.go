// Package connfile reads and writes files of connections. It writes Keyplan's own, and
// also reads the exports of RedisInsight, Tiny RDM and Another Redis Desktop Manager.
package connfile

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"keyplan/internal/settings"
)

// MaxBytes is the largest file that is read, and the most that an archive may unpack to.
const MaxBytes = 10 << 20

// version is the format of Keyplan's own file.
const version = 1

// File is what a file of connections holds.
type File struct {
	// Program made the file.
	Program     string
	Connections []Connection
}

// Connection is one connection of a file, with any passwords in its Config. Another
// program's has no engine, as those know only one.
type Connection struct {
	settings.Profile
	// Embedded are certificates and keys that the file itself holds.
	Embedded []Embedded
	// Remark is a sentence on what the user should check, or "".
	Remark string
	// Unusable says that Keyplan cannot reach the server in the same way. Remark says why.
	Unusable bool
}

// Embedded is the content of a file, and the field of a Config that is to name that file.
type Embedded struct {
	Content string
	Path    *string
}

type ownFile struct {
	Version     int                `json:"keyplan_connections"`
	Connections []settings.Profile `json:"connections"`
}

// Write writes connections without their passwords, and without what leads to those.
func Write(w io.Writer, profiles []settings.Profile) error {
	file := ownFile{Version: version}
	for _, profile := range profiles {
		file.Connections = append(file.Connections, portable(profile))
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(file)
}

func portable(profile settings.Profile) settings.Profile {
	profile.HasSecrets, profile.Account, profile.Identity = false, "", nil
	return profile
}

var (
	errTooLarge = fmt.Errorf("it is over the limit of %d MiB", MaxBytes>>20)
	errUnknown  = errors.New("it is not an export of connections from Keyplan, RedisInsight, Tiny RDM or Another Redis Desktop Manager")
)

// Read tells the format by the content. Its errors quote nothing of the file, which holds passwords.
func Read(r io.Reader) (file File, err error) {
	data, err := readBounded(r)
	if err == nil && bytes.HasPrefix(data, []byte("PK\x03\x04")) {
		data, err = unzip(data)
	}
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err != nil {
		return file, err
	}
	// Another Redis Desktop Manager wraps its JSON in base64.
	unwrapped, notWrapped := base64.StdEncoding.AppendDecode(nil, bytes.Join(bytes.Fields(data), nil))
	switch {
	case len(bytes.TrimSpace(data)) == 0:
		return file, errors.New("it is empty")
	case isJSON(data):
		file, err = readJSON(data)
	case isJSON(unwrapped) && notWrapped == nil:
		file, err = readAnother(unwrapped)
	case isJSON(unwrapped):
		return file, errors.New("its base64 is damaged or cut short")
	default:
		file, err = readTinyRDM(data)
	}
	if err == nil && len(file.Connections) == 0 {
		err = errors.New("it holds no connection")
	}
	return file, err
}

func readBounded(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	if len(data) > MaxBytes {
		return nil, errTooLarge
	}
	return data, err
}

func isJSON(data []byte) bool {
	data = bytes.TrimSpace(data)
	return len(data) > 0 && (data[0] == '[' || data[0] == '{')
}

func readJSON(data []byte) (File, error) {
	if err := unmarshal(data, new(json.RawMessage)); err != nil {
		return File{}, err
	}
	switch root := gjson.ParseBytes(data); {
	case root.Get("keyplan_connections").Exists():
		return readOwn(data)
	case root.Get("groups").Exists() || root.Get("0.auth").Exists():
		return readAnother(data)
	case root.Get("0.host").Exists():
		return readRedisInsight(data)
	case root.IsArray() && len(root.Array()) == 0:
		return File{}, nil
	}
	return File{}, errUnknown
}

func readOwn(data []byte) (File, error) {
	if gjson.GetBytes(data, "keyplan_connections").Int() > version {
		return File{}, errors.New("it comes from a newer Keyplan; update Keyplan to read it")
	}
	var own ownFile
	err := unmarshal(data, &own)
	file := File{Program: "Keyplan"}
	for _, profile := range own.Connections {
		file.Connections = append(file.Connections, Connection{Profile: portable(profile)})
	}
	return file, err
}

func unmarshal[T any](data []byte, into *T) error {
	err := json.Unmarshal(data, into)
	line := func(offset int64) int { return 1 + bytes.Count(data[:max(0, offset-1)], []byte("\n")) }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("its JSON is damaged or cut short at line %d", line(syntax.Offset))
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("the value of %q at line %d is of the wrong kind", mismatch.Field, line(mismatch.Offset))
	}
	return err
}

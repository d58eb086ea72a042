package view

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"keyplan/internal/texts"
	"keyplan/providers"
)

// MaxDecodedBytes is the most that a compressed value is unpacked to.
const MaxDecodedBytes = 16 << 20

func decompressor(value string, format Format) (io.ReadCloser, error) {
	if format == Gzip {
		return gzip.NewReader(strings.NewReader(value))
	}
	decoder, err := zstd.NewReader(strings.NewReader(value), zstd.WithDecoderConcurrency(1),
		zstd.WithDecoderMaxWindow(128<<20))
	if err != nil {
		return nil, err
	}
	return decoder.IOReadCloser(), nil
}

func renderCompressed(value string, format Format, width int) (*Document, error) {
	var plain strings.Builder
	reader, err := decompressor(value, format)
	if err == nil {
		defer reader.Close()
		_, err = io.Copy(&plain, io.LimitReader(reader, MaxDecodedBytes+1))
	}
	if err != nil && plain.Len() == 0 {
		return nil, fmt.Errorf("this is not %s data: %w", format, err)
	}
	note := fmt.Sprintf("Unpacked from %s: %d bytes.", format, plain.Len())
	if plain.Len() > MaxDecodedBytes {
		note = fmt.Sprintf("Only the first 16 MiB are unpacked from %s. Save the value to unpack all of it.", format)
	} else if err != nil {
		note = fmt.Sprintf("Only the start could be unpacked from %s: %v.", format, err)
	}
	text := texts.Head(plain.String(), MaxDecodedBytes)
	inner := Detect(text)
	if inner == Gzip || inner == Zstd {
		inner = Hex // unpacking again could go on for ever
	}
	document := Forgiving(text, inner, width)
	document.Note = note
	return document, nil
}

// looksPacked reports whether a value is exactly one MessagePack map or array.
func looksPacked(value string) bool {
	if value == "" || (!isMap(value[0]) && !isArray(value[0])) {
		return false
	}
	_, err := unpack(value)
	return err == nil
}

func isMap(code byte) bool {
	return msgpcode.IsFixedMap(code) || code == msgpcode.Map16 || code == msgpcode.Map32
}

func isArray(code byte) bool {
	return msgpcode.IsFixedArray(code) || code == msgpcode.Array16 || code == msgpcode.Array32
}

func renderPacked(value string, width int) (*Document, error) {
	text, err := unpack(value)
	if err != nil {
		return nil, fmt.Errorf("this is not MessagePack: %w", err)
	}
	document, err := renderJSON(text, width)
	if err == nil {
		document.Note = "Decoded from MessagePack."
	}
	return document, err
}

// unpack writes MessagePack as JSON. The library's own decoding would lose the order of a map.
func unpack(value string) (string, error) {
	source := strings.NewReader(value)
	u := unpacker{Decoder: msgpack.NewDecoder(source), source: source}
	if err := u.value(0); err != nil {
		return "", err
	}
	if source.Len() > 0 {
		return "", errors.New("more bytes follow the first value")
	}
	return string(u.out), nil
}

type unpacker struct {
	*msgpack.Decoder
	source *strings.Reader
	out    []byte
}

func (u *unpacker) value(depth int) error {
	code, err := u.PeekCode()
	switch {
	case err != nil:
		return err
	case depth > maxJSONDepth:
		return errors.New("it is nested too deeply")
	case isMap(code):
		return u.collection(u.DecodeMapLen, "{}", func() error { return u.member(depth + 1) })
	case isArray(code):
		return u.collection(u.DecodeArrayLen, "[]", func() error { return u.value(depth + 1) })
	case msgpcode.IsString(code) || msgpcode.IsBin(code):
		size, err := u.DecodeBytesLen()
		return u.bytes(size, err)
	case msgpcode.IsExt(code):
		kind, size, err := u.DecodeExtHeader()
		u.out = fmt.Appendf(u.out, `{"extension":%d,"data":`, kind)
		err = u.bytes(size, err)
		u.out = append(u.out, '}')
		return err
	}
	scalar, err := u.DecodeInterface()
	cell := providers.Cell{Kind: providers.KindNumber, Text: fmt.Sprint(scalar)}
	if scalar == nil {
		cell = providers.Null
	}
	u.out = cell.AppendJSON(u.out)
	return err
}

// bytes checks an announced size against what is there before allocating it.
func (u *unpacker) bytes(size int, err error) error {
	if err != nil || size > u.source.Len() {
		return io.ErrUnexpectedEOF
	}
	data := make([]byte, size)
	err = u.ReadFull(data)
	u.out = texts.AppendJSON(u.out, string(data))
	return err
}

func (u *unpacker) collection(length func() (int, error), brackets string, element func() error) error {
	n, err := length()
	u.out = append(u.out, brackets[0])
	for i := 0; i < n && err == nil; i++ {
		if i > 0 {
			u.out = append(u.out, ',')
		}
		err = element()
	}
	u.out = append(u.out, brackets[1])
	return err
}

// member quotes a name that is a number or the like, as JSON takes only strings.
func (u *unpacker) member(depth int) error {
	if code, err := u.PeekCode(); err != nil || isMap(code) || isArray(code) {
		return errors.New("a map's key is missing, or is itself a collection")
	}
	start := len(u.out)
	if err := u.value(depth); err != nil {
		return err
	}
	if name := string(u.out[start:]); name[0] != '"' {
		u.out = strconv.AppendQuote(u.out[:start], name)
	}
	u.out = append(u.out, ':')
	return u.value(depth)
}

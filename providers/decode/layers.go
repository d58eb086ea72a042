package decode

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"golang.org/x/text/encoding"
)

// The starts of the framed forms. Without them a value is taken for one block.
const (
	lz4Magic    = "\x04\x22\x4d\x18"
	snappyMagic = "\xff\x06\x00\x00sNaPpY"
)

func tooLarge(offset int, start string) *Problem {
	return &Problem{Offset: offset, Reason: "it unpacks to more than 16 MiB", Start: start, PastLimit: true}
}

// unpackStream reads all of packed through the reader that open returns.
func unpackStream[R io.Reader](packed string, limit int, open func(io.Reader) (R, error)) (string, *Problem) {
	var plain []byte
	source := strings.NewReader(packed)
	reader, err := open(source)
	if err == nil {
		plain, err = io.ReadAll(io.LimitReader(reader, int64(limit)+1))
	}
	problem := &Problem{Offset: len(packed) - source.Len()}
	switch {
	case len(plain) > limit:
		return "", tooLarge(problem.Offset, string(plain[:limit]))
	case errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF):
		problem.Reason = endsEarly
	case err != nil:
		problem.Reason = err.Error()
	case source.Len() > 0:
		problem.Reason = "more bytes follow the value"
	default:
		return string(plain), nil
	}
	problem.Start = string(plain)
	return "", problem
}

func packStream[W io.WriteCloser](plain string, open func(io.Writer) W) (string, error) {
	var packed strings.Builder
	writer := open(&packed)
	_, err := io.WriteString(writer, plain)
	err = errors.Join(err, writer.Close())
	return packed.String(), err
}

func unpackGzip(packed string, limit int) (string, *Problem) {
	return unpackStream(packed, limit, gzip.NewReader)
}

func packGzip(plain, _ string) (string, error) { return packStream(plain, gzip.NewWriter) }

func zlibSignature(value string) likeness {
	switch {
	case value[0] != 'x':
		return unlike
	case value[1] == '^': // also text
		return possible
	}
	return alikeIf(value[1] == 0x01 || value[1] == 0x9c || value[1] == 0xda)
}

func unpackZlib(packed string, limit int) (string, *Problem) {
	return unpackStream(packed, limit, zlib.NewReader)
}

func packZlib(plain, _ string) (string, error) { return packStream(plain, zlib.NewWriter) }

func unpackZstd(packed string, limit int) (string, *Problem) {
	// With one thread the decoder starts no goroutine, and needs no closing.
	return unpackStream(packed, limit, func(source io.Reader) (*zstd.Decoder, error) {
		return zstd.NewReader(source, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
	})
}

// packZstd states the unpacked size, without which python-zstandard and phpredis refuse a value.
func packZstd(plain, _ string) (string, error) {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithSingleSegment(true),
		zstd.WithZeroFrames(true))
	if err != nil {
		return "", err
	}
	return string(encoder.EncodeAll([]byte(plain), nil)), nil
}

func unpackBrotli(packed string, limit int) (string, *Problem) {
	return unpackStream(packed, limit, func(source io.Reader) (*brotli.Reader, error) {
		return brotli.NewReader(source), nil
	})
}

func packBrotli(plain, _ string) (string, error) { return packStream(plain, brotli.NewWriter) }

// unpackLZ4 takes a frame, or a block after its unpacked size in four bytes, as Python's lz4.block writes it.
func unpackLZ4(packed string, limit int) (string, *Problem) {
	if strings.HasPrefix(packed, lz4Magic) {
		return unpackStream(packed, limit, func(source io.Reader) (*lz4.Reader, error) { return lz4.NewReader(source), nil })
	}
	const maxRatio = 255
	r := reader{data: packed}
	size := int(r.little(4))
	if !r.ok() || size > maxRatio*r.left() {
		return "", &Problem{Reason: "it starts with neither a frame nor a size"}
	} else if size > limit {
		return "", tooLarge(0, "")
	}
	plain := make([]byte, size)
	if n, err := lz4.UncompressBlock([]byte(r.rest()), plain); err != nil || n != size {
		return "", &Problem{Offset: 4, Reason: "the block is damaged"}
	}
	return string(plain), nil
}

func packLZ4(plain, like string) (string, error) {
	if strings.HasPrefix(like, lz4Magic) {
		return packStream(plain, lz4.NewWriter)
	}
	packed := make([]byte, 4+lz4.CompressBlockBound(len(plain)))
	binary.LittleEndian.PutUint32(packed, uint32(len(plain)))
	n, err := lz4.CompressBlock([]byte(plain), packed[4:], nil)
	return string(packed[:4+n]), err
}

func unpackSnappy(packed string, limit int) (string, *Problem) {
	if strings.HasPrefix(packed, snappyMagic) {
		return unpackStream(packed, limit, func(source io.Reader) (*snappy.Reader, error) {
			return snappy.NewReader(source), nil
		})
	}
	if size, err := snappy.DecodedLen([]byte(packed)); err == nil && size > limit {
		return "", tooLarge(0, "")
	}
	plain, err := snappy.Decode(nil, []byte(packed))
	if err != nil {
		return "", &Problem{Reason: "the block is damaged"}
	}
	return string(plain), nil
}

func packSnappy(plain, like string) (string, error) {
	if strings.HasPrefix(like, snappyMagic) {
		return packStream(plain, snappy.NewBufferedWriter)
	}
	return string(snappy.Encode(nil, []byte(plain))), nil
}

// base64Signature is that of what the first letters spell.
func base64Signature(value string) likeness {
	const letters = 16
	var head [letters / 4 * 3]byte
	if len(value) < 8 {
		return unlike
	}
	value = value[:min(len(value), letters)&^3]
	n, err := base64Of(value).Decode(head[:], []byte(value))
	if err != nil {
		return unlike
	}
	start := string(head[:n])
	// An id of random letters may well spell a short signature, or a small MessagePack value.
	signed := slices.ContainsFunc(decoders, func(d decoder) bool {
		return d.format != Base64 && d.likeness(start) == alike
	})
	if signed || startsAsJSON(start) {
		return possible
	}
	return unlike
}

// base64Of returns the alphabet and padding that text is in.
func base64Of(text string) *base64.Encoding {
	letters := len(text) - strings.Count(text, "\n") - strings.Count(text, "\r")
	switch forURLs, padded := strings.ContainsAny(text, "-_"), letters%4 == 0; {
	case forURLs && padded:
		return base64.URLEncoding
	case forURLs:
		return base64.RawURLEncoding
	case padded:
		return base64.StdEncoding
	}
	return base64.RawStdEncoding
}

func unpackBase64(packed string, _ int) (string, *Problem) {
	plain, err := base64Of(packed).DecodeString(packed)
	if offset, bad := errors.AsType[base64.CorruptInputError](err); bad {
		return "", &Problem{Offset: int(offset), Reason: "this is not one of its letters"}
	}
	return string(plain), nil
}

// packBase64 keeps the alphabet, the padding and the length of the lines.
func packBase64(plain, like string) (string, error) {
	packed := base64Of(like).EncodeToString([]byte(plain))
	body := strings.TrimRight(like, "\r\n")
	if width := strings.IndexAny(body, "\r\n"); width > 0 {
		var lines []string
		for line := range slices.Chunk([]byte(packed), width) {
			lines = append(lines, string(line))
		}
		end := body[width : len(body)-len(strings.TrimLeft(body[width:], "\r\n"))]
		packed = strings.Join(lines, end)
	}
	return packed + like[len(body):], nil
}

// charset is the layer of a text encoding.
func charset(format Format, e encoding.Encoding) decoder {
	return decoder{
		format: format,
		unpack: func(packed string, _ int) (string, *Problem) {
			text, err := e.NewDecoder().String(packed)
			if err != nil {
				return "", &Problem{Reason: err.Error()}
			}
			return text, nil
		},
		pack: func(plain, like string) (string, error) {
			// Decoding puts U+FFFD for what it does not know.
			was, _ := e.NewDecoder().String(like)
			if again, _ := e.NewEncoder().String(was); again != like {
				return "", errors.New("some of the stored bytes are not in that encoding, and would be lost")
			}
			return e.NewEncoder().String(plain)
		},
	}
}

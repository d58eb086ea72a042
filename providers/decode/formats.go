package decode

import (
	"strings"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
)

// Format is a way to store a value. Its text is its name, on screen and in the settings.
type Format string

// The formats of objects.
const (
	Java        Format = "Java"
	Pickle      Format = "pickle"
	PHP         Format = "PHP"
	PHPSession  Format = "PHP session"
	Igbinary    Format = "igbinary"
	Marshal     Format = "Ruby Marshal"
	RailsCache  Format = "Rails cache"
	MessagePack Format = "MessagePack"
	CBOR        Format = "CBOR"
	BSON        Format = "BSON"
	Protobuf    Format = "Protobuf"
	JWT         Format = "JWT"
	HyperLogLog Format = "HyperLogLog"
	Bitmap      Format = "Bitmap"
)

// The layers, which hold other bytes.
const (
	Gzip     Format = "gzip"
	Zlib     Format = "zlib"
	Zstd     Format = "zstd"
	LZ4      Format = "LZ4"
	Snappy   Format = "Snappy"
	Brotli   Format = "Brotli"
	Base64   Format = "base64"
	Latin1   Format = "Latin-1"
	GBK      Format = "GBK"
	ShiftJIS Format = "Shift JIS"
	UTF16    Format = "UTF-16"
	UTF16BE  Format = "UTF-16BE"
)

// likeness is how far the first bytes of a value point to a format.
type likeness uint8

const (
	unlike likeness = iota
	// possible is a start that other data has too, so a failed parse is not worth a word.
	possible
	alike
)

func alikeIf(signed bool) likeness {
	if signed {
		return alike
	}
	return unlike
}

func startsWith(magic string) func(string) likeness {
	return func(value string) likeness { return alikeIf(strings.HasPrefix(value, magic)) }
}

// decoder has either parse, for an object, or unpack and pack, for a layer.
type decoder struct {
	format Format
	// signature looks at a bounded part of a value. It is nil for a format that has to be chosen.
	signature func(value string) likeness
	parse     func(*reader) *node
	unpack    func(packed string, limit int) (string, *Problem)
	// pack writes the variant of the format that like is in.
	pack func(plain, like string) (string, error)
}

func (d *decoder) likeness(value string) likeness {
	if d.signature == nil || len(value) < 2 {
		return unlike
	}
	return d.signature(value)
}

// decoders are tried and offered in this order.
var decoders []decoder

// The table is filled here because the signature of base64 reads it.
func init() {
	decoders = []decoder{
		{format: Java, signature: startsWith(javaMagic), parse: parseJava},
		{format: Pickle, signature: pickleSignature, parse: parsePickle},
		{format: PHP, signature: phpSignature, parse: parsePHP},
		{format: PHPSession, signature: sessionSignature, parse: parseSession},
		{format: Igbinary, signature: igbinarySignature, parse: parseIgbinary},
		{format: Marshal, signature: marshalSignature, parse: parseMarshal},
		{format: RailsCache, signature: railsSignature, parse: parseRails},
		{format: BSON, signature: bsonSignature, parse: parseBSON},
		{format: MessagePack, signature: messagePackSignature, parse: parseMessagePack},
		{format: CBOR, signature: cborSignature, parse: parseCBOR},
		{format: Protobuf, parse: parseProtobuf},
		{format: JWT, signature: jwtSignature, parse: parseJWT},
		{format: HyperLogLog, signature: hyperLogLogSignature, parse: parseHyperLogLog},
		{format: Bitmap, parse: parseBitmap},
		{format: Gzip, signature: startsWith("\x1f\x8b"), unpack: unpackGzip, pack: packGzip},
		{format: Zlib, signature: zlibSignature, unpack: unpackZlib, pack: packZlib},
		{format: Zstd, signature: startsWith("\x28\xb5\x2f\xfd"), unpack: unpackZstd, pack: packZstd},
		{format: LZ4, signature: startsWith(lz4Magic), unpack: unpackLZ4, pack: packLZ4},
		{format: Snappy, signature: startsWith(snappyMagic), unpack: unpackSnappy, pack: packSnappy},
		{format: Brotli, unpack: unpackBrotli, pack: packBrotli},
		{format: Base64, signature: base64Signature, unpack: unpackBase64, pack: packBase64},
		charset(Latin1, charmap.ISO8859_1),
		charset(GBK, simplifiedchinese.GBK),
		charset(ShiftJIS, japanese.ShiftJIS),
		charset(UTF16, unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)),
		charset(UTF16BE, unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)),
	}
}

func decoderOf(format Format) *decoder {
	for i := range decoders {
		if decoders[i].format == format {
			return &decoders[i]
		}
	}
	return nil
}

// Formats lists every format.
func Formats() []Format {
	formats := make([]Format, len(decoders))
	for i, d := range decoders {
		formats[i] = d.format
	}
	return formats
}

// FormatNamed finds a format by its name as it may be typed: in any case, with or without spaces and hyphens.
func FormatNamed(name string) (format Format, found bool) {
	letters := strings.NewReplacer(" ", "", "-", "", "_", "").Replace
	for _, d := range decoders {
		if strings.EqualFold(letters(name), letters(string(d.format))) {
			return d.format, true
		}
	}
	return "", false
}

package decode

import (
	"encoding/base64"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "write testdata/decoded.golden again")

// fixtures returns what testdata/write.sh had real programs write, by names like "java/user".
func fixtures(t testing.TB) map[string]string {
	values := map[string]string{}
	for _, writer := range []string{"java", "python", "php", "ruby", "rails", "protobuf"} {
		lines, err := os.ReadFile("testdata/" + writer + ".txt")
		must(t, err)
		for line := range strings.Lines(string(lines)) {
			name, encoded, _ := strings.Cut(line, " ")
			value, err := base64.StdEncoding.DecodeString(encoded)
			must(t, err)
			values[writer+"/"+name] = string(value)
		}
	}
	return values
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// unsigned are the fixtures whose format has to be chosen.
var unsigned = map[string]Format{
	"python/pickle0": Pickle, "python/pickle1": Pickle, "python/brotli": Brotli, "python/lz4block": LZ4,
	"python/snappyblock": Snappy, "python/gbk": GBK, "python/shift_jis": ShiftJIS, "python/latin-1": Latin1,
	"python/utf-16-le": UTF16, "python/utf-16-be": UTF16BE, "protobuf/order": Protobuf,
}

func TestWhatRealProgramsWrote(t *testing.T) {
	var got strings.Builder
	values := fixtures(t)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		v := As(values[name], Choice{Format: unsigned[name]})
		if v.Problem != nil {
			t.Errorf("%s: %v", name, v.Problem)
		}
		if unsigned[name] != "" && Auto(values[name]).Chain != nil {
			t.Errorf("%s is decoded without a signature", name)
		}
		fmt.Fprintf(&got, "%s: %s\n%s\n", name, v.Chain, v.Text)
	}
	order := As(values["protobuf/order"], Choice{Format: Protobuf, Schema: "testdata/order.proto", Message: "Order"})
	fmt.Fprintf(&got, "protobuf/order: with its schema\n%s\n", order.Text)
	if *update {
		must(t, os.WriteFile("testdata/decoded.golden", []byte(got.String()), 0o600))
	}
	want, err := os.ReadFile("testdata/decoded.golden")
	must(t, err)
	if diff := cmp.Diff(string(want), got.String()); diff != "" {
		t.Error(diff)
	}
}

func TestPlainValuesAreLeftAlone(t *testing.T) {
	for _, value := range []string{"", "a", "true", "12345678", "password", "a|b", "id|i:x", "x^2", "d:\\temp;", "eyes.only.",
		"dGhpcyBpcyBvbmx5IHRleHQ=", "\x80", "\x00\x00\x00\x02", "\x80\x04\x00\x00\x01", "ܐܒܓ", "3f2a9c1d5e7b8a6c", "eJwQk3ZpX81bTn0c", `{"a":"b|i:1;"}`} {
		if v := Auto(value); v.Chain != nil || v.Problem != nil || v.Text != value {
			t.Errorf("%q is taken for %s: %v", value, v.Chain, v.Problem)
		}
	}
}

func TestACutValueNamesItsFormatAndTheOffset(t *testing.T) {
	values := fixtures(t)
	for _, name := range []string{"java/user", "python/pickle4", "php/cart", "php/session", "php/igcart", "ruby/library",
		"python/msgpack", "python/cbor", "python/bson", "python/gzip", "python/zlib", "python/zstd", "python/lz4"} {
		value, format := values[name], Auto(values[name]).Chain[0]
		for size := 18; size < len(value); size++ {
			if format == PHPSession && strings.ContainsAny(value[size-1:size], ";}") {
				continue // it may be a whole, shorter session
			}
			v := Auto(value[:size])
			if v.Problem == nil || v.Problem.Format != format || v.Problem.Offset > size || v.Text != value[:size] {
				t.Errorf("%s cut to %d bytes gives %s and %v", name, size, v.Chain, v.Problem)
			}
		}
	}
	if v := Auto(base64.StdEncoding.EncodeToString([]byte(values["java/user"][:90]))); v.Problem == nil || v.Chain != nil {
		t.Errorf("a cut value in base64 gives %s and %v", v.Chain, v.Problem)
	}
	if p := Auto(`a:1:{i:0;x:1;}`).Problem; p == nil || p.Offset != 9 {
		t.Errorf("a damaged value gives %v", p)
	}
}

func TestASchemaRefusesDamageAndTooManyParts(t *testing.T) {
	choice := Choice{Format: Protobuf, Schema: "testdata/order.proto", Message: "Order"}
	if p := As("\x08\x07\x12\x05ab", choice).Problem; p == nil || p.Offset != 2 {
		t.Errorf("a cut message gives %v", p)
	}
	if p := As(strings.Repeat("\x1a\x00", maxParts+1), choice).Problem; p == nil || !p.PastLimit {
		t.Errorf("too many messages give %v", p)
	}
}

func TestLayersArePackedAgain(t *testing.T) {
	values := fixtures(t)
	values["framed"], _ = packSnappy("text", snappyMagic)
	for name, value := range values {
		choice := Choice{Format: unsigned[name]}
		v := As(value, choice)
		packed, err := v.Pack("[" + v.Text + "]")
		if v.Object {
			if err == nil {
				t.Errorf("%s can be written", name)
			}
			continue
		}
		if again := As(packed, choice); err != nil || again.Text != "["+v.Text+"]" || !slices.Equal(again.Chain, v.Chain) {
			t.Errorf("%s comes back as %s %q: %v", name, again.Chain, again.Text, err)
		}
		if same, _ := v.Pack(v.Text); same != value {
			t.Errorf("%s changes without an edit", name)
		}
	}
	if _, err := As("a\xff", Choice{Format: GBK}).Pack("b"); err == nil {
		t.Error("bytes that are not in the encoding were dropped")
	}
}

func TestASmallValueTakesLittleMemory(t *testing.T) {
	bomb, _ := packGzip(strings.Repeat("x", 3*MaxBytes), "")
	for name, value := range map[string]string{
		"gzip": bomb, "frame": "\x80\x04\x8e\xff\xff\xff\xff\xff\x00\x00\x00.", "memo": "\x80\x02Nr\xff\xff\xff\x7f.",
		"array": "a:99999999999:{", "depth": strings.Repeat("a:1:{i:0;", 10000), "list": "\x04\x08[\x04\xff\xff\xff\x7f",
		"stack": "\x80\x02N" + strings.Repeat("\x85", 10000) + ".",
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		v := Auto(value)
		runtime.ReadMemStats(&after)
		if taken := after.TotalAlloc - before.TotalAlloc; v.Problem == nil || taken > 6*MaxBytes {
			t.Errorf("%s takes %d bytes and gives %v", name, taken, v.Problem)
		}
	}
}

func TestBriefUnpacksLittle(t *testing.T) {
	small, _ := packGzip("x", "")
	large, _ := packGzip(strings.Repeat("x", 1<<20), "")
	if Brief(small, Choice{}) != "x" || Brief(large, Choice{}) != large {
		t.Error("Brief does not stop at a large value alone")
	}
}

func TestAnyChangedByteGivesJSONOrAProblem(t *testing.T) {
	for name, value := range fixtures(t) {
		chain := As(value, Choice{Format: unsigned[name]}).Chain
		if name == "python/doubling" || decoderOf(chain[0]).parse == nil {
			continue
		}
		for at := range len(value) {
			for _, b := range []byte{0, 0xff, value[at] + 1, value[at] - 1, value[(7*at)%len(value)]} {
				changed := value[:at] + string([]byte{b}) + value[at+1:]
				if v := As(changed, Choice{Format: chain[0]}); v.Problem == nil && !json.Valid([]byte(v.Text)) {
					t.Fatalf("%s as %q gives %s", name, changed, v.Text)
				}
			}
		}
	}
}

func TestName(t *testing.T) {
	serialised := fixtures(t)["java/string"]
	for name, want := range map[string]string{serialised: "user:42", "cache:" + serialised: "cache:user:42",
		serialised[:9]: serialised[:9], "i:1;": "i:1;"} {
		if got := Name(name); got != want {
			t.Errorf("%q is named %q", name, got)
		}
	}
}

func TestJavaNameIsWhatJavaWrites(t *testing.T) {
	if got, want := JavaName("Zoë 😀"), fixtures(t)["java/name"]; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAFieldIsDecodedOnlyWhereThatIsSure(t *testing.T) {
	values := fixtures(t)
	for value, want := range map[string]string{
		values["java/long"]: "1714564800123", "\x81\xa2id\x07": `{"id":7}`,
		values["python/jwt"]: "", "\x93\x01\x02\x03": "", values["java/user"][:40]: "",
	} {
		if got := Field(value, Choice{}).Plain(); (want == "" && got != value) || (want != "" && got != want) {
			t.Errorf("%q gives %q", value, got)
		}
	}
}

func FuzzEveryObjectIsValidJSON(f *testing.F) {
	for _, value := range fixtures(f) {
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, value string) {
		for _, d := range decoders {
			if d.parse == nil {
				d.likeness(value)
				continue
			}
			v := As(value, Choice{Format: d.format})
			if (v.Object && !json.Valid([]byte(v.Text))) || (v.Problem != nil && v.Problem.Offset > len(v.Text)) {
				t.Errorf("%s gives %q and %v", d.format, v.Text, v.Problem)
			}
		}
	})
}

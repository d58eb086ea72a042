package rdb_test

import (
	"bytes"
	"encoding/binary"
	"hash/crc64"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/rdb"
)

func write(t testing.TB, data string) string {
	path := filepath.Join(t.TempDir(), "dump.rdb")
	must(t, os.WriteFile(path, []byte(data), 0o600))
	return path
}

// Pieces of files made by hand. An end without a checksum is what "rdbchecksum no" writes.
const (
	start    = "REDIS0012\xfe\x00"
	firstKey = "\x00\x05first\x011"
	lastKey  = "\x00\x04last\x012"
	end      = "\xff\x00\x00\x00\x00\x00\x00\x00\x00"
)

func TestDamageSaysWhereReadingStopped(t *testing.T) {
	const huge = "\x81\x00\x00\x7f\xff\xff\xff\xff\xff"
	for name, c := range map[string]struct{ file, want string }{
		"cut in a key":       {start + firstKey + lastKey[:4], "cut short or damaged. Reading stopped at byte 22 of 24"},
		"cut in the end":     {start + firstKey + end[:3], "at byte 21 of 23, where the file ends too soon"},
		"unknown type":       {start + firstKey + "\x63" + lastKey + end, "at byte 21 of 38, where there is a type of value that Keyplan does not know (99)"},
		"newer version":      {"REDIS0099" + firstKey + end, "of RDB 99, a newer version than this Keyplan knows. Reading stopped at byte 27, its end"},
		"newer Valkey":       {"VALKEY081" + firstKey + "\x17" + lastKey + end, "of RDB 81, a newer version"},
		"wrong checksum":     {start + firstKey + "\xff12345678", "the checksum does not match. Any of its keys may be wrong"},
		"damaged listpack":   {start + firstKey + "\x10\x01h\x03abc" + lastKey + end, "where a packed collection is damaged"},
		"huge string":        {start + firstKey + "\x00\x01k" + huge + end, "a length in it is wrong"},
		"huge count":         {start + firstKey + "\x02\x01k" + huge + end, "a length in it is wrong"},
		"huge expansion":     {start + firstKey + "\x00\x01k\xc3\x02" + huge + "\x00a" + end, "a compressed string is damaged"},
		"huge hint, and cut": {start + "\xfb" + huge + huge + firstKey, "the file ends too soon"},
	} {
		t.Run(name, func(t *testing.T) {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			file := open(t, write(t, c.file), "")
			runtime.ReadMemStats(&after)
			if used := after.TotalAlloc - before.TotalAlloc; used > 4<<20 {
				t.Errorf("opening took %d bytes", used)
			}
			if damage := file.Origin().Damage; !strings.Contains(damage, c.want) || file.Status().Notices[0] != damage {
				t.Errorf("damage = %q, want %q in it", damage, c.want)
			}
			inv, err := file.Inventory(t.Context())
			must(t, err)
			if _, presence := inv.Lookup("last"); inv.Complete || presence != inventory.NotSeen {
				t.Errorf("complete = %v, presence = %v", inv.Complete, presence)
			}
			if all := keysOf(t, file); len(all) != 1 || all["first"].Value != "1" {
				t.Errorf("keys = %v", all)
			}
		})
	}
}

// sealed ends a file with its checksum.
func sealed(file string) string {
	sum := ^crc64.Update(^uint64(0), crc64.MakeTable(0x95ac9329ac4bc9b5), []byte(file+"\xff"))
	return string(binary.LittleEndian.AppendUint64([]byte(file+"\xff"), sum))
}

func TestKeysBeforeAFaultAreSuspectUnlessSomethingVouchesForThem(t *testing.T) {
	whole := sealed(start + firstKey + "\x00\x03mid\x05value" + lastKey)
	for name, c := range map[string]struct {
		file, want string
		suspect    bool
	}{
		"cut":                      {whole[:len(whole)-12], "is cut short or damaged", false},
		"a length made shorter":    {strings.Replace(whole, "\x05value", "\x03value", 1), "is damaged. ", true},
		"a length made longer":     {strings.Replace(whole, "\x05value", "\x06value", 1), "is damaged. ", true},
		"cut after a wrong length": {strings.Replace(whole, "\x05value", "\x03value", 1)[:len(whole)-9], "is damaged, or", true},
		"an unknown type":          {sealed(start + firstKey + "\x63" + lastKey), "is whole, but", false},
		"no checksum":              {start + firstKey + "\x63" + lastKey + end, "is damaged, or", true},
	} {
		if origin := open(t, write(t, c.file), "").Origin(); origin.Suspect != c.suspect || !strings.Contains(origin.Damage, c.want) {
			t.Errorf("%s: %+v", name, origin)
		}
	}
}

func TestAFileWithNoReadableKeyDoesNotOpen(t *testing.T) {
	for file, want := range map[string]providers.Code{
		start: rdb.CodeDamaged, "REDIS0099\x63": providers.CodeUnsupportedVersion, "REDIS": providers.CodeNotADatabase,
	} {
		if _, err := rdb.Engine.Open(t.Context(), providers.Config{Path: write(t, file)}); providers.CodeOf(err) != want {
			t.Errorf("%q: %v, want %s", file, err, want)
		}
	}
	if file := open(t, write(t, start+end), ""); file.Origin().Damage != "" {
		t.Errorf("an empty snapshot: %s", file.Origin().Damage)
	}
}

// These records come from modules and migrations, which the test's servers lack.
func TestRecordsThatNoTestServerWrites(t *testing.T) {
	const jsonID, moduleData = "\x81\x45\xe2\x52\x38\xdf\x91\x2c\x03", "\x02\x01\x03abcd\x0412345678\x05\x01x\x00"
	for name, file := range map[string]string{
		"a module's own record": start + "\xf7" + jsonID + moduleData + firstKey + end,
		"metadata of a key":     start + "\xf3\x01meta" + moduleData + firstKey + end,
		"an import of slots":    "VALKEY080\xf3\x03job\x01\x00\x3f" + firstKey + end,
		"a name given twice":    start + firstKey + firstKey + end,
		"a key that had lapsed": start + "\xfa\x05ctime\x041000" + "\xfd\xe8\x03\x00\x00" + lastKey + firstKey + end,
	} {
		opened := open(t, write(t, file), "")
		if all := keysOf(t, opened); len(all) != 1 || all["first"].Value != "1" || opened.Origin().Damage != "" {
			t.Errorf("%s: %v %s", name, all, opened.Origin().Damage)
		}
	}
	document := keysOf(t, open(t, write(t, start+"\x07\x01j"+jsonID+"\x05\x07{\"a\":1}\x00"+end), ""))["j"]
	if document.Type != inventory.TypeJSON || document.Value != `{"a":1}` {
		t.Errorf("a JSON key = %+v", document)
	}
}

func TestAFileThatIsWrittenOverIsNotMisread(t *testing.T) {
	path := write(t, start+firstKey+end)
	file := open(t, path, "")
	// A server puts a new file in its place, which leaves the open one as it is.
	must(t, os.Link(path, path+".old"))
	must(t, os.Rename(write(t, start+lastKey+end), path))
	if all := keysOf(t, file); all["first"].Value != "1" {
		t.Errorf("keys = %v", all)
	}
	must(t, os.WriteFile(path+".old", []byte(start+lastKey+firstKey+end), 0o600))
	if _, err := file.ReadValue(t.Context(), "first"); providers.CodeOf(err) != providers.CodeStale {
		t.Errorf("error = %v, want STALE", err)
	}
}

// Whatever a file lists can be read, and nothing that was changed in it passes for whole.
func FuzzOpen(f *testing.F) {
	var originals [][]byte
	for _, path := range fixtures(f) {
		originals = append(originals, read(f, path))
	}
	for i := range 40 {
		f.Add(uint8(i), uint16(i*197), []byte{byte(i * 13), 0xff}, i%2 == 0)
	}
	path := write(f, "")
	f.Fuzz(func(t *testing.T, which uint8, at uint16, patch []byte, cut bool) {
		original := originals[int(which)%len(originals)]
		data := bytes.Clone(original)
		from := int(at) % (len(data) - 8)
		patched := from + copy(data[from:len(data)-8], patch)
		if cut {
			data = data[:patched]
		}
		must(t, os.WriteFile(path, data, 0o600))
		provider, err := rdb.Engine.Open(t.Context(), providers.Config{Path: path})
		if err != nil {
			return
		}
		defer provider.Close()
		file := provider.(snapshot)
		if file.Origin().Damage == "" && !bytes.Equal(data, original) && !bytes.Contains(data, []byte(end)) {
			t.Error("a changed file passes for whole")
		}
		_, err = file.Inventory(t.Context())
		must(t, err)
		for name := range keysOf(t, file) {
			value, err := file.ReadValue(t.Context(), name)
			must(t, err)
			if value.Page != nil {
				must(t, value.Page.EachPage(t.Context(), func(*providers.Result) error { return nil }))
			}
		}
	})
}

package store

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"keyplan/providers"
)

// model is what a database should hold.
type model map[string]string

func (m model) apply(ops ...Entry) {
	for _, op := range ops {
		if op.Exists {
			m[op.Key] = op.Value
		} else {
			delete(m, op.Key)
		}
	}
}

// randomOps makes keys that collide, extend each other and differ at the edges of
// the sort's words.
func randomOps(random *rand.Rand, count int) []Entry {
	stems := []string{"", "a", "\x00", "\xff\xff", "user:", "sixsix", "seven77", "eight888", strings.Repeat("long:", 9)}
	ops := make([]Entry, count)
	for i := range ops {
		key := stems[random.IntN(len(stems))]
		for range random.IntN(7) {
			key += string([]byte{"\x00\x0109:az\x80\xff"[random.IntN(9)]})
		}
		ops[i].Key = key
		if random.IntN(4) > 0 {
			ops[i] = set(key, strings.Repeat(fmt.Sprint(random.IntN(1000)), random.IntN(12)))
		}
	}
	return ops
}

func record(format Format, ops ...Entry) []byte {
	data := make([]byte, format.frameSize())
	for _, op := range ops {
		data = appendOp(data, op)
	}
	format.seal(data)
	return data
}

// appendTo writes as another program would.
func appendTo(t testing.TB, path string, data []byte) {
	t.Helper()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	must(t, err)
	_, err = file.Write(data)
	must(t, err)
	must(t, file.Close())
}

func TestRandomCommitsAgreeWithAMap(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			if seed >= 2 {
				holdNothing(t)
			}
			random, format := rand.New(rand.NewPCG(seed, 0)), Format(seed%2)
			path := fileOf(t, append([]byte(format.header()), record(format, set("a", "b"))...))
			h, want := mustOpen(t, path), model{"a": "b"}
			for range 25 {
				before, wantBefore := read(t, h), maps.Clone(want)
				ops := randomOps(random, []int{1, 1, 3, 40, 300, 6000}[random.IntN(6)])
				switch random.IntN(8) {
				case 0, 1, 2:
					appendTo(t, path, record(format, ops...))
				case 3:
					write(t, h, ops...)
					want.apply(ops...)
					for i, op := range ops {
						value, exists := wantBefore[op.Key]
						ops[i] = Entry{Key: op.Key, Value: value, Exists: exists}
					}
					write(t, h, ops...)
				case 4:
					for _, entry := range entries(t, before)[before.Len()/4 : before.Len()*2/3] {
						ops = append(ops, Entry{Key: entry.Key})
					}
					fallthrough
				default:
					write(t, h, ops...)
				}
				want.apply(ops...)
				expectContents(t, read(t, h), want)
				expectContents(t, before, wantBefore)
			}
			get := read(t, h).Getter()
			for _, op := range slices.Concat(entries(t, h.Last()), randomOps(random, 500)) {
				if get(op.Key) != h.Last().Get(op.Key) {
					t.Fatalf("the getter is wrong about %q", op.Key)
				}
			}
			fresh := readCopy(t, readFile(t, path))
			expectContents(t, fresh, want)
			if now := read(t, h); fresh.Commits != now.Commits || fresh.OpBytes != now.OpBytes || fresh.Format != format {
				t.Errorf("read afresh: %d commits, %d bytes; followed: %d, %d", fresh.Commits, fresh.OpBytes, now.Commits, now.OpBytes)
			}
		})
	}
}

// The file spans many chunks, and its sort several goroutines.
func TestLargeFileAgreesWithAMap(t *testing.T) {
	holdNothing(t)
	random, data, want, everSet := rand.New(rand.NewPCG(7, 0)), []byte(v1Header), model{}, model{}
	for len(data) < 16*readChunk {
		ops := randomOps(random, 1+random.IntN(3))
		data = append(data, record(V1, ops...)...)
		want.apply(ops...)
		everSet.apply(slices.DeleteFunc(ops, func(op Entry) bool { return !op.Exists })...)
	}
	h := mustOpen(t, fileOf(t, data))
	expectContents(t, h.Last(), want)

	deleted, err := h.Last().Deleted(t.Context())
	must(t, err)
	maps.DeleteFunc(everSet, func(key, _ string) bool { _, live := want[key]; return live })
	expectContents(t, deleted, everSet)

	compacted := filepath.Join(t.TempDir(), "small")
	must(t, h.SaveCompacted(t.Context(), compacted))
	small := mustOpen(t, compacted).Last()
	expectContents(t, small, want)
	if small.Ops != int64(len(want)) {
		t.Errorf("the copy holds %d ops for %d keys", small.Ops, len(want))
	}
}

func TestACutAtEveryByteKeepsTheWholeCommits(t *testing.T) {
	holdNothing(t)
	for _, format := range []Format{V1, Legacy} {
		random, data := rand.New(rand.NewPCG(8, 0)), []byte(format.header())
		// states maps the end of each commit to what the database then holds.
		states, now := map[int]model{0: {}, len(data): {}}, model{}
		for range 4 {
			ops := randomOps(random, 2)
			data = append(data, record(format, ops...)...)
			now.apply(ops...)
			states[len(data)] = maps.Clone(now)
		}
		whole := 0
		for cut := range len(data) + 1 {
			if states[cut] != nil {
				whole = cut
			}
			path := fileOf(t, data[:cut])
			if cut > 0 && whole == 0 {
				_, err := Open(t.Context(), path)
				expectCode(t, err, providers.CodeNotADatabase)
				continue
			}
			h := mustOpen(t, path)
			expectContents(t, h.Last(), states[whole])

			commit := write(t, h, set("after", "the cut"))
			want := maps.Clone(states[whole])
			want["after"] = "the cut"
			expectContents(t, readCopy(t, readFile(t, path)), want)
			if (commit.SavedTail != "") != (cut > whole) ||
				(cut > whole && !slices.Equal(readFile(t, commit.SavedTail), data[whole:cut])) {
				t.Fatalf("%s cut at %d: the tail was saved as %q", format, cut, commit.SavedTail)
			}
		}
	}
}

func TestHistoryListsEveryOpOnAKey(t *testing.T) {
	h := mustOpen(t, fileOf(t, nil))
	write(t, h, set("k", "1"), set("other", "x"))
	write(t, h, set("other", "y"))
	write(t, h, Entry{Key: "k"}, set("k", ""))
	var got []string
	for commit, op := range read(t, h).History(t.Context(), "k") {
		got = append(got, fmt.Sprintf("%d %q %v", commit, op.held, op.Exists))
	}
	if want := []string{`1 "1" true`, `3 "" false`, `3 "" true`}; !slices.Equal(got, want) {
		t.Errorf("history = %q, want %q", got, want)
	}
}

// Keys, values and records that are longer than a chunk are read in pieces.
func TestDamageAnywhereInLongRecordsIsFound(t *testing.T) {
	holdNothing(t)
	long := func(c string) string { return strings.Repeat(c, readChunk*3/2) }
	commits := [][]Entry{
		{set("a", "1")}, {set(long("k"), long("v")), set("\x00held", long("h"))}, {set("a", long("2")), {Key: long("k")}},
	}
	data, starts, states := []byte(v1Header), []int{}, []model{{}}
	for i, commit := range commits {
		starts, states = append(starts, len(data)), append(states, maps.Clone(states[i]))
		data = append(data, record(V1, commit...)...)
		states[i+1].apply(commit...)
	}
	expectContents(t, readCopy(t, data), states[3])
	for _, at := range []int{
		starts[1] + 12, starts[1] + 14, starts[1] + readChunk, starts[2] - 1, starts[2] + 12, starts[2] + 15, len(data) - 1,
	} {
		damaged := slices.Clone(data)
		damaged[at] ^= 2
		path := fileOf(t, damaged)
		if at > starts[2] {
			h := mustOpen(t, path)
			expectContents(t, h.Last(), states[2])
			write(t, h, commits[2]...)
			expectContents(t, read(t, h), states[3])
			continue
		}
		_, err := Open(t.Context(), path)
		expectCode(t, err, providers.CodeCorrupt, fmt.Sprint("offset ", starts[1]), "checksum")
		saved, err := Salvage(t.Context(), path, path+".new")
		must(t, err)
		expectContents(t, saved, states[1])
	}
}

func TestKeysWithLongStretchesInCommonAreSorted(t *testing.T) {
	random, stretch := rand.New(rand.NewPCG(5, 6)), strings.Repeat("common/", 12)
	ops, want := make([]Entry, 5000), model{}
	for i := range ops {
		key := stretch[:len(stretch)-random.IntN(3)] + fmt.Sprint(random.IntN(3)) + stretch[:len(stretch)-random.IntN(20)]
		ops[i] = set(key+fmt.Sprint(random.IntN(120))[1:], fmt.Sprint(i))
	}
	want.apply(ops...)
	expectContents(t, readCopy(t, v1File(record(V1, ops...))), want)
}

func TestARecordOfEveryShortLengthIsVerified(t *testing.T) {
	for size := range mostPadded + 2*paddingStep {
		data := v1File(record(V1, Entry{Key: strings.Repeat("k", size)}))
		if s := readCopy(t, data); s.Commits != 1 {
			t.Fatalf("a sound record with a key of %d bytes was dropped", size)
		}
		data[len(data)-1] ^= 1
		if s := readCopy(t, data); s.Commits != 0 {
			t.Fatalf("a damaged record with a key of %d bytes was taken", size)
		}
	}
}

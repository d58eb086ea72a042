package explorer

import (
	"slices"
	"strconv"
	"strings"

	"keyplan/internal/texts"
	"keyplan/providers/decode"
	"keyplan/providers/inventory"
)

// child is a key or a folder directly under a prefix.
type child struct {
	// Key has the prefix as the name of a folder.
	inventory.Key
	folder bool
	// count is how many keys a folder has.
	count int
}

// children adds what lies directly under a prefix: folders first, and each kind by name.
func (b *builder) children(prefix string, depth int) {
	if !b.inventory.Complete && prefix != "" {
		b.rows = append(b.rows, Row{Kind: UnreadRow, Depth: depth, ID: prefix, Label: "Find every key here"})
	}
	at, end := inventory.Span(b.inventory.Keys, prefix)
	// A doubled separator, as in Spring's users::42, makes no folder of its own.
	if from, to := inventory.Span(b.inventory.Keys, prefix+b.Separator); prefix != "" && to-from == end-at {
		prefix += b.Separator
	}
	first := shortlist{size: b.limit(prefix), shared: len(prefix)}
	for at < end {
		next := b.childAt(prefix, at, end)
		first.offer(next)
		at += max(1, next.count)
	}
	if prefix == "" && b.Separator == ":" {
		for _, group := range b.inventory.Groups {
			if group.Declared && group.Count == 0 {
				first.offer(child{Key: inventory.Key{Name: group.Prefix}, folder: true})
			}
		}
	}
	first.settle()
	for _, next := range first.kept {
		if !next.folder {
			row := RowOfKey(next.Key)
			row.Depth = depth
			if own := next.Name[len(prefix):]; own != "" && (texts.IsText(own) || decode.Name(next.Name) == next.Name) {
				row.Label = Label(own)
			}
			b.rows = append(b.rows, row)
		} else if b.folder(next.Name, b.folderLabel(prefix, next.Name), b.groupOf(next), depth) {
			b.children(next.Name, depth+1)
		}
	}
	if first.overflowed {
		b.more(prefix, depth)
	}
}

// childAt returns the child of a prefix that starts at a position. Below the top, a
// folder that would hold a single key is that key.
func (b *builder) childAt(prefix string, at, end int) child {
	keys := b.inventory.Keys
	key := keys.At(at)
	segment, _, nested := strings.Cut(key.Name[len(prefix):], b.Separator)
	inner := b.family(prefix, segment, at, end)
	if inner == "" && nested {
		inner = key.Name[:len(prefix)+len(segment)+len(b.Separator)]
	}
	alone := inner != "" && (at+1 == end || !strings.HasPrefix(keys.At(at+1).Name, inner))
	switch {
	case inner == "" || (alone && prefix != ""):
		return child{Key: key}
	case alone:
		return child{Key: inventory.Key{Name: inner}, folder: true, count: 1}
	}
	_, next := inventory.Span(keys, inner)
	return child{Key: inventory.Key{Name: inner}, folder: true, count: next - at}
}

// A family has at least leastFamily keys, and is judged by familySample of them.
const leastFamily, familySample = 5, 8

// family returns the prefix of the keys from a position on whose segment is one stem and then
// an id, as in celery-task-meta-<uuid>. It returns "" if no family starts there.
func (b *builder) family(prefix, segment string, at, end int) string {
	keys := b.inventory.Keys
	if at+leastFamily > end {
		return ""
	}
	for i := 1; i < len(segment); i++ {
		if !strings.ContainsRune("_-./#|", rune(segment[i])) {
			continue
		}
		stem := segment[:i+1]
		inner := prefix + stem
		if !strings.HasPrefix(keys.At(at+leastFamily-1).Name, inner) {
			break
		}
		if at > 0 && strings.HasPrefix(keys.At(at-1).Name, inner) {
			continue // that stem was judged at its first key
		}
		from, to := inventory.Span(keys, inner)
		votes := 0
		for sampled := range inventory.Spread(from, to, min(familySample, to-from)) {
			own, _, _ := strings.Cut(keys.At(sampled).Name[len(prefix):], b.Separator)
			if class := inventory.Classify(own); class.Class != inventory.Literal && class.Text == stem {
				votes++
			}
		}
		if 2*votes > min(familySample, to-from) {
			return inner
		}
	}
	return ""
}

// folderLabel drops the separator, unless nothing else is left, and ends a family with a star.
func (b *builder) folderLabel(prefix, folder string) string {
	own, mark := folder[len(prefix):], ""
	// A serialised name has its binary head in one folder, and the plain rest below that.
	// The head holds the name's length, so each length has a folder of its own.
	for key := range inventory.KeysUnder(b.inventory.Keys, folder) {
		if text := decode.Name(key.Name); text != key.Name && !texts.IsText(own) && len(text) > len(prefix) {
			own = strings.TrimSuffix(text[len(prefix):], key.Name[len(folder):])
			mark = " (Java, length " + strconv.Itoa(len(text)) + ")"
		}
		break
	}
	segment, separated := strings.CutSuffix(own, b.Separator)
	switch {
	case !separated:
		segment += "*"
	case segment == "":
		segment = own
	}
	return Label(segment) + mark
}

func (b *builder) groupOf(folder child) *inventory.Group {
	if inventory.PrefixOf(folder.Name) == folder.Name {
		if group := b.inventory.GroupOf(folder.Name); group != nil {
			return group
		}
	}
	return &inventory.Group{Name: folder.Name + "*", Prefix: folder.Name, Count: int64(folder.count)}
}

// shortlist keeps the first children in the tree's order, without holding or sorting all of them.
type shortlist struct {
	// shared is the length of the prefix that all names have.
	size, shared int
	kept         []child
	// overflowed says that some were dropped. The child at size-1 is then the last that could stay.
	overflowed bool
}

func (s *shortlist) compare(a, b child) int {
	switch {
	case a.folder == b.folder:
		return CompareNames(a.Name[s.shared:], b.Name[s.shared:])
	case a.folder:
		return -1
	}
	return 1
}

func (s *shortlist) offer(next child) {
	if s.overflowed && s.compare(next, s.kept[s.size-1]) > 0 {
		return
	}
	s.kept = append(s.kept, next)
	if len(s.kept) == 2*s.size {
		s.settle()
	}
}

func (s *shortlist) settle() {
	slices.SortFunc(s.kept, s.compare)
	if len(s.kept) > s.size {
		s.kept, s.overflowed = s.kept[:s.size], true
	}
}

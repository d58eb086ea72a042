package inventory

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Contents is what a sample of values showed. Unlike the rest of a reading it holds
// stored data, so it never leaves this machine.
type Contents struct {
	// Families are the kinds of key, largest first.
	Families []*Family
	// Tables has the sampled columns of tables, by [Group.Name].
	Tables map[string][]*Field
}

// Family is the keys that have one form of name and one type.
type Family struct {
	Segments []Segment
	// Mark stands between the segments in place of a colon, or is "": a bar that comes before any colon, or a
	// slash in names that have none.
	Mark string
	// Tail is the fixed text after the id in the last segment, as in user.7.profile.
	Tail string
	Type ValueType
	// Names are its keys in order, or an even sample of them.
	Names []string
	// Read counts the keys whose values were sampled, and Expiring those of them that expire.
	Read, Expiring int
	Encoding       Encoding
	// Fields are those of its hashes or documents, nested ones included.
	Fields []*Field
	// Value covers plain strings, and the values of a hash whose fields are data. Member covers
	// such fields, and the elements of other collections.
	Value, Member, Score Field
	// ElementFields are those of stream entries, and of elements that are documents.
	ElementFields []*Field
	// ConsumerGroups are those of its streams.
	ConsumerGroups []string
	// Links are the families whose keys its members name.
	Links []Link
}

// Link says that Prefix, a member and Suffix make the name of a key of a family.
type Link struct {
	To             *Family
	Prefix, Suffix string
}

// Encoding is a structure that is stored as another type, or "".
type Encoding string

// The encodings. The last two are told by looks alone.
const (
	HyperLogLog Encoding = "HyperLogLog"
	Bitmap      Encoding = "bitmap"
	Geo         Encoding = "geo set"
)

// Field is a sampled field or column.
type Field struct {
	// Path has one name, or more for a nested field.
	Path []string
	Kind FieldKind
	// Seen counts the values that were sampled, and Values counts each of the short ones.
	Seen   int
	Values map[string]int
	// Holders has for each of Values the keys that have it, or the places of such rows in the sample. Elements have none.
	Holders map[string][]string
	// Whole is true if Values has every value that the field had.
	Whole bool
}

// FieldKind is what all the sampled values of a field are.
type FieldKind int

// The kinds of field. A Flag has only true and false, 1 and 0, yes and no, y and n, or on and off.
const (
	Text FieldKind = iota
	Number
	Flag
	// Date is ISO 8601 text, with or without a time.
	Date
	UnixSeconds
	UnixMillis
	// List is a JSON array, whose Values are its elements.
	List
)

// Name is the field's path with dots.
func (f *Field) Name() string { return strings.Join(f.Path, ".") }

// Common returns the field's values, commonest first.
func (f *Field) Common() []string {
	return slices.SortedFunc(maps.Keys(f.Values), func(a, b string) int {
		return cmp.Or(f.Values[b]-f.Values[a], strings.Compare(a, b))
	})
}

// Repeats reports whether the field has a few values that recur, as a status does.
func (f *Field) Repeats() bool {
	return len(f.Values) > 0 && len(f.Values) <= 50 && len(f.Values)*3 <= f.Seen
}

// Pattern returns a Redis glob that the family's keys match, as others may too.
func (f *Family) Pattern() string {
	parts := make([]string, len(f.Segments))
	for i, segment := range f.Segments {
		parts[i] = EscapeGlob(segment.Text)
		if segment.Class != Literal {
			parts[i] += "*"
		}
	}
	return strings.Join(parts, f.Separator()) + EscapeGlob(f.Tail)
}

// Separator is what stands between the segments.
func (f *Family) Separator() string { return cmp.Or(f.Mark, ":") }

func markOf(name string) string {
	head, _, hasColon := strings.Cut(name, ":")
	switch {
	case strings.Contains(head, "|"):
		return "|"
	case !hasColon && strings.Contains(name, "/"):
		return "/"
	}
	return ""
}

// Split returns the segments of a name, without the tail.
func (f *Family) Split(name string) []string {
	return strings.SplitN(strings.TrimSuffix(name, f.Tail), f.Separator(), maxSegments)
}

// FamilyOf returns the family that a key has or would have, or nil. inv may be nil.
func (inv *Inventory) FamilyOf(key string) *Family {
	if inv == nil || inv.Contents == nil {
		return nil
	}
	var alike *Family
	for _, family := range inv.Contents.Families {
		if _, listed := slices.BinarySearch(family.Names, key); listed {
			return family
		}
		if alike == nil && family.Fits(key) {
			alike = family
		}
	}
	return alike
}

// Fits reports whether a key has the family's fixed parts, and ids of the same looks.
func (f *Family) Fits(key string) bool {
	return strings.HasSuffix(key, f.Tail) &&
		slices.EqualFunc(f.Segments, f.Split(key), func(segment Segment, part string) bool {
			if segment.Class == Literal {
				return part == segment.Text
			}
			return strings.HasPrefix(part, segment.Text) &&
				(segment.Class == ClassID || segment.Class == ClassName || Classify(part).Class == segment.Class)
		})
}

// Matching returns the families that have keys which match a Redis glob.
func (c *Contents) Matching(pattern string) (found []*Family) {
	start := pattern[:strings.IndexAny(pattern+"*", `*?[\`)]
	for _, family := range c.Families {
		from, _ := slices.BinarySearch(family.Names, start)
		names := family.Names[from:min(from+200, len(family.Names))]
		if slices.ContainsFunc(names, func(name string) bool { return MatchGlob(pattern, name) }) {
			found = append(found, family)
		}
	}
	return found
}

// WithContents returns the reading with a sample of its values.
func (inv *Inventory) WithContents(contents *Contents) *Inventory {
	next := *inv
	next.Contents = contents
	return &next
}

// Bounds of [Inventory.Families].
const (
	MaxFamilyNames = 40_000
	maxFamilies    = 600
	maxPrefixes    = 300
)

// Families sorts the reading's keys under a prefix by the form of their names. Only Segments
// and Names are set.
func (inv *Inventory) Families(prefix string) []*Family {
	if inv.Keys == nil {
		return nil
	}
	first, end := Span(inv.Keys, prefix)
	places := slices.Collect(Spread(first, end, MaxFamilyNames))
	// An even sample of many keys would miss the small groups, and the words that follow a run of ids.
	for i := 0; prefix == "" && end > MaxFamilyNames && i < min(len(inv.Groups), maxPrefixes); i++ {
		from, to := Span(inv.Keys, inv.Groups[i].Prefix)
		places = slices.AppendSeq(places, Spread(from, to, 50))
		places = slices.AppendSeq(places, Spread(max(from, to-20), to, 20))
	}
	// So would it a key that was looked up, and one that has no prefix.
	if prefix == "" && end > MaxFamilyNames {
		named := slices.Collect(maps.Keys(inv.asked))
		for key := range inv.Lone() {
			if named = append(named, key.Name); len(named) > len(inv.asked)+maxPrefixes {
				break
			}
		}
		for _, name := range named {
			if at, to := Span(inv.Keys, name); at < to {
				places = append(places, at)
			}
		}
	}
	slices.Sort(places)
	keys := map[string][]shapedKey{}
	for _, at := range slices.Compact(places) {
		key := inv.Keys.At(at)
		form := Family{Mark: markOf(key.Name)}
		parts := form.Split(key.Name)
		keys[form.Mark] = append(keys[form.Mark],
			shapedKey{Sample: &Sample{Key: key}, parts: parts, segments: make([]Segment, len(parts))})
	}
	var families []*Family
	for _, mark := range slices.Sorted(maps.Keys(keys)) {
		families = appendFamilies(families, keys[mark], 0, mark)
	}
	slices.SortStableFunc(families, func(a, b *Family) int { return len(b.Names) - len(a.Names) })
	return families[:min(len(families), maxFamilies)]
}

// appendFamilies takes keys whose segments before depth are alike.
func appendFamilies(families []*Family, keys []shapedKey, depth int, mark string) []*Family {
	var longer []shapedKey
	var parts []string
	ended := &Family{Mark: mark}
	for _, key := range keys {
		if len(key.parts) == depth {
			ended.Segments, ended.Names = key.segments, append(ended.Names, key.Name)
		} else {
			longer, parts = append(longer, key), append(parts, key.parts[depth])
		}
	}
	if ended.Names != nil {
		families = append(families, ended.byTail()...)
	}
	for i, segment := range familySegments(parts, depth) {
		longer[i].segments[depth] = segment
		// The version in Django's :1:name is the same for all.
		if depth == 1 && longer[i].parts[0] == "" && segment.Class == ClassInt {
			longer[i].segments[depth] = Segment{Text: parts[i]}
		}
	}
	for _, alike := range partition(longer, func(key shapedKey) Segment { return key.segments[depth] }) {
		families = appendFamilies(families, alike, depth+1, mark)
	}
	return families
}

// byTail splits a family whose names go on with a few fixed texts after their last id.
func (f *Family) byTail() []*Family {
	const maxTails = 12
	last := f.Segments[len(f.Segments)-1]
	names := map[string][]string{}
	marks := map[Class]string{ClassID: "._/|#-", ClassAddress: "/|#"}[last.Class]
	for i := 0; marks != "" && i < len(f.Names) && len(names) <= maxTails; i++ {
		tail := tailOf(f.Split(f.Names[i])[len(f.Segments)-1], last.Text, marks)
		names[tail] = append(names[tail], f.Names[i])
	}
	if len(names) == 0 || len(names) > maxTails || len(names)*3 > len(f.Names) {
		return []*Family{f}
	}
	var split []*Family
	for _, tail := range slices.Sorted(maps.Keys(names)) {
		split = append(split, &Family{Segments: f.Segments, Mark: f.Mark, Tail: tail, Names: names[tail]})
	}
	return split
}

// tailOf returns the words that end a segment, from the mark before them. Something must come between them
// and its stem.
func tailOf(segment, stem, marks string) string {
	end := len(segment)
	for {
		at := strings.LastIndexAny(segment[:end], marks)
		if at <= len(stem) || end-at < 4 || !wordLike(segment[at+1:end]) || madeOf(segment[at+1:end], "abcdef") {
			return segment[end:]
		}
		end = at
	}
}

// familySegments classifies the texts of one place, where ids of any looks are one kind.
func familySegments(parts []string, depth int) []Segment {
	limit := maxLiterals
	if depth == 0 {
		limit = maxPrefixes
	}
	segments := ClassifyAll(parts, limit)
	texts, uses, classes := map[Segment]map[string]bool{}, map[Segment]int{}, map[string]Class{}
	for i, segment := range segments {
		if uses[segment]++; uses[segment] == 1 {
			texts[segment] = map[string]bool{}
		}
		if len(texts[segment]) < 2 {
			texts[segment][parts[i]] = true
		}
		if class, seen := classes[segment.Text]; segment.Class != Literal && seen && class != segment.Class {
			classes[segment.Text] = ClassID
		} else if segment.Class != Literal && !seen {
			classes[segment.Text] = segment.Class
		}
	}
	for i, segment := range segments {
		switch fixed := len(texts[segment]) == 1 && looksFixed(segment, depth); {
		case segment.Class == Literal:
			// Among many names, one that recurs is still a name.
			if depth > 0 && uses[Segment{Class: ClassName}] > uses[segment] {
				segments[i] = Segment{Class: classes[""]}
			}
		case fixed && depth > 0 && len(texts[Segment{Class: ClassID}]) > 1:
			segments[i] = Segment{Class: classes[""]}
		case fixed && len(texts) <= limit:
			segments[i] = Segment{Text: parts[i]}
		default:
			segments[i].Class = classes[segment.Text]
		}
	}
	return segments
}

// looksFixed reports whether a segment that has only one text is a word such as oauth2, and no id.
func looksFixed(segment Segment, depth int) bool {
	return segment.Class == ClassID || segment.Text != "" || depth == 0
}

package inventory

import (
	"cmp"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Shape is a form that keys of a group take, such as user:<int>:cart. It holds
// no id and no value.
type Shape struct {
	// Segments are the parts between colons.
	Segments []Segment
	Type     ValueType
	// Count is how many keys of the group's sample have the shape, and Expiring
	// how many of those expire.
	Count, Expiring int
	// Fields are the hash fields or JSON members that recur, in the order first seen.
	Fields []string
}

// String returns the shape as it is shown, unescaped.
func (s Shape) String() string {
	parts := make([]string, len(s.Segments))
	for i, segment := range s.Segments {
		parts[i] = segment.String()
	}
	return strings.Join(parts, ":")
}

// Fits reports whether a key has the shape's fixed parts, with anything in the others.
func (s Shape) Fits(key string) bool {
	parts := splitKey(key)
	return slices.EqualFunc(s.Segments, parts, func(segment Segment, part string) bool {
		return part == segment.Text || (segment.Class != Literal && strings.HasPrefix(part, segment.Text))
	})
}

// ShapeOf returns the shape that fits a key best, or nil.
func (g *Group) ShapeOf(key string) *Shape {
	var best *Shape
	bestScore := -1
	parts := splitKey(key)
	for i, shape := range g.Shapes {
		if !shape.Fits(key) {
			continue
		}
		score := 0
		for at, segment := range shape.Segments {
			if segment.Class == Literal {
				score += 2
			} else if segment == Classify(parts[at]) {
				score++
			}
		}
		if score > bestScore {
			best, bestScore = &g.Shapes[i], score
		}
	}
	return best
}

// recount takes in a key that was added or removed.
func (g *Group) recount(key KeyInfo) {
	delta := -1
	if key.Exists {
		delta = 1
	}
	whole := int64(g.SampleSize) == g.Count
	g.Count += int64(delta)
	g.Shapes = slices.Clone(g.Shapes)
	shape := g.ShapeOf(key.Name)
	switch {
	case delta > 0 && (shape == nil || shape.Type != key.Type):
		g.Shapes = append(g.Shapes, Shapes([]Sample{{Key: key.Key, Expires: key.TTLMillis > 0}})...)
	case shape == nil || !whole:
		return
	default:
		shape.Count += delta
		if key.TTLMillis > 0 {
			shape.Expiring++
		}
		shape.Expiring = min(shape.Expiring, shape.Count)
		g.Shapes = slices.DeleteFunc(g.Shapes, func(s Shape) bool { return s.Count == 0 })
	}
	g.SampleSize += delta
}

// Sample is what was learned of one key.
type Sample struct {
	Key
	Expires bool
	// Fields are its hash fields or JSON members, or nil if they were not read.
	Fields []string
}

// Spread yields count of the half-open positions, one from each of as many equal
// stretches. Its place there varies, as an even stride would fall in step with keys
// that come in families, such as user:1 and user:1:cart. It is the same every time.
func Spread(from, to, count int) iter.Seq[int] {
	return func(yield func(int) bool) {
		size, jitter := to-from, rand.New(rand.NewPCG(1, 1))
		count := min(count, size)
		for i := range count {
			start, end := i*size/count, (i+1)*size/count
			if !yield(from + start + jitter.IntN(end-start)) {
				return
			}
		}
	}
}

// SampleBytes is how much of a value is read for [MemberNames].
const SampleBytes = 4096

// MemberNames returns the names in a JSON object, given at most its first
// [SampleBytes]. Any other value has none.
func MemberNames(head string) []string {
	object := strings.TrimLeft(head, "\ufeff \t\r\n")
	if !strings.HasPrefix(object, "{") || (len(head) < SampleBytes && !gjson.Valid(object)) {
		return nil
	}
	// gjson reads as far as it can into a document that was cut short, but gives
	// up on a member whose string is left open.
	names := make([]string, 0, 8)
	for name := range gjson.Parse(object + `"`).ForEach {
		names = append(names, name.Str)
	}
	return names
}

// Bounds of what is learned about a group.
const (
	maxSegments = 8
	maxFields   = 24
	// maxLiterals is how many different words one place in a key may hold before
	// they count as names of things and not as structure.
	maxLiterals = 24
)

func splitKey(key string) []string { return strings.SplitN(key, ":", maxSegments) }

// Shapes returns the shapes of keys that share a prefix, commonest first. The
// prefix itself stays as it is.
func Shapes(samples []Sample) []Shape {
	keys := make([]shapedKey, len(samples))
	for i := range samples {
		parts := splitKey(samples[i].Name)
		keys[i] = shapedKey{Sample: &samples[i], parts: parts, segments: make([]Segment, len(parts))}
		keys[i].segments[0].Text = parts[0]
	}
	shapes := appendShapes(nil, keys, 1)
	slices.SortStableFunc(shapes, func(a, b Shape) int { return cmp.Compare(b.Count, a.Count) })
	return shapes
}

type shapedKey struct {
	*Sample
	parts    []string
	segments []Segment
}

// appendShapes takes keys whose segments before depth are alike.
func appendShapes(shapes []Shape, keys []shapedKey, depth int) []Shape {
	var ended, longer []shapedKey
	var parts []string
	for _, key := range keys {
		if len(key.parts) == depth {
			ended = append(ended, key)
		} else {
			longer, parts = append(longer, key), append(parts, key.parts[depth])
		}
	}
	for _, alike := range partition(ended, func(key shapedKey) ValueType { return key.Type }) {
		shapes = append(shapes, shapeOf(alike))
	}
	for i, segment := range ClassifyAll(parts, maxLiterals) {
		longer[i].segments[depth] = segment
	}
	for _, alike := range partition(longer, func(key shapedKey) Segment { return key.segments[depth] }) {
		shapes = appendShapes(shapes, alike, depth+1)
	}
	return shapes
}

// partition splits keys by a property, in the order first seen.
func partition[P comparable](keys []shapedKey, property func(shapedKey) P) [][]shapedKey {
	var parts [][]shapedKey
	places := map[P]int{}
	for _, key := range keys {
		place, ok := places[property(key)]
		if !ok {
			place, parts = len(parts), append(parts, nil)
			places[property(key)] = place
		}
		parts[place] = append(parts[place], key)
	}
	return parts
}

func shapeOf(keys []shapedKey) Shape {
	shape := Shape{Segments: keys[0].segments, Type: keys[0].Type, Count: len(keys)}
	read, seen := 0, map[string]int{}
	var order []string
	for _, key := range keys {
		if key.Expires {
			shape.Expiring++
		}
		if key.Fields != nil {
			read++
		}
		for _, field := range key.Fields {
			seen[field]++
			if seen[field] == 1 {
				order = append(order, field)
			}
		}
	}
	// A field that few keys share, or that looks like an id, is data and not structure.
	order = slices.DeleteFunc(order, func(field string) bool { return seen[field] < min(read, max(2, read/4)) })
	for i, segment := range ClassifyAll(order, maxFields) {
		if (segment.Class == Literal || (read > 1 && Classify(order[i]).Class == Literal)) && len(shape.Fields) < maxFields {
			shape.Fields = append(shape.Fields, order[i])
		}
	}
	return shape
}

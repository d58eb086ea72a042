package keyquery

import (
	"slices"
	"strings"

	"keyplan/providers"
)

// Source is one keys(…) or elements(…) of a query.
type Source struct {
	// Pattern is a Redis glob.
	Pattern string
	// Elements is true where a row is an element of a collection, and not a key.
	Elements bool
}

// Start returns the text that every matching name starts with, and whether that is the whole name.
func (s Source) Start() (start string, exact bool) {
	var literal strings.Builder
	for i := 0; i < len(s.Pattern); i++ {
		c := s.Pattern[i]
		if c == '*' || c == '?' || c == '[' {
			return literal.String(), false
		} else if c == '\\' && i+1 < len(s.Pattern) {
			i++
		}
		literal.WriteByte(s.Pattern[i])
	}
	return literal.String(), true
}

// String returns the source as it is written.
func (s Source) String() string {
	if s.Elements {
		return "elements(" + Text(s.Pattern) + ")"
	}
	return "keys(" + Text(s.Pattern) + ")"
}

// The columns that a source has whatever its keys hold. Any other name is a field.
const (
	Key      = "key"
	Type     = "type"
	TTL      = "ttl"
	Length   = "length"
	Memory   = "memory"
	Idle     = "idle"
	Value    = "value"
	Position = "position"
	Member   = "member"
	Score    = "score"
)

// Columns returns the columns that the source has whatever its keys hold.
func (s Source) Columns() []string {
	if s.Elements {
		return []string{Key, Position, Member, Value, Score}
	}
	return []string{Key, Type, TTL, Length, Memory, Idle, Value}
}

// FieldColumn returns the name under which a source has a field: its own, or a path where
// that would mean something else.
func (s Source) FieldColumn(field string) string {
	if slices.Contains(s.Columns(), field) || isPath(field) {
		return pathOf(field)
	}
	return field
}

// partsOf says what each column of keys(…) needs to be read.
var partsOf = map[string]providers.KeyParts{
	Type: providers.PartType, TTL: providers.PartTTL, Length: providers.PartLength, Memory: providers.PartMemory,
	Idle: providers.PartIdle, Value: providers.PartText | providers.PartItems,
}

// source is a [Source] with the columns that the query uses, of which the first is the key.
type source struct {
	Source
	// table is its name in the translation, and at is its pattern as written.
	table   string
	at      token
	columns []column
	// keyUsed is false where the query never names the key.
	keyUsed bool
}

// column is a built-in one, a piece of the key, or a field.
type column struct {
	builtIn string
	// piece counts from 1, as part() does.
	piece int64
	path  path

	// uses are where a field is named.
	uses []token
	// guessed is true for a field that the query may mean of another source.
	guessed bool
}

func (c column) kind() kind {
	switch c.builtIn {
	case TTL, Length, Memory, Idle, Position, Score:
		return numberKind
	}
	return textKind
}

// use returns the position of a column, which it adds if that is new.
func (s *source) use(c column) int {
	s.keyUsed = s.keyUsed || c.builtIn == Key
	for i := range s.columns {
		if known := &s.columns[i]; known.builtIn == c.builtIn && known.piece == c.piece && slices.Equal(known.path, c.path) {
			known.uses, known.guessed = append(known.uses, c.uses...), known.guessed && c.guessed
			return i
		}
	}
	s.columns = append(s.columns, c)
	return len(s.columns) - 1
}

func (s *source) has(builtIn string) bool {
	return slices.ContainsFunc(s.columns, func(c column) bool { return c.builtIn == builtIn })
}

// request asks for what the columns need, and no more.
func (s *source) request() providers.KeyRequest {
	request := providers.KeyRequest{Pattern: s.Pattern}
	if name, exact := s.Start(); exact {
		request.Names = []string{name}
	}
	if s.Elements {
		request.Parts = providers.PartItems
		return request
	}
	for _, c := range s.columns {
		request.Parts |= partsOf[c.builtIn]
		if c.path != nil {
			request.Parts |= providers.PartText
			request.Fields = append(request.Fields, c.path[0])
		}
	}
	request.Fields = slices.Compact(slices.Sorted(slices.Values(request.Fields)))
	return request
}

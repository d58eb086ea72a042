package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"keyplan/plan/eval"
	"keyplan/plan/internal/grammar"
	"keyplan/providers"
	"keyplan/providers/keyquery"
)

// deep is how many candidates are searched for a right one where the usual number has none.
const deep = 500

// judge finds a case's candidates, and which of them are right.
func (s *set) judge(ctx context.Context, c eval.Case) (j judged) {
	wanted := func(in providers.Intent) bool { return s.mayBeRight(c, in) }
	for _, n := range []int{grammar.Weighed, deep} {
		j = judged{asks: !c.Answerable()}
		j.found, j.trail = s.database.Candidates(c.Objective, n, wanted)
		for _, found := range j.found {
			j.right = append(j.right, !found.Asks && wanted(found.Intent) && s.isRight(ctx, c, found.Intent, found.Statement))
		}
		if at := slices.Index(j.right, true); at >= 0 {
			s.reached[c.Objective] = j.found[at].Statement
			break
		} else if j.asks {
			break
		}
	}
	return j
}

// isRight runs a statement, unless its verdict is known.
func (s *set) isRight(ctx context.Context, c eval.Case, in providers.Intent, statement string) bool {
	right, known := s.verdicts[c.Objective][statement]
	if known {
		return right
	}
	if c.Changes != nil && in.Keys != nil {
		right = changesAs(in, c.Changes.How) && s.picks(ctx, c, in)
	} else {
		right, _ = c.IsRight(ctx, providers.ReviewFirst(s.dialect, statement, nil))
	}
	if s.verdicts[c.Objective] == nil {
		s.verdicts[c.Objective] = map[string]bool{}
	}
	s.verdicts[c.Objective][statement] = right
	return right
}

// picks judges a change to many keys by the keys that it picks, which needs no copy of the database.
// Those that it leaves as they are may be among them or not.
func (s *set) picks(ctx context.Context, c eval.Case, in providers.Intent) bool {
	tries := [][]providers.Filter{nil}
	if in.Op == providers.OpPersist {
		tries = append(tries, []providers.Filter{{Column: keyquery.TTL, Is: providers.NotEqual, Value: providers.Null}})
	} else if len(in.Rows) > 0 {
		tries = append(tries, []providers.Filter{{Column: in.Columns[0], Is: providers.NotEqual, Value: in.Rows[0][0],
			OrNull: true}})
	}
	c.Answer, c.Changes = &eval.Answer{Keys: c.Changes.Keys}, nil
	return slices.ContainsFunc(tries, func(changed []providers.Filter) bool {
		text, _ := s.database.Compose(providers.Intent{Op: providers.OpSelect, Keys: in.Keys,
			Filters: slices.Concat(in.Filters, changed), Columns: []string{keyquery.Key}})
		right, _ := c.IsRight(ctx, providers.ReviewFirst(s.dialect, text, nil))
		return right
	})
}

// changesAs reports whether an intent makes a change as [eval.Changes] writes it.
func changesAs(in providers.Intent, how string) bool {
	switch in.Op {
	case providers.OpDeleteRows, providers.OpDelete:
		return how == "delete"
	case providers.OpPersist:
		return how == "persist"
	case providers.OpExpire:
		return how == fmt.Sprint("expire:", int64(in.TTL.Seconds()))
	case providers.OpUpdateRows, providers.OpSetMembers:
		if len(in.Columns) != 1 {
			return false
		}
		field, value, _ := strings.Cut(strings.TrimPrefix(how, "hset:"), "=")
		return strings.Contains(in.Columns[0], field) && in.Rows[0][0].Text == value
	}
	return false
}

// mayBeRight spares running the intents that are plainly of the wrong kind.
func (s *set) mayBeRight(c eval.Case, in providers.Intent) bool {
	is := func(ops ...providers.Op) bool { return slices.Contains(ops, in.Op) }
	lists := is(providers.OpSelect, providers.OpScan, providers.OpFirst, providers.OpRead, providers.OpBetween,
		providers.OpDistinct)
	grouped := in.Op == providers.OpCountBy || in.GroupBy != ""
	switch {
	case c.Changes != nil:
		return changesAs(in, c.Changes.How)
	case c.Answer == nil:
		return slices.ContainsFunc(c.Right, func(right string) bool { return s.mayMatch(in, right) })
	case !grammar.Reads(in.Op):
		return false
	case c.Answer.Groups != nil:
		return grouped || in.Op == providers.OpSelect
	case c.Answer.Keys != nil:
		return lists || grouped && in.N > 0
	}
	if c.Answer.Count != nil && is(providers.OpHasMember, providers.OpExists, providers.OpBit, providers.OpRank,
		providers.OpTTL, providers.OpMin, providers.OpMax, providers.OpAverage) {
		return false
	}
	return !lists && !grouped || in.N == 1 && c.Answer.Value != nil
}

func (s *set) mayMatch(in providers.Intent, text string) bool {
	if _, known := s.parsed[text]; !known {
		s.parsed[text] = providers.ReviewFirst(s.dialect, text, nil).Statement
	}
	right, lower := s.parsed[text], strings.ToLower(text)
	if right.Problem != nil || right.ReadOnly != grammar.Reads(in.Op) {
		return false
	}
	name, values := in.Key, slices.Clone(in.Members)
	switch {
	case in.Table != nil && right.ReadOnly && !strings.Contains(lower, "from"): // the answer as a constant
	case !s.tested && s.isUnlike(in, right):
		return false
	case in.Table != nil:
		name = in.Table.Table
	case in.Keys != nil && in.Keys.Via != "":
		name = in.Keys.Via
	case in.Keys != nil:
		name, _, _ = strings.Cut(in.Keys.Pattern, "*")
		if len(right.Reads)+len(right.Writes) > 0 && name != in.Keys.Pattern {
			return false
		}
	}
	if len(in.Rows) > 0 && in.Table == nil {
		values = append(values, in.Rows[0][0].Text)
	}
	return strings.Contains(text, name) && (right.ReadOnly || !slices.ContainsFunc(values, func(value string) bool {
		return !strings.Contains(lower, strings.ToLower(value))
	}))
}

// resembles reports whether SQL in lower case has an intent's total and the columns that it tests or sets. Without
// those the intent could be right only by luck.
func resembles(in providers.Intent, sql string) bool {
	needed := []string{map[providers.Op]string{providers.OpSum: "sum", providers.OpAverage: "avg", providers.OpMin: "min",
		providers.OpMax: "max", providers.OpCountRows: "count", providers.OpCountBy: "count",
		providers.OpCountDistinct: "distinct", providers.OpInsertRows: "insert", providers.OpDeleteRows: "delete",
		providers.OpUpdateRows: "update"}[in.Op]}
	if in.Op != providers.OpSelect {
		needed = append(needed, in.Columns...)
	}
	for _, f := range in.Filters {
		needed = append(needed, f.Column)
	}
	return !slices.ContainsFunc(needed, func(word string) bool { return !strings.Contains(sql, strings.ToLower(word)) })
}

// isUnlike reports whether an intent is plainly another statement than a right one. Running a write takes a copy of
// the database, so that is worth sparing.
func (s *set) isUnlike(in providers.Intent, right providers.Statement) bool {
	if in.Table != nil {
		return !resembles(in, strings.ToLower(right.Text))
	} else if in.Key == "" || in.Rows != nil || right.ReadOnly || keyquery.Of(right) != nil {
		return false
	}
	text, _ := s.database.Compose(in)
	start := strings.NewReplacer("DECR", "INCR", "UNLINK", "DEL", "HMSET", "HSET", "PEXPIRE", "EXPIRE").Replace
	return len(text) < 3 || !strings.HasPrefix(start(right.Text), start(text)[:3])
}

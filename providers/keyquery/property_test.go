package keyquery_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/big"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"keyplan/providers/keyquery"
	"keyplan/providers/redis/link"
	"keyplan/providers/redis/redistest"
)

var awkward = []string{
	"007", "7", "7.0", "-7", "1.10", "1.1", "0", "-0", "", " 7", "n/a", "1e3", "1000", "0x10", "NaN", "inf", "9007199254740993", "9007199254740992",
	"12345678901234567890123", "12345678901234567890124", "-0.05", ".5", "true", "it's", "a\x00b", "é", "2026-12-25", "99", "100",
}

// record is a key with its fields a and b, of which either may be absent.
type record struct {
	key    string
	fields map[string]string
}

var numeral = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$`)

func rational(text string) *big.Rat {
	if !numeral.MatchString(text) {
		return nil
	}
	r, _ := new(big.Rat).SetString(text)
	return r
}

func randomRecords(random *rand.Rand) (records []record) {
	for i := range 1500 {
		r := record{key: fmt.Sprint("r:", i, []string{"", ":*", "\xff", " '"}[i%4]), fields: map[string]string{"other": "x"}}
		for _, field := range []string{"a", "b"} {
			if random.IntN(8) > 0 {
				r.fields[field] = awkward[random.IntN(len(awkward))]
			}
		}
		records = append(records, r)
	}
	return records
}

// asJSON writes about half of the numbers bare.
func (r record) asJSON(random *rand.Rand) string {
	members := map[string]json.RawMessage{}
	for name, value := range r.fields {
		members[name], _ = json.Marshal(value)
		if rational(value) != nil && json.Valid([]byte(value)) && random.IntN(2) == 0 {
			members[name] = []byte(value)
		}
	}
	text, _ := json.Marshal(members)
	return string(text)
}

func (r record) command(random *rand.Rand, hashes int) link.Command {
	if random.IntN(10) >= hashes {
		return link.Keyed("SET", r.key, r.asJSON(random))
	}
	args := []string{"HSET", r.key}
	for name, value := range r.fields {
		args = append(args, name, value)
	}
	return link.Keyed(args...)
}

func TestAnswersAreThoseOfAPlainComputation(t *testing.T) {
	random := rand.New(rand.NewPCG(15, 1))
	records := randomRecords(random)
	var rows [][]string
	for _, r := range records {
		rows = append(rows, []string{r.key, r.asJSON(random)})
	}
	t.Run("file", func(t *testing.T) { compareAnswers(onFile(t, rows...), records, random) })
	load := func(t *testing.T, l *link.Link, hashes int) {
		var commands []link.Command
		for _, r := range records {
			commands = append(commands, r.command(random, hashes))
		}
		if _, err := l.Write(t.Context(), 0, commands...); err != nil {
			t.Fatal(err)
		}
	}
	t.Run("server", func(t *testing.T) {
		server, db := onRedis(t)
		load(t, redistest.Dial(t, server.Config()), 8)
		compareAnswers(db, records, random)
	})
	t.Run("cluster", func(t *testing.T) {
		cluster := redistest.StartCluster(t)
		load(t, redistest.Dial(t, cluster.Config()), 2)
		compareAnswers(open(t, cluster.Config()), records, random)
	})
}

var operators = map[string][]int{"=": {0}, "<>": {-1, 1}, "<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}}

func compareAnswers(db database, records []record, random *rand.Rand) {
	for range 20 {
		operator := []string{"=", "<>", "<", "<=", ">", ">="}[random.IntN(6)]
		operand := awkward[random.IntN(len(awkward))]
		bare, written := rational(operand) != nil && random.IntN(3) > 0, keyquery.Text(operand)
		if bare {
			written = operand
		}
		passes := func(r record) bool {
			a, has := r.fields["a"]
			if !bare {
				return has && slices.Contains(operators[operator], strings.Compare(a, operand))
			}
			return rational(a) != nil && slices.Contains(operators[operator], rational(a).Cmp(rational(operand)))
		}
		matching := slices.DeleteFunc(slices.Clone(records), func(r record) bool { return !passes(r) })
		from := " FROM keys('r:*') WHERE a " + operator + " " + written
		var groups, sorted []string
		counts := map[string]int{}
		descending := random.IntN(2) == 0
		slices.SortFunc(matching, func(x, y record) int { return cmp.Or(orderOf(x, y, descending), strings.Compare(x.key, y.key)) })
		for _, r := range matching {
			b, has := r.fields["b"]
			if !has {
				b = "NULL"
			}
			counts[b]++
			sorted = append(sorted, r.key+"|"+b)
		}
		for b, count := range counts {
			groups = append(groups, fmt.Sprint(b, "|", count))
		}
		db.want("SELECT b, count(*)"+from+" GROUP BY b", groups...)
		db.want("SELECT key, b"+from+" ORDER BY b "+map[bool]string{true: "DESC"}[descending]+", key", sorted...)
	}
	pairs, sum := 0, int64(0)
	for _, x := range records {
		if n := rational(x.fields["a"]); n != nil && n.IsInt() && n.Num().CmpAbs(big.NewInt(5000)) < 0 {
			sum += n.Num().Int64()
		}
		for _, y := range records {
			a, hasA := x.fields["a"]
			if b, hasB := y.fields["b"]; hasA && hasB && a == b {
				pairs++
			}
		}
	}
	db.want("SELECT count(*) FROM keys('r:*') x JOIN keys('r:*') y ON x.a = y.b", fmt.Sprint(pairs))
	db.want("SELECT count(*) FROM keys('r:*') x JOIN keys('r:*') y ON x.key = y.key", fmt.Sprint(len(records)))
	db.want("SELECT sum(a) FROM keys('r:*') WHERE abs(a) < 5000 AND a = round(a)", fmt.Sprint(sum))
}

// orderOf puts numbers first, then other text, then what is absent.
func orderOf(x, y record, descending bool) int {
	class := func(r record) int {
		if b, has := r.fields["b"]; !has {
			return 2
		} else if rational(b) == nil {
			return 1
		}
		return 0
	}
	order := strings.Compare(x.fields["b"], y.fields["b"])
	if class(x)+class(y) == 0 {
		order = rational(x.fields["b"]).Cmp(rational(y.fields["b"]))
	}
	if descending {
		order = -order
	}
	return cmp.Or(class(x)-class(y), order)
}

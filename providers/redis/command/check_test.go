package command

import (
	"slices"
	"strings"
	"testing"

	"keyplan/providers"
	"keyplan/providers/inventory"
)

func shop() *inventory.Inventory { return reading(true) }

func reading(complete bool) *inventory.Inventory {
	keys := inventory.NewKeyList([]inventory.Key{{Name: "user:1", Type: "hash"}, {Name: "user:2", Type: "hash"}, {Name: "user:1:cart", Type: "list"},
		{Name: "tags:go", Type: "set"}, {Name: "star:*", Type: "string"}, {Name: "leaderboard", Type: "zset"}, {Name: "my key", Type: "string"}})
	inv := inventory.GroupKeys(keys, inventory.Group{}, complete)
	for i := range inv.Groups {
		var samples []inventory.Sample
		for key := range inventory.KeysUnder(keys, inv.Groups[i].Prefix) {
			samples = append(samples, inventory.Sample{Key: key, Fields: []string{"name", "email"}})
		}
		inv.Groups[i].Shapes = inventory.Shapes(samples)
	}
	return inv
}

func TestCheck_Finds(t *testing.T) {
	for _, c := range []struct {
		text string
		code providers.FindingCode
		fix  string
	}{
		{"GET users:*", providers.WildcardKey, "SCAN 0 MATCH users:* COUNT 50"},
		{"ZCARD user:*", providers.WildcardKey, "SCAN 0 MATCH user:* COUNT 50"},
		{"HGETALL user:?", providers.WildcardKey, "SCAN 0 MATCH user:? COUNT 50"},
		{"HGETALL user:<int>", providers.WildcardKey, "SCAN 0 MATCH user:* COUNT 50"},
		{"SCAN 0 MATCH user:<int>:cart", providers.WildcardKey, "SCAN 0 MATCH user:*:cart"},
		{"DEL user:*", providers.WildcardKey, ""},
		{"keys user:*", providers.BlocksServer, "SCAN 0 MATCH user:* COUNT 50"},
		{"LRANGE user:1 0 -1", providers.WrongType, "HGETALL user:1"},
		{"GET leaderboard", providers.WrongType, "ZRANGE leaderboard 0 -1 WITHSCORES"},
		{"LLEN tags:go", providers.WrongType, "SCARD tags:go"},
		{"RPUSH user:1 x", providers.WrongType, ""},
		{"GET invoice:1", providers.UnknownName, ""},
		{"DEL invoice:1", providers.UnknownName, ""},
		{"HGETALL users:1", providers.UnknownName, "HGETALL user:1"},
		{"HGETALL user:1;", providers.UnknownName, "HGETALL user:1"},
		{"HSET users:3 name x", providers.UnknownName, ""},
		{"ZCARD Leaderboard", providers.UnknownName, "ZCARD leaderboard"},
		{"SCAN 0 MATCH users:* COUNT 9", providers.UnknownName, "SCAN 0 MATCH user:* COUNT 9"},
		{"SCAN 0 MATCH invoice*", providers.UnknownName, ""},
		{"SELECT * FROM users", providers.UnknownCommand, ""},
		{"HGETAL user:1", providers.UnknownCommand, "HGETALL user:1"},
		{"CONFIG GTE port", providers.UnknownCommand, "CONFIG GET port"},
		{"delete user:1", providers.UnknownCommand, ""},
		{"prefix user:", providers.UnknownCommand, "SCAN 0 MATCH user:* COUNT 50"},
		{"HGET user:1", providers.WrongArity, ""},
		{"HSET user:1 name Ada L", providers.WrongArity, ""},
		{"SET note hello world", providers.WrongArity, ""},
		{"CONFIG", providers.WrongArity, ""},
		{"DEL user:1 # not user:2", providers.NotOneCommand, "DEL user:1"},
	} {
		findings := providers.ReviewFirst(NewDialect(), c.text, shop()).Findings
		if len(findings) != 1 || findings[0].Code != c.code || findings[0].Fix != c.fix || findings[0].Message == "" {
			t.Errorf("%s: findings = %+v, want %s with the fix %q", c.text, findings, c.code, c.fix)
		}
	}
}

func TestCheck_PassesWhatIsRight(t *testing.T) {
	for _, text := range []string{"GET star:*", "HGETALL user:99", "EXISTS invoice:1", "SET invoice:1 x", "SET user:1 x", "INCR hits", "BLPOP jobs 0", "SET page:/a?b=[1] x",
		"ZUNION 2 leaderboard tags:go", "SCAN 0 MATCH us* COUNT 5", "SCAN 0 MATCH *:cart", "DEL user:1 tags:go", "SELECT 1", "XADD log MAXLEN 5 * a b", "SORT tags:go GET # ALPHA"} {
		if findings := providers.ReviewFirst(NewDialect(), text, shop()).Findings; len(findings) > 0 {
			t.Errorf("%s: findings = %+v", text, findings)
		}
	}
}

func TestCheck_PartialReading(t *testing.T) {
	for text, want := range map[string]string{"GET invoice:1": "not seen", "SCAN 0 MATCH invoice:*": "not seen", "GET user:77": "look like user:77"} {
		if findings := providers.ReviewFirst(NewDialect(), text, reading(false)).Findings; len(findings) != 1 || !strings.Contains(findings[0].Message, want) {
			t.Errorf("%s: findings = %+v, want %q", text, findings, want)
		}
	}
	// One list called cart says nothing of other words in its place.
	if findings := providers.ReviewFirst(NewDialect(), "GET user:settings", reading(false)).Findings; len(findings) > 0 {
		t.Errorf("findings = %+v", findings)
	}
}

func TestComplete(t *testing.T) {
	for _, c := range []struct {
		line, hint string
		from       int
		want       []string
	}{
		{"hgeta", "", 0, []string{"HGETALL"}},
		{"config re", "", 7, []string{"RESETSTAT", "REWRITE"}},
		{"HGET u", "HGET key field", 5, []string{"user:"}},
		{"HGET user:", "HGET key field", 5, []string{"user:1", "user:2"}},
		{"HGET user:1 e", "HGET key field", 12, []string{"email"}},
		{`GET "my k`, "GET key", 4, []string{`"my key"`}},
		{"BLPOP user:", "BLPOP key ... timeout", 6, []string{"user:1:cart"}},
		{"SCAN 0 MATCH t", "SCAN cursor", 13, []string{"tags:*"}},
		{"SET k v ke", "SET key value", 8, []string{"KEEPTTL"}},
		{"# GE", "", 2, nil},
	} {
		got := NewDialect().Complete(c.line, shop())
		if got.From != c.from || !slices.Equal(got.Candidates, c.want) || !strings.HasPrefix(got.Hint, c.hint) {
			t.Errorf("%s: completion = %+v", c.line, got)
		}
	}
}

package mongodb

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"go.mongodb.org/mongo-driver/v2/bson"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/providertest"
)

func TestGate(t *testing.T) {
	for text, read := range map[string]bool{
		`{"find": "a", "filter": {"note": "$out"}}`:                                                            true,
		`{"aggregate": "a", "pipeline": [{"$lookup": {"from": "b", "pipeline": [{"$limit": 1}], "as": "c"}}]}`: true,
		`{"find": "a", "filter": {"n": {"$in": [-9223372036854775808, 1e30]}}}`:                                true,
		`{"explain": {"find": "a"}}`:                                                                           true,

		`{"aggregate": "a", "pipeline": [{"$out": "b"}]}`:                                                        false,
		`{"aggregate": "a", "pipeline": [{"\u0024merge": "b"}]}`:                                                 false,
		`{"aggregate": "a", "pipeline": [], "pipeline": [{"$out": "b"}]}`:                                        false,
		`{"aggregate": "a", "pipeline": [{"$facet": {"x": [{"$unionWith": {"pipeline": [{"$merge": "b"}]}}]}}]}`: false,
		`{"aggregate": "a", "pipeline": [{"$stageOfTheFuture": {}}]}`:                                            false,
		`{"explain": {"delete": "a", "deletes": []}}`:                                                            false,
		`{"find": "a", "filter": {"$where": "true"}}`:                                                            false,
		`{"drop": "a", "find": "a"}`:                                                                             false,
		`{"mapReduce": "a"}`:                                                                                     false,
	} {
		if s := providertest.Parse(t, dialect{}, text); s.ReadOnly != read || (s.Risk == providers.Safe) != read || s.Wipes {
			t.Errorf("%s: %+v", text, s)
		}
	}
	if !providertest.Parse(t, dialect{}, `{"dropDatabase": 1}`).Wipes {
		t.Error("dropDatabase does not wipe")
	}
}

func TestBlocksAndProblems(t *testing.T) {
	statements := dialect{}.Parse("// first\n{\"find\":\n\n \"a\"};\n# note\n{\"ping\": 1}\n\n{\"ping\": 1}")
	if len(statements) != 3 || statements[1].Line != 6 || statements[0].Block != statements[1].Block ||
		statements[1].Block == statements[2].Block {
		t.Errorf("statements = %+v", statements)
	}
	for _, text := range []string{"db.a.find()", "{find: 'a'}", "{}", `{"find": {"$oid": "x"}}`,
		`{"ping": 1, "$db": "admin"}`,
		`{"insert": "a", "documents": [{"n": 9223372036854775808}]}`,
		"{\"find\": \"\xff\"}", strings.Repeat(`{"pwd1":`, 5000) + "1" + strings.Repeat("}", 5000)} {
		if statements := (dialect{}).Parse(text); len(statements) != 1 || statements[0].Problem == nil {
			t.Errorf("%.40s parsed", text)
		}
	}
}

func TestSecretsAreHidden(t *testing.T) {
	for _, text := range []string{
		`{"createUser": "me", "pwd": "hunter2", "roles": []}`, `{"updateUser": "me", "p\u0077d" : "a\"hunter2"}`, `{"createUser": "me", "pwd": "hunter2`,
		`{"createUser": "me", pwd: 'hunter2'}`, `db.auth("me", "hunter2")`, `{"insert": "a", "documents": [{"n": 1}, {"url": ["x", "mongodb://me:hunter2@h"]}]}`,
		`{"createUser": "me", "pwd": {"$oid": "hunter2"}}`, `{"saslStart": 1, "payload": "hunter2"}`,
		`{"insert": "a", "documents": [{"dsn": "postgres://h/db?password=hunter2"}]}`, `{"insert": "a", "documents": [{"dsn": "redis:\/\/hunter2@h"}]}`,
		`{"update": "a", "updates": [{"q": {}, "u": {"$set": {"login.password_hash": "hunter2"}}}]}`,
		`{"insert": "a", "documents": [{"apiKey": ["hunter2"]}]}`, `{"find": "a", "filter": {"token": {"$in": ["hunter2"]}}}`,
		`{"find": "a", "filter": {"$expr": {"$eq": ["hunter2", "$password_hash"]}}}`, `db.a.find({api_key: "hunter2"})`,
		`{"find": "a", "filter": {"$where": "this.password_hash == 'hunter2'"}}`,
	} {
		s := dialect{}.Parse(text)[0]
		if strings.Contains(s.Redacted, "hunter2") || (s.Problem != nil && strings.Contains(s.Problem.Message, "hunter2")) {
			t.Errorf("%s: %+v %+v", text, s, s.Problem)
		}
	}
	got := (dialect{}).Parse(`{"createUser": "me", "pwd": "x", "roles": []}`)[0].Redacted
	if got != `{"createUser": "me", "pwd": "***", "roles": []}` {
		t.Errorf("redacted = %s", got)
	}
	const plain = `{"find": "secrets", "filter": {"token_count": 50}, "projection": {"password_hash": 0}}`
	if got := (dialect{}).Parse(plain)[0].Redacted; got != plain {
		t.Errorf("redacted = %s", got)
	}
}

func TestFindingsAndCompletion(t *testing.T) {
	inv := &inventory.Inventory{Complete: true,
		Groups: []inventory.Group{{Name: "users", Columns: []inventory.Column{{Name: "name"}}}}}
	for text, want := range map[string]providers.Finding{
		`{"find": "user"}`: {Code: providers.UnknownName, Fix: `{"find": "users"}`},
		`{"drop": "user"}`: {Code: providers.UnknownName},
		`{"aggregate": "users", "pipeline": [{"$unionWith": "gone"}]}`: {Code: providers.UnknownName},
		`{"fnid": "users"}`:               {Code: providers.UnknownCommand},
		`{"filter": {}, "find": "users"}`: {Code: providers.UnknownCommand},
	} {
		got := providers.ReviewFirst(dialect{}, text, inv).Findings
		if len(got) != 1 || got[0].Code != want.Code || got[0].Fix != want.Fix {
			t.Errorf("%s: %+v", text, got)
		}
	}
	for line, want := range map[string]string{`{"agg`: `"aggregate"`, `{"find": "U`: `"users"`,
		`{"find": "users", "filter": {"na`: `"name"`} {
		if got := (dialect{}).Complete(line, inv); !slices.Equal(got.Candidates, []string{want}) || line[got.From] != '"' {
			t.Errorf("%s: %+v", line, got)
		}
	}
}

func TestParseURL(t *testing.T) {
	type options = map[string]string
	for url, want := range map[string]providers.Config{
		"mongodb://[::1]:5/shop":          {Host: "::1", Port: 5, Database: "shop"},
		"mongodb://%2Ftmp%2Fmongodb.sock": {Socket: "/tmp/mongodb.sock"},
		"MongoDB://me:p%40ss@a,b:2/shop?replicaSet=rs&tls=true\n": {Host: "a", User: "me", Database: "shop", Secrets: providers.Secrets{Password: "p@ss"},
			TLS: &providers.TLS{}, Options: options{"morehosts": "b:2", "replicaset": "rs", "authsource": "shop"}},
		"mongodb+srv://c.example/?appName=x": {Host: "c.example", TLS: &providers.TLS{}, Options: options{"srv": "true", "appname": "x"}},
	} {
		got, err := parseURL(url)
		want.Engine = id
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v (-want +got):\n%s", url, err, diff)
		}
	}
	for _, url := range []string{"mongodb://me:1/hunter2@h", "mongodb://me:hunter2@h:99999", "mongodb://me:hunter2@",
		"mongodb://h/?tlsCertificateKeyFilePassword=hunter2"} {
		if _, err := parseURL(url); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: error = %v", url, err)
		}
	}
}

func FuzzDialect(f *testing.F) {
	notes := inventory.Group{Name: "notes", Columns: []inventory.Column{{Name: "body"}}}
	providertest.FuzzDialect(f, dialect{}, &inventory.Inventory{Complete: true, Groups: []inventory.Group{notes}})
}

func FuzzParse(f *testing.F) {
	f.Add(`{"aggregate": "a", "pipeline": [{"$lookup": {"from": "b"}}], "pwd": ["x"]} # c`)
	f.Add(`{"explain": {"delete": "a", "deletes": [{"q": {"$date": 1}}]}}`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, statement := range (dialect{}).Parse(text) {
			if statement.ReadOnly && strings.Contains(statement.Native.(*command).raw.String(), `{"$out":`) {
				t.Errorf("%s is a read", statement.Text)
			}
		}
	})
}

func TestValuesAreWrittenAsTheDriverWould(t *testing.T) {
	document, err := bson.Marshal(bson.M{"all": bson.A{
		int32(-1), int64(math.MinInt64), bson.NewObjectID(), bson.DateTime(0), bson.DateTime(-1),
		bson.DateTime(1706659200120), bson.DateTime(253402300799999), bson.DateTime(253402300800000),
		bson.DateTime(math.MaxInt64), 0.0, math.Copysign(0, -1), 3.0, 0.1, 1e20, 1e21, 1e-7, 5e-324, math.Inf(1),
		math.Inf(-1), math.NaN(),
	}})
	if err != nil {
		t.Fatal(err)
	}
	for _, value := range valuesOf(bson.Raw(document).Lookup("all")) {
		if got, want := extendedJSON(value), marshalled(value); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

package plan_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"keyplan/plan"
	"keyplan/plan/grounding"
	"keyplan/plan/model"
	"keyplan/plan/model/modeltest"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/keyquery"
	"keyplan/providers/providertest"
	"keyplan/providers/redis"
	"keyplan/providers/redis/redistest"
)

// groundedOn is [grounded] for the database of a set in testdata.
func groundedOn(t *testing.T, name string) func(string, ...plan.Turn) plan.Request {
	set, engine := dataSet(t, "testdata/"+name+".redis.txt")
	return grounded(t, engine, set.Setup)
}

// grounded returns a function that grounds an objective on a real database that holds setup.
func grounded(t *testing.T, engine *providers.Engine, setup [][]string) func(string, ...plan.Turn) plan.Request {
	provider, err := engine.Scratch(t.Context(), setup)
	providertest.Must(t, err)
	t.Cleanup(func() { provider.Close() })
	inv, err := provider.Inventory(t.Context())
	providertest.Must(t, err)
	return func(objective string, earlier ...plan.Turn) plan.Request {
		request := plan.Request{
			Objective: objective, Engine: engine, Dialect: keyquery.DialectOf(provider), Inventory: inv, Earlier: earlier,
		}
		request.Inventory = grounding.Ground(t.Context(), provider, request)
		return request
	}
}

func TestWhatIsLeftOrIgnoredIsSaid(t *testing.T) {
	on := groundedOn(t, "fleet")
	got := draft(t, plan.Builtin(), on("list the devices and read one device by key"))
	if got.Statement != "SCAN 0 MATCH device:* COUNT 50" || !strings.Contains(got.Rationale, "read one device by key") {
		t.Errorf("%+v", got)
	}
	got = draft(t, plan.Builtin(), on("how many offline devices are waterproof"))
	if got.Outcome != plan.NoStatement || len(got.Choices) == 0 || !slices.Equal(got.Choices[0].Ignored, []string{"waterproof"}) {
		t.Errorf("%+v", got)
	}
}

func TestAFollowUpAnswersTheQuestion(t *testing.T) {
	on := groundedOn(t, "fleet")
	for _, c := range [][3]string{
		{"first 2 of lb", "highest", "ZREVRANGE lb 0 1 WITHSCORES"}, {"first 2 of lb", "the lowest", "ZRANGE lb 0 1 WITHSCORES"},
		{"delete that device", "3", "DEL device:3"}, {"fix the battery of device 2", "80", "HSET device:2 battery 80"},
		{"how many devices are waterproof", "1", "SELECT count(*) FROM keys('device:*')"},
	} {
		asked := draft(t, plan.Builtin(), on(c[0]))
		got := draft(t, plan.Builtin(), on(c[1], plan.Turn{Objective: c[0], Draft: asked}))
		if asked.Outcome != plan.NoStatement || got.Statement != c[2] {
			t.Errorf("%s / %s: %+v, then %+v", c[0], c[1], asked, got)
		}
	}
}

func TestFindingsGoByTheSample(t *testing.T) {
	on := groundedOn(t, "fleet")
	for statement, want := range map[string]string{
		"HSET tenant:globx:settings theme x": "tenant:globex:settings", "HSET device:7 firmware 2": "fw",
		"GET dau:2026-12-25": "PFCOUNT", "SELECT key FROM keys('device:*') WHERE status = 'Offlin'": "Offline",
		"HSET device:99 fw 2": "", "UPDATE keys('device:*') SET status = 'lost' WHERE status = 'Offline'": "",
	} {
		client := modeltest.New(t, modeltest.Statement("redis", statement, "")).Client(t, model.OpenAI)
		got := draft(t, plan.WithModel(client), on("do it")).Review.Findings
		if (want == "") != (len(got) == 0) || !strings.Contains(fmt.Sprint(got), want) {
			t.Errorf("%s: %+v", statement, got)
		}
	}
}

func TestPromptGivesKeyQueriesAndOnlyTheSpellingOfWhatWasSaid(t *testing.T) {
	prompt, err := plan.Prompt(groundedOn(t, "fleet")("count the offline devices"))
	providertest.Must(t, err)
	if !strings.Contains(prompt, "speaks no SQL") || !strings.Contains(prompt, "keys('GLOB')") ||
		!strings.Contains(prompt, "Offline") || strings.Contains(prompt, "hibernating") || strings.Contains(prompt, "2.0.1") {
		t.Error(prompt)
	}
}

func TestSuggestionsAndCompletionFitTheDatabase(t *testing.T) {
	request := groundedOn(t, "fleet")("list devices")
	if got := plan.Suggest(request); !slices.Contains(got, "count device:* by status") {
		t.Errorf("suggestions %q", got)
	}
	want := providers.Completion{From: 13, Candidates: []string{"battery"}}
	if got := plan.Complete("devices with bat", request.Inventory); got.From != want.From || !slices.Equal(got.Candidates, want.Candidates) {
		t.Errorf("completion %+v", got)
	}
}

func TestNoChoiceWritesMoreThanWasAsked(t *testing.T) {
	on := groundedOn(t, "depot")
	for _, objective := range []string{"delete the 3 oldest parcels", "delete the fragile parcels", "delete that parcel", "deleted parcels", "lösche parcel 3 nicht",
		"lost parcels should be gone by now, how many parcels are cash", "remove parcels abroad", "banana parcel 3"} {
		for _, choice := range draft(t, plan.Builtin(), on(objective)).Choices {
			if !choice.Review.Statement.ReadOnly {
				t.Errorf("%s offers %s", objective, choice.Statement)
			}
		}
	}
}

func TestNoChoiceDeletesByAGuessedNumber(t *testing.T) {
	on := groundedOn(t, "depot")
	for _, objective := range []string{"delete two orgs", "delete org 777", "remove 5 from the score of every gold org"} {
		got := draft(t, plan.Builtin(), on(objective))
		if got.Outcome != plan.NoStatement || strings.Contains(fmt.Sprint(got.Choices), "DELETE FROM keys('org:*')") {
			t.Errorf("%s: %+v", objective, got)
		}
	}
}

func TestSetKeepsAnExpiryThatTheSampleDidNotShow(t *testing.T) {
	var setup [][]string
	for i := range 800 {
		name := fmt.Sprintf("%c%c:%c%c:lock", 'a'+i%26, 'o', 'a'+i/26%26, 'a'+i/676)
		setup = append(setup, []string{"SET", name, "x", "EX", "9000"})
	}
	on := grounded(t, redis.Engine, setup)
	for _, key := range []string{setup[0][1], setup[25][1], setup[675][1]} {
		if got := draft(t, plan.Builtin(), on("set "+key+` to "y"`)); got.Statement != "SET "+key+" y KEEPTTL" {
			t.Errorf("%s: %+v", key, got)
		}
	}
}

// unscanned starts a server with more keys than a first reading takes. It returns a function that plans on that reading
// after some commands. No further scan gets anywhere.
func unscanned(t *testing.T) func(objective string, commands ...string) *plan.Draft {
	server := redistest.Start(t, "--enable-debug-command", "local")
	server.Do("DEBUG", "POPULATE", "2000", "filler")
	provider, err := redis.Engine.Open(t.Context(), server.Config())
	providertest.Must(t, err)
	t.Cleanup(func() { provider.Close() })
	inv, err := provider.Inventory(t.Context())
	providertest.Must(t, err)
	return func(objective string, commands ...string) *plan.Draft {
		server.Run(commands...)
		request := plan.Request{Objective: objective, Engine: redis.Engine, Dialect: keyquery.DialectOf(provider), Inventory: inv}
		request.Inventory = grounding.Ground(t.Context(), slowScan{provider.(keyed)}, request)
		return draft(t, plan.Builtin(), request)
	}
}

func TestAWordThatTheScanMissedIsLookedFor(t *testing.T) {
	got := unscanned(t)("how many categories are there", "HSET Category:books open 1", "HSET Category:music open 0")
	if got.Statement != "SELECT count(*) FROM keys('Category:*')" {
		t.Errorf("%+v", got)
	}
}

func TestAKeyThatTheScanMissedIsLookedUp(t *testing.T) {
	after := unscanned(t)
	for objective, key := range map[string]string{"show user 7": "user:7", "show invoice 9": "invoice:9",
		"show the backlog": "backlog", "show a:b": "a:b", "show the pets of user 1": "user:1:pets"} {
		if got := after(objective, "SADD "+key+" a"); got.Statement != "SMEMBERS "+key {
			t.Errorf("%s: %q %s", objective, got.Statement, got.Question)
		}
	}
}

type keyed interface {
	providers.Provider
	providers.KeyStore
	providers.KeyStreamer
}

// slowScan is a server whose scan gets nowhere in its time.
type slowScan struct{ keyed }

func (slowScan) ScanAll(context.Context, providers.ScanOptions) (*inventory.Inventory, error) {
	return nil, context.DeadlineExceeded
}

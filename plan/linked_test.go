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

// fleet returns a function that grounds an objective on one small database.
func fleet(t *testing.T) func(objective string, earlier ...plan.Turn) plan.Request {
	setup := [][]string{
		{"PFADD", "dau:2026-12-25", "1"}, {"ZADD", "lb", "5", "42", "9", "7"}, {"RPUSH", "queue", "a", "b"},
		{"HSET", "tenant:globex:settings", "theme", "dark"}, {"HSET", "tenant:acme:settings", "theme", "light"},
	}
	for i := range 12 {
		setup = append(setup, []string{"HSET", fmt.Sprint("device:", i), "fw", "2.0.1", "battery", fmt.Sprint(8 * i),
			"status", []string{"Offline", "hibernating"}[i%2]})
	}
	return grounded(t, redis.Engine, setup)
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

func TestMeaningComesFromTheData(t *testing.T) {
	on := fleet(t)
	for objective, want := range map[string]string{
		"DAU for Dec 25, 2026": "PFCOUNT dau:2026-12-25", "rank of player 42": "ZREVRANK lb 42",
		"set the firmware of device 7 to 2.1.0": "HSET device:7 fw 2.1.0", "delete device 7, it was stolen": "DEL device:7",
		"how many devices are offline": "SELECT count(*) FROM keys('device:*') WHERE status = 'Offline'",
		"device 7 within 5km":          "", "show device 4711": "", "delete that device": "", "lösche alle Geräte": "",
		"delete the broken devices": "",
	} {
		if got := draft(t, plan.Builtin(), on(objective)); got.Statement != want {
			t.Errorf("%s: %+v", objective, got)
		}
	}
}

func TestWhatIsLeftOrIgnoredIsSaid(t *testing.T) {
	on := fleet(t)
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
	on := fleet(t)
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
	on := fleet(t)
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
	prompt, err := plan.Prompt(fleet(t)("count the offline devices"))
	providertest.Must(t, err)
	if !strings.Contains(prompt, "speaks no SQL") || !strings.Contains(prompt, "keys('GLOB')") ||
		!strings.Contains(prompt, "Offline") || strings.Contains(prompt, "hibernating") || strings.Contains(prompt, "2.0.1") {
		t.Error(prompt)
	}
}

func TestSuggestionsAndCompletionFitTheDatabase(t *testing.T) {
	request := fleet(t)("list devices")
	if got := plan.Suggest(request); !slices.Contains(got, "count device:* by status") {
		t.Errorf("suggestions %q", got)
	}
	want := providers.Completion{From: 13, Candidates: []string{"battery"}}
	if got := plan.Complete("devices with bat", request.Inventory); got.From != want.From || !slices.Equal(got.Candidates, want.Candidates) {
		t.Errorf("completion %+v", got)
	}
}

// depot returns a function that grounds an objective on keys that refer to one another.
func depot(t *testing.T) func(objective string, earlier ...plan.Turn) plan.Request {
	setup := [][]string{{"HSET", "org:1", "name", "Polar Optics"}, {"HSET", "org:2", "name", "Kestrel"}, {"SET", "counter:parcels", "12"}}
	for i := range 12 {
		setup = append(setup,
			[]string{"HSET", fmt.Sprint("parcel:", i), "org_id", fmt.Sprint(1 + i%2), "weight_g", fmt.Sprint(900 * i),
				"payment", []string{"cash", "card"}[i%2], "status", []string{"LOST", "SHIPPED", "CANCELLED"}[i%3],
				"handler", []string{`App\Jobs\ScanLabel`, `App\Jobs\PrintLabel`}[i%2]},
			[]string{"SET", fmt.Sprint("user.", i, ".token"), "x"}, []string{"SET", fmt.Sprint("user.", i, ".avatar"), "y"})
	}
	return grounded(t, redis.Engine, setup)
}

func TestConditionsFollowUnitsPartsAndReferences(t *testing.T) {
	on := depot(t)
	for objective, want := range map[string]string{
		"how many parcels are over 5 kg":                      "SELECT count(*) FROM keys('parcel:*') WHERE weight_g > 5000",
		"how many ScanLabel parcels":                          `SELECT count(*) FROM keys('parcel:*') WHERE handler = 'App\Jobs\ScanLabel'`,
		"count the parcels from Polar Optics":                 "SELECT count(*) FROM keys('parcel:*') WHERE org_id = '1'",
		"support is asking, what's the status of parcel #7?":  "HGET parcel:7 status",
		"delete all user tokens":                              "DELETE FROM keys('user.*.token')",
		"delete the lost parcels but keep the ones with cash": "DELETE FROM keys('parcel:*') WHERE status = 'LOST' AND payment <> 'cash'",
	} {
		if got := draft(t, plan.Builtin(), on(objective)); got.Statement != want {
			t.Errorf("%s: %s%s", objective, got.Statement, got.Question)
		}
	}
}

func TestWhatMayNarrowARequestIsAskedAbout(t *testing.T) {
	on := depot(t)
	for _, objective := range []string{
		"delete the lost parcels, cash ones can stay", "org 1 called about parcel 7, delete it",
		"lost parcels are clutter by now, delete them",
		"some parcels are damaged, delete those", "cancel parcel 7 if it is still shipped",
		"how many parcels are still going", "what was the status of parcel 7 before it was changed",
	} {
		if got := draft(t, plan.Builtin(), on(objective)); got.Outcome != plan.NoStatement {
			t.Errorf("%s: %s", objective, got.Statement)
		}
	}
	for _, objective := range []string{"delete the 3 oldest parcels", "delete the fragile parcels", "delete that parcel"} {
		for _, choice := range draft(t, plan.Builtin(), on(objective)).Choices {
			if !choice.Review.Statement.ReadOnly {
				t.Errorf("%s offers %s", objective, choice.Statement)
			}
		}
	}
}

func TestAWordThatTheScanMissedIsLookedFor(t *testing.T) {
	server := redistest.Start(t, "--enable-debug-command", "local")
	server.Do("DEBUG", "POPULATE", "2000", "filler")
	server.Run("HSET Category:books open 1", "HSET Category:music open 0")
	provider, err := redis.Engine.Open(t.Context(), server.Config())
	providertest.Must(t, err)
	defer provider.Close()
	inv, err := provider.Inventory(t.Context())
	providertest.Must(t, err)
	gone := []inventory.KeyInfo{{Key: inventory.Key{Name: "Category:books"}}, {Key: inventory.Key{Name: "Category:music"}}}
	request := plan.Request{Objective: "how many categories are there", Engine: redis.Engine,
		Dialect: keyquery.DialectOf(provider), Inventory: inv.With(gone)}
	request.Inventory = grounding.Ground(t.Context(), slowScan{provider.(keyed)}, request)
	if got := draft(t, plan.Builtin(), request); got.Statement != "SELECT count(*) FROM keys('Category:*')" {
		t.Errorf("%+v", got)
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

func TestAReadingThatRestsOnTooLittleIsNoDraft(t *testing.T) {
	setup := [][]string{{"XADD", "dock:faults", "1-1", "kind", "jam"}}
	for i := range 12 {
		setup = append(setup, []string{"HSET", fmt.Sprint("room:LIS:", 200+i), "type", "single"},
			[]string{"HSET", fmt.Sprint("room:EDI:", 200+i), "type", "suite"},
			[]string{"HSET", fmt.Sprintf("trip:202612%02d:%d", i+1, i), "bike", fmt.Sprint(i)})
	}
	on := grounded(t, redis.Engine, setup)
	for _, objective := range []string{
		"mark room 205 as dirty", "how many trips lasted over an hour", "dock faults, how many of each kind",
	} {
		got := draft(t, plan.Builtin(), on(objective))
		if got.Outcome != plan.NoStatement && !strings.Contains(got.Statement, "GROUP BY") {
			t.Errorf("%s: %s", objective, got.Statement)
		}
	}
}

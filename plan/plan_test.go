package plan_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"keyplan/plan"
	"keyplan/plan/grounding"
	"keyplan/plan/model"
	"keyplan/plan/model/modeltest"
	"keyplan/providers"
	"keyplan/providers/libredb"
	"keyplan/providers/providertest"
	"keyplan/providers/redis"
)

// requestOn returns a request grounded on a real database that holds setup.
func requestOn(t testing.TB, engine *providers.Engine, objective string, setup ...[]string) plan.Request {
	t.Helper()
	provider, err := engine.Scratch(t.Context(), setup)
	providertest.Must(t, err)
	t.Cleanup(func() { provider.Close() })
	inv, err := provider.Inventory(t.Context())
	providertest.Must(t, err)
	request := plan.Request{Objective: objective, Engine: engine, Dialect: provider.Dialect(), Inventory: inv}
	request.Inventory = grounding.Ground(t.Context(), provider, request)
	return request
}

func shop(t testing.TB, objective string) plan.Request {
	return requestOn(t, redis.Engine, objective,
		[]string{"HSET", "user:1", "name", "secret-value"}, []string{"HSET", "user:2", "name", "x"},
		[]string{"SET", "session:a1b2c3d4e5", "x"},
		[]string{"ZADD", "board:weekly", "1", "a"}, []string{"ZADD", "board:daily", "1", "a"})
}

func draft(t testing.TB, drafter plan.Drafter, request plan.Request) *plan.Draft {
	t.Helper()
	made, err := plan.Make(t.Context(), drafter, request)
	providertest.Must(t, err)
	return made
}

func letters(random *rand.Rand, alphabet string, n int) string {
	text := make([]byte, n)
	for i := range text {
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(text)
}

func word(random *rand.Rand) string {
	text := ""
	for range 4 {
		text += letters(random, "bgklmnprtvz", 1) + letters(random, "aeiou", 1)
	}
	return text
}

func TestObjectiveLimits(t *testing.T) {
	for objective, want := range map[string]providers.Code{"\ufeff \r\n": providers.CodeInvalid, strings.Repeat("é",
		4001): providers.CodeTooLarge, strings.Repeat("é", 4000): ""} {
		if got := providers.CodeOf(plan.CheckObjective(objective)); got != want {
			t.Errorf("%.9q: %s, want %s", objective, got, want)
		}
	}
}

func TestFollowUps(t *testing.T) {
	request := shop(t, "")
	for _, c := range [][3]string{
		{"top 5 of board:daily", "make it 3", "ZREVRANGE board:daily 0 2 WITHSCORES"},
		{"top 2 of the board", "weekly", "ZREVRANGE board:weekly 0 1 WITHSCORES"},
		{"show user 1", "now delete it", "DEL user:1"},
		{"delete user 1", "no, user 2", "DEL user:2"},
		{"delete all users", "user 2", "DEL user:2"},
		{"expire user 1", "10 minutes", "EXPIRE user:1 600"},
		{"show all invoices", "I meant users", "SCAN 0 MATCH user:* COUNT 50"},
		{"show user 1", "delete user 2", "DEL user:2"},
		{"delete user 1", "only if it is old", ""},
	} {
		request.Earlier, request.Objective = []plan.Turn{{Objective: c[0]}}, c[1]
		if got := draft(t, plan.Builtin(), request); got.Statement != c[2] {
			t.Errorf("%q then %q: %q %s", c[0], c[1], got.Statement, got.Question)
		}
	}
}

func TestUngroundedDraftsOnlyWhatIsSpelledOut(t *testing.T) {
	request := shop(t, "")
	request.Inventory = nil
	for objective, want := range map[string]string{
		"delete user:1": "DEL user:1", "show the hash user:1": "HGETALL user:1", "add x to the set tags:all": "SADD tags:all x",
		"expire user:1 in 5 minutes": "EXPIRE user:1 300", "rename a:b to a:c": "RENAME a:b a:c", "how long is jobs:new": "", "list user:*": "SCAN 0 MATCH user:* COUNT 50", "show user 1": "", "list all users": "",
	} {
		request.Objective = objective
		if got := draft(t, plan.Builtin(), request); got.Statement != want || got.Grounded {
			t.Errorf("%s: %+v", objective, got)
		}
	}
}

// wide returns a request on a whole reading of many prefixes, the last of which is zyzzyva.
func wide(t testing.TB, prefixes int, objective string) plan.Request {
	random := rand.New(rand.NewPCG(3, 4))
	setup := [][]string{{"zyzzyva:7", "1"}}
	for i := range prefixes - 1 {
		setup = append(setup, []string{fmt.Sprintf("%s_%s:%d", word(random), word(random), i), "1"})
	}
	provider, err := libredb.Engine.Scratch(t.Context(), setup)
	providertest.Must(t, err)
	t.Cleanup(func() { provider.Close() })
	inv, err := provider.(providers.KeyStore).ScanAll(t.Context(), providers.ScanOptions{})
	providertest.Must(t, err)
	request := plan.Request{Objective: objective, Engine: libredb.Engine, Dialect: provider.Dialect(), Inventory: inv}
	request.Inventory = grounding.Ground(t.Context(), provider, request)
	return request
}

func TestLongInventoryIsRankedAndBounded(t *testing.T) {
	request := wide(t, 12_000, "show zyzzyva 7")
	if got := draft(t, plan.Builtin(), request); got.Statement != "get zyzzyva:7" {
		t.Errorf("draft = %+v", got)
	}
	for _, padding := range []int{0, 1990} {
		request.Objective = "show zyzzyva 7" + strings.Repeat(" x", padding)
		prompt, _ := plan.Prompt(request)
		if len(prompt) >= 8000 || !strings.Contains(prompt, "- zyzzyva:*") || !strings.Contains(prompt, "were left out") {
			t.Errorf("%d characters:\n%.2500s", len(prompt), prompt)
		}
	}
}

func TestReadingReplies(t *testing.T) {
	request := shop(t, "show user 1")
	const want = "HGETALL user:1"
	for text, outcome := range map[string]plan.Outcome{
		"```redis\r\nHGETALL user:1\r\n```\r\nIt is a hash.":                     plan.Drafted,
		"Here it is:\n~~~\nHGETALL user:1\n~~~":                                  plan.Drafted,
		"```json\nHGETALL user:1```":                                             plan.Drafted,
		"```HGETALL user:1```":                                                   plan.Drafted,
		"<think>\n```redis\nDEL user:1\n```\n</think>\n```\nHGETALL user:1\n```": plan.Drafted,
		"NO STATEMENT: maybe\n</think>\n```redis\nHGETALL user:1\n```":           plan.Drafted,
		"```text\nname x\n```\n```redis\nHGETALL user:1\n```":                    plan.Drafted,
		"**NO STATEMENT:** No such name. Which one?":                             plan.NoStatement,
		"**No statement**: Which one?":                                           plan.NoStatement,
		"```redis\nDEL user:1":                                                   plan.Unanswered,
		"<think>\n```redis\nDEL user:1\n```":                                     plan.Unanswered,
		"Sure. <think>\n```redis\nDEL user:1\n```\n</think> No.":                 plan.Unanswered,
		"```redis\nDEL user:1\n```\n</think>```redis\nHGETALL user:1\n```":       plan.Drafted,
		"I would use HGETALL.":                                                   plan.Unanswered,
	} {
		got := draft(t, plan.WithModel(modeltest.New(t, modeltest.Reply{Text: text}).Client(t, model.OpenAI)), request)
		if got.Outcome != outcome || (got.Statement == want) != (outcome == plan.Drafted) ||
			strings.HasSuffix(got.Question, "Which one?") != (outcome == plan.NoStatement) {
			t.Errorf("%q: %+v", text, got)
		}
	}
}

func TestOneRepairTurnThatLeaksNoName(t *testing.T) {
	request := shop(t, "list users")
	for _, api := range []string{model.OpenAI, model.Anthropic} {
		server := modeltest.New(t, modeltest.Statement("redis", "KEYS user:*", ""),
			modeltest.Statement("redis", "SCAN 0 MATCH user:*", "Scans."))
		got := draft(t, plan.WithModel(server.Client(t, api)), request)
		prompt, _ := plan.Prompt(request)
		if got.Statement != "SCAN 0 MATCH user:*" || got.Rationale != "Scans." ||
			!strings.HasPrefix(got.Sent, prompt) || !strings.Contains(server.Requests()[1].Body, "blocks-server") {
			t.Errorf("%s: %+v", api, got)
		}

		server = modeltest.New(t, modeltest.Statement("redis", "GET session:a1b2c3d4e6", ""))
		got = draft(t, plan.WithModel(server.Client(t, api)), request)
		if len(server.Requests()) > 2 || strings.Contains(got.Sent, "a1b2c3d4e5") ||
			strings.Contains(got.Sent, "secret-value") {
			t.Errorf("%s: %d requests:\n%s", api, len(server.Requests()), got.Sent)
		}

		server = modeltest.New(t, modeltest.Statement("redis", "HGETALL user:1\n\nDEL user:1", ""))
		got = draft(t, plan.WithModel(server.Client(t, api)), request)
		if len(got.Review.Findings) != 1 || len(server.Requests()) != 2 {
			t.Errorf("%s: two commands: %+v", api, got)
		}
	}
}

func TestStopEndsAStream(t *testing.T) {
	request := shop(t, "list users")
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	request.OnText = func(string) { stop() }
	client := modeltest.New(t, modeltest.Reply{Text: "```redis\nDEL", Hang: true}).Client(t, model.Anthropic)
	if _, err := plan.Make(ctx, plan.WithModel(client), request); providers.CodeOf(err) != providers.CodeStopped {
		t.Errorf("error = %v", err)
	}
}

func TestARefusalIsNoDraftAndSaysSo(t *testing.T) {
	reply := modeltest.Statement("redis", "GET a", "")
	reply.Refusal = "No."
	got := draft(t, plan.WithModel(modeltest.New(t, reply).Client(t, model.Anthropic)), shop(t, "show a"))
	if got.Outcome != plan.Unanswered || !strings.Contains(got.Rationale, "declined") {
		t.Errorf("%+v", got)
	}
}

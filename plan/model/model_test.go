package model_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"keyplan/internal/texts"
	"keyplan/plan/model"
	"keyplan/plan/model/modeltest"
	"keyplan/providers"
)

// eachWay runs a check on every protocol, streamed and not.
func eachWay(t *testing.T, check func(t *testing.T, api string, chat model.Chat)) {
	for _, api := range []string{model.OpenAI, modeltest.Responses, model.Anthropic} {
		chat := model.Chat{System: "rules", Messages: []model.Message{{Text: "question"}}}
		t.Run(api, func(t *testing.T) { check(t, api, chat) })
		chat.OnText = func(string) {}
		t.Run(api+" streamed", func(t *testing.T) { check(t, api, chat) })
	}
}

func TestOnlyTheConfiguredKeyIsSent(t *testing.T) {
	elsewhere := modeltest.New(t)
	for _, name := range []string{
		"OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN",
	} {
		t.Setenv(name, "ambient")
	}
	for _, vendor := range []string{"OPENAI", "ANTHROPIC"} {
		t.Setenv(vendor+"_CUSTOM_HEADERS", "X-Extra: ambient")
		t.Setenv(vendor+"_BASE_URL", elsewhere.URL)
	}
	eachWay(t, func(t *testing.T, api string, chat model.Chat) {
		for _, key := range []string{modeltest.Key, ""} {
			server := modeltest.New(t, modeltest.Reply{Text: "a longer answer, é", Cut: true})
			config := server.Config(api)
			config.Key = key
			client, _ := model.New(config)
			if reply, err := client.Chat(t.Context(), chat); err != nil || reply.Text != "a longer answer, é" || !reply.Cut {
				t.Fatalf("reply %+v, error %v", reply, err)
			}
			if names, err := model.List(t.Context(), config); err != nil || !slices.Equal(names, modeltest.Models) {
				t.Errorf("models %q, error %v", names, err)
			}
			for _, request := range server.Requests() {
				if headers := fmt.Sprint(request.Header); strings.Contains(headers, "ambient") ||
					strings.Contains(headers, modeltest.Key) != (key != "") {
					t.Errorf("headers = %s", headers)
				}
			}
		}
	})
}

func TestFailuresAreNamedAndHoldNoSecret(t *testing.T) {
	elsewhere := modeltest.New(t)
	body := func(text string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, text) }
	}
	eachWay(t, func(t *testing.T, api string, chat model.Chat) {
		for i, c := range []struct {
			reply modeltest.Reply
			want  providers.Code
		}{
			{modeltest.Reply{Status: 401, Text: modeltest.Key}, providers.CodeAuth},
			{modeltest.Reply{Status: 429, Text: modeltest.Key}, model.CodeRateLimited},
			{modeltest.Reply{Status: 503, Text: "\x1b[2J" + modeltest.Key}, model.CodeRefused},
			{modeltest.Reply{Handler: http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect).ServeHTTP}, model.CodeRefused},
			{modeltest.Reply{Handler: body(`{"error":{"message":"no model for ` + modeltest.Key + `"}}`)}, model.CodeRefused},
			{modeltest.Reply{}, model.CodeBadReply},
			{modeltest.Reply{Text: strings.Repeat("on and ", 500), Endless: true}, model.CodeBadReply},
			{modeltest.Reply{Handler: body("<html>" + modeltest.Key)}, model.CodeBadReply},
			{modeltest.Reply{Handler: body("null")}, model.CodeBadReply},
			{modeltest.Reply{Handler: body("")}, model.CodeBadReply},
			{modeltest.Reply{Hang: true}, model.CodeTimeout},
		} {
			limit := time.Minute
			if c.reply.Hang {
				limit = 50 * time.Millisecond
			}
			ctx, cancel := context.WithTimeout(t.Context(), limit)
			_, err := modeltest.New(t, c.reply).Client(t, api).Chat(ctx, chat)
			cancel()
			if providers.CodeOf(err) != c.want || strings.Contains(err.Error(), modeltest.Key) || !texts.Printable(err.Error()) {
				t.Errorf("case %d: %v, want %s", i, err, c.want)
			}
		}
	})
	if len(elsewhere.Requests()) > 0 {
		t.Error("a redirect was followed")
	}
}

func TestAnEndpointMayIgnoreStreaming(t *testing.T) {
	eachWay(t, func(t *testing.T, api string, chat model.Chat) {
		for _, cut := range []bool{false, true} {
			reply, err := modeltest.New(t, modeltest.Reply{Text: "whole", Whole: true, Cut: cut}).Client(t,
				api).Chat(t.Context(), chat)
			if err != nil || reply.Text != "whole" || reply.Cut != cut {
				t.Errorf("reply %+v, error %v", reply, err)
			}
		}
	})
}

func TestARefusalIsNotACut(t *testing.T) {
	eachWay(t, func(t *testing.T, api string, chat model.Chat) {
		reply, err := modeltest.New(t, modeltest.Reply{Refusal: "Not that."}).Client(t, api).Chat(t.Context(), chat)
		if err != nil || reply.Cut || !strings.Contains(reply.Refusal, "declined to answer (Not that)") {
			t.Errorf("reply %+v, error %v", reply, err)
		}
	})
}

func TestAFailureInsideAResponsesStreamIsQuoted(t *testing.T) {
	for _, data := range []string{`{"type":"error","code":"server_error","message":"no luck"}`,
		`{"type":"response.failed","response":{"status":"failed","output":[],"error":{"message":"no luck"}}}`} {
		server := modeltest.New(t, modeltest.Reply{Handler: func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprintf(w, "data: %s\n\n", data)
		}})
		_, err := server.Client(t, modeltest.Responses).Chat(t.Context(), model.Chat{OnText: func(string) {}})
		if providers.CodeOf(err) != model.CodeRefused || !strings.Contains(err.Error(), "no luck") {
			t.Errorf("%s: %v", data, err)
		}
	}
}

func TestAnthropicHasRoomToThink(t *testing.T) {
	server := modeltest.New(t)
	config := server.Config(model.Anthropic)
	config.Model = "claude-opus-4-1-20250805" // The SDK limits this one's tokens unless it is streamed.
	if err := model.Test(t.Context(), config); err != nil ||
		gjson.Get(server.Requests()[0].Body, "max_tokens").Int() < 16000 {
		t.Errorf("error %v, requests %v", err, server.Requests())
	}
}

func TestConnectionTest(t *testing.T) {
	server := modeltest.New(t)
	if err := model.Test(t.Context(), server.Config(model.OpenAI)); err != nil ||
		!gjson.Get(server.Requests()[0].Body, "tools.0").Exists() {
		t.Errorf("error %v, requests %v", err, server.Requests())
	}
	noTools := modeltest.New(t, modeltest.Reply{Status: 400, Text: "does not support tools"}, modeltest.Reply{Text: "OK"})
	if err := model.Test(t.Context(), noTools.Config(model.OpenAI)); err == nil ||
		!strings.Contains(err.Error(), "PLAN works") {
		t.Errorf("error = %v", err)
	}
	hangUp := modeltest.New(t, modeltest.Reply{Handler: func(http.ResponseWriter, *http.Request) {
		panic(http.ErrAbortHandler)
	}})
	if err := model.Test(t.Context(), hangUp.Config(model.Anthropic)); providers.CodeOf(err) != providers.CodeConnection {
		t.Errorf("error = %v", err)
	}
}

func TestEndpoint(t *testing.T) {
	for _, c := range []struct {
		config model.Config
		want   string
		local  bool
	}{
		{model.Config{}, "https://api.openai.com/v1", false},
		{model.Config{URL: " http://localhost:11434/ "}, "http://localhost:11434/v1", true},
		{model.Config{URL: "http://[::1]:1/v1/chat/completions"}, "http://[::1]:1/v1", true},
		{model.Config{API: "Anthropic", URL: "http://localhost.example.test/v1"}, "http://localhost.example.test", false},
		{model.Config{URL: "http://me:secret@localhost"}, "", false},
	} {
		if got := c.config.Endpoint(); got != c.want || c.config.Local() != c.local {
			t.Errorf("%+v: %q, local %v", c.config, got, c.config.Local())
		}
	}
}

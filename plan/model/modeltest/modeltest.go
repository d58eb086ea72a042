// Package modeltest is a scripted model on a loopback port. It speaks all three
// protocols, streamed and not, in the forms that the vendors document.
package modeltest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"keyplan/internal/texts"
	"keyplan/plan/model"
)

// Key is the key of [Server.Config].
const Key = "sk-scripted-0123456789"

// Responses stands for an API in [Server.Config]: OpenAI's, at a URL that names the Responses API.
const Responses = "responses"

// Models are what the server lists. The first is the model of [Server.Config].
var Models = []string{"scripted-large", "scripted-small"}

// Reply is what the model does with one request.
type Reply struct {
	Text  string
	Calls []model.Call
	// Cut ends the reply as at a token limit.
	Cut bool
	// Refusal, if set, is why the model declines to answer.
	Refusal string
	// Status, if set, fails the request with Text as the error's message.
	Status int
	// Hang sends a stream's Text and then waits until the client gives up.
	Hang bool
	// Endless repeats Text until the client gives up.
	Endless bool
	// Whole ignores a request for a stream, and answers with plain JSON.
	Whole bool
	// Handler, if set, writes the whole response.
	Handler http.HandlerFunc
}

// Statement is a reply that drafts text in a block with the given tag.
func Statement(tag, text, reason string) Reply {
	return Reply{Text: "```" + tag + "\n" + text + "\n```\n" + reason}
}

// Query is a reply that calls AUTO's tool.
func Query(sql string) Reply {
	return Reply{Calls: []model.Call{{Name: "run_query", Arguments: `{"sql":` + quote(sql) + `}`}}}
}

// Request is one request as it arrived.
type Request struct {
	Path   string
	Header http.Header
	Body   string
}

// Server is a scripted endpoint.
type Server struct {
	URL string

	mu       sync.Mutex
	script   []Reply
	requests []Request
}

// New starts a server that gives the replies in order, and then the last again
// and again. It stops with the test.
func New(t testing.TB, script ...Reply) *Server {
	t.Helper()
	s := &Server{script: script}
	web := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(func() {
		web.CloseClientConnections()
		web.Close()
	})
	s.URL = web.URL
	return s
}

// Config returns the settings that reach the server over the given protocol.
func (s *Server) Config(api string) model.Config {
	if api == Responses {
		return model.Config{API: model.OpenAI, URL: s.URL + "/v1/responses", Model: Models[0], Key: Key}
	}
	return model.Config{API: api, URL: s.URL, Model: Models[0], Key: Key}
}

// Client returns a client for [Server.Config].
func (s *Server) Client(t testing.TB, api string) model.Client {
	t.Helper()
	client, err := model.New(s.Config(api))
	if err != nil {
		t.Fatal(err)
	}
	return client
}

// Requests returns what has arrived so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// take records a request and returns its reply, with every call given an id.
func (s *Server) take(request Request) Reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, request)
	if len(s.script) == 0 {
		return Reply{Text: "OK"}
	}
	reply := s.script[0]
	if len(s.script) > 1 && request.Body != "" {
		s.script = s.script[1:]
	}
	reply.Calls = slices.Clone(reply.Calls)
	for i := range reply.Calls {
		reply.Calls[i].ID = fmt.Sprintf("call_%d_%d", len(s.requests), i)
	}
	return reply
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	reply := s.take(Request{Path: r.URL.Path, Header: r.Header.Clone(), Body: string(body)})
	var form wire = openAIWire{}
	switch path.Base(r.URL.Path) {
	case "messages":
		form = anthropicWire{}
	case "responses":
		form = responsesWire{}
	}
	w.Header().Set("Content-Type", "application/json")
	switch {
	case reply.Handler != nil:
		reply.Handler(w, r)
	case reply.Status != 0:
		w.WriteHeader(reply.Status)
		fmt.Fprintf(w, `{"type":"error","error":{"type":"api_error","message":%s}}`, quote(reply.Text))
	case strings.HasSuffix(r.URL.Path, "/models"):
		fmt.Fprintf(w, `{"object":"list","has_more":false,"data":[{"id":%q},{"id":%q}]}`, Models[0], Models[1])
	case gjson.GetBytes(body, "stream").Bool() && !reply.Whole:
		stream(w, r, form, reply)
	case reply.Hang:
		<-r.Context().Done()
	case reply.Endless:
		fmt.Fprint(w, `{"content":"`)
		repeat(w, strings.Trim(quote(reply.Text), `"`))
	default:
		fmt.Fprint(w, form.whole(reply))
	}
}

func stream(w http.ResponseWriter, r *http.Request, form wire, reply Reply) {
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprint(w, form.opening())
	for piece := range slices.Chunk([]rune(reply.Text), 8) {
		fmt.Fprint(w, form.piece(string(piece)))
		_ = http.NewResponseController(w).Flush() // A client that left needs no more.
	}
	switch {
	case reply.Hang:
		<-r.Context().Done()
	case reply.Endless:
		repeat(w, form.piece(reply.Text))
	default:
		fmt.Fprint(w, form.closing(reply))
	}
}

func repeat(w io.Writer, text string) {
	for {
		if _, err := io.WriteString(w, text); err != nil {
			return
		}
	}
}

func quote(text string) string { return string(texts.AppendJSON(nil, text)) }

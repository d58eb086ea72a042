// Package model talks to a language model over OpenAI's two protocols or
// Anthropic's, through the vendors' own SDKs.
//
// An endpoint is sent the key of its [Config] and no other. The SDKs' clients
// would add keys, URLs and headers from the environment, so only their services
// are used, and no redirect is followed.
package model

import (
	"context"
	"slices"
	"strings"
	"time"

	"keyplan/internal/texts"
	"keyplan/providers"
)

// Failures of a model, beside [providers.CodeAuth] and [providers.CodeConnection].
const (
	CodeRateLimited providers.Code = "MODEL_RATE_LIMITED"
	CodeTimeout     providers.Code = "MODEL_TIMEOUT"
	CodeRefused     providers.Code = "MODEL_FAILED"
	CodeBadReply    providers.Code = "MODEL_BAD_REPLY"
)

// Client is one model at one endpoint. It is safe for concurrent use.
type Client interface {
	// Name is the model's name, fit to show.
	Name() string
	// SmallContext reports whether the model may hold as little as 4,096 tokens, as
	// Ollama's do by default. Ollama then silently drops the oldest messages, and
	// keeps the system message.
	SmallContext() bool
	// Chat sends the conversation once, with no retry. The reply has text or tool
	// calls, is Cut or is a Refusal.
	Chat(ctx context.Context, chat Chat) (*Reply, error)
}

// Chat is a conversation so far.
type Chat struct {
	System   string
	Messages []Message
	Tools    []Tool
	// OnText, if not nil, has the reply streamed and is given its text so far. It
	// is for a chat with no tools.
	OnText func(soFar string)
}

// Message is one turn: the user's Text, the Results of tool calls, or the model's own.
type Message struct {
	FromModel bool
	Text      string
	Calls     []Call
	Results   []CallResult

	// raw is the model's turn as it came. Vendors sign reasoning and tool calls,
	// and want them back unchanged.
	raw string
}

// Tool is a function that takes one text argument.
type Tool struct {
	Name, Description             string
	Argument, ArgumentDescription string
}

// properties is the part of a JSON schema that describes the argument.
func (t Tool) properties() map[string]map[string]string {
	return map[string]map[string]string{t.Argument: {"type": "string", "description": t.ArgumentDescription}}
}

// Call is a model's use of a tool. Arguments should be a JSON object.
type Call struct {
	ID, Name, Arguments string
}

// CallResult answers a [Call].
type CallResult struct {
	ID, Text string
	Failed   bool
}

// Reply is the model's turn.
type Reply struct {
	Message
	// Cut is true if the model was stopped before it had finished.
	Cut bool
	// Refusal is a sentence for the user if the model declined to answer. The rest of
	// the reply is then not to be used.
	Refusal string
}

// protocol is one vendor's SDK.
type protocol interface {
	complete(ctx context.Context, chat Chat) (*Reply, error)
	stream(ctx context.Context, chat Chat, text *transcript) (*Reply, error)
	models(ctx context.Context) ([]string, error)
}

type client struct {
	protocol
	link  *link
	name  string
	small bool
}

// New returns a client. It contacts nothing.
func New(config Config) (Client, error) {
	c, err := connect(config)
	if err != nil {
		return nil, err
	}
	if c.name == "" {
		return nil, providers.Errorf(providers.CodeInvalid, "No model is named. Choose one in the model settings, or set KEYPLAN_MODEL.")
	}
	return c, nil
}

func connect(config Config) (*client, error) {
	base, err := config.base()
	if err != nil {
		return nil, err
	}
	key := strings.TrimSpace(config.Key)
	if !texts.Printable(key) {
		return nil, providers.Errorf(providers.CodeInvalid, "The model key holds a line break or an invisible character. Paste it again.")
	}
	c := &client{link: &link{endpoint: base.String(), key: key}, name: strings.TrimSpace(config.Model)}
	c.small = config.Local() || base.Port() == ollamaPort
	switch {
	case config.api() == Anthropic:
		c.protocol = newAnthropic(c.link, c.name)
	case config.usesResponses(base):
		c.protocol = responsesAPI{newOpenAI(c.link, c.name)}
	default:
		c.protocol = newOpenAI(c.link, c.name)
	}
	return c, nil
}

func (c *client) Name() string { return texts.Name(c.name) }

func (c *client) SmallContext() bool { return c.small }

func (c *client) Chat(ctx context.Context, chat Chat) (reply *Reply, err error) {
	if chat.OnText == nil {
		reply, err = c.complete(ctx, chat)
	} else {
		reply, err = c.stream(ctx, chat, &transcript{show: chat.OnText})
	}
	switch {
	case err != nil:
		return nil, c.link.explain(ctx, err)
	case len(reply.Text) > maxTextBytes:
		return nil, endless()
	case strings.TrimSpace(reply.Text) == "" && len(reply.Calls) == 0 && !reply.Cut && reply.Refusal == "":
		return nil, providers.Errorf(CodeBadReply, "The model sent an empty reply. Try again, or choose another model.")
	}
	reply.FromModel = true
	return reply, nil
}

// maxTextBytes is several times the longest reasoning that fits in the time limit.
const maxTextBytes = 256 << 10

// transcript gathers streamed text.
type transcript struct {
	strings.Builder
	show func(soFar string)
}

func (t *transcript) add(piece string) error {
	if t.Len()+len(piece) > maxTextBytes {
		return endless()
	}
	if piece != "" {
		t.WriteString(piece)
		t.show(t.String())
	}
	return nil
}

// reply returns what a stream brought. One that ended without saying so is Cut.
func (t *transcript) reply(finished bool, err error) (*Reply, error) {
	if err == nil && !finished && t.Len() == 0 {
		err = errNoReply
	}
	return &Reply{Message: Message{Text: t.String()}, Cut: !finished}, err
}

// List returns the names of the endpoint's models, sorted. config.Model may be empty.
func List(ctx context.Context, config Config) ([]string, error) {
	c, err := connect(config)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	names, err := c.models(ctx)
	if err != nil {
		return nil, c.link.explain(ctx, err)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// Test asks the model for one word, and sends nothing of any database. It offers a
// tool, as AUTO does, since a model may answer and yet refuse those.
func Test(ctx context.Context, config Config) error {
	c, err := New(config)
	if err != nil {
		return err
	}
	// A local model may first have to load.
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	chat := Chat{System: "This is a connection test.", Messages: []Message{{Text: "Reply with the word OK."}}}
	withTool := chat
	withTool.Tools = []Tool{{
		Name: "echo", Description: "Repeat a word.", Argument: "word", ArgumentDescription: "Any word.",
	}}
	_, toolErr := c.Chat(ctx, withTool)
	if providers.CodeOf(toolErr) != CodeRefused {
		return toolErr
	}
	if _, err := c.Chat(ctx, chat); err != nil {
		return err
	}
	return providers.Errorf(CodeRefused, "The model answers, so PLAN works. AUTO does not, as a request with a tool failed. %w", toolErr)
}

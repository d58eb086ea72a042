package modeltest

import (
	"fmt"
	"strings"
)

// wire writes one protocol's responses.
type wire interface {
	whole(reply Reply) string
	opening() string
	piece(text string) string
	closing(reply Reply) string
}

// ending picks a protocol's word for why a reply ended.
func ending(reply Reply, done, calls, cut string) string {
	switch {
	case reply.Cut:
		return cut
	case len(reply.Calls) > 0:
		return calls
	}
	return done
}

type openAIWire struct{}

func (openAIWire) whole(reply Reply) string {
	var calls []string
	for _, call := range reply.Calls {
		calls = append(calls, fmt.Sprintf(`{"id":%q,"type":"function","function":{"name":%s,"arguments":%s}}`, call.ID, quote(call.Name), quote(call.Arguments)))
	}
	return fmt.Sprintf(`{"id":"chatcmpl-1","object":"chat.completion","choices":[{"index":0,"message":{"role":"assistant","content":%s,"tool_calls":[%s]},"finish_reason":%q}]}`,
		quote(reply.Text), strings.Join(calls, ","), ending(reply, "stop", "tool_calls", "length"))
}

func chunk(delta, finish string) string {
	return fmt.Sprintf(`data: {"id":"chatcmpl-1","object":"chat.completion.chunk","choices":[{"index":0,"delta":%s,"finish_reason":%s}]}`+"\n\n", delta, finish)
}

func (openAIWire) opening() string { return chunk(`{"role":"assistant","content":""}`, "null") }

func (openAIWire) piece(text string) string { return chunk(`{"content":`+quote(text)+`}`, "null") }

func (openAIWire) closing(reply Reply) string {
	return chunk("{}", quote(ending(reply, "stop", "tool_calls", "length"))) + "data: [DONE]\n\n"
}

type anthropicWire struct{}

func (anthropicWire) whole(reply Reply) string {
	var blocks []string
	if reply.Text != "" {
		blocks = append(blocks, `{"type":"text","text":`+quote(reply.Text)+`}`)
	}
	for _, call := range reply.Calls {
		blocks = append(blocks, fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%s,"input":%s}`, call.ID, quote(call.Name), call.Arguments))
	}
	return fmt.Sprintf(`{"id":"msg_1","type":"message","role":"assistant","content":[%s],"stop_reason":%q}`,
		strings.Join(blocks, ","), ending(reply, "end_turn", "tool_use", "max_tokens"))
}

func event(name, members string) string {
	return fmt.Sprintf("event: %s\ndata: {\"type\":%q%s}\n\n", name, name, members)
}

func (anthropicWire) opening() string {
	return event("message_start", `,"message":{"id":"msg_1","type":"message","role":"assistant","content":[],"stop_reason":null}`) +
		event("content_block_start", `,"index":0,"content_block":{"type":"text","text":""}`) + event("ping", "")
}

func (anthropicWire) piece(text string) string {
	return event("content_block_delta", `,"index":0,"delta":{"type":"text_delta","text":`+quote(text)+`}`)
}

func (anthropicWire) closing(reply Reply) string {
	return event("content_block_stop", `,"index":0`) +
		event("message_delta", `,"delta":{"stop_reason":`+quote(ending(reply, "end_turn", "tool_use", "max_tokens"))+`}`) + event("message_stop", "")
}

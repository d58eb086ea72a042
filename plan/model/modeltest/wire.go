package modeltest

import (
	"fmt"
	"strings"
)

// Reasoning is the opaque text with which a reply's reasoning is signed or encrypted.
const Reasoning = "opaque-reasoning"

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
		calls = append(calls, fmt.Sprintf(`{"id":%q,"type":"function","function":{"name":%s,"arguments":%s}}`, call.ID,
			quote(call.Name), quote(call.Arguments)))
	}
	return fmt.Sprintf(`{"id":"chatcmpl-1","object":"chat.completion",`+
		`"choices":[{"index":0,"message":{"role":"assistant","content":%s,"refusal":%s,"tool_calls":[%s]},`+
		`"finish_reason":%q}]}`,
		quote(reply.Text), quote(reply.Refusal), strings.Join(calls, ","), ending(reply, "stop", "tool_calls", "length"))
}

func chunk(delta, finish string) string {
	return fmt.Sprintf(`data: {"id":"chatcmpl-1","object":"chat.completion.chunk",`+
		`"choices":[{"index":0,"delta":%s,"finish_reason":%s}]}`+"\n\n", delta, finish)
}

func (openAIWire) opening() string { return chunk(`{"role":"assistant","content":""}`, "null") }

func (openAIWire) piece(text string) string { return chunk(`{"content":`+quote(text)+`}`, "null") }

func (openAIWire) closing(reply Reply) string {
	finish := quote(ending(reply, "stop", "tool_calls", "length"))
	return chunk(`{"refusal":`+quote(reply.Refusal)+`}`, finish) + "data: [DONE]\n\n"
}

type anthropicWire struct{}

func (anthropicWire) whole(reply Reply) string {
	blocks := []string{`{"type":"thinking","thinking":"","signature":"` + Reasoning + `"}`}
	if reply.Text != "" {
		blocks = append(blocks, `{"type":"text","text":`+quote(reply.Text)+`}`)
	}
	for _, call := range reply.Calls {
		blocks = append(blocks,
			fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%s,"input":%s}`, call.ID, quote(call.Name), call.Arguments))
	}
	return fmt.Sprintf(`{"id":"msg_1","type":"message","role":"assistant","content":[%s],%s}`,
		strings.Join(blocks, ","), anthropicStop(reply))
}

func anthropicStop(reply Reply) string {
	if reply.Refusal != "" {
		return `"stop_reason":"refusal","stop_details":{"type":"refusal","explanation":` + quote(reply.Refusal) + `}`
	}
	return `"stop_reason":` + quote(ending(reply, "end_turn", "tool_use", "max_tokens"))
}

func event(name, members string) string {
	return fmt.Sprintf("event: %s\ndata: {\"type\":%q%s}\n\n", name, name, members)
}

func (anthropicWire) opening() string {
	return event("message_start", `,"message":{"id":"msg_1","type":"message","role":"assistant",`+
		`"content":[],"stop_reason":null}`) +
		event("content_block_start", `,"index":0,"content_block":{"type":"text","text":""}`) + event("ping", "")
}

func (anthropicWire) piece(text string) string {
	return event("content_block_delta", `,"index":0,"delta":{"type":"text_delta","text":`+quote(text)+`}`)
}

func (anthropicWire) closing(reply Reply) string {
	return event("content_block_stop", `,"index":0`) +
		event("message_delta", `,"delta":{`+anthropicStop(reply)+`}`) + event("message_stop", "")
}

type responsesWire struct{}

func (responsesWire) whole(reply Reply) string {
	part := `{"type":"output_text","annotations":[],"text":` + quote(reply.Text) + `}`
	if reply.Refusal != "" {
		part = `{"type":"refusal","refusal":` + quote(reply.Refusal) + `}`
	}
	items := `{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"` + Reasoning + `"},` +
		`{"type":"message","id":"msg_1","role":"assistant","status":"completed","content":[` + part + `]}`
	for _, call := range reply.Calls {
		items += fmt.Sprintf(`,{"type":"function_call","id":"fc_1","call_id":%q,"name":%s,"arguments":%s}`,
			call.ID, quote(call.Name), quote(call.Arguments))
	}
	return fmt.Sprintf(`{"id":"resp_1","object":"response","error":null,"status":%q,"output":[%s]}`,
		ending(reply, "completed", "completed", "incomplete"), items)
}

func (responsesWire) opening() string {
	return event("response.created", `,"response":{"id":"resp_1","error":null,"status":"in_progress","output":[]}`)
}

func (responsesWire) piece(text string) string {
	return event("response.output_text.delta", `,"item_id":"msg_1","delta":`+quote(text))
}

func (w responsesWire) closing(reply Reply) string {
	return event("response."+ending(reply, "completed", "completed", "incomplete"), `,"response":`+w.whole(reply))
}

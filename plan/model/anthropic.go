package model

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"
)

// anthropicMaxTokens is a limit that the protocol requires. Thinking counts against it,
// so it is about as much as a model can write in a turn's time.
const anthropicMaxTokens = 16384

type anthropicAPI struct {
	link    *link
	model   string
	options []option.RequestOption
}

func newAnthropic(link *link, model string) *anthropicAPI {
	options := []option.RequestOption{
		option.WithBaseURL(link.endpoint), option.WithHTTPClient(link), option.WithMaxRetries(0),
	}
	if link.key != "" {
		options = append(options, option.WithAPIKey(link.key))
	}
	return &anthropicAPI{link: link, model: model, options: options}
}

func (a *anthropicAPI) params(chat Chat) anthropic.MessageNewParams {
	params := anthropic.MessageNewParams{
		Model: a.model, MaxTokens: anthropicMaxTokens, System: []anthropic.TextBlockParam{{Text: chat.System}},
	}
	for _, message := range chat.Messages {
		params.Messages = append(params.Messages, anthropicMessage(message))
	}
	for _, tool := range chat.Tools {
		params.Tools = append(params.Tools, anthropic.ToolUnionParam{OfTool: &anthropic.ToolParam{
			Name:        tool.Name,
			Description: anthropic.String(tool.Description),
			InputSchema: anthropic.ToolInputSchemaParam{Properties: tool.properties(), Required: []string{tool.Argument}},
		}})
	}
	return params
}

func anthropicMessage(message Message) anthropic.MessageParam {
	switch {
	case len(message.Calls) > 0:
		return param.Override[anthropic.MessageParam](json.RawMessage(`{"role":"assistant","content":` + message.raw + `}`))
	case message.FromModel:
		return anthropic.NewAssistantMessage(anthropic.NewTextBlock(message.Text))
	case len(message.Results) == 0:
		return anthropic.NewUserMessage(anthropic.NewTextBlock(message.Text))
	}
	var blocks []anthropic.ContentBlockParamUnion
	for _, result := range message.Results {
		blocks = append(blocks, anthropic.NewToolResultBlock(result.ID, result.Text, result.Failed))
	}
	return anthropic.NewUserMessage(blocks...)
}

func (a *anthropicAPI) complete(ctx context.Context, chat Chat) (*Reply, error) {
	service := anthropic.NewMessageService(a.options...)
	// Without a timeout of its own, the SDK refuses so many tokens of some models. ctx ends first.
	message, err := service.New(ctx, a.params(chat), option.WithRequestTimeout(10*time.Minute))
	if err != nil {
		return nil, err
	}
	return a.read(message)
}

func (a *anthropicAPI) read(message *anthropic.Message) (*Reply, error) {
	if message == nil {
		return nil, errNoReply
	}
	if !message.JSON.Content.Valid() {
		return nil, a.link.noMessage(message.RawJSON())
	}
	reply := &Reply{Message: Message{raw: message.JSON.Content.Raw()}}
	a.noteEnding(reply, message.StopReason, message.StopDetails)
	for _, block := range message.Content {
		switch block.Type {
		case "text":
			reply.Text += block.Text
		case "tool_use":
			reply.Calls = append(reply.Calls, Call{ID: block.ID, Name: block.Name, Arguments: string(block.Input)})
		}
	}
	return reply, nil
}

func (a *anthropicAPI) stream(ctx context.Context, chat Chat, text *transcript) (*Reply, error) {
	service := anthropic.NewMessageService(a.options...)
	var response *http.Response
	stream := service.NewStreaming(ctx, a.params(chat), option.WithResponseInto(&response))
	defer stream.Close()
	if isWhole(response) {
		return readWhole(response, a.read)
	}
	var stop anthropic.StopReason
	var details anthropic.RefusalStopDetails
	for stream.Next() {
		event := stream.Current()
		if err := text.add(event.Delta.Text); err != nil {
			return nil, err
		}
		if event.Delta.StopReason != "" {
			stop, details = event.Delta.StopReason, event.Delta.StopDetails
		}
	}
	if failure, ok := errors.AsType[*anthropic.Error](stream.Err()); ok {
		return nil, a.link.interrupted(failure.RawJSON())
	}
	reply, err := text.reply(stop != "", stream.Err())
	if err == nil {
		a.noteEnding(reply, stop, details)
	}
	return reply, err
}

func (a *anthropicAPI) noteEnding(reply *Reply, stop anthropic.StopReason, details anthropic.RefusalStopDetails) {
	switch stop {
	case anthropic.StopReasonMaxTokens, anthropic.StopReasonModelContextWindowExceeded:
		reply.Cut = true
	case anthropic.StopReasonRefusal:
		reply.Refusal = a.link.declined(details.Explanation)
	}
}

func (a *anthropicAPI) models(ctx context.Context) ([]string, error) {
	service := anthropic.NewModelService(a.options...)
	page, err := service.List(ctx, anthropic.ModelListParams{Limit: anthropic.Int(1000)})
	if err != nil {
		return nil, err
	}
	var names []string
	for _, listed := range page.Data {
		names = append(names, listed.ID)
	}
	return names, nil
}

package model

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"
)

// anthropicMaxTokens is a limit that the protocol requires and every model accepts.
const anthropicMaxTokens = 4096

type anthropicAPI struct {
	link    *link
	model   string
	options []option.RequestOption
}

func newAnthropic(link *link, model string) *anthropicAPI {
	options := []option.RequestOption{option.WithBaseURL(link.endpoint), option.WithHTTPClient(link), option.WithMaxRetries(0)}
	if link.key != "" {
		options = append(options, option.WithAPIKey(link.key))
	}
	return &anthropicAPI{link: link, model: model, options: options}
}

func (a *anthropicAPI) params(chat Chat) anthropic.MessageNewParams {
	params := anthropic.MessageNewParams{Model: a.model, MaxTokens: anthropicMaxTokens, System: []anthropic.TextBlockParam{{Text: chat.System}}}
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
	message, err := service.New(ctx, a.params(chat))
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
	reply := &Reply{Message: Message{raw: message.JSON.Content.Raw()}, Cut: anthropicCut(message.StopReason)}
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
	for stream.Next() {
		event := stream.Current()
		if err := text.add(event.Delta.Text); err != nil {
			return nil, err
		}
		stop += event.Delta.StopReason
	}
	if failure, ok := errors.AsType[*anthropic.Error](stream.Err()); ok {
		return nil, a.link.interrupted(failure.RawJSON())
	}
	if stream.Err() == nil && stop == "" && text.Len() == 0 {
		return nil, errNoReply
	}
	return &Reply{Message: Message{Text: text.String()}, Cut: stop == "" || anthropicCut(stop)}, stream.Err()
}

func anthropicCut(stop anthropic.StopReason) bool {
	return stop == anthropic.StopReasonMaxTokens || stop == anthropic.StopReasonRefusal || stop == anthropic.StopReasonModelContextWindowExceeded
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

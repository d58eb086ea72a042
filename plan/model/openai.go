package model

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/packages/ssestream"
)

type openAI struct {
	link    *link
	model   string
	options []option.RequestOption
}

func newOpenAI(link *link, model string) *openAI {
	options := []option.RequestOption{option.WithBaseURL(link.endpoint), option.WithHTTPClient(link), option.WithMaxRetries(0)}
	if link.key != "" {
		options = append(options, option.WithAPIKey(link.key))
	}
	return &openAI{link: link, model: model, options: options}
}

// params sets no temperature and no token limit: models disagree on which of
// those they accept.
func (o *openAI) params(chat Chat) openai.ChatCompletionNewParams {
	messages := []openai.ChatCompletionMessageParamUnion{openai.SystemMessage(chat.System)}
	for _, message := range chat.Messages {
		switch {
		case len(message.Calls) > 0:
			turn := param.Override[openai.ChatCompletionAssistantMessageParam](json.RawMessage(message.raw))
			messages = append(messages, openai.ChatCompletionMessageParamUnion{OfAssistant: &turn})
		case message.FromModel:
			messages = append(messages, openai.AssistantMessage(message.Text))
		case len(message.Results) == 0:
			messages = append(messages, openai.UserMessage(message.Text))
		}
		for _, result := range message.Results {
			messages = append(messages, openai.ToolMessage(result.Text, result.ID))
		}
	}
	params := openai.ChatCompletionNewParams{Model: o.model, Messages: messages}
	for _, tool := range chat.Tools {
		params.Tools = append(params.Tools, openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{
			Name:        tool.Name,
			Description: openai.String(tool.Description),
			Parameters:  openai.FunctionParameters{"type": "object", "properties": tool.properties(), "required": []string{tool.Argument}},
		}))
	}
	return params
}

func (o *openAI) complete(ctx context.Context, chat Chat) (*Reply, error) {
	service := openai.NewChatCompletionService(o.options...)
	completion, err := service.New(ctx, o.params(chat))
	if err != nil {
		return nil, err
	}
	return o.read(completion)
}

func (o *openAI) read(completion *openai.ChatCompletion) (*Reply, error) {
	if completion == nil {
		return nil, errNoReply
	}
	if len(completion.Choices) == 0 {
		return nil, o.link.noMessage(completion.RawJSON())
	}
	choice := completion.Choices[0]
	reply := &Reply{Cut: openAICut(choice.FinishReason)}
	reply.Text, reply.raw = choice.Message.Content+choice.Message.Refusal, choice.Message.RawJSON()
	for _, call := range choice.Message.ToolCalls {
		reply.Calls = append(reply.Calls, Call{ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments})
	}
	return reply, nil
}

func (o *openAI) stream(ctx context.Context, chat Chat, text *transcript) (*Reply, error) {
	service := openai.NewChatCompletionService(o.options...)
	var response *http.Response
	stream := service.NewStreaming(ctx, o.params(chat), option.WithResponseInto(&response))
	defer stream.Close()
	if isWhole(response) {
		return readWhole(response, o.read)
	}
	finish := ""
	for stream.Next() {
		for _, choice := range stream.Current().Choices {
			if err := text.add(choice.Delta.Content + choice.Delta.Refusal); err != nil {
				return nil, err
			}
			finish += choice.FinishReason
		}
	}
	if failure, ok := errors.AsType[*ssestream.StreamError](stream.Err()); ok {
		return nil, o.link.interrupted(string(failure.Event.Data))
	}
	if stream.Err() == nil && finish == "" && text.Len() == 0 {
		return nil, errNoReply
	}
	return &Reply{Message: Message{Text: text.String()}, Cut: finish == "" || openAICut(finish)}, stream.Err()
}

func openAICut(finishReason string) bool {
	return finishReason == "length" || finishReason == "content_filter"
}

func (o *openAI) models(ctx context.Context) ([]string, error) {
	service := openai.NewModelService(o.options...)
	page, err := service.List(ctx)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, listed := range page.Data {
		names = append(names, listed.ID)
	}
	return names, nil
}

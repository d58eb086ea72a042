package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/packages/ssestream"
)

// openAI is the chat completions protocol, which most servers of other makers speak.
type openAI struct {
	link    *link
	model   string
	options []option.RequestOption
}

func newOpenAI(link *link, model string) *openAI {
	options := []option.RequestOption{
		option.WithBaseURL(link.endpoint), option.WithHTTPClient(link), option.WithMaxRetries(0),
	}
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
			Parameters:  parameters(tool),
		}))
	}
	return params
}

func parameters(tool Tool) openai.FunctionParameters {
	return openai.FunctionParameters{
		"type": "object", "properties": tool.properties(), "required": []string{tool.Argument},
	}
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
	reply := &Reply{Message: Message{Text: choice.Message.Content, raw: choice.Message.RawJSON()}}
	o.noteEnding(reply, choice.FinishReason, choice.Message.Refusal)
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
	var finish string
	var refusal strings.Builder
	for stream.Next() {
		for _, choice := range stream.Current().Choices {
			if err := text.add(choice.Delta.Content); err != nil {
				return nil, err
			}
			finish = cmp.Or(choice.FinishReason, finish)
			refusal.WriteString(choice.Delta.Refusal)
		}
	}
	if failure, ok := errors.AsType[*ssestream.StreamError](stream.Err()); ok {
		return nil, o.link.interrupted(string(failure.Event.Data))
	}
	reply, err := text.reply(finish != "", stream.Err())
	if err == nil {
		o.noteEnding(reply, finish, refusal.String())
	}
	return reply, err
}

const contentFilter = "content_filter"

func (o *openAI) noteEnding(reply *Reply, finishReason, refusal string) {
	reply.Cut = reply.Cut || finishReason == "length"
	if refusal != "" || finishReason == contentFilter {
		reply.Refusal = o.link.declined(refusal)
	}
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

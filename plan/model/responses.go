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
	"github.com/openai/openai-go/v3/responses"
	"github.com/tidwall/gjson"
)

// responsesAPI is OpenAI's own protocol, the only one on which its current models take tools.
type responsesAPI struct{ *openAI }

// params asks OpenAI to store nothing, so each request carries the whole conversation.
// Reasoning then comes back encrypted without being asked for; asking is an error on
// a model that does not reason.
func (o responsesAPI) params(chat Chat) responses.ResponseNewParams {
	params := responses.ResponseNewParams{
		Model: o.model, Instructions: openai.String(chat.System), Store: openai.Bool(false),
	}
	for _, message := range chat.Messages {
		params.Input.OfInputItemList = append(params.Input.OfInputItemList, inputItems(message)...)
	}
	for _, tool := range chat.Tools {
		params.Tools = append(params.Tools, responses.ToolUnionParam{OfFunction: &responses.FunctionToolParam{
			Name: tool.Name, Description: openai.String(tool.Description),
			Parameters: parameters(tool), Strict: openai.Bool(false),
		}})
	}
	return params
}

func inputItems(message Message) (items []responses.ResponseInputItemUnionParam) {
	switch {
	case len(message.Calls) > 0:
		for _, item := range gjson.Parse(message.raw).Array() {
			items = append(items, param.Override[responses.ResponseInputItemUnionParam](json.RawMessage(item.Raw)))
		}
	case message.FromModel:
		items = append(items, responses.ResponseInputItemParamOfMessage(message.Text, "assistant"))
	case len(message.Results) == 0:
		items = append(items, responses.ResponseInputItemParamOfMessage(message.Text, "user"))
	}
	for _, result := range message.Results {
		item := responses.ResponseInputItemParamOfFunctionCallOutput(result.Text)
		item.OfFunctionCallOutput.CallID = openai.String(result.ID)
		items = append(items, item)
	}
	return items
}

func (o responsesAPI) complete(ctx context.Context, chat Chat) (*Reply, error) {
	service := responses.NewResponseService(o.options...)
	response, err := service.New(ctx, o.params(chat))
	if err != nil {
		return nil, err
	}
	return o.read(response)
}

func (o responsesAPI) read(response *responses.Response) (*Reply, error) {
	if response == nil {
		return nil, errNoReply
	}
	if !response.JSON.Output.Valid() || response.Status == responses.ResponseStatusFailed {
		return nil, o.link.noMessage(response.RawJSON())
	}
	reply := &Reply{
		Message: Message{raw: response.JSON.Output.Raw()},
		Cut:     response.Status == responses.ResponseStatusIncomplete,
	}
	if response.IncompleteDetails.Reason == contentFilter {
		reply.Refusal = o.link.declined("")
	}
	for _, item := range response.Output {
		switch item.Type {
		case "function_call":
			call := item.AsFunctionCall()
			reply.Calls = append(reply.Calls, Call{ID: call.CallID, Name: call.Name, Arguments: call.Arguments})
		case "message":
			for _, part := range item.Content {
				reply.Text += part.Text
				if part.Type == "refusal" {
					reply.Refusal = o.link.declined(part.Refusal)
				}
			}
		}
	}
	return reply, nil
}

func (o responsesAPI) stream(ctx context.Context, chat Chat, text *transcript) (*Reply, error) {
	service := responses.NewResponseService(o.options...)
	var response *http.Response
	stream := service.NewStreaming(ctx, o.params(chat), option.WithResponseInto(&response))
	defer stream.Close()
	if isWhole(response) {
		return readWhole(response, o.read)
	}
	for stream.Next() {
		switch event := stream.Current(); event.Type {
		case "response.output_text.delta":
			if err := text.add(event.Delta); err != nil {
				return nil, err
			}
		case "response.completed", "response.incomplete", "response.failed":
			return o.read(&event.Response)
		case "error":
			return nil, o.link.interrupted(event.RawJSON())
		}
	}
	if failure, ok := errors.AsType[*ssestream.StreamError](stream.Err()); ok {
		return nil, o.link.interrupted(string(failure.Event.Data))
	}
	return text.reply(false, stream.Err())
}

package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"keyplan/internal/texts"
	"keyplan/providers"
)

// maxBodyBytes bounds a response. A stream wraps each token in some 300 bytes.
const maxBodyBytes = 16 << 20

// link carries both SDKs' requests, so that their failures read alike.
type link struct {
	endpoint, key string
}

// Do implements the SDKs' HTTPClient.
func (l *link) Do(request *http.Request) (*http.Response, error) {
	web := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := web.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, providers.Errorf(providers.CodeConnection,
			"The model at %s cannot be reached (%s). Check that it is running and that the URL is right.", l.endpoint, l.quote(failure.Err.Error()))
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		defer response.Body.Close()
		return nil, l.statusError(response)
	}
	response.Body = http.MaxBytesReader(nil, response.Body, maxBodyBytes)
	return response, nil
}

func (l *link) statusError(response *http.Response) error {
	status := response.StatusCode
	// Vendors quote part of a wrong key, so what they say of one is not repeated.
	if status == http.StatusUnauthorized {
		return providers.Errorf(providers.CodeAuth,
			"The model at %s did not accept the key (HTTP 401). Check the key in the model settings or KEYPLAN_MODEL_KEY.", l.endpoint)
	}
	code, what, next := CodeRefused, "refused the request", "Check the model's name and the API."
	switch {
	case status < http.StatusBadRequest:
		what, next = "redirects elsewhere", "Keyplan follows no redirect, so set the final URL."
	case status == http.StatusForbidden:
		code, what, next = providers.CodeAuth, "denied access", "Check what the key may use."
	case status == http.StatusNotFound:
		what, next = "was not found", "Check the model's name and the URL."
	case status == http.StatusTooManyRequests:
		code, what, next = CodeRateLimited, "is over its rate limit or quota", "Wait and try again, or check the account."
		if wait, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil {
			next = "Try again in " + strconv.Itoa(wait) + " s."
		}
	case status >= http.StatusInternalServerError:
		what, next = "has a server error", "Try again later."
	}
	body, _ := io.ReadAll(io.LimitReader(response.Body, 16<<10)) // The status alone says enough.
	return providers.Errorf(code, "The model at %s %s (HTTP %d%s). %s", l.endpoint, what, status, l.reason(string(body)), next)
}

// reason returns ": " and the message of an error body, or "".
func (l *link) reason(body string) string {
	// Gemini wraps its error in a list, and some local servers send bare text in it.
	// The error event of a Responses stream has its message at the top.
	at := func(path string) string { return gjson.Get(body, path).Str }
	message := cmp.Or(at("error.message"), at("0.error.message"), at("error"), at("message"))
	if message == "" {
		return ""
	}
	return ": " + l.quote(message)
}

// quote makes the endpoint's words fit for a message.
func (l *link) quote(text string) string {
	if l.key != "" {
		text = strings.ReplaceAll(text, l.key, "[key]")
	}
	return texts.Escape(texts.Shorten(strings.TrimRight(text, ". \n"), 240))
}

// declined words a model's refusal to answer, given its reason if it gave one.
func (l *link) declined(reason string) string {
	if reason != "" {
		reason = " (" + l.quote(reason) + ")"
	}
	return "The model declined to answer" + reason + ". Reword the objective, or choose another model."
}

// noMessage is the error for a response that parsed and holds no message. Some
// endpoints send their errors with status 200.
func (l *link) noMessage(body string) error {
	if reason := l.reason(body); reason != "" {
		return providers.Errorf(CodeRefused, "The model at %s refused the request (an error%s). Check the model's name and the API.", l.endpoint, reason)
	}
	return errNoReply
}

// isWhole reports whether an endpoint answered a request for a stream with one JSON reply.
func isWhole(response *http.Response) bool {
	return response != nil && strings.HasPrefix(strings.ToLower(response.Header.Get("Content-Type")), "application/json")
}

// readWhole decodes such a reply.
func readWhole[T any](response *http.Response, read func(*T) (*Reply, error)) (*Reply, error) {
	var whole *T
	if err := json.NewDecoder(response.Body).Decode(&whole); err != nil {
		return nil, err
	}
	return read(whole)
}

// interrupted is the error for a failure that arrived inside a stream.
func (l *link) interrupted(body string) error {
	return providers.Errorf(CodeRefused, "The model at %s failed in the middle of its reply (an error event%s). Try again.", l.endpoint, l.reason(body))
}

// explain turns any failure of an SDK into a message for the user.
func (l *link) explain(ctx context.Context, err error) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return providers.Errorf(CodeTimeout, "The model at %s timed out before it had answered. Try again, or choose a faster model.", l.endpoint)
	}
	if ctx.Err() != nil {
		return providers.Errorf(providers.CodeStopped, "Stopped before the model had answered.")
	}
	if known, ok := errors.AsType[*providers.Error](err); ok {
		return known
	}
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return endless()
	}
	return providers.Errorf(CodeBadReply, "The reply from %s is malformed or broke off. Check that the URL and the API belong together, then try again.", l.endpoint)
}

func endless() error {
	return providers.Errorf(CodeBadReply, "The model's reply is too long and does not end, so it was dropped. Try again, or choose another model.")
}

// errNoReply stands for a response that parsed and holds no message.
var errNoReply = errors.New("no message in the response")

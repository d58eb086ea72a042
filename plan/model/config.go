package model

import (
	"cmp"
	"net/netip"
	"net/url"
	"strings"

	"keyplan/providers"
)

// The protocols that [Config.API] names.
const (
	OpenAI    = "openai"
	Anthropic = "anthropic"
)

const (
	openAIURL    = "https://api.openai.com/v1"
	anthropicURL = "https://api.anthropic.com"
	ollamaPort   = "11434"
)

// Config says which model to ask.
type Config struct {
	// API is [OpenAI], which "" also means, or [Anthropic].
	API string
	// URL is the vendor's own when empty.
	URL   string
	Model string
	Key   string
}

// Preset is a known endpoint, for a settings page.
type Preset struct {
	Name, API, URL string
	NeedsKey       bool
}

// Presets are the endpoints offered. The last has no URL: the user types one.
var Presets = []Preset{
	{Name: "Ollama", API: OpenAI, URL: "http://localhost:11434/v1"},
	{Name: "LM Studio", API: OpenAI, URL: "http://localhost:1234/v1"},
	{Name: "llama.cpp", API: OpenAI, URL: "http://localhost:8080/v1"},
	{Name: "OpenAI", API: OpenAI, URL: openAIURL, NeedsKey: true},
	{Name: "Anthropic", API: Anthropic, URL: anthropicURL, NeedsKey: true},
	{Name: "Gemini", API: OpenAI, URL: "https://generativelanguage.googleapis.com/v1beta/openai", NeedsKey: true},
	{Name: "Custom", API: OpenAI},
}

// Endpoint returns the base URL that requests go to, or "" if the URL is not valid.
func (c Config) Endpoint() string {
	base, err := c.base()
	if err != nil {
		return ""
	}
	return base.String()
}

// Local reports whether the endpoint is on this machine.
func (c Config) Local() bool {
	base, err := c.base()
	return err == nil && loopback(base.Hostname())
}

func loopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || (err == nil && address.IsLoopback())
}

func (c Config) api() string { return cmp.Or(strings.ToLower(strings.TrimSpace(c.API)), OpenAI) }

// usesResponses is true of OpenAI's own hosts, regional ones included, and of a URL
// that names the Responses API, as that of a gateway to them may.
func (c Config) usesResponses(base *url.URL) bool {
	return strings.HasSuffix("."+strings.ToLower(base.Hostname()), ".api.openai.com") ||
		strings.HasSuffix(strings.TrimRight(c.URL, "/ "), "/responses")
}

// base takes the URL as people paste it: with or without the version, a closing
// slash or the path of the call itself. Its errors never quote the URL.
func (c Config) base() (*url.URL, error) {
	vendor, known := map[string]string{OpenAI: openAIURL, Anthropic: anthropicURL}[c.api()]
	if !known {
		return nil, providers.Errorf(providers.CodeInvalid, "The model API must be openai or anthropic. Correct it in the model settings or KEYPLAN_MODEL_API.")
	}
	base, err := url.Parse(cmp.Or(strings.TrimSpace(c.URL), vendor))
	if err != nil || base.Hostname() == "" || (base.Scheme != "http" && base.Scheme != "https") {
		return nil, providers.Errorf(providers.CodeInvalid, "The model URL is not a web address. Write it like http://localhost:11434/v1.")
	}
	if base.User != nil || base.RawQuery != "" {
		return nil, providers.Errorf(providers.CodeInvalid, "The model URL holds a user name or a query, which could be a secret. Remove it, and give the key as the key.")
	}
	path := strings.TrimRight(base.Path, "/")
	if c.api() == Anthropic {
		path = strings.TrimSuffix(strings.TrimSuffix(path, "/messages"), "/v1")
	} else if path == "" {
		path = "/v1"
	}
	path = strings.TrimSuffix(strings.TrimSuffix(path, "/chat/completions"), "/responses")
	return &url.URL{Scheme: base.Scheme, Host: base.Host, Path: path}, nil
}

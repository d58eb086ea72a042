package model

import "testing"

func TestTheEndpointDecidesTheProtocolAndTheRoom(t *testing.T) {
	for url, want := range map[string]struct{ responses, small bool }{
		"": {responses: true},
		"https://API.openai.com/v1/chat/completions": {responses: true},
		"https://eu.api.openai.com":                  {responses: true},
		"https://gateway.example.test/v1/responses/": {responses: true},
		"https://api.openai.com.example.test/v1":     {},
		"http://localhost:1234/v1":                   {small: true},
		"http://gpu.example.test:11434":              {small: true},
	} {
		c, err := connect(Config{URL: url})
		if err != nil {
			t.Fatal(err)
		}
		if _, responses := c.protocol.(responsesAPI); responses != want.responses || c.SmallContext() != want.small {
			t.Errorf("%q: %T, small context %v", url, c.protocol, c.SmallContext())
		}
	}
}

package decode

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
)

// jwtSignature is the start of a JSON object in base64, and then a dot.
func jwtSignature(value string) likeness {
	const maxHeader = 8 << 10
	if !strings.HasPrefix(value, "ey") {
		return unlike
	}
	header, _, found := strings.Cut(value[:min(len(value), maxHeader)], ".")
	plain, err := base64.RawURLEncoding.DecodeString(header)
	return alikeIf(found && err == nil && gjson.GetBytes(plain, "alg").Exists() && !gjson.GetBytes(plain, "enc").Exists())
}

// parseJWT does not check the signature.
func parseJWT(r *reader) *node {
	token := r.object("")
	for _, name := range []string{"header", "payload"} {
		var compact bytes.Buffer
		start := r.at
		plain, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(r.until('.'), "="))
		if err != nil || json.Compact(&compact, plain) != nil {
			return r.failAt(start, "its %s is not JSON in base64", name)
		}
		r.set(token, name, r.node(literalKind, compact.String()))
	}
	start := r.at
	signature := strings.TrimRight(r.rest(), "\r\n")
	if _, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(signature, "=")); err != nil {
		return r.failAt(start, "its signature is not base64")
	}
	return r.set(token, "signature", r.text(signature))
}

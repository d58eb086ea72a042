package view

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
)

// IsJSON reports whether a value is a JSON object or array.
func IsJSON(value string) bool {
	trimmed := strings.TrimLeft(value, " \t\r\n")
	return trimmed != "" && (trimmed[0] == '{' || trimmed[0] == '[') && json.Valid([]byte(value))
}

// maxIndentDepth bounds nesting, as indentation grows with its square.
const maxIndentDepth = 64

// Indent lays JSON out on lines. It keeps every digit, escape and the order of members.
func Indent(value string) (string, error) {
	depth := 0
	for token := range jsonTokens(value) {
		depth += strings.Count("[{", token) - strings.Count("]}", token)
		if depth > maxIndentDepth {
			return "", fmt.Errorf("it is nested deeper than %d levels", maxIndentDepth)
		}
	}
	var out bytes.Buffer
	err := json.Indent(&out, []byte(strings.TrimSpace(value)), "", "  ")
	return out.String(), err
}

// Spaced puts a space after each comma and colon of compact JSON, as Python and PostgreSQL write it.
func Spaced(compact string) string {
	var out strings.Builder
	for token := range jsonTokens(compact) {
		out.WriteString(token)
		if token == "," || token == ":" {
			out.WriteByte(' ')
		}
	}
	return out.String()
}

// jsonTokens yields strings, runs of letters and digits, and all else byte by byte.
func jsonTokens(text string) func(yield func(string) bool) {
	return func(yield func(string) bool) {
		for text != "" {
			end := 1
			if text[0] == '"' {
				for ; end < len(text) && text[end] != '"'; end++ {
					if text[end] == '\\' {
						end++
					}
				}
				end = min(end+1, len(text))
			} else if !endsWord(text[0]) {
				for end < len(text) && !endsWord(text[end]) {
					end++
				}
			}
			if !yield(text[:end]) {
				return
			}
			text = text[end:]
		}
	}
}

func endsWord(c byte) bool {
	switch c {
	case '{', '}', '[', ']', ',', ':', '"', ' ', '\t', '\r', '\n':
		return true
	}
	return false
}

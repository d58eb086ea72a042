package mongodb

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"go.mongodb.org/mongo-driver/v2/bson"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/tokenizer"
)

type dialect struct{}

var _ providers.Completer = dialect{}

// command is the Native form of a statement.
type command struct {
	document bson.D
	// raw is the same document, for looking things up.
	raw     bson.Raw
	secrets []string
}

func (c *command) Verb() string { return texts.ShortName(c.document[0].Key) }

// name is the command's name in lower case, as several have two spellings.
func (c *command) name() string { return strings.ToLower(c.document[0].Key) }

// collection is the command's first value, or "" if that is not text.
func (c *command) collection() string {
	name, _ := c.document[0].Value.(string)
	return name
}

// Parse takes JSON objects one after another. Between them, a line that starts with #
// or // is a comment and a blank line ends a block.
func (dialect) Parse(buffer string) []providers.Statement {
	var statements []providers.Statement
	rest, line, block := tokenizer.CleanBuffer(buffer), 1, 0
	for blank := false; ; {
		rest = strings.TrimLeft(rest, " \t\r;\ufeff\u00a0")
		size := 1
		switch {
		case rest == "":
			return statements
		case rest[0] == '\n':
			if blank {
				block++
			}
		case rest[0] == '#' || strings.HasPrefix(rest, "//"):
			comment, _, _ := strings.Cut(rest, "\n")
			size = len(comment)
		default:
			statement := parseFirst(rest)
			statement.Line, statement.Block, size = line, block, len(statement.Text)
			statements = append(statements, statement)
		}
		blank = rest[0] == '\n'
		line, rest = line+strings.Count(rest[:size], "\n"), rest[size:]
	}
}

// parseFirst parses the statement that starts text. If that is not JSON, nothing shows
// where it ends, so it is all of the text.
func parseFirst(text string) providers.Statement {
	var value json.RawMessage
	if text[0] != '{' {
		return broken(text, providers.UnknownCommand,
			`A MongoDB statement is one command in JSON, not SQL or shell syntax. For db.users.find(), write {"find": "users"}.`)
	} else if err := json.NewDecoder(strings.NewReader(text)).Decode(&value); err != nil {
		return broken(text, providers.BadQuoting,
			`This is not valid JSON. Put every key in double quotes, close each quote and bracket, and write ObjectId("...") as {"$oid": "..."}.`)
	}
	text = text[:len(value)]
	c := &command{}
	statement := providers.Statement{Text: text}
	statement.Redacted, c.secrets = redact(text)
	if problem := c.decode(value); problem != "" {
		statement.Problem = &providers.Finding{Code: providers.BadQuoting, Message: problem}
		return statement
	}
	statement.Native, statement.Why = c, c.risk()
	statement.ReadOnly, statement.Unbounded = statement.Why == "", statement.Why != ""
	statement.Wipes = c.name() == "dropdatabase"
	if statement.ReadOnly {
		statement.Risk = providers.Safe
	}
	return statement
}

// decode returns why the JSON is not a command, or "".
func (c *command) decode(value []byte) string {
	if !utf8.Valid(value) {
		return `The command holds bytes that are not UTF-8. Save it as UTF-8, and write bytes as {"$binary": ...}.`
	}
	err := bson.UnmarshalExtJSON(value, false, &c.raw)
	if err == nil {
		err = bson.Unmarshal(c.raw, &c.document)
	}
	switch {
	case err != nil:
		return fmt.Sprintf("This is not valid Extended JSON (%s). Check the values that start with $.", scrub(err.Error(), c.secrets...))
	case len(c.document) == 0:
		return `The object is empty. Its first key names the command, as in {"find": "users"}.`
	case !c.raw.Lookup("$db").IsZero():
		return "A command cannot name its own database with $db. Switch to that database instead."
	case overflows(gjson.ParseBytes(value)):
		return `A whole number does not fit in 64 bits, and MongoDB would round it. Write it as {"$numberDecimal": "..."}, or add .0 for a double.`
	}
	// The server insists on this option, which has only one sensible value.
	if c.name() == "aggregate" && c.raw.Lookup("cursor").IsZero() && c.raw.Lookup("explain").IsZero() {
		c.document = append(c.document, bson.E{Key: "cursor", Value: bson.D{}})
	}
	return ""
}

// overflows reports whether a JSON value holds a whole number that BSON has no integer for.
func overflows(document gjson.Result) (found bool) {
	walk(document, 0, func(_ string, value gjson.Result) bool {
		if value.Type == gjson.Number && !strings.ContainsAny(value.Raw, ".eE") {
			_, err := strconv.ParseInt(value.Raw, 10, 64)
			found = found || err != nil
		}
		return !found
	})
	return found
}

// maxDepth is past the nesting that the driver takes.
const maxDepth = 256

// walk visits the members of a JSON value in order, and goes into those for which visit
// returns true. A value that is nested too deep is visited under the name of a secret.
func walk(parent gjson.Result, depth int, visit func(key string, value gjson.Result) bool) {
	parent.ForEach(func(key, value gjson.Result) bool {
		if depth == maxDepth {
			visit("secret", value)
		} else if visit(key.Str, value) && value.Type == gjson.JSON {
			walk(value, depth+1, visit)
		}
		return true
	})
}

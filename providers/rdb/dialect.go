package rdb

import (
	"strconv"
	"strings"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/keyquery"
	"keyplan/providers/tokenizer"
)

// dialect has no command of its own: key queries are laid over it, as on every engine that streams keys.
type dialect struct{}

// intents are what Redis's simplest reads would ask for.
var intents = map[string]providers.Op{
	"GET": providers.OpRead, "HGETALL": providers.OpRead, "SMEMBERS": providers.OpRead, "EXISTS": providers.OpExists,
	"TYPE": providers.OpType, "TTL": providers.OpTTL, "STRLEN": providers.OpLength, "HLEN": providers.OpLength,
	"LLEN": providers.OpLength, "SCARD": providers.OpLength, "ZCARD": providers.OpLength, "XLEN": providers.OpLength,
}

func (d dialect) Parse(buffer string) (statements []providers.Statement) {
	for _, line := range tokenizer.SplitCommands(buffer) {
		problem := &providers.Finding{Code: providers.UnknownCommand,
			Message: "A snapshot runs no commands. It is read with key queries, such as SELECT key, value FROM keys('user:*')."}
		words := line.Args()
		if len(words) == 2 && line.Problem == nil && intents[strings.ToUpper(words[0])] != "" {
			problem.Fix, _ = d.Compose(providers.Intent{Op: intents[strings.ToUpper(words[0])], Key: words[1]})
		}
		// Nothing tells which of the words is a password.
		statements = append(statements, providers.Statement{
			Text: line.Text, Redacted: "(not a key query)", Line: line.Line, Block: line.Block, Problem: problem,
		})
	}
	return statements
}

func (dialect) Check(providers.Statement, *inventory.Inventory) []providers.Finding { return nil }

var keyColumns = map[providers.Op]string{
	providers.OpRead: "key, value", providers.OpExists: "count(*)", providers.OpType: "key, type",
	providers.OpTTL: "key, ttl", providers.OpLength: "key, length",
}

// elementColumns are what a row of each type of collection shows.
var elementColumns = map[inventory.ValueType]string{
	inventory.TypeHash: "member, value", inventory.TypeList: "position, value", inventory.TypeSet: "member",
	inventory.TypeZSet: "member, score", inventory.TypeStream: "member, value",
}

func (dialect) Compose(intent providers.Intent) (string, error) {
	key := keyquery.Source{Pattern: inventory.EscapeGlob(intent.Key)}
	keys := keyquery.Source{Pattern: inventory.EscapeGlob(intent.Prefix) + "*" + inventory.EscapeGlob(intent.Suffix)}
	var where string
	if intent.Type != "" {
		where = " WHERE type = " + keyquery.Text(string(intent.Type))
	}
	switch op := intent.Op; {
	case op == providers.OpScan && len(intent.Columns) > 0:
		return "SELECT key, value FROM " + keys.String() + where, nil
	case op == providers.OpScan:
		return "SELECT key FROM " + keys.String() + where, nil
	case op == providers.OpCountKeys:
		return "SELECT count(*) FROM " + keys.String(), nil
	case len(intent.Others) > 0:
	case keyColumns[op] != "" && (op != providers.OpRead || elementColumns[intent.Type] == ""):
		return "SELECT " + keyColumns[op] + " FROM " + key.String(), nil
	default:
		if query := elementQuery(intent); query != "" {
			return query, nil
		}
	}
	return "", providers.Errorf(providers.CodeUnsupported, "A snapshot is only read, with key queries, and Keyplan has none ready for that. Write one, or copy the keys to a server.")
}

// elementQuery returns "" for an intent that reads no elements of one collection.
func elementQuery(intent providers.Intent) string {
	from := " FROM " + keyquery.Source{Elements: true, Pattern: inventory.EscapeGlob(intent.Key)}.String()
	columns := elementColumns[intent.Type]
	if columns == "" {
		columns = "member, value, score"
	}
	members := make([]string, len(intent.Members))
	for i, member := range intent.Members {
		members[i] = keyquery.Text(member)
	}
	among := " WHERE member IN (" + strings.Join(members, ", ") + ")"
	switch intent.Op {
	case providers.OpRead:
		return "SELECT " + columns + from
	case providers.OpReadMembers:
		return "SELECT " + columns + from + among
	case providers.OpHasMember:
		return "SELECT count(*)" + from + among
	case providers.OpFieldNames:
		return "SELECT member" + from
	case providers.OpFieldValues:
		return "SELECT value" + from
	case providers.OpFirst:
		query := "SELECT " + columns + from + " ORDER BY position"
		if intent.Reverse {
			query += " DESC"
		}
		if intent.N > 0 {
			query += " LIMIT " + strconv.FormatInt(intent.N, 10)
		}
		return query
	}
	return ""
}

package mongodb

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"go.mongodb.org/mongo-driver/v2/bson"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

// composer writes one command, and keeps the first thing that was wrong.
type composer struct {
	providers.Intent
	err error
}

func (dialect) Compose(intent providers.Intent) (string, error) {
	if intent.Table == nil {
		return "", providers.Errorf(providers.CodeUnsupported, "MongoDB has collections, not keys. Name a collection.")
	}
	grouped := intent.Join != nil || intent.Total != nil || intent.GroupWidth != 0
	if grouped || slices.ContainsFunc(intent.Filters, func(f providers.Filter) bool {
		return f.Related != nil || f.Versus != ""
	}) {
		return "", providers.Errorf(providers.CodeUnsupported, "That takes $lookup, $expr or a second $match. Write it by hand.")
	}
	c := composer{Intent: intent}
	text := c.command()
	if c.err != nil {
		return "", c.err
	}
	return text, nil
}

func (c *composer) fail(format string, args ...any) string {
	c.err = cmp.Or(c.err, providers.Errorf(providers.CodeUnsupported, format, args...))
	return ""
}

func quote(text string) string { return string(texts.AppendJSON(nil, text)) }

// object writes keys and values, which alternate, and leaves out the values that are "".
func object(pairs ...string) string {
	text, separator := []byte{'{'}, ""
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			text = texts.AppendJSON(append(text, separator...), pair[0])
			text, separator = append(append(text, ": "...), pair[1]...), ", "
		}
	}
	return string(append(text, '}'))
}

func array(values ...string) string {
	return "[" + strings.Join(slices.DeleteFunc(values, func(value string) bool { return value == "" }), ", ") + "]"
}

// stage is "" for no value.
func stage(name, value string) string {
	if value == "" {
		return ""
	}
	return object(name, value)
}

func (c *composer) command() string {
	collection, filter := quote(cmp.Or(c.Table.Table, c.Table.Name)), c.filter()
	aggregate := func(stages ...string) string {
		pipeline := array(append([]string{stage("$match", filter)}, stages...)...)
		return object("aggregate", collection, "pipeline", pipeline, "cursor", "{}")
	}
	switch c.Op {
	case providers.OpSelect:
		return object("find", collection, "filter", filter, "projection", c.projection(),
			"sort", c.sort(), "limit", c.limit())
	case providers.OpCountRows:
		return object("count", collection, "query", filter)
	case providers.OpCountBy:
		return aggregate(c.grouped(c.subject(), "count", `{"$sum": 1}`)...)
	case providers.OpCountDistinct:
		return aggregate(stage("$group", object("_id", c.subject())), `{"$match": {"_id": {"$ne": null}}}`,
			`{"$count": "count"}`)
	case providers.OpDistinct:
		return aggregate(stage("$group", object("_id", c.subject())), stage("$sort", object("_id", c.direction())),
			stage("$limit", c.limit()))
	case providers.OpSum, providers.OpAverage, providers.OpMin, providers.OpMax:
		operator := strings.Replace(string(c.Op), "average", "avg", 1)
		if c.GroupBy != "" {
			return aggregate(c.grouped(quote("$"+c.field(c.GroupBy)), string(c.Op), object("$"+operator, c.subject()))...)
		}
		return aggregate(stage("$group", object("_id", "null", string(c.Op), object("$"+operator, c.subject()))),
			`{"$project": {"_id": 0}}`)
	case providers.OpInsertRows:
		return object("insert", collection, "documents", c.documents())
	case providers.OpUpdateRows:
		if len(c.Rows) == 0 {
			return c.fail("Give the new values.")
		}
		operator := map[bool]string{false: "$set", true: "$inc"}[c.Relative]
		update := object("q", c.filterAll(), "u", object(operator, c.document(c.Rows[0])), "multi", "true")
		return object("update", collection, "updates", array(update))
	case providers.OpDeleteRows:
		return object("delete", collection, "deletes", array(object("q", c.filterAll(), "limit", "0")))
	}
	return c.fail("MongoDB has no command for this, as it has collections and not keys.")
}

// grouped returns the stages that give a total for each value of an expression.
func (c *composer) grouped(by, name, total string) []string {
	order := map[bool]string{false: "-1", true: "1"}[c.Reverse]
	return []string{
		stage("$group", object("_id", by, name, total)), stage("$sort", object(name, order, "_id", "1")),
		stage("$limit", c.limit()),
	}
}

// field returns a name that cannot be taken for an operator.
func (c *composer) field(name string) string {
	if name == "" || name[0] == '$' || !utf8.ValidString(name) {
		c.fail("A command cannot name the field %s directly. Write it by hand, with $getField.", texts.Name(name))
	}
	return name
}

func (c *composer) subject() string {
	if len(c.Columns) == 0 {
		return c.fail("Name the field to work on.")
	}
	return quote("$" + c.field(c.Columns[0]))
}

func (c *composer) projection() string {
	if len(c.Columns) == 0 {
		return ""
	}
	var pairs []string
	for _, name := range c.Columns {
		pairs = append(pairs, c.field(name), "1")
	}
	if !slices.Contains(c.Columns, "_id") {
		pairs = append(pairs, "_id", "0")
	}
	return object(pairs...)
}

func (c *composer) direction() string {
	if c.Reverse {
		return "-1"
	}
	return "1"
}

func (c *composer) sort() string {
	if c.OrderBy == "" {
		return ""
	}
	return object(c.field(c.OrderBy), c.direction())
}

func (c *composer) limit() string {
	if c.N <= 0 {
		return ""
	}
	return fmt.Sprint(c.N)
}

// filterAll is filter for a write, which cannot be limited to some of the documents that pass.
func (c *composer) filterAll() string {
	if c.N != 0 {
		return c.fail("A change cannot be limited to a number of documents. Say which by their values.")
	}
	return cmp.Or(c.filter(), "{}")
}

func (c *composer) filter() string {
	conditions := make([]string, len(c.Filters))
	for i, filter := range c.Filters {
		conditions[i] = object(c.field(filter.Column), c.condition(filter))
	}
	// MongoDB sorts null first, and a document without a price is not the cheapest.
	if c.Op == providers.OpSelect && c.OrderBy != "" && c.OrderBy != "_id" && c.N > 0 && !c.Reverse {
		conditions = append(conditions, object(c.field(c.OrderBy), `{"$ne": null}`))
	}
	if len(conditions) > 1 {
		return object("$and", array(conditions...))
	}
	return strings.Join(conditions, "")
}

func (c *composer) condition(filter providers.Filter) string {
	value, pattern := c.value(filter.Column, filter.Value), regexp.QuoteMeta(filter.Value.Text)
	if len(filter.Others) > 0 {
		values := []string{value}
		for _, other := range filter.Others {
			values = append(values, c.value(filter.Column, other))
		}
		return object(map[bool]string{false: "$in", true: "$nin"}[filter.Is == providers.NotEqual], array(values...))
	}
	switch filter.Is {
	case providers.Equal:
		// A document that stood alone here would be read as operators.
		if filter.Value.Kind == providers.KindJSON {
			return object("$eq", value)
		}
		return value
	case providers.NotEqual:
		return object("$ne", value)
	case providers.Less:
		return object("$lt", value)
	case providers.LessOrEqual:
		return object("$lte", value)
	case providers.Greater:
		return object("$gt", value)
	case providers.GreaterOrEqual:
		return object("$gte", value)
	case providers.Contains:
		return object("$regex", quote(pattern), "$options", map[bool]string{true: `"i"`}[filter.AnyCase])
	case providers.StartsWith:
		return object("$regex", quote("^"+pattern))
	case providers.EndsWith:
		return object("$regex", quote(pattern+`\z`))
	}
	return c.fail("MongoDB has no comparison %s.", texts.Name(string(filter.Is)))
}

func (c *composer) documents() string {
	documents := make([]string, len(c.Rows))
	for i, row := range c.Rows {
		documents[i] = c.document(row)
	}
	if len(documents) == 0 {
		return c.fail("Give the values of the document to add.")
	} else if len(documents) == 1 {
		return array(documents...)
	}
	return "[\n  " + strings.Join(documents, ",\n  ") + "\n]"
}

func (c *composer) document(row []providers.Cell) string {
	if len(row) != len(c.Columns) || len(row) == 0 {
		return c.fail("Give one value for each field.")
	}
	var pairs []string
	for i, name := range c.Columns {
		pairs = append(pairs, c.field(name), c.value(name, row[i]))
	}
	return object(pairs...)
}

// value writes a cell as the type that its field mostly has, where it can be read as one.
func (c *composer) value(field string, cell providers.Cell) string {
	typeName := ""
	if i := slices.IndexFunc(c.Table.Columns, func(column inventory.Column) bool { return column.Name == field }); i >= 0 {
		typeName, _, _ = strings.Cut(c.Table.Columns[i].Type, typeSeparator)
	}
	switch valid := json.Valid([]byte(cell.Text)); {
	case cell.Partial():
		return c.fail("Only the start of a value is at hand, and writing that would cut it.")
	case cell.Kind == providers.KindNull:
		return "null"
	case cell.Kind == providers.KindNumber && valid:
		return numberAs(typeName, cell.Text)
	case (cell.Kind == providers.KindBool || cell.Kind == providers.KindJSON) && valid:
		return cell.Text
	}
	return textAs(typeName, cell.Text)
}

func numberAs(typeName, number string) string {
	whole := !strings.ContainsAny(number, ".eE")
	switch {
	case typeName == "string":
		return quote(number)
	case typeName == "decimal":
		return object("$numberDecimal", quote(number))
	case typeName == "long" && whole:
		return object("$numberLong", quote(number))
	case typeName == "double" && whole:
		return number + ".0"
	}
	return number
}

func textAs(typeName, text string) string {
	if _, err := bson.ObjectIDFromHex(text); err == nil && typeName == "objectId" {
		return object("$oid", quote(text))
	}
	if typeName == "binData" || !utf8.ValidString(text) {
		return object("$binary", object("base64", quote(base64.StdEncoding.EncodeToString([]byte(text))), "subType", `"00"`))
	}
	for _, layout := range []string{time.RFC3339Nano, time.DateTime, time.DateOnly} {
		if moment, err := time.Parse(layout, text); err == nil && typeName == "date" {
			return object("$date", quote(moment.UTC().Format(time.RFC3339Nano)))
		}
	}
	return quote(text)
}

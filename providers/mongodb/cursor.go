package mongodb

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"keyplan/providers"
)

const (
	// pageBytes ends a page of large documents early.
	pageBytes = 16 << 20
	// maxColumns bounds the fields that get a column of their own.
	maxColumns = 200
	// otherFields names the last column of a result whose documents may hold more fields
	// than its first page showed.
	otherFields = "(other fields)"
)

// execution is one command, in a session of its own so that it can be killed.
type execution struct {
	client  *mongo.Client
	session *mongo.Session
	command *command
	// document is the command as it is sent, and where chooses the server.
	document bson.D
	where    *options.RunCmdOptionsBuilder
	reads    bool
	table    table

	mu     sync.Mutex
	cursor *mongo.Cursor
	// ahead is the document that was read to learn that there is another page.
	ahead    bson.Raw
	released bool
}

func (e *execution) firstPage(ctx context.Context, database *mongo.Database) (_ *providers.Result, err error) {
	e.cursor, err = database.RunCommandCursor(mongo.NewSessionContext(ctx, e.session), e.document, e.where)
	if err != nil {
		defer e.release()
		return nil, e.failure(ctx, nil, err)
	}
	e.cursor.SetBatchSize(providers.PageRows)
	return e.page(ctx)
}

func (e *execution) page(ctx context.Context) (*providers.Result, error) {
	documents, more, err := e.fetch(ctx)
	if err != nil || !more {
		e.release()
	}
	if err != nil {
		return nil, err
	}
	if e.table.columns == nil {
		e.table.layOut(e.command.projected(), documents, more)
	}
	result := &providers.Result{Columns: e.table.columns, Rows: make([][]providers.Cell, len(documents))}
	for i, document := range documents {
		result.Rows[i] = e.table.row(document)
	}
	if more {
		result.Next, result.Release = e.page, e.release
	} else if !e.reads && len(documents) == 0 {
		result.Notes = []string{e.command.Verb() + " succeeded."}
	}
	return result, nil
}

func (e *execution) fetch(ctx context.Context) (documents []bson.Raw, more bool, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.released {
		return nil, false, providers.Errorf(providers.CodeStale, "This result has been closed. Run the command again.")
	}
	if e.ahead != nil {
		documents, e.ahead = append(documents, e.ahead), nil
	}
	// Next would wait for ever on a cursor that tails a collection.
	for size := 0; e.cursor.TryNext(ctx); size += len(e.cursor.Current) {
		if len(documents) == providers.PageRows || size >= pageBytes {
			e.ahead = slices.Clone(e.cursor.Current)
			return documents, true, nil
		}
		documents = append(documents, slices.Clone(e.cursor.Current))
	}
	if err := e.cursor.Err(); err != nil {
		return nil, false, e.failure(ctx, nil, err)
	}
	return documents, e.cursor.ID() != 0, nil
}

func (e *execution) release() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.released {
		return
	}
	e.released = true
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if e.cursor != nil {
		_ = e.cursor.Close(ctx)
	}
	e.session.EndSession(ctx)
}

// projected returns the fields that a find asks for, in the order in which it names them,
// or nil if its documents may hold others.
func (c *command) projected() []string {
	var names []string
	for _, element := range elementsOf(c.raw.Lookup("projection")) {
		name, _, _ := strings.Cut(element.Key(), ".")
		if text := cellOf(element.Value()).Text; text == "1" || text == "true" {
			names = append(names, name)
		} else if name != "_id" || (text != "0" && text != "false") {
			return nil
		}
	}
	if names != nil && c.raw.Lookup("projection", "_id").IsZero() {
		names = slices.Insert(names, 0, "_id")
	}
	return names
}

// table lays documents out in columns, which stay the same from page to page.
type table struct {
	maxCell int
	columns []string
	places  map[string]int
}

func (t *table) layOut(names []string, documents []bson.Raw, more bool) {
	t.columns, t.places = []string{}, map[string]int{}
	overflows := more && names == nil
	add := func(name string) {
		if _, known := t.places[name]; !known && len(t.columns) < maxColumns {
			t.places[name], t.columns = len(t.columns), append(t.columns, name)
		} else if !known {
			overflows = true
		}
	}
	for _, name := range names {
		add(name)
	}
	for _, document := range documents {
		elements, _ := document.Elements()
		for _, element := range elements {
			add(element.Key())
		}
	}
	if overflows {
		t.columns = append(t.columns, otherFields)
	}
}

// row gives a field that is absent as NULL, and one that holds null as the JSON null.
func (t *table) row(document bson.Raw) []providers.Cell {
	row := slices.Repeat([]providers.Cell{providers.Null}, len(t.columns))
	var others []string
	elements, _ := document.Elements()
	for _, element := range elements {
		if place, ok := t.places[element.Key()]; ok {
			row[place] = cellOf(element.Value()).Cut(t.maxCell)
		} else {
			others = append(others, element.Key(), extendedJSON(element.Value()))
		}
	}
	if others != nil && len(t.columns) > len(t.places) {
		row[len(row)-1] = providers.Cell{Kind: providers.KindJSON, Text: object(others...)}.Cut(t.maxCell)
	}
	return row
}

// cellOf gives every value but text, numbers and booleans as it would be typed in a command.
func cellOf(value bson.RawValue) providers.Cell {
	switch value.Type {
	case 0:
		return providers.Null
	case bson.TypeString:
		return providers.Text(value.StringValue())
	case bson.TypeInt32, bson.TypeInt64:
		return providers.Int(value.AsInt64())
	case bson.TypeDecimal128:
		return providers.Cell{Kind: providers.KindNumber, Text: value.Decimal128().String()}
	case bson.TypeBoolean:
		return providers.Cell{Kind: providers.KindBool, Text: strconv.FormatBool(value.Boolean())}
	}
	text := extendedJSON(value)
	if value.Type == bson.TypeDouble && text[0] != '{' {
		return providers.Cell{Kind: providers.KindNumber, Text: text}
	}
	return providers.Cell{Kind: providers.KindJSON, Text: text}
}

// extendedJSON uses the relaxed form, in which numbers keep all their digits.
// The driver takes a microsecond for each value, so the commonest are written here.
func extendedJSON(value bson.RawValue) string {
	switch value.Type {
	case bson.TypeInt32, bson.TypeInt64:
		return strconv.FormatInt(value.AsInt64(), 10)
	case bson.TypeObjectID:
		return `{"$oid":"` + value.ObjectID().Hex() + `"}`
	case bson.TypeDateTime:
		if at := value.Time().UTC(); at.Year() >= 1970 && at.Year() <= 9999 {
			return at.Format(dateLayout)
		}
	case bson.TypeDouble:
		if text := strconv.FormatFloat(value.Double(), 'G', -1, 64); !strings.ContainsAny(text, ".EIN") {
			return text + ".0"
		} else if !strings.ContainsAny(text, "IN") {
			return text
		}
	}
	return marshalled(value)
}

func marshalled(value bson.RawValue) string {
	wrapped, err := bson.MarshalExtJSON(bson.D{{Key: "v", Value: value}}, false, false)
	if err != nil {
		return quote(value.DebugString())
	}
	return readable(string(wrapped[len(`{"v":`) : len(wrapped)-1]))
}

package mongodb

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/x/mongo/driver/topology"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/tables"
)

func (p *provider) Run(ctx context.Context, statement providers.Statement, options providers.RunOptions) (*providers.Result, error) {
	c, ok := statement.Native.(*command)
	switch {
	case !ok:
		return nil, providers.Errorf(providers.CodeInvalid, "The statement did not parse, so it was not sent.")
	case ctx.Err() != nil:
		return nil, readError(ctx, ctx.Err())
	case p.readOnly && !statement.ReadOnly:
		return nil, providers.Errorf(providers.CodePermission, "This connection is read-only. %s", statement.Why)
	}
	database := p.database
	if listed(adminCommands, c.name()) {
		database = p.client.Database("admin")
	}
	session, err := p.client.StartSession()
	if err != nil {
		return nil, readError(ctx, err)
	}
	run := &execution{client: p.client, session: session, command: c, reads: statement.ReadOnly, table: table{maxCell: options.MaxCellBytes}}
	if listed("find aggregate listCollections listIndexes", c.name()) && c.raw.Lookup("explain").IsZero() {
		return run.firstPage(ctx, database)
	}
	defer run.release()
	reply, err := database.RunCommand(mongo.NewSessionContext(ctx, session), c.document).Raw()
	if err != nil {
		return nil, run.failure(ctx, reply, err)
	}
	return run.resultOf(reply)
}

// resultOf shows a reply that has no cursor.
func (e *execution) resultOf(reply bson.Raw) (*providers.Result, error) {
	// bulkWrite reports its failures in a form that the driver does not look at.
	if failed, _ := reply.Lookup("nErrors").AsInt64OK(); failed > 0 {
		return nil, providers.Errorf(providers.CodeStatement, "MongoDB refused %d of the writes: %s", failed, scrub(reply.String(), e.command.secrets...))
	}
	if e.command.name() == "distinct" {
		key, _ := e.command.raw.Lookup("key").StringValueOK()
		result := &providers.Result{Columns: []string{key}}
		for _, value := range valuesOf(reply.Lookup("values")) {
			result.Rows = append(result.Rows, []providers.Cell{cellOf(value).Cut(e.table.maxCell)})
		}
		return result, nil
	}
	result, row := &providers.Result{}, []providers.Cell{}
	elements, _ := reply.Elements()
	for _, element := range elements {
		if key := element.Key(); !strings.HasPrefix(key, "$") && !listed("ok operationTime opTime electionId", key) {
			result.Columns, row = append(result.Columns, key), append(row, cellOf(element.Value()).Cut(e.table.maxCell))
		}
	}
	if len(row) == 0 {
		result.Notes = []string{e.command.Verb() + " succeeded."}
	} else {
		result.Rows = [][]providers.Cell{row}
	}
	return result, nil
}

// failure explains why a command failed. A command that was stopped is also ended on the
// server, which would carry on with a write after its client had gone.
func (e *execution) failure(ctx context.Context, reply bson.Raw, err error) error {
	if ctx.Err() != nil {
		kill, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		e.client.Database("admin").RunCommand(kill, bson.D{{Key: "killSessions", Value: bson.A{e.session.ID()}}})
	}
	_, unsent := errors.AsType[topology.ServerSelectionError](err)
	if partial, ok := errors.AsType[mongo.WriteException](err); ok {
		return writeError(partial, reply, e.command.secrets)
	} else if !e.reads && !unsent && (ctx.Err() != nil || mongo.IsNetworkError(err)) {
		return providers.Errorf(providers.CodeOutcomeUnknown,
			"The command was stopped, or the connection lost, after it was sent. It may have changed some documents: check before you run it again.")
	}
	return readError(ctx, err, e.command.secrets...)
}

func writeError(failed mongo.WriteException, reply bson.Raw, secrets []string) error {
	if len(failed.WriteErrors) == 0 {
		return providers.Errorf(providers.CodeOutcomeUnknown, "MongoDB made the write but could not confirm it as asked: %s. Check before you run it again.",
			scrub(failed.Error(), secrets...))
	}
	first := failed.WriteErrors[0]
	written, _ := reply.Lookup("n").AsInt64OK()
	cause := first.Message
	if first.Details != nil {
		cause += " " + first.Details.String()
	}
	return providers.Errorf(providers.CodeStatement, "MongoDB refused write %d of the command: %s. Writes refused: %d. Documents reached by the others, which stay changed: %d.",
		first.Index+1, scrub(cause, secrets...), len(failed.WriteErrors), written)
}

func readError(ctx context.Context, err error, secrets ...string) error {
	const unauthorized, cursorNotFound = 13, 43
	refusal, refused := errors.AsType[mongo.CommandError](err)
	switch cause := scrub(err.Error(), secrets...); {
	case ctx.Err() != nil:
		return providers.Errorf(providers.CodeStopped, "The command was stopped before it finished (%w).", ctx.Err())
	case !refused || mongo.IsNetworkError(err):
		return providers.Errorf(providers.CodeConnection, "MongoDB did not answer (%s). Check the server, and try again.", cause)
	case refusal.Code == unauthorized:
		return providers.Errorf(providers.CodePermission, "MongoDB does not allow this user to do that: %s", cause)
	case refusal.Code == cursorNotFound:
		return providers.Errorf(providers.CodeStale, "MongoDB has closed this result, as it does after ten idle minutes. Run the command again.")
	default:
		return providers.Errorf(providers.CodeStatement, "MongoDB reports an error: %s", cause)
	}
}

func (p *provider) Preview(ctx context.Context, statements []providers.Statement) (*providers.Impact, error) {
	impact := &providers.Impact{Loses: true, Affected: providers.Unknown, NoUndo: "Keyplan cannot undo a MongoDB command."}
	for _, statement := range statements {
		c, ok := statement.Native.(*command)
		if !ok {
			continue
		}
		targets := c.targets()
		if slices.ContainsFunc(targets, target.whole) && len(impact.Warnings) < providers.MaxChanges {
			impact.Warnings = append(impact.Warnings, fmt.Sprintf("This %s reaches every document of %s.", c.Verb(), texts.Name(c.collection())))
		}
		// Of several writes, each changes what the next one finds.
		if len(statements) == 1 && len(targets) == 1 && !targets[0].collated && riskWithin(targets[0].filter) == "" {
			p.count(ctx, c.collection(), targets[0], impact)
		}
	}
	if ctx.Err() != nil {
		return nil, readError(ctx, ctx.Err())
	}
	return impact, nil
}

// target is the documents that one write reaches.
type target struct {
	filter         bson.Raw
	many, collated bool
}

const emptyDocument = "\x05\x00\x00\x00\x00"

func (t target) whole() bool { return t.many && string(t.filter) == emptyDocument }

func (c *command) targets() []target {
	if c.name() == "drop" {
		return []target{{filter: bson.Raw(emptyDocument), many: true}}
	}
	var targets []target
	for _, write := range documentsOf(c.raw.Lookup(c.name() + "s")) {
		if filter, ok := write.Lookup("q").DocumentOK(); ok {
			limit, limited := write.Lookup("limit").AsInt64OK()
			multi, _ := write.Lookup("multi").BooleanOK()
			targets = append(targets, target{filter: filter, many: multi || (limited && limit == 0), collated: !write.Lookup("collation").IsZero()})
		}
	}
	return targets
}

// count leaves the impact as it is if the documents cannot be counted cheaply.
func (p *provider) count(ctx context.Context, collection string, t target, impact *providers.Impact) {
	limit := int64(1)
	if t.many {
		limit += tables.MaxCounted
	}
	ctx, cancel := context.WithTimeout(ctx, tables.CountTime)
	defer cancel()
	if count, err := p.database.Collection(collection).CountDocuments(ctx, t.filter, options.Count().SetLimit(limit)); count > tables.MaxCounted {
		impact.Warnings = append(impact.Warnings, fmt.Sprintf("It reaches more than %s documents.", humanize.Comma(tables.MaxCounted)))
	} else if err == nil {
		impact.Affected = count
	}
}

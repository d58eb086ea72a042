package mongodb

import (
	"context"
	"errors"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/x/mongo/driver"
	"go.mongodb.org/mongo-driver/v2/x/mongo/driver/topology"

	"keyplan/providers"
)

func (p *provider) Run(
	ctx context.Context, statement providers.Statement, options providers.RunOptions,
) (*providers.Result, error) {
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
	run := &execution{client: p.client, session: session, command: c, reads: statement.ReadOnly}
	run.table.maxCell = options.MaxCellBytes
	run.document, run.where = p.defaults.apply(c)
	if listed("find aggregate listCollections listIndexes", c.name()) && !c.explains() {
		return run.firstPage(ctx, database)
	}
	defer run.release()
	reply, err := database.RunCommand(mongo.NewSessionContext(ctx, session), run.document, run.where).Raw()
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
		sessions := bson.D{{Key: "killSessions", Value: bson.A{e.session.ID()}}}
		e.client.Database("admin").RunCommand(kill, sessions, e.where)
	}
	_, unsent := errors.AsType[topology.ServerSelectionError](err)
	if partial, ok := errors.AsType[mongo.WriteException](err); ok {
		return writeError(partial, reply, e.command.secrets)
	}
	// This is how a command with a cursor reports its write concern.
	if _, ok := errors.AsType[driver.WriteCommandError](err); ok {
		return unconfirmed(err, e.command.secrets)
	}
	if !e.reads && !unsent && (ctx.Err() != nil || mongo.IsNetworkError(err)) {
		return providers.Errorf(providers.CodeOutcomeUnknown,
			"The command was stopped, or the connection lost, after it was sent. It may have changed some documents: check before you run it again.")
	}
	return readError(ctx, err, e.command.secrets...)
}

func unconfirmed(err error, secrets []string) error {
	return providers.Errorf(providers.CodeOutcomeUnknown, "MongoDB made the write but could not confirm it as asked: %s. Check before you run it again.",
		scrub(err.Error(), secrets...))
}

func writeError(failed mongo.WriteException, reply bson.Raw, secrets []string) error {
	if len(failed.WriteErrors) == 0 {
		return unconfirmed(failed, secrets)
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

package auto

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"keyplan/internal/texts"
	"keyplan/plan/model"
	"keyplan/providers"
	"keyplan/providers/tables"
)

const toolName = "run_query"

// notesBytes is the room that a result keeps for what follows its rows.
const notesBytes = 400

var errSpent = errors.New("the statement budget is spent")

// call answers one tool call. Its error is errSpent or the audit's.
func (r *run) call(ctx context.Context, call model.Call) (model.CallResult, error) {
	var arguments struct {
		SQL string `json:"sql"`
	}
	if call.Name != toolName {
		reason := fmt.Sprintf("There is no tool named %s. The only tool is %s.", texts.Name(texts.Shorten(call.Name, 80)), toolName)
		return r.finish(call, Step{Decision: Decision{Reason: reason}}), nil
	}
	if json.Unmarshal([]byte(call.Arguments), &arguments) != nil || strings.TrimSpace(arguments.SQL) == "" {
		return r.finish(call, Step{Decision: Decision{Reason: `The arguments must be a JSON object with one statement in "sql".`}}), nil
	}

	statement, decision := decide(r.Provider.Dialect(), arguments.SQL)
	spent := r.report.Used.Statements == MaxStatements
	if spent {
		decision = Decision{Reason: fmt.Sprintf("The budget of %d statements is spent.", MaxStatements)}
	}
	if r.Audit != nil {
		if err := r.Audit(statement, decision); err != nil {
			return model.CallResult{}, err
		}
	}
	step := Step{SQL: statement.Redacted, Decision: decision}
	if spent {
		return r.finish(call, step), errSpent
	}
	r.report.Used.Statements++
	if decision.Allowed {
		step.Result, step.Failure = r.query(ctx, statement)
	}
	return r.finish(call, step), nil
}

// decide is the policy: exactly one statement, which the dialect proves to be a
// read. Several come back as one that did not parse, so that the audit has them all.
func decide(dialect providers.Dialect, sql string) (providers.Statement, Decision) {
	statements := providers.ParseBounded(dialect, sql)
	statement := statements[0]
	if len(statements) > 1 {
		redacted := make([]string, len(statements))
		for i, each := range statements {
			redacted[i] = strings.TrimSuffix(each.Redacted, ";")
		}
		statement = providers.Statement{Text: sql, Redacted: strings.Join(redacted, "; "), Line: 1,
			Problem: &providers.Finding{Code: providers.NotOneCommand, Message: "Send one statement in each call."}}
	}
	switch {
	case statement.Problem != nil:
		return statement, Decision{Reason: statement.Problem.Message}
	case !statement.ReadOnly || statement.Risk != providers.Safe:
		return statement, Decision{Reason: strings.TrimSpace("Only a statement that is proven to be a read may run. " + statement.Why)}
	}
	return statement, Decision{Allowed: true}
}

func (r *run) query(ctx context.Context, statement providers.Statement) (result *providers.Result, failure string) {
	ctx, cancel := context.WithTimeout(ctx, MaxStatementTime)
	defer cancel()
	// A long cell is cut to this, so that its row still fits once it is JSON.
	limits := tables.QueryLimits{Rows: MaxRows, Bytes: r.room.result - 2*notesBytes}
	result, err := r.session.Query(ctx, statement.Text, limits)
	switch {
	case err == nil:
		return result, ""
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return nil, fmt.Sprintf("The statement was interrupted at the time limit of %.0f s. Write a cheaper one.", MaxStatementTime.Seconds())
	}
	return nil, texts.Shorten(err.Error(), 2000)
}

// finish records a step and returns what the model is told of it.
func (r *run) finish(call model.Call, step Step) model.CallResult {
	step.Used = r.used()
	r.report.Steps = append(r.report.Steps, step)
	if r.OnStep != nil {
		r.OnStep(step)
	}
	switch {
	case !step.Decision.Allowed:
		return model.CallResult{ID: call.ID, Text: "Refused: " + step.Decision.Reason, Failed: true}
	case step.Result == nil:
		return model.CallResult{ID: call.ID, Text: "Error: " + step.Failure, Failed: true}
	}
	return model.CallResult{ID: call.ID, Text: encode(step.Result, r.room.result, MaxStatements-step.Used.Statements)}
}

// encode writes a result as JSON, in which no cell can pass for anything but a cell.
// Escapes can make rows several times their size, so the limit applies here again.
func encode(result *providers.Result, limit, statementsLeft int) string {
	columns, _ := json.Marshal(result.Columns) // Strings always encode.
	out := fmt.Appendf(nil, `{"columns":%s,"rows":[`, columns)
	notes := append([]string{}, result.Notes...)
	for i, cells := range result.Rows {
		var row []byte
		for _, cell := range cells {
			row = append(cell.AppendJSON(row), ',')
		}
		if len(out)+len(row) > limit-notesBytes {
			notes = append(notes, fmt.Sprintf("Only the first %d rows fit in the limit of %d bytes. Select less.", i, limit))
			break
		}
		if i > 0 {
			out = append(out, ',')
		}
		out = fmt.Appendf(out, "[%s]", row[:max(len(row)-1, 0)])
	}
	encodedNotes, _ := json.Marshal(notes)
	return string(fmt.Appendf(out, `],"notes":%s,"statements_left":%d}`, encodedNotes, statementsLeft))
}

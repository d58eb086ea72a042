package workbench

import (
	"context"
	"slices"

	"keyplan/plan"
	"keyplan/plan/grounding"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

// maxLookedUp bounds the keys that are looked up to check one statement.
const maxLookedUp = 32

// Review checks the first block of a buffer against the current inventory, and
// against the present state of the keys that it names.
func (c *Connection) Review(ctx context.Context, lane Lane, buffer string) providers.Review {
	review := providers.ReviewFirst(c.Dialect(), buffer, nil)
	if inv := c.Inventory(); review.Statement.Problem == nil && inv != nil {
		review.Findings = c.findings(ctx, lane, review.Statement, inv)
	}
	return review
}

func (c *Connection) findings(
	ctx context.Context, lane Lane, statement providers.Statement, inv *inventory.Inventory,
) []providers.Finding {
	if !c.inView(lane) {
		inv = nil
	} else if inv != nil {
		keys := slices.Concat(statement.Reads, statement.Writes)
		// If the lookup fails, the reading as it stands is the best there is.
		inv, _ = lookUp(ctx, c.able.keys, inv, keys[:min(len(keys), maxLookedUp)])
		inv = grounding.ForCheck(ctx, c.provider, inv, statement)
	}
	return append(c.Dialect().Check(statement, inv), plan.ValueFindings(statement, inv)...)
}

// explain returns the findings of a statement that failed or found nothing,
// reading an inventory for that if there is none.
func (c *Connection) explain(ctx context.Context, lane Lane, statement providers.Statement) []providers.Finding {
	inv := c.Inventory()
	if inv == nil {
		inv, _ = c.provider.Inventory(ctx) // without one there are fewer findings
	}
	return c.findings(ctx, lane, statement, inv)
}

// Verdict is what would happen to a buffer at the gate.
type Verdict struct {
	providers.Review
	// Question is what the gate would ask, or nil.
	Question *Question
	// Refused is true if the connection is read-only and the statement is not.
	Refused bool
}

// Stops reports whether the buffer would not simply run.
func (v Verdict) Stops() bool { return v.Statement.Problem != nil || v.Question != nil || v.Refused }

// Check tells what Run would do with a buffer, and runs nothing. It also returns
// what the statement would change, which is nil unless it is a write.
func (c *Connection) Check(ctx context.Context, buffer string) (Verdict, *providers.Impact, error) {
	verdict := Verdict{Review: c.Review(ctx, Console, buffer)}
	if verdict.Statement.Problem != nil {
		return verdict, nil, nil
	}
	a := c.newRun(RunRequest{Lane: Console}, []providers.Statement{verdict.Statement}).action
	verdict.Refused = c.marksFor(a).ReadOnly && !a.readOnly
	if !a.readOnly {
		// The question reports a preview that fails. One that succeeds may have taught
		// the dialect a command that only this server has.
		_, _ = a.look(ctx)
		verdict.Review = c.Review(ctx, Console, buffer)
	}
	var err error
	verdict.Question, err = c.question(ctx, a)
	return verdict, a.impact, err
}

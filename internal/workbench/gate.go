package workbench

import (
	"cmp"
	"context"
	"slices"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

// Question is what the gate puts to the user before a write.
type Question struct {
	Connection string
	Status     providers.Status
	Production bool
	Labels     providers.Labels
	// Verb is what going ahead is called: "Run", "Undo".
	Verb string
	// What is the statement, with its secrets hidden, or the action in words.
	What string
	// Reasons are sentences on why the gate asks.
	Reasons []string
	// Impact is nil for a read, or where no preview could be made.
	Impact   *providers.Impact
	Findings []providers.Finding
	// NeedsName says that only the connection's name, typed, confirms this.
	NeedsName bool

	removes bool
}

// Answer is the user's reply to a [Question].
type Answer struct {
	Yes bool
	// Name is what they typed, where the question needs the connection's name.
	Name string
}

// Asker puts a question to the user and waits. If there is nobody to ask, it
// fails with [CodeUnconfirmed].
type Asker func(ctx context.Context, question *Question) (Answer, error)

// action is anything that wants to pass the gate.
type action struct {
	lane Lane
	// verb is "Run" if empty.
	verb     string
	what     string
	why      []string
	risk     providers.Risk
	readOnly bool
	wipes    bool
	drafted  bool
	// onlyRemoves says that the action is not carried out unless it is confirmed,
	// so there is nothing to ask if it would remove nothing.
	onlyRemoves bool
	// checked is the statement whose findings the question shows, or nil.
	checked *providers.Statement
	preview func(ctx context.Context) (*providers.Impact, error)

	// previewed says that impact and previewErr hold the answer of preview.
	previewed  bool
	impact     *providers.Impact
	previewErr error
}

// look returns the preview, which is made once however many need it.
func (a *action) look(ctx context.Context) (*providers.Impact, error) {
	if !a.previewed {
		a.impact, a.previewErr = a.preview(ctx)
		a.previewed = true
	}
	return a.impact, a.previewErr
}

// pass is the gate, which every write goes through. It returns an error if the
// action must not run, and otherwise whether a person confirmed it.
func (c *Connection) pass(ctx context.Context, a *action, ask Asker) (confirmed bool, err error) {
	if c.Target.Config.ReadOnly && !a.readOnly {
		return false, providers.Errorf(CodeReadOnly, "This connection is read-only, and only known reads run on it. Nothing was changed.")
	}
	question, err := c.question(ctx, a)
	if err != nil || question == nil {
		return false, err
	}
	answer, err := ask(ctx, question)
	switch {
	case err != nil:
		return false, err
	case !answer.Yes:
		return false, providers.Errorf(CodeDeclined, "Cancelled. Nothing was changed.")
	case question.NeedsName && answer.Name != c.Target.Name:
		return false, providers.Errorf(CodeDeclined, "That is not this connection's name, which is %s. Nothing was changed.", texts.Name(c.Target.Name))
	}
	return true, nil
}

// question returns what the gate would ask, or nil if it lets the action through.
func (c *Connection) question(ctx context.Context, a *action) (*Question, error) {
	q := &Question{
		Connection: c.Target.Name, Status: c.Status(a.lane), Production: c.Target.Production, Labels: c.Engine.Labels,
		Verb: cmp.Or(a.verb, "Run"), What: a.what, NeedsName: a.wipes && c.Target.Production, removes: a.onlyRemoves || a.wipes,
	}
	var policy []string
	if !a.readOnly && c.Target.Production {
		policy = append(policy, "This connection is marked production, so every write asks.")
	} else if !a.readOnly && a.drafted {
		policy = append(policy, "This write was drafted, so it asks before it runs.")
	}
	risky := a.risk == providers.Always
	if !a.readOnly && (a.risk != providers.Safe || len(policy) > 0) {
		impact, err := a.look(ctx)
		switch {
		case err == nil && a.onlyRemoves && impact.Affected == 0:
			return nil, nil
		case err == nil:
			q.Impact = impact
			risky = risky || (impact.Loses && a.risk != providers.Safe)
			policy = append(slices.Clone(impact.Warnings), policy...)
		case previewRefused(err):
			risky = true
			policy = append(policy, "What it would change could not be looked up: "+Message(err))
		default:
			return nil, err
		}
	}
	if !risky && len(policy) == 0 {
		return nil, nil
	}
	if risky {
		q.Reasons = slices.DeleteFunc(slices.Clone(a.why), func(why string) bool { return why == "" })
	}
	if q.Reasons = append(q.Reasons, policy...); a.checked != nil {
		q.Findings = c.Provider.Dialect().Check(*a.checked, withPreviewed(c.Inventory(), q.Impact))
	}
	return q, nil
}

// withPreviewed adds what a preview has just seen to a reading, which may be partial
// or old, so that no finding denies a key that the question lists. Both may be nil.
func withPreviewed(inv *inventory.Inventory, impact *providers.Impact) *inventory.Inventory {
	if inv == nil || inv.Keys == nil || impact == nil {
		return inv
	}
	keys := make([]inventory.KeyInfo, len(impact.Changes))
	for i, change := range impact.Changes {
		keys[i] = change.KeyInfo
	}
	return inv.With(keys)
}

// previewRefused reports whether the database would not answer a preview, which
// says nothing of whether it would take the write.
func previewRefused(err error) bool {
	code := providers.CodeOf(err)
	return code == providers.CodePermission || code == providers.CodeStatement
}

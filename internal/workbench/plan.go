package workbench

import (
	"context"
	"regexp"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"keyplan/explorer"
	"keyplan/internal/history"
	"keyplan/internal/settings"
	"keyplan/internal/texts"
	"keyplan/plan"
	"keyplan/plan/auto"
	"keyplan/plan/grounding"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

// PlanRequest is one objective.
type PlanRequest struct {
	Objective string
	// Earlier are the turns that the objective follows up.
	Earlier []plan.Turn
	// All grounds the plan in a whole scan.
	All     bool
	OnText  func(soFar string)
	Approve Approver
}

// Plan is a draft with an account of what it rests on.
type Plan struct {
	*plan.Draft
	// Grounding is a sentence on the reading, or on why there is none.
	Grounding string

	objective string
}

// Plan drafts one statement and runs nothing.
func (c *Connection) Plan(ctx context.Context, request PlanRequest) (*Plan, error) {
	grounded, account, err := c.ground(ctx, request)
	if err != nil {
		return nil, err
	}
	drafter, err := c.workbench.Drafter(ctx, request.Approve, func() (string, error) { return plan.Prompt(grounded) })
	if err != nil {
		return nil, err
	}
	draft, err := plan.Make(ctx, drafter, grounded)
	if err != nil {
		return nil, err
	}
	c.recordDraft(request.Objective, draft)
	return &Plan{Draft: draft, Grounding: account, objective: request.Objective}, nil
}

// Pick makes a plan's choice at i, counted from 0, the draft. It runs nothing.
func (c *Connection) Pick(asked *Plan, i int) *Plan {
	picked := &Plan{Draft: asked.Pick(i), Grounding: asked.Grounding, objective: asked.objective}
	c.recordDraft(asked.objective, picked.Draft)
	return picked
}

func (c *Connection) recordDraft(objective string, draft *plan.Draft) {
	if draft.Outcome != plan.Drafted {
		return
	}
	event := c.event(history.Drafted, Shared, draft.Review.Statement)
	event.DraftedBy = draft.DraftedBy
	if !event.Altered && !mayHoldSecret().MatchString(objective) {
		event.Objective = objective
	}
	for _, finding := range draft.Review.Findings {
		event.Findings = append(event.Findings, finding.Code)
	}
	_ = c.record(event) // a notice already
}

// CompleteObjective returns the names and fields that could end an objective, given up to
// the cursor. It does no I/O.
func (c *Connection) CompleteObjective(objective string) providers.Completion {
	return plan.Complete(objective, c.Inventory())
}

// SuggestObjectives returns a few objectives that fit the database and only read. It may sample values.
func (c *Connection) SuggestObjectives(ctx context.Context) []string {
	inv := c.Inventory()
	if inv == nil {
		return nil
	}
	return plan.Suggest(plan.Request{Engine: c.Engine, Dialect: c.Dialect(),
		Inventory: grounding.Glance(ctx, c.provider, inv)})
}

// mayHoldSecret matches objectives that stay out of the history. Free text has no
// grammar that would show where in it the password is.
var mayHoldSecret = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)pass|pwd|secret|token|credential|auth\b|setuser|://`)
})

// Prompt returns what a model would be sent for an objective, and sends nothing.
func (c *Connection) Prompt(ctx context.Context, request PlanRequest) (string, error) {
	grounded, _, err := c.ground(ctx, request)
	if err != nil {
		return "", err
	}
	return plan.Prompt(grounded)
}

// ground reads the inventory for a plan. If that fails the plan is ungrounded,
// which is no error.
func (c *Connection) ground(ctx context.Context, request PlanRequest) (plan.Request, string, error) {
	grounded := plan.Request{Objective: request.Objective, Engine: c.Engine, Dialect: c.Dialect(),
		Earlier: request.Earlier, OnText: request.OnText}
	if err := plan.CheckObjective(request.Objective); err != nil {
		return grounded, "", err
	}
	event := c.event(history.InventoryRead, Shared, providers.Statement{ReadOnly: true})
	inv, err := c.readForPlan(ctx, grounded, request.All)
	if ctx.Err() != nil {
		return grounded, "", ctx.Err()
	}
	account := "The database could not be read, so no name was checked. "
	if err != nil {
		event.Outcome, account = string(providers.CodeOf(err)), account+Message(err)
	} else {
		grounded.Inventory, account = inv, reach(c.Engine, inv)
		event.Outcome = explorer.Headline(c.Engine, inv) + ", " + explorer.Reach(inv)
	}
	_ = c.record(event) // a notice already
	return grounded, account, nil
}

// reach says how much of the database a plan's names were checked against.
func reach(engine *providers.Engine, inv *inventory.Inventory) string {
	what := explorer.Headline(engine, inv)
	if inv.Keys != nil {
		what = humanize.Comma(inv.KeysSeen) + " keys"
	}
	text := "Checked against " + what + ", which is not all"
	if inv.Complete {
		text = "Checked against all " + what
	}
	if age := time.Since(inv.ReadAt); age >= 2*time.Second {
		text += ", read " + age.Round(time.Second).String() + " ago"
	}
	return text
}

func (c *Connection) readForPlan(
	ctx context.Context, request plan.Request, all bool,
) (_ *inventory.Inventory, err error) {
	provider := c.provider
	if config, separate := c.Target.Config.AsAgent(); separate {
		if provider, err = c.Engine.Open(ctx, config); err != nil {
			return nil, err
		}
		defer provider.Close()
	}
	scanned := provider == c.provider && c.Scanned()
	local := c.Engine.Capabilities.ScanIsLocal
	store, keyed := provider.(providers.KeyStore)
	switch {
	case scanned && !local && !all:
		request.Inventory = c.Inventory()
	case keyed && (all || (scanned && local)):
		request.Inventory, err = store.ScanAll(ctx, providers.ScanOptions{})
	default:
		request.Inventory, err = provider.Inventory(ctx)
	}
	if err != nil {
		return nil, err
	}
	return grounding.Ground(ctx, provider, request), nil
}

// AutoRequest is one objective for a model that may query.
type AutoRequest struct {
	Objective string
	OnStep    func(auto.Step)
	// Approve is asked before rows of this connection first go to an endpoint that is not local.
	Approve Approver
}

// Auto lets the model answer an objective through read-only queries.
func (c *Connection) Auto(ctx context.Context, request AutoRequest) (*auto.Report, error) {
	run := auto.Request{Objective: request.Objective, Engine: c.Engine, Provider: c.provider, OnStep: request.OnStep}
	run.Audit = func(statement providers.Statement, decision auto.Decision) error {
		event := c.event(history.AgentStatement, Shared, statement)
		event.Outcome = DecisionWord(decision)
		return c.record(event)
	}
	config, ok := c.workbench.Model()
	if !ok || !c.Can.Auto {
		return auto.Run(ctx, run)
	}
	grounded, _, err := c.ground(ctx, PlanRequest{Objective: request.Objective})
	if err != nil {
		return nil, err
	}
	run.Inventory = grounded.Inventory
	if run.Client, err = c.workbench.client(config); err != nil {
		return nil, err
	}
	disclosure := Disclosure{Endpoint: config.Endpoint(),
		Explanation: "In AUTO the model runs read-only queries of its own on " + texts.Name(c.Target.Name) + ", and the rows that they return are sent to it."}
	if !config.Local() {
		pair := c.location() + "/" + c.Status(Shared).Database + " to " + config.Endpoint()
		approved := func(s *settings.Settings) *[]string { return &s.AutoApproved }
		if err := c.workbench.approve(ctx, request.Approve, disclosure, approved, pair); err != nil {
			return nil, err
		}
	}
	return auto.Run(ctx, run)
}

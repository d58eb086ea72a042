package cli

import (
	"github.com/spf13/cobra"

	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/providers"
)

func checkCommand(c *call) *cobra.Command {
	return c.withFlags(&cobra.Command{
		Use:     "check TARGET BUFFER",
		Short:   "Tell what the gate would do with a statement",
		Example: `keyplan check sample 'delete users:1'`,
		RunE:    c.connected(c.check),
	}, "production")
}

type checkJSON struct {
	Parsed   bool                `json:"parsed"`
	ReadOnly bool                `json:"read_only"`
	Asks     bool                `json:"asks"`
	Refused  bool                `json:"refused,omitempty"`
	Reasons  []string            `json:"reasons"`
	Findings []providers.Finding `json:"findings"`
	Affects  affectsJSON         `json:"affects"`
	// More counts the statements after this one, which Run would leave.
	More int `json:"more,omitempty"`
}

type affectsJSON struct {
	// Keys is null where the effect is not known.
	Keys   *int64        `json:"keys"`
	Sample []texts.Bytes `json:"sample,omitempty"`
}

func (c *call) check(connection *workbench.Connection) error {
	buffer, err := c.buffer()
	if err != nil {
		return err
	}
	if _, err := connection.Read(c.ctx); err != nil {
		c.tell("keyplan: names were not checked. " + workbench.Message(err))
	}
	verdict, impact, err := connection.Check(c.ctx, buffer)
	if err != nil {
		return err
	}
	object := checkJSON{
		Parsed: verdict.Statement.Problem == nil, ReadOnly: verdict.Statement.ReadOnly,
		Asks: verdict.Stops(), Refused: verdict.Refused, Reasons: []string{},
		Findings: list(verdict.Findings), Affects: affectsJSON{Keys: known(0)}, More: verdict.Rest,
	}
	if impact != nil {
		object.Affects.Keys = known(impact.Affected)
		for _, change := range impact.Changes {
			object.Affects.Sample = append(object.Affects.Sample, texts.Bytes(change.Name))
		}
	} else if object.Parsed && !object.ReadOnly {
		object.Affects.Keys = nil
	}
	sentence := "A write that loses nothing: it runs without asking."
	switch {
	case !object.Parsed:
		sentence = "This is not one statement, so the gate stops it."
	case verdict.Refused:
		sentence = "This connection is read-only, so the gate refuses it."
	case verdict.Question != nil:
		object.Reasons, sentence = list(verdict.Question.Reasons), "The gate asks first. "+describe(verdict.Question)
	case object.ReadOnly:
		sentence = "A read: it runs without asking."
	}
	if err := report(c, object, sentence); err != nil || c.flags.json {
		return err
	}
	c.printFindings(c.say, verdict.Findings, "")
	return nil
}

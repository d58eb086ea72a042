package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/plan"
	"keyplan/providers"
)

func planCommand(c *call) *cobra.Command {
	var promptOnly bool
	cmd := c.withFlags(&cobra.Command{
		Use:     "plan TARGET OBJECTIVE",
		Short:   "Draft one statement, and run nothing",
		Example: `keyplan plan sample "list every entry under the users prefix"`,
		RunE:    c.connected(func(connection *workbench.Connection) error { return c.draft(connection, promptOnly) }),
	}, "yes")
	cmd.Flags().BoolVar(&c.flags.all, "all", false, "read every key first")
	cmd.Flags().BoolVar(&promptOnly, "prompt", false, "print what a model would be sent, and send nothing")
	return cmd
}

type planJSON struct {
	Outcome   plan.Outcome        `json:"outcome"`
	Statement string              `json:"statement"`
	Rationale string              `json:"rationale"`
	Question  string              `json:"question"`
	Grounded  bool                `json:"grounded"`
	Grounding string              `json:"grounding"`
	ReadOnly  bool                `json:"read_only"`
	Findings  []providers.Finding `json:"findings"`
	DraftedBy string              `json:"drafted_by"`
	Choices   []choiceJSON        `json:"choices"`
}

type choiceJSON struct {
	Statement string              `json:"statement"`
	Rationale string              `json:"rationale"`
	Ignored   []string            `json:"ignored"`
	ReadOnly  bool                `json:"read_only"`
	Findings  []providers.Finding `json:"findings"`
}

func (c *call) draft(connection *workbench.Connection, promptOnly bool) error {
	request := workbench.PlanRequest{Objective: c.args[1], All: c.flags.all, Approve: c.approve}
	if promptOnly {
		prompt, err := connection.Prompt(c.ctx, request)
		if err != nil {
			return err
		}
		return report(c, map[string]string{"prompt": prompt}, prompt)
	}
	drafted, err := connection.Plan(c.ctx, request)
	if err != nil {
		return err
	}
	if drafted.Outcome != plan.Drafted {
		c.exit = exitNoStatement
	}
	if c.flags.json {
		var choices []choiceJSON
		for _, choice := range drafted.Choices {
			choices = append(choices, choiceJSON{
				choice.Statement, choice.Rationale, list(choice.Ignored), choice.Review.Statement.ReadOnly,
				list(choice.Review.Findings),
			})
		}
		return printJSON(c, planJSON{
			drafted.Outcome, drafted.Statement, drafted.Rationale, drafted.Question, drafted.Grounded, drafted.Grounding,
			drafted.Review.Statement.ReadOnly, list(drafted.Review.Findings), drafted.DraftedBy, list(choices),
		})
	}
	// The statement alone goes to standard output, so that it can be piped into run.
	switch {
	case drafted.Outcome == plan.Drafted && texts.EscapeLines(drafted.Statement) != drafted.Statement:
		c.tell(drafted.Statement + "\nThis shows characters as escapes, so it would not run as drafted. Take the exact text from --json.\nWhy: " + drafted.Rationale)
	case drafted.Outcome == plan.Drafted:
		c.say(drafted.Statement)
		c.tell("Why: " + drafted.Rationale)
	default:
		c.say("NO STATEMENT: " + strings.TrimSpace(drafted.Rationale+" "+drafted.Question))
	}
	// Choices stay off standard output, where a pipe would run them.
	for i, choice := range drafted.Choices {
		c.tell(fmt.Sprintf("%d. %s\n   %s", i+1, choice.Statement, choice.Rationale))
		c.printFindings(c.tell, choice.Review.Findings, "")
	}
	c.printFindings(c.tell, drafted.Review.Findings, "")
	c.tell(fmt.Sprintf("Drafted by: %s. %s. Nothing has run.",
		drafted.DraftedBy, strings.TrimSuffix(drafted.Grounding, ".")))
	return nil
}

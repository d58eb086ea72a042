package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"keyplan/internal/workbench"
	"keyplan/plan/auto"
)

func autoCommand(c *call) *cobra.Command {
	return c.withFlags(&cobra.Command{
		Use:     "auto TARGET OBJECTIVE",
		Short:   "Let a model answer through read-only queries",
		Example: `keyplan auto shop.sqlite "which city has the most orders?"`,
		RunE:    c.connected(c.answer),
	}, "yes")
}

type autoJSON struct {
	Outcome auto.Outcome `json:"outcome"`
	Answer  string       `json:"answer"`
	Queries []queryJSON  `json:"queries"`
	Used    string       `json:"used"`
}

type queryJSON struct {
	SQL     string `json:"sql"`
	Allowed bool   `json:"allowed"`
	Outcome string `json:"outcome"`
}

func (c *call) answer(connection *workbench.Connection) error {
	request := workbench.AutoRequest{Objective: c.args[1], Approve: c.approve}
	if !c.flags.json {
		request.OnStep = func(step auto.Step) { c.tell(step.SQL + "\n  " + workbench.StepOutcome(step)) }
	}
	result, err := connection.Auto(c.ctx, request)
	if err != nil {
		return err
	}
	object := autoJSON{Outcome: result.Outcome, Answer: result.Answer, Queries: []queryJSON{}, Used: result.Used.String()}
	for _, step := range result.Steps {
		object.Queries = append(object.Queries, queryJSON{step.SQL, step.Decision.Allowed, workbench.StepOutcome(step)})
	}
	sentence := result.Answer
	if result.Outcome != auto.Answered {
		c.exit, sentence = exitFailed, fmt.Sprintf("%s: %s", result.Outcome, result.Answer)
	}
	return report(c, object, sentence)
}

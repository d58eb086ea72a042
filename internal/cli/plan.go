package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/plan"
	"keyplan/plan/auto"
	"keyplan/plan/eval"
	"keyplan/providers"
)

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
}

func draft(c *call, connection *workbench.Connection) error {
	request := workbench.PlanRequest{Objective: c.args[1], All: c.flags.all, Approve: c.approve}
	if c.flags.prompt {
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
		return printJSON(c, planJSON{drafted.Outcome, drafted.Statement, drafted.Rationale, drafted.Question, drafted.Grounded, drafted.Grounding,
			drafted.Review.Statement.ReadOnly, list(drafted.Review.Findings), drafted.DraftedBy})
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
	c.printFindings(c.tell, drafted.Review.Findings, "")
	c.tell(fmt.Sprintf("Drafted by: %s. %s. Nothing has run.", drafted.DraftedBy, strings.TrimSuffix(drafted.Grounding, ".")))
	return nil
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

func answer(c *call, connection *workbench.Connection) error {
	request := workbench.AutoRequest{Objective: c.args[1]}
	if config, ok := c.workbench.Model(); ok && !config.Local() {
		request.Approve = c.approve
	}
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

func evaluate(c *call) error {
	file, err := os.Open(c.args[0])
	if err != nil {
		return providers.Errorf(providers.CodeNotFound, "The objectives file %s cannot be opened: %w. Check the path.", texts.Name(c.args[0]), errors.Unwrap(err))
	}
	defer file.Close()
	drafter, err := c.workbench.Drafter(c.ctx, c.approve, func() (string, error) {
		return "Each objective of " + texts.Name(c.args[0]) + ", with the inventory of its scratch data.", nil
	})
	if err != nil {
		return err
	}
	var object struct {
		eval.Summary
		Cases []eval.CaseResult `json:"cases"`
	}
	object.Summary, err = eval.Run(c.ctx, file, c.workbench.Engines, drafter, func(result eval.CaseResult) {
		object.Cases = append(object.Cases, result)
		if !c.flags.json {
			c.say(fmt.Sprintf("%-8s  %s: %s  ->  %s", result.Verdict, result.Engine, texts.Escape(result.Objective), texts.Escape(result.Statement)))
		}
	})
	if err != nil {
		return err
	}
	return report(c, object, object.String())
}

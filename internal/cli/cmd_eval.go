package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"keyplan/internal/texts"
	"keyplan/plan/eval"
	"keyplan/providers"
)

func evalCommand(c *call) *cobra.Command {
	return c.withFlags(&cobra.Command{
		Use:     "eval FILE",
		Short:   "Score the drafter on a file of objectives",
		Example: `keyplan eval objectives.json`,
		RunE:    c.offline(c.evaluate),
	}, "yes")
}

func (c *call) evaluate() error {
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
			c.say(fmt.Sprintf("%-8s  %s: %s  ->  %s",
				result.Verdict, result.Engine, texts.Escape(result.Objective), texts.Escape(result.Statement)))
			for i, choice := range result.Choices {
				c.say(fmt.Sprintf("%10s%d. %s%s", "", i+1, texts.Escape(choice), map[bool]string{true: "  (right)"}[result.RightChoice == i+1]))
			}
		}
	})
	if err != nil {
		return err
	}
	return report(c, object, object.String())
}

package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"keyplan/internal/await"
	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/providers"
)

// ask is the gate's question on the command line.
func (c *call) ask(ctx context.Context, question *workbench.Question) (workbench.Answer, error) {
	needsName := question.Name != ""
	switch {
	case needsName && c.flags.confirm != "":
		return workbench.Answer{Yes: true, Name: c.flags.confirm}, nil
	case !needsName && (c.flags.yes || (c.flags.confirm != "" && c.flags.confirm == question.Connection)):
		return workbench.Answer{Yes: true}, nil
	case c.Terminal == nil && needsName:
		return workbench.Answer{}, providers.Errorf(workbench.CodeUnconfirmed, "%s\nNothing was changed. This can wipe a production database. To go ahead, add --confirm %s.", describe(question), texts.Quote(question.Name))
	case c.Terminal == nil:
		return workbench.Answer{}, providers.Errorf(workbench.CodeUnconfirmed, "%s\nNothing was changed. Add --yes to go ahead.", describe(question))
	}
	c.tell(describe(question))
	if needsName {
		c.tell(question.NamePrompt)
		typed, err := c.Terminal.ReadLine(ctx, "Name: ")
		return workbench.Answer{Yes: typed != "", Name: typed}, err
	}
	yes, err := c.agrees(ctx)
	return workbench.Answer{Yes: yes}, err
}

func (c *call) agrees(ctx context.Context) (bool, error) {
	typed, err := c.Terminal.ReadLine(ctx, "Go ahead? [y/N] ")
	return strings.EqualFold(typed, "y") || strings.EqualFold(typed, "yes"), err
}

// maxShownChanges keeps a question to one screen.
const maxShownChanges = 10

func describe(question *workbench.Question) string {
	var lines []string
	add := func(lead, text string) {
		if text != "" {
			lines = append(lines, lead+text)
		}
	}
	if question.Where != "" {
		add("", question.Where+":")
	}
	add("  ", strings.ReplaceAll(question.What, "\n", "\n  "))
	lines = append(lines, question.Reasons...)
	for _, finding := range question.Findings {
		add("", finding.Message)
	}
	add("", question.Affected)
	for i, key := range question.Keys {
		if i == maxShownChanges {
			add("  ", "…")
			break
		}
		add("  ", key.Name+"  ("+key.Facts+")")
		add("    before: ", key.Before)
		add("    after:  ", key.After)
	}
	add("", question.Undo)
	return strings.Join(lines, "\n")
}

// approve asks before something first goes to a model.
func (c *call) approve(ctx context.Context, disclosure workbench.Disclosure) (bool, error) {
	if c.flags.yes {
		return true, nil
	}
	if c.Terminal == nil {
		return false, providers.Errorf(workbench.CodeUnconfirmed, "Nothing was sent to %s yet. %s See the request with keyplan plan --prompt, and add --yes to approve this endpoint.",
			disclosure.Endpoint, disclosure.Explanation)
	}
	c.tell(fmt.Sprintf("%s\n\nTo %s. %s", disclosure.Request, disclosure.Endpoint, disclosure.Explanation))
	return c.agrees(ctx)
}

// StdTerminal returns the terminal on standard input, or nil if that is none.
func StdTerminal() Terminal {
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return nil
	}
	return stdTerminal{}
}

type stdTerminal struct{}

func (stdTerminal) ReadLine(ctx context.Context, prompt string) (string, error) {
	fmt.Fprint(os.Stderr, prompt)
	line, err := await.Call(ctx, func() (string, error) { return bufio.NewReader(os.Stdin).ReadString('\n') })
	if err != nil {
		fmt.Fprintln(os.Stderr)
	}
	return strings.TrimSpace(line), ctx.Err() // the end of input is an answer too
}

func (stdTerminal) ReadPassword(ctx context.Context, prompt string) (string, error) {
	input := int(os.Stdin.Fd())
	echoing, err := term.GetState(input)
	if err != nil {
		return "", err
	}
	fmt.Fprint(os.Stderr, prompt)
	password, err := await.Call(ctx, func() ([]byte, error) { return term.ReadPassword(input) })
	_ = term.Restore(input, echoing) // a read that was given up has left the echo off
	fmt.Fprintln(os.Stderr)
	return string(password), err
}

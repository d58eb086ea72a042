package workbench

import (
	"context"
	"strconv"

	"keyplan/explorer"
	"keyplan/internal/texts"
	"keyplan/providers"
)

// PendingEntries is as in [providers.Streams].
func (c *Connection) PendingEntries(ctx context.Context, key, group string) (*providers.Result, error) {
	if !c.Can.Streams {
		return nil, c.Lacks("Working with consumer groups")
	}
	return c.able.streams.PendingEntries(ctx, key, group)
}

// ActOnStream carries an action out through the gate, and returns a sentence on what it did.
func (c *Connection) ActOnStream(ctx context.Context, action providers.StreamAction, ask Asker) (string, error) {
	if !c.Can.Streams {
		return "", c.Lacks("Working with streams and channels")
	}
	outcome, err := c.RunStatement(ctx, c.able.streams.StreamStatement(action), RunRequest{Ask: ask})
	if err != nil {
		return "", err
	}
	defer outcome.Close()
	done := int64(len(outcome.Result.Rows))
	if action.Op != providers.Claim && done == 1 {
		done, _ = strconv.ParseInt(outcome.Result.Rows[0][0].Text, 10, 64) // the server counts them
	}
	entries, left := explorer.Count(done, "entry", "entries"), ""
	if missed := int64(len(action.IDs)) - done; missed > 0 {
		left = " " + explorer.Count(missed, "other was", "others were") + " dealt with meanwhile."
	}
	switch action.Op {
	case providers.Acknowledge:
		return "Acknowledged " + entries + "." + left, nil
	case providers.Claim:
		return "Gave " + entries + " to " + texts.ShortName(action.Consumer) + "." + left, nil
	case providers.Publish:
		return "Published to " + explorer.Count(done, "subscriber", "subscribers") + ".", nil
	default:
		return "Trimmed " + entries + ".", nil
	}
}

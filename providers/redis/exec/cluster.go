package exec

import (
	"context"
	"strconv"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/redis/command"
	"keyplan/providers/redis/link"
)

// clusterWide are the commands that are right only if every master runs them.
var clusterWide = []string{"DBSIZE", "KEYS", "RANDOMKEY", "FLUSHDB", "FLUSHALL",
	"SCRIPT LOAD", "SCRIPT FLUSH", "FUNCTION LOAD", "FUNCTION DELETE", "FUNCTION FLUSH", "FUNCTION RESTORE"}

// runEverywhere runs a statement on one master after another, and joins the replies.
func (s *seat) runEverywhere(ctx context.Context, statement providers.Statement, options providers.RunOptions) (*providers.Result, error) {
	call := command.Of(statement)
	if !statement.ReadOnly {
		// A master that joined since the layout was read must not be left out.
		if err := s.link.Refresh(ctx); err != nil {
			return nil, err
		}
	}
	masters := s.link.Masters()
	var joined link.Reply
	for done, node := range masters {
		reply, err := s.send(ctx, node, capped(call.Args, options))
		if err != nil {
			err = lostReply(statement, err)
		} else {
			err = refusal(call, reply)
		}
		if err != nil && done > 0 && !statement.ReadOnly {
			return nil, providers.Errorf(providers.CodeOf(err), "%s ran on %d of %d masters, and then failed on %s. %w", call.Verb(), done, len(masters), texts.Name(node), err)
		} else if err != nil {
			return nil, err
		}
		joined = join(joined, reply)
	}
	return shape(call, joined, options)
}

func join(sum, reply link.Reply) link.Reply {
	switch sum.Kind {
	case link.Null:
		return reply
	case link.Integer:
		sum.Text = strconv.FormatInt(sum.Int()+reply.Int(), 10)
	case link.Array:
		sum.Items, sum.Size = append(sum.Items, reply.Items...), sum.Size+reply.Size
	}
	return sum
}

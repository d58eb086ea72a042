package exec

import (
	"context"
	"strconv"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/redis/link"
)

// clusterWide are the commands that are right only if every master runs them.
var clusterWide = []string{"DBSIZE", "KEYS", "RANDOMKEY", "FLUSHDB", "FLUSHALL",
	"SCRIPT LOAD", "SCRIPT FLUSH", "FUNCTION LOAD", "FUNCTION DELETE", "FUNCTION FLUSH", "FUNCTION RESTORE"}

// runEverywhere runs a statement on one master after another, and joins the replies.
func (s *session) runEverywhere(ctx context.Context, r request) (*providers.Result, error) {
	if !r.statement.ReadOnly {
		// A master that joined since the layout was read must not be left out.
		if err := s.link.Refresh(ctx); err != nil {
			return nil, err
		}
	}
	masters := s.link.Masters()
	var joined link.Reply
	for done, node := range masters {
		reply, err := s.send(ctx, node, capped(r.call.Args, r.options))
		if err != nil {
			err = lostReply(r, err)
		} else {
			err = refusal(r.call, reply)
		}
		if err != nil && done > 0 && !r.statement.ReadOnly {
			return nil, providers.Errorf(providers.CodeOf(err), "%s ran on %d of %d masters, and then failed on %s. %w",
				r.call.Verb(), done, len(masters), texts.Name(node), err)
		} else if err != nil {
			return nil, err
		}
		joined = join(joined, reply)
	}
	return shape(r.call, joined, r.options)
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

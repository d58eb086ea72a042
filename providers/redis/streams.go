package redis

import (
	"slices"
	"strconv"

	"keyplan/providers"
)

var (
	_ providers.Streams    = (*provider)(nil)
	_ providers.KeyCounter = (*provider)(nil)
)

// StreamStatement implements [providers.Streams].
func (p *provider) StreamStatement(a providers.StreamAction) providers.Statement {
	number := func(n int64) string { return strconv.FormatInt(n, 10) }
	var args []string
	switch a.Op {
	case providers.Acknowledge:
		args = append([]string{"XACK", a.Key, a.Group}, a.IDs...)
	case providers.Claim:
		// JUSTID, as handing an entry over is no delivery.
		args = []string{"XCLAIM", a.Key, a.Group, a.Consumer, number(a.Idle.Milliseconds())}
		args = slices.Concat(args, a.IDs, []string{"JUSTID"})
	case providers.TrimToLength:
		args = []string{"XTRIM", a.Key, "MAXLEN", number(a.Length)}
	case providers.TrimBefore:
		args = []string{"XTRIM", a.Key, "MINID", number(max(0, a.Time.UnixMilli()))}
	case providers.Publish:
		args = []string{"PUBLISH", a.Key, a.Message}
	}
	return p.dialect.Build(args...)
}

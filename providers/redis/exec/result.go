package exec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"keyplan/providers"
	"keyplan/providers/redis/command"
	"keyplan/providers/redis/link"
)

// The memory that one reply may take, where cells are cut and where every byte is wanted.
const (
	maxShownReply = 64 << 20
	maxWholeReply = 1 << 30
)

// capped returns a command whose reply is bounded as the options ask.
func capped(args []string, options providers.RunOptions) link.Command {
	if options.MaxCellBytes == 0 {
		return link.Command{Args: args, MaxBytes: maxWholeReply}
	}
	// Cursors, ids and key names must survive a small limit.
	const minText = 4096
	return link.Command{Args: args, MaxBytes: maxShownReply, MaxText: max(options.MaxCellBytes+1, minText)}
}

// refusal returns the error of a reply that is one, without the call's passwords.
func refusal(call *command.Call, reply link.Reply) error {
	switch {
	case reply.Kind != link.Error:
		return nil
	case reply.CrossSlot():
		return providers.Errorf(providers.CodeStatement,
			"On a cluster, the keys of one %s must lie in the same slot. Take them one at a time, or give them the same {tag}.",
			call.Verb())
	}
	reply.Text = call.Scrub(reply.Text)
	return reply.Err()
}

// shape lays a reply out as a table.
func shape(call *command.Call, reply link.Reply, options providers.RunOptions) (*providers.Result, error) {
	if err := refusal(call, reply); err != nil {
		return nil, err
	}
	if result := report(call, reply); result != nil {
		if note := cutNote(reply); note != "" && reply.Kind == link.Array {
			result.Notes = []string{note}
		}
		return result, nil
	}
	if reply.Kind != link.Array {
		return &providers.Result{Columns: []string{"value"},
			Rows:  [][]providers.Cell{{reply.Cell().Cut(options.MaxCellBytes)}},
			Keyed: call.Name == "RANDOMKEY" && reply.Kind != link.Null}, nil
	}
	result := &providers.Result{Columns: columnsOf(call)}
	switch width, last := len(result.Columns), result.Columns[len(result.Columns)-1]; {
	case last == "fields":
		result.Rows = entryRows(call, reply, options)
	case reply.Size%int64(width) != 0:
		result.Columns, result.Rows = []string{"value"}, rows(reply.Items, 1, options)
	default:
		result.Keyed, result.Rows = last == "key", rows(reply.Items, width, options)
	}
	if note := cutNote(reply); note != "" {
		result.Notes = append(result.Notes, note)
	}
	return result, nil
}

// rows deals replies out to rows of a width.
func rows(items []link.Reply, width int, options providers.RunOptions) [][]providers.Cell {
	cells := make([]providers.Cell, len(items)/width*width)
	for i := range cells {
		cells[i] = items[i].Cell().Cut(options.MaxCellBytes)
	}
	table := make([][]providers.Cell, len(cells)/width)
	for i := range table {
		table[i] = cells[i*width : (i+1)*width : (i+1)*width]
	}
	return table
}

// cutNote says what a cap left out of an array, unless its cells say so themselves.
func cutNote(reply link.Reply) string {
	if reply.Size > int64(len(reply.Items)) {
		return fmt.Sprintf("The reply has %s elements, and only the first %s are shown. Read it in parts, by range or with a scan.",
			humanize.Comma(reply.Size), humanize.Comma(int64(len(reply.Items))))
	}
	for _, item := range reply.Items {
		if item.Kind == link.Array && item.Cut() {
			return "Some nested values are too long to show whole, and were cut."
		}
	}
	return ""
}

// columnsOf names the columns that the elements of a call's array are dealt out to.
func columnsOf(call *command.Call) []string {
	switch call.Name {
	case "KEYS", "SCAN", "CLUSTERSCAN", "CLUSTER GETKEYSINSLOT":
		return []string{"key"}
	case "HGETALL":
		return []string{"field", "value"}
	case "HSCAN":
		return pairUnless(scanOption(call, "NOVALUES") > 0, "field", "value")
	case "HRANDFIELD":
		return pairUnless(call.Find(3, "WITHVALUES") == 0, "field", "value")
	case "HKEYS":
		return []string{"field"}
	case "SMEMBERS", "SSCAN", "SINTER", "SUNION", "SDIFF":
		return []string{"member"}
	case "ZSCAN":
		return pairUnless(scanOption(call, "NOSCORES") > 0, "member", "score")
	case "ZPOPMIN", "ZPOPMAX":
		return []string{"member", "score"}
	case "ZRANGE", "ZREVRANGE", "ZRANGEBYSCORE", "ZREVRANGEBYSCORE", "ZRANDMEMBER", "ZUNION", "ZINTER", "ZDIFF":
		return pairUnless(call.Find(2+len(call.Keys), "WITHSCORES") == 0, "member", "score")
	case "BLPOP", "BRPOP":
		return []string{"key", "value"}
	case "BZPOPMIN", "BZPOPMAX":
		return []string{"key", "member", "score"}
	case "XRANGE", "XREVRANGE":
		return []string{"id", "fields"}
	case "XCLAIM":
		return pairUnless(call.Find(6, "JUSTID") > 0, "id", "fields")
	case "XREAD", "XREADGROUP":
		return []string{"stream", "id", "fields"}
	case "PUBSUB NUMSUB", "PUBSUB SHARDNUMSUB":
		return []string{"channel", "subscribers"}
	case "CONFIG GET", "XINFO STREAM", "MEMORY STATS", "HELLO", "ACL GETUSER", "CLIENT TRACKINGINFO", "FUNCTION STATS",
		"COMMAND DOCS", "LATENCY HISTOGRAM", "VINFO", "ARINFO":
		return []string{"name", "value"}
	}
	return []string{"value"}
}

func pairUnless(single bool, first, second string) []string {
	if single {
		return []string{first}
	}
	return []string{first, second}
}

// entryRows gives each stream entry a row, with its fields as a list of pairs. Those
// are null for an entry that was deleted while pending.
func entryRows(call *command.Call, reply link.Reply, options providers.RunOptions) [][]providers.Cell {
	table := make([][]providers.Cell, 0, len(reply.Items))
	add := func(entries link.Reply, lead ...providers.Cell) {
		for _, entry := range entries.Items {
			id, fields := entry.At(0).Cell().Cut(options.MaxCellBytes), entry.At(1).PairsCell().Cut(options.MaxCellBytes)
			table = append(table, append(slices.Clip(lead), id, fields))
		}
	}
	if !strings.HasPrefix(call.Name, "XREAD") {
		add(reply)
		return table
	}
	for _, stream := range reply.Items {
		add(stream.At(1), stream.At(0).Cell().Cut(options.MaxCellBytes))
	}
	return table
}

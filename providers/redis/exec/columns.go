package exec

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/redis/command"
	"keyplan/providers/redis/link"
)

// report lays out the replies that describe the server or a stream under named columns. It
// returns nil for any other, and for one that is not in its usual form, such as QUEUED.
func report(call *command.Call, reply link.Reply) *providers.Result {
	text, list := reply.Kind == link.Bulk && !reply.Cut(), reply.Kind == link.Array
	switch {
	case text && call.Name == "INFO":
		return infoReport(reply.Text)
	case text && (call.Name == "CLIENT LIST" || call.Name == "CLIENT INFO"):
		return clientReport(reply.Text)
	case list && call.Name == "SLOWLOG GET":
		return slowLogReport(reply)
	case list && (call.Name == "XINFO GROUPS" || call.Name == "XINFO CONSUMERS"):
		records := &providers.Result{Columns: []string{"name"}}
		for _, item := range reply.Items {
			addRecord(records, func(set func(string, providers.Cell)) {
				for name, value := range item.Pairs() {
					set(name.Text, value.Cell())
				}
			})
		}
		return records
	case list && call.Name == "XPENDING":
		return pendingReport(reply, len(call.Args) == 3)
	}
	return nil
}

// addRecord adds a row of named cells, and a column for each name that is new.
func addRecord(result *providers.Result, fill func(set func(name string, cell providers.Cell))) {
	last := len(result.Rows)
	result.Rows = append(result.Rows, slices.Repeat([]providers.Cell{providers.Null}, len(result.Columns)))
	fill(func(name string, cell providers.Cell) {
		column := slices.Index(result.Columns, name)
		if column < 0 {
			column, result.Columns = len(result.Columns), append(result.Columns, name)
			for i := range result.Rows {
				result.Rows[i] = append(result.Rows[i], providers.Null)
			}
		}
		result.Rows[last][column] = cell
	})
}

func infoReport(text string) *providers.Result {
	result, section := &providers.Result{Columns: []string{"section", "name", "value"}}, ""
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		if heading, ok := strings.CutPrefix(line, "# "); ok {
			section = heading
		} else if name, value, _ := strings.Cut(line, ":"); line != "" {
			row := []providers.Cell{providers.Text(section), providers.Text(name), providers.Text(value)}
			result.Rows = append(result.Rows, row)
		}
	}
	return result
}

func clientReport(text string) *providers.Result {
	result := &providers.Result{Columns: []string{"id"}}
	for line := range strings.Lines(text) {
		addRecord(result, func(set func(string, providers.Cell)) {
			for word := range strings.FieldsSeq(line) {
				name, value, _ := strings.Cut(word, "=")
				set(name, providers.Text(value))
			}
		})
	}
	return result
}

func slowLogReport(reply link.Reply) *providers.Result {
	result := &providers.Result{Columns: []string{"id", "time", "ms", "command", "client", "name"}}
	for _, entry := range reply.Items {
		result.Rows = append(result.Rows, []providers.Cell{
			entry.At(0).Cell(), providers.Text(time.Unix(entry.At(1).Int(), 0).Format(time.DateTime)),
			{Kind: providers.KindNumber, Text: strconv.FormatFloat(float64(entry.At(2).Int())/1000, 'f', 3, 64)},
			providers.Text(texts.QuoteAll(entry.At(3).Strings()...)), entry.At(4).Cell(), entry.At(5).Cell(),
		})
	}
	return result
}

func pendingReport(reply link.Reply, summary bool) *providers.Result {
	cells := func(of link.Reply) []providers.Cell {
		return []providers.Cell{of.At(0).Cell(), of.At(1).Cell(), of.At(2).Cell(), of.At(3).Cell()}
	}
	if summary {
		columns := []string{"pending", "first", "last", "consumers"}
		return &providers.Result{Columns: columns, Rows: [][]providers.Cell{cells(reply)}}
	}
	result := &providers.Result{Columns: []string{"id", "consumer", "idle ms", "deliveries"}}
	for _, entry := range reply.Items {
		result.Rows = append(result.Rows, cells(entry))
	}
	return result
}

package workbench

import (
	"context"
	"strconv"
	"strings"

	"keyplan/explorer"
	"keyplan/providers"
	"keyplan/providers/decode"
	"keyplan/providers/keyquery"
)

// queryOptions are those of a key query in a lane.
func (c *Connection) queryOptions(lane Lane, progress providers.Progress) keyquery.Options {
	options := keyquery.Options{Database: c.Status(lane).Database, Gentle: c.Marks().Production, Progress: progress}
	if len(c.workbench.Settings.Get().Formats) > 0 {
		options.FormatOf = c.FormatOf
	}
	// A local scan finds its first rows at once, and in order.
	if c.inView(lane) && !c.Engine.Capabilities.ScanIsLocal {
		options.Known = c.Inventory()
	}
	return options
}

// optionsOf are those of a key query that is run.
func (c *Connection) optionsOf(request RunRequest) keyquery.Options {
	options := c.queryOptions(request.Lane, request.Progress)
	if request.Format.Format != "" {
		options.FormatOf = func(string) decode.Choice { return request.Format }
	}
	return options
}

// start runs a statement, unless that is a key query's write, and returns its first page.
func (c *Connection) start(
	ctx context.Context, statement providers.Statement, request RunRequest, options providers.RunOptions,
) (*providers.Result, error) {
	query := keyquery.Of(statement)
	if query == nil {
		return c.runner(request.Lane).Run(ctx, statement, options)
	}
	how := c.optionsOf(request)
	how.MaxCellBytes, how.FullPages = options.MaxCellBytes, request.FullPages
	return query.Run(ctx, c.able.streamer, how)
}

// Outlook says of a key query, before it runs, where it does and about how much it reads. It
// is "" for any other statement. It may ask the server how many keys it has.
func (c *Connection) Outlook(ctx context.Context, lane Lane, statement providers.Statement) string {
	query := keyquery.Of(statement)
	if query == nil {
		return ""
	}
	var amounts []string
	for _, source := range query.Sources() {
		amounts = append(amounts, c.amountOf(ctx, lane, source))
	}
	sentence := "Runs in Keyplan, and reads " + strings.Join(amounts, ", and ") + "."
	if statement.ReadOnly {
		return sentence + " Changes nothing."
	}
	return sentence + " It shows what matches before it changes that."
}

func (c *Connection) amountOf(ctx context.Context, lane Lane, source keyquery.Source) string {
	of := ""
	if source.Elements {
		of = "the elements of "
	}
	inv, unknown := c.Inventory(), of+"the keys that match "+explorer.Label(source.Pattern)
	if _, exact := source.Start(); exact {
		return of + "1 key"
	} else if inv == nil || inv.Keys == nil || !c.inView(lane) {
		return unknown
	}
	seen := source.Seen(inv)
	if inv.Complete {
		return of + "about " + explorer.Keys(seen)
	} else if seen == 0 {
		return unknown
	}
	// A server's partial reading is a fair sample of it.
	databases, _ := c.Databases(ctx) // without them, only a lower bound is known
	for _, database := range databases {
		if database.Name == c.Status(lane).Database && database.Keys >= inv.KeysSeen {
			estimate := float64(seen) * float64(database.Keys) / float64(inv.KeysSeen)
			rounded, _ := strconv.ParseFloat(strconv.FormatFloat(estimate, 'g', 2, 64), 64)
			return of + "about " + explorer.Keys(int64(rounded))
		}
	}
	return of + "at least " + explorer.Keys(seen)
}

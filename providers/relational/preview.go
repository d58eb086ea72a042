package relational

import (
	"context"
	"fmt"
	"strconv"

	"github.com/dustin/go-humanize"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/tables"
)

// Preview implements [providers.Runner].
func (d *Database) Preview(ctx context.Context, statements []providers.Statement) (*providers.Impact, error) {
	return d.preview(ctx, statements, d.borrow)
}

// preview counts rows on a connection from lend, unless that is nil.
func (d *Database) preview(
	ctx context.Context, statements []providers.Statement, lend lender,
) (*providers.Impact, error) {
	impact := &providers.Impact{Loses: true, Affected: providers.Unknown, NoUndo: "Keyplan cannot undo a SQL statement once it is committed."}
	for _, statement := range statements {
		native, ok := statement.Native.(*parsed)
		if !ok || statement.ReadOnly {
			continue
		}
		target := d.dialect.targetOf(native)
		if target.whole != "" && len(impact.Warnings) < providers.MaxChanges {
			impact.Warnings = append(impact.Warnings,
				fmt.Sprintf("This %s reaches every row of %s.", native.Verb(), texts.ShortName(target.whole)))
		}
		// In a batch, each statement changes what the next one finds.
		if target.rows != "" && len(statements) == 1 && lend != nil {
			d.count(ctx, target.rows, lend, impact)
		}
	}
	if ctx.Err() != nil {
		return nil, stopped(ctx)
	}
	return impact, nil
}

// count leaves the impact as it is if the rows cannot be counted cheaply and safely.
func (d *Database) count(ctx context.Context, rows string, lend lender, impact *providers.Impact) {
	sql := fmt.Sprintf("SELECT count(*) FROM (SELECT 1 FROM %s\nLIMIT %d) AS affected", rows, tables.MaxCounted+1)
	if query := d.dialect.Parse(sql); len(query) != 1 || !query[0].ReadOnly {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, tables.CountTime)
	defer cancel()
	result, err := d.readOn(ctx, sql, lend)
	if err != nil {
		return
	}
	if count := Integer(result[0][0]); count <= tables.MaxCounted {
		impact.Affected = count
	} else {
		impact.Warnings = append(impact.Warnings,
			fmt.Sprintf("It reaches more than %s rows.", humanize.Comma(tables.MaxCounted)))
	}
}

// target is the rows that a write reaches.
type target struct {
	// rows selects them when it follows FROM. It is "" where that is not simple.
	rows string
	// whole names the tables of which they are all the rows, or is "".
	whole string
}

var (
	endsTarget = WordsOf("set where returning")
	// complicates marks a write whose rows are not just those that pass its WHERE.
	complicates = WordsOf("from using limit order current cascade")
	endsTables  = WordsOf("cascade restrict restart continue")
)

func (d *Dialect) targetOf(native *parsed) target {
	switch {
	case native.verb == "truncate" || native.verb == "drop":
		return d.emptiedBy(native)
	case len(native.tables) == 0 || (native.verb != "delete" && native.verb != "update"):
		return target{}
	}
	name := native.tables[0]
	text := native.sql[name.from:]
	ts := d.tokens(text)
	if ts.find(0, complicates) < len(ts) {
		return target{}
	}
	table := text[:ts.at(ts.find(0, endsTarget)-1).end()]
	if lead := d.tokens(native.sql[:name.from]); lead.word(len(lead)-1) == "only" {
		table = "ONLY " + table
	}
	where, end := ts.find(0, is("where")), ts.find(0, is("returning"))
	if where >= end {
		return target{rows: table, whole: name.written}
	}
	return target{rows: table + " " + text[ts[where].start:ts[end-1].end()]}
}

// emptiedBy returns the target of a TRUNCATE or a DROP.
func (d *Dialect) emptiedBy(native *parsed) target {
	ts := d.tokens(native.sql)
	from := ts.skip(1, is("table"))
	if ts.match(from, "if", "exists") {
		from += 2
	}
	to := ts.find(from+1, endsTables)
	if from >= len(ts) || (native.verb == "drop" && from == 1) {
		return target{}
	}
	t := target{whole: native.sql[ts[from].start:ts[to-1].end()]}
	if to == len(ts) && ts.find(from, is(",")) == len(ts) {
		t.rows = t.whole
	}
	return t
}

// Integer returns the whole number in a cell, or [providers.Unknown].
func Integer(cell providers.Cell) int64 {
	n, err := strconv.ParseInt(cell.Text, 10, 64)
	if err != nil {
		return providers.Unknown
	}
	return n
}

package eval

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"keyplan/plan"
	"keyplan/plan/grounding"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/keyquery"
)

// statementTime ends a drafted statement that blocks or never finishes.
const statementTime = 10 * time.Second

// database is one engine's data. Reads share one scratch copy, and each write gets its own.
type database struct {
	engine    *providers.Engine
	setup     [][]string
	shared    providers.Provider
	inventory *inventory.Inventory
}

func (d *database) open(ctx context.Context) (err error) {
	if d.shared, err = d.engine.Scratch(ctx, d.setup); err != nil {
		return err
	}
	if d.inventory, err = d.shared.Inventory(ctx); err != nil {
		d.shared.Close()
	}
	return err
}

// request grounds an objective as a plan on a real connection is grounded.
func (d *database) request(ctx context.Context, objective string, now time.Time) (plan.Request, error) {
	request := plan.Request{Objective: objective, Now: now, Engine: d.engine, Dialect: keyquery.DialectOf(d.shared),
		Inventory: d.inventory}
	request.Inventory = grounding.Ground(ctx, d.shared, request)
	return request, ctx.Err()
}

// reachesOut reports whether a statement may reach beyond the scratch copy, as administration and scripts can.
func reachesOut(statement providers.Statement) bool {
	return statement.Risk == providers.Always && !statement.ReadOnly && keyquery.Of(statement) == nil
}

func (d *database) matchesAny(ctx context.Context, drafted providers.Statement, rights []string) (bool, error) {
	if slices.Contains(rights, drafted.Text) {
		return true, nil
	}
	for _, text := range rights {
		right := providers.ReviewFirst(keyquery.DialectOf(d.shared), text, nil).Statement
		if right.Problem != nil {
			return false, providers.Errorf(providers.CodeInvalid, "Its right statement does not parse. %s", right.Problem.Message)
		}
		if reachesOut(drafted) && drafted.Native.Verb() != right.Native.Verb() {
			continue
		}
		if same, err := d.matches(ctx, drafted, right); same || err != nil {
			return same, err
		}
	}
	return false, nil
}

func (d *database) matches(ctx context.Context, drafted, right providers.Statement) (bool, error) {
	writes := !drafted.ReadOnly || !right.ReadOnly
	want, err := d.try(ctx, right, writes)
	if err == nil && want.failure != nil {
		err = providers.Errorf(providers.CodeInvalid, "Its right statement fails. %w", want.failure)
	}
	if err != nil {
		return false, err
	}
	got, err := d.try(ctx, drafted, writes)
	if err != nil || got.failure != nil || !got.data.equal(want.data) {
		return false, err
	}
	if d.inventory.Keys == nil && !strings.Contains(strings.ToUpper(right.Text), "ORDER BY") {
		sortRows(got.rows)
		sortRows(want.rows)
	}
	// A key query reports a write in words of its own.
	if slices.Equal(textsOf(got.rows), textsOf(want.rows)) ||
		(writes && keyquery.Of(drafted) != nil && !drafted.ReadOnly) {
		return true, nil
	}
	// A time to live falls between two runs, so the draft's may lie between theirs.
	later, err := d.try(ctx, right, writes)
	return err == nil && !writes && later.number() <= got.number() &&
		got.number() <= want.number() && later.number() > 0, err
}

// effect is what a statement did.
type effect struct {
	rows    [][]providers.Cell
	data    snapshot
	failure error
}

// number returns the result's one whole number, or 0.
func (e effect) number() int64 {
	if len(e.rows) != 1 || len(e.rows[0]) != 1 {
		return 0
	}
	n, _ := strconv.ParseInt(e.rows[0][0].Text, 10, 64)
	return n
}

// try runs a statement. Its error is the scratch copy's, not the statement's.
func (d *database) try(ctx context.Context, statement providers.Statement, writes bool) (done effect, err error) {
	provider := d.shared
	if writes {
		if provider, err = d.engine.Scratch(ctx, d.setup); err != nil {
			return done, err
		}
		defer provider.Close()
	}
	done.rows, done.failure = rowsOf(ctx, provider, statement)
	if writes && done.failure == nil {
		done.data, err = takeSnapshot(ctx, provider)
		return done, err
	}
	return done, ctx.Err()
}

// rowsOf follows a result to its end. Keys come in no promised order, so they are sorted.
func rowsOf(
	ctx context.Context, provider providers.Provider, statement providers.Statement,
) (rows [][]providers.Cell, err error) {
	ctx, cancel := context.WithTimeout(ctx, statementTime)
	defer cancel()
	result, err := run(ctx, provider, statement)
	if err != nil {
		return nil, err
	}
	err = result.EachPage(ctx, func(page *providers.Result) error {
		rows = append(rows, page.Rows...)
		return nil
	})
	if result.Keyed {
		sortRows(rows)
		rows = slices.CompactFunc(rows, slices.Equal)
	}
	return rows, err
}

func run(ctx context.Context, provider providers.Provider, statement providers.Statement) (*providers.Result, error) {
	query := keyquery.Of(statement)
	if query == nil {
		return provider.Run(ctx, statement, providers.RunOptions{Confirmed: true})
	}
	streamer, _ := provider.(providers.KeyStreamer)
	if !statement.ReadOnly {
		return &providers.Result{}, applyQuery(ctx, provider, query)
	}
	return query.Run(ctx, streamer, keyquery.Options{})
}

func sortRows(rows [][]providers.Cell) {
	slices.SortFunc(rows, func(a, b []providers.Cell) int { return strings.Compare(rowText(a), rowText(b)) })
}

func rowText(row []providers.Cell) string {
	var text []byte
	for _, cell := range row {
		text = append(cell.AppendJSON(text), ',')
	}
	return string(text)
}

func textsOf(rows [][]providers.Cell) (texts []string) {
	for _, row := range rows {
		texts = append(texts, rowText(row))
	}
	return texts
}

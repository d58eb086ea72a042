package explorer

import (
	"context"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/tables"
)

const (
	// MaxTestRows is the most rows that [TestData] makes, since a person reviews them.
	MaxTestRows = 10_000
	// testRowTries is how often a row is drawn again before the table is called full.
	testRowTries = 2000
	// testDataReach is how many existing rows are read, of a parent or of a unique key.
	testDataReach = 2 * MaxTestRows
)

// TestData returns one statement that adds rows of made-up values to a table. They
// fit its types and constraints as it is now. It runs nothing but reads.
func TestData(ctx context.Context, provider providers.Provider, table *inventory.Group, rows int) (string, error) {
	describer, ok := provider.(tables.Describer)
	switch {
	case !ok || table == nil:
		return "", providers.Errorf(providers.CodeUnsupported, "Test data can be made only for a table or a collection.")
	case strings.HasSuffix(table.Kind, "view"):
		return "", providers.Errorf(providers.CodeUnsupported, "%s is a view. Make test data for the tables behind it.",
			texts.Name(table.Name))
	case rows < 1 || rows > MaxTestRows:
		return "", providers.Errorf(providers.CodeInvalid, "Ask for between 1 and %s rows.", Number(MaxTestRows))
	}
	rules, err := describer.Describe(ctx, table)
	if err != nil {
		return "", err
	}
	maker := newRowMaker(provider, *table, rules)
	if err := maker.prepare(ctx, rows); err != nil {
		return "", err
	}
	intent := providers.Intent{Op: providers.OpInsertRows, Table: &maker.table}
	for _, column := range maker.columns {
		intent.Columns = append(intent.Columns, column.Name)
	}
	for len(intent.Rows) < rows {
		row, err := maker.next(ctx, len(intent.Rows))
		if err != nil {
			return "", err
		}
		intent.Rows = append(intent.Rows, row)
	}
	return provider.Dialect().Compose(intent)
}

// rowMaker draws rows, and keeps those that break no rule.
type rowMaker struct {
	provider providers.Provider
	table    inventory.Group
	rules    *tables.TableRules

	// columns are those that the statement fills.
	columns []*testColumn
	sources []rowSource
	keys    []*uniqueKey
}

// rowSource is existing rows from which some columns take their values together.
type rowSource struct {
	columns []string
	rows    [][]providers.Cell
}

// uniqueKey is the values that a unique set of columns has already.
type uniqueKey struct {
	columns []string
	taken   map[string]bool
	// partial is true if the table has more rows than were read.
	partial bool
}

func newRowMaker(provider providers.Provider, table inventory.Group, rules *tables.TableRules) *rowMaker {
	// The statement is written for the table as it is now, not as the sidebar last saw it.
	table.Columns = make([]inventory.Column, len(rules.Columns))
	maker := &rowMaker{provider: provider, rules: rules}
	for i, column := range rules.Columns {
		table.Columns[i] = inventory.Column{Name: column.Name, Type: column.Type}
		if !column.Generated {
			maker.columns = append(maker.columns, &testColumn{ColumnRules: column})
		}
	}
	maker.table = table
	return maker
}

func (m *rowMaker) position(name string) int {
	return slices.IndexFunc(m.columns, func(column *testColumn) bool { return column.Name == name })
}

func (m *rowMaker) fills(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return m.position(name) < 0 })
}

func (m *rowMaker) prepare(ctx context.Context, rows int) error {
	for _, key := range m.rules.ForeignKeys {
		if err := m.readParents(ctx, key); err != nil {
			return err
		}
	}
	if err := m.settleHardColumns(ctx); err != nil {
		return err
	}
	if len(m.columns) == 0 {
		return providers.Errorf(providers.CodeUnsupported, "%s has no column that values can be made for.",
			texts.Name(m.table.Name))
	}
	for _, columns := range m.rules.Unique {
		if err := m.readKey(ctx, columns, rows); err != nil {
			return err
		}
	}
	return nil
}

func (m *rowMaker) readParents(ctx context.Context, key tables.ForeignKey) error {
	if !m.fills(key.Columns) {
		return nil
	}
	intent := providers.Intent{Op: providers.OpSelect, Table: key.Parent, Columns: key.ParentColumns, N: testDataReach}
	for _, column := range key.ParentColumns {
		intent.Filters = append(intent.Filters,
			providers.Filter{Column: column, Is: providers.NotEqual, Value: providers.Null})
	}
	parents, err := m.read(ctx, intent)
	if err != nil {
		return err
	}
	if len(parents) > 0 {
		m.addSource(key.Columns, parents)
		return nil
	}
	optional := slices.DeleteFunc(slices.Clone(key.Columns),
		func(name string) bool { return m.columns[m.position(name)].NotNull })
	if len(optional) == 0 {
		return providers.Errorf(providers.CodeInvalid,
			"Each row of %s needs a row of %s, which has none. Add rows there first.",
			texts.Name(m.table.Name), texts.Name(key.Parent.Name))
	}
	m.addSource(optional, [][]providers.Cell{slices.Repeat([]providers.Cell{providers.Null}, len(optional))})
	return nil
}

func (m *rowMaker) addSource(columns []string, rows [][]providers.Cell) {
	m.sources = append(m.sources, rowSource{columns: columns, rows: rows})
	for _, name := range columns {
		m.columns[m.position(name)].sourced = true
	}
}

// settleHardColumns deals with the columns whose type or check is not understood. Each
// is left to the database where it can be, and else copied from an existing row.
func (m *rowMaker) settleHardColumns(ctx context.Context) error {
	m.columns = slices.DeleteFunc(m.columns, func(c *testColumn) bool { return c.hard() && (c.Default || !c.NotNull) })
	var copied []string
	for _, column := range m.columns {
		if column.hard() && !slices.ContainsFunc(m.rules.Unique,
			func(key []string) bool { return slices.Equal(key, []string{column.Name}) }) {
			copied = append(copied, column.Name)
		}
	}
	if copied != nil {
		rows, err := m.read(ctx, providers.Intent{Op: providers.OpSelect, Table: &m.table, Columns: copied, N: 100})
		if err != nil {
			return err
		}
		if len(rows) > 0 {
			m.addSource(copied, rows)
		}
	}
	for _, column := range m.columns {
		if column.hard() && column.Kind == tables.DataOther {
			return providers.Errorf(providers.CodeUnsupported,
				"No values can be made for the column %s of type %s. Give it a default, or add one row to copy from.",
				texts.Name(column.Name), texts.Name(column.Type))
		}
	}
	return nil
}

func (m *rowMaker) readKey(ctx context.Context, columns []string, rows int) error {
	if !m.fills(columns) {
		return nil
	}
	existing, err := m.read(ctx, providers.Intent{Op: providers.OpSelect, Table: &m.table, Columns: columns,
		N: testDataReach})
	if err != nil {
		return err
	}
	key := &uniqueKey{columns: columns, taken: map[string]bool{}, partial: len(existing) == testDataReach}
	for _, cells := range existing {
		key.taken[m.identity(columns, cells)] = true
	}
	m.keys = append(m.keys, key)
	for _, name := range columns {
		m.columns[m.position(name)].variety = 4 * int64(rows+len(existing))
	}
	if column := m.columns[m.position(columns[0])]; len(columns) == 1 && column.Kind == tables.DataInteger &&
		!column.sourced {
		highest, err := m.read(ctx, providers.Intent{Op: providers.OpMax, Table: &m.table, Columns: columns})
		column.countOn(highest, rows)
		return err
	}
	return nil
}

// identity returns text that is the same for values which a database may hold equal.
func (m *rowMaker) identity(columns []string, cells []providers.Cell) string {
	parts := make([]string, len(cells))
	for i, cell := range cells {
		parts[i] = strings.ToLower(strings.TrimSpace(cell.Text))
		kind := m.columns[m.position(columns[i])].Kind
		if size := kind.Magnitude(cell.Text); size != nil {
			parts[i] = size.String()
		} else if truth, err := strconv.ParseBool(cell.Text); err == nil && kind == tables.DataBool {
			// SQLite gives back 1 for TRUE.
			parts[i] = strconv.FormatBool(truth)
		}
	}
	return strings.Join(parts, "\x00")
}

func (m *rowMaker) read(ctx context.Context, intent providers.Intent) ([][]providers.Cell, error) {
	text, err := m.provider.Dialect().Compose(intent)
	if err != nil {
		return nil, err
	}
	statement := providers.ReviewFirst(m.provider.Dialect(), text, nil).Statement
	if !statement.ReadOnly {
		return nil, providers.Errorf(providers.CodeUnsupported,
			"Test data needs a query that is not known to be a read here. %s", statement.Why)
	}
	result, err := m.provider.Run(ctx, statement, providers.RunOptions{})
	if err != nil {
		return nil, err
	}
	var rows [][]providers.Cell
	err = result.EachPage(ctx, func(page *providers.Result) error {
		rows = append(rows, page.Rows...)
		return nil
	})
	return rows, err
}

// next returns a row that breaks no rule, given that so many have been made.
func (m *rowMaker) next(ctx context.Context, made int) ([]providers.Cell, error) {
	// The last free values of a key are found only after about as many tries as it has.
	for try := range testRowTries + 10*made {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		row, ok := m.draw(made, try)
		if !ok || !m.ordered(row) {
			continue
		}
		if free, err := m.claim(ctx, row); free || err != nil {
			return row, err
		}
	}
	return nil, providers.Errorf(providers.CodeInvalid,
		"The constraints of %s left room for %s. Ask for fewer, or add rows to the tables that it refers to.",
		texts.Name(m.table.Name), Count(int64(made), "more row", "more rows"))
}

// draw returns false if two foreign keys that share a column disagree on it.
func (m *rowMaker) draw(made, try int) ([]providers.Cell, bool) {
	row, set := make([]providers.Cell, len(m.columns)), make([]bool, len(m.columns))
	for _, source := range m.sources {
		start, found := rand.IntN(len(source.rows)), false
		for i := 0; i < len(source.rows) && !found; i++ {
			found = m.copyInto(row, set, source.columns, source.rows[(start+i)%len(source.rows)])
		}
		if !found {
			return nil, false
		}
	}
	for i, column := range m.columns {
		if !set[i] {
			row[i] = column.value(made, try)
		}
		if slices.ContainsFunc(column.Excluded,
			func(excluded providers.Cell) bool { return column.compare(excluded, row[i]) == 0 }) {
			return nil, false
		}
	}
	return row, true
}

// copyInto sets the columns of row to cells, unless one is already set to something else.
func (m *rowMaker) copyInto(row []providers.Cell, set []bool, columns []string, cells []providers.Cell) bool {
	for i, name := range columns {
		if at := m.position(name); set[at] && row[at].Text != cells[i].Text {
			return false
		}
	}
	for i, name := range columns {
		at := m.position(name)
		row[at], set[at] = cells[i], true
	}
	return true
}

func (m *rowMaker) ordered(row []providers.Cell) bool {
	return !slices.ContainsFunc(m.rules.Orders, func(order tables.ColumnOrder) bool {
		low, high := m.position(order.Low), m.position(order.High)
		return low >= 0 && high >= 0 && row[low] != providers.Null && row[high] != providers.Null &&
			m.columns[low].compare(row[low], row[high]) >= 0
	})
}

// claim takes the row's values in every unique key, if all are free.
func (m *rowMaker) claim(ctx context.Context, row []providers.Cell) (bool, error) {
	claims := map[*uniqueKey]string{}
	for _, key := range m.keys {
		lookup := providers.Intent{Op: providers.OpSelect, Table: &m.table, Columns: key.columns, N: 1}
		cells := make([]providers.Cell, len(key.columns))
		for i, name := range key.columns {
			cells[i] = row[m.position(name)]
			lookup.Filters = append(lookup.Filters, providers.Filter{Column: name, Is: providers.Equal, Value: cells[i]})
		}
		if slices.Contains(cells, providers.Null) {
			continue
		}
		claims[key] = m.identity(key.columns, cells)
		if key.taken[claims[key]] {
			return false, nil
		}
		if key.partial && !m.columns[m.position(key.columns[0])].counts {
			if found, err := m.read(ctx, lookup); len(found) > 0 || err != nil {
				key.taken[claims[key]] = true
				return false, err
			}
		}
	}
	for key, identity := range claims {
		key.taken[identity] = true
	}
	return true, nil
}

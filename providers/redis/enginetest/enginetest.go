// Package enginetest drives the whole Redis engine, for the tests of its subjects.
package enginetest

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"

	"keyplan/internal/export"
	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/panels"
	"keyplan/providers/providertest"
	"keyplan/providers/redis"
	"keyplan/providers/redis/link"
	"keyplan/providers/redis/redistest"
)

// Database is everything that the Redis provider is.
type Database interface {
	providers.Provider
	providers.DatabaseLister
	providers.KeyStore
	providers.Bulk
	panels.Monitor
}

// Open returns a provider that ends with the test.
func Open(t testing.TB, config providers.Config) Database {
	t.Helper()
	provider, err := redis.Engine.Open(t.Context(), config)
	providertest.Must(t, err)
	t.Cleanup(func() { provider.Close() })
	return provider.(Database)
}

// Start returns a server that has run the given lines, and a provider on it.
func Start(t testing.TB, lines ...string) (*redistest.Server, Database) {
	t.Helper()
	server := redistest.Start(t)
	server.Run(lines...)
	return server, Open(t, server.Config())
}

// Proxied is Start with a proxy in between, whose counts begin before the provider connects.
func Proxied(t testing.TB, lines ...string) (*redistest.Server, *redistest.Proxy, Database) {
	t.Helper()
	server := redistest.Start(t)
	server.Run(lines...)
	proxy := redistest.StartProxy(t, server)
	return server, proxy, Open(t, proxy.Config())
}

// Repeat returns a line that runs a command n times. Its arguments are Lua, with i counting from 1.
func Repeat(n, arguments string) string {
	return texts.QuoteAll("EVAL", "for i=1,"+n+" do redis.call("+arguments+") end", "0")
}

// As signs in as another user.
func As(config providers.Config, user, password string) providers.Config {
	config.User, config.Secrets.Password = user, password
	return config
}

// RowsOf returns every page, as Joined does.
func RowsOf(t testing.TB, result *providers.Result) (rows []string) {
	t.Helper()
	providertest.Must(t, result.EachPage(t.Context(), func(page *providers.Result) error {
		rows = append(rows, Joined(page.Rows)...)
		return nil
	}))
	return rows
}

// Joined returns each row as its cells with | between them.
func Joined(rows [][]providers.Cell) (lines []string) {
	for _, row := range rows {
		values := make([]string, len(row))
		for i, cell := range row {
			values[i] = cell.Text
		}
		lines = append(lines, strings.Join(values, "|"))
	}
	return lines
}

// WantLines fails the test unless got is want.
func WantLines(t testing.TB, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %.500q, want %.500q", got, want)
	}
}

// WantError fails the test unless err has the code and holds the words.
func WantError(t testing.TB, err error, code providers.Code, words string) {
	t.Helper()
	if providers.CodeOf(err) != code || !strings.Contains(err.Error(), words) {
		t.Errorf("error = %s %v, want %s with %q", providers.CodeOf(err), err, code, words)
	}
}

// FirstReading returns the inventory.
func FirstReading(t testing.TB, db Database) *inventory.Inventory {
	t.Helper()
	inv, err := db.Inventory(t.Context())
	providertest.Must(t, err)
	return inv
}

// ScanAll returns a complete inventory.
func ScanAll(t testing.TB, db Database, options providers.ScanOptions) *inventory.Inventory {
	t.Helper()
	inv, err := db.ScanAll(t.Context(), options)
	providertest.Must(t, err)
	if !inv.Complete {
		t.Error("the scan is not complete")
	}
	return inv
}

// CountsOf returns the name and count of each row.
func CountsOf(inv *inventory.Inventory) (lines []string) {
	for group := range inv.Rows() {
		lines = append(lines, fmt.Sprint(group.Name, " ", group.Count))
	}
	return lines
}

// ShapesOf returns a line for each shape.
func ShapesOf(inv *inventory.Inventory) (lines []string) {
	for _, group := range inv.Groups {
		for _, s := range group.Shapes {
			lines = append(lines, fmt.Sprint(s, " ", s.Type, " ", s.Count, s.Expiring, " ", strings.Join(s.Fields, ",")))
		}
	}
	return lines
}

// Search returns every key that is found.
func Search(t testing.TB, db Database, filter providers.KeyFilter) []string {
	t.Helper()
	result, err := db.Search(t.Context(), filter)
	providertest.Must(t, err)
	return RowsOf(t, result)
}

// WantInterrupted disturbs a scan at its first page. The database must hold many more.
func WantInterrupted(t *testing.T, db Database, disturb func()) {
	t.Helper()
	var once sync.Once
	inv, err := db.ScanAll(t.Context(), providers.ScanOptions{Progress: func(int64, int64) { once.Do(disturb) }})
	if providers.CodeOf(err) != providers.CodeConnection || inv.Complete || inv.KeysSeen == 0 {
		t.Errorf("complete %v with %d keys, error = %v", inv.Complete, inv.KeysSeen, err)
	}
}

// ReadValue opens a key.
func ReadValue(t testing.TB, db Database, name string) *providers.Value {
	t.Helper()
	value, err := db.ReadValue(t.Context(), name)
	providertest.Must(t, err)
	return value
}

// HasFieldTTLs reports whether hash fields can expire on the server.
func HasFieldTTLs(server *redistest.Server) bool {
	return server.Send(link.Cmd("HTTL", "k", "FIELDS", "1", "f"))[0].Kind != link.Error
}

// LastReport runs a panel that ends by itself.
func LastReport(t testing.TB, db Database, id, input string) (last panels.Report) {
	t.Helper()
	request := panels.PanelRequest{ID: id, Input: input}
	providertest.Must(t, db.Watch(t.Context(), request, func(report panels.Report) { last = report }))
	return last
}

// ExportAll returns one record a key, in order of name, with unordered items sorted.
func ExportAll(t testing.TB, db Database, selection providers.Selection) (records []providers.Record) {
	t.Helper()
	providertest.Must(t, db.Export(t.Context(), selection, func(record *providers.Record) error {
		if !record.Continues {
			records = append(records, providers.Record{Key: record.Key, ExpiresAt: record.ExpiresAt, Value: record.Value})
		}
		whole := &records[len(records)-1]
		whole.Items, whole.Stream = append(whole.Items, record.Items...), record.Stream
		return nil
	}))
	for _, record := range records {
		if record.Type != inventory.TypeList {
			slices.SortFunc(record.Items, func(a, b providers.Item) int {
				return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Value, b.Value))
			})
		}
	}
	slices.SortFunc(records, func(a, b providers.Record) int { return cmp.Compare(a.Name, b.Name) })
	return records
}

// ExportFile returns a database's export, as an import reads it.
func ExportFile(t testing.TB, db Database) providers.Records {
	t.Helper()
	var file bytes.Buffer
	_, err := export.Write(&file, "redis", func(emit func(*providers.Record) error) error {
		return db.Export(t.Context(), providers.Selection{}, emit)
	})
	providertest.Must(t, err)
	return export.Read(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(file.Bytes())), nil })
}

// Listed returns records as an import reads them.
func Listed(records ...providers.Record) providers.Records {
	return func(yield func(*providers.Record, error) bool) {
		for i := 0; i < len(records) && yield(&records[i], nil); i++ {
		}
	}
}

// ImportAll checks records and imports them, as a change that can be undone.
func ImportAll(t testing.TB, db Database, records providers.Records, when providers.Condition) *providertest.Change {
	t.Helper()
	change := providertest.NewChange(t)
	providertest.Must(t, change.Apply(db, providers.WritesOf(records, when)))
	return change
}

// EveryType makes 17 keys.
var EveryType = []string{
	`SET "bin:\xff\x00" "\x00\xfe"`, `SET "" ""`, "SET timed v PX 9999999999999", "PFADD hll a b",
	`HSET h "" 1 "\xff" ""`, "EXPIRE h 9000", "RPUSH a{}l 0 0 1 0", "SADD {t}s 1 x", "ZADD rank -inf low 0.1 tenth 100000000060001 big +inf high",
	"XGROUP CREATE empty g $ MKSTREAM",
	"XADD log 1-1 f 1 f 2", "XADD log 2-1 a b", "XADD log 3-1 c d", "XADD log 4-1 e f", "XGROUP CREATE log g 0", "XGROUP CREATECONSUMER log g idle",
	"XREADGROUP GROUP g ann COUNT 3 STREAMS log >", "XCLAIM log g bob 0 2-1 RETRYCOUNT 7", "XDEL log 1-1 4-1", "EXPIRE log 9000",
	"XADD last 18446744073709551615-18446744073709551615 f v",
	Repeat("9000", "'HSET','big:h','f'..i,string.rep('v',60)"), Repeat("9000", "'RPUSH','big:l',string.rep('v',60)..i%7"), "EXPIRE big:l 9000",
	Repeat("9000", "'SADD','big:s',string.rep('v',60)..i"), Repeat("9000", "'ZADD','big:z',i/7,string.rep('v',60)..i"),
	Repeat("5000", "'XADD','big:x',i..'-0','f',string.rep('v',200)"), "XGROUP CREATE big:x g 0", "XREADGROUP GROUP g ann COUNT 50 STREAMS big:x >", "XTRIM big:x MAXLEN 4990",
	"SETRANGE big:v 3000000 end",
}

// Package rdb is the read-only engine for the snapshots of Redis and Valkey. It keeps each key's
// name and offset, and decodes a value when that is wanted. The bytes are in package format.
package rdb

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/panels"
	"keyplan/providers/rdb/format"
)

// CodeDamaged is for a snapshot, or a key of one, that cannot be read.
const CodeDamaged providers.Code = "CORRUPT_SNAPSHOT"

// Engine declares the snapshots.
var Engine = &providers.Engine{
	ID:    "rdb",
	Title: "Redis snapshot",
	Labels: providers.Labels{
		Entity: "Key Pattern", Entities: "Key Patterns", Item: "key", Items: "keys", Browse: "Scan Keys",
		StatementLanguage: "This is a saved snapshot, with no server: it runs no Redis command, and nothing in it can be changed. " +
			"A statement is one key query that reads.",
		Example: "SELECT key, type, ttl FROM keys('user:*')",
	},
	Capabilities: providers.Capabilities{TablesAreDerivedGroupings: true, ScanIsLocal: true, ReadOnly: true},
	File: &providers.FileKind{Databases: true, Sniff: func(head []byte) bool {
		_, ok := format.VersionOf(head)
		return ok
	}},
	Open: open,
}

// provider is one database of a snapshot.
type provider struct {
	file     *snapshot
	database uint64
	keys     *keyspace
	reading  func() *inventory.Inventory
}

var _ interface {
	providers.Provider
	providers.Snapshot
	providers.DatabaseLister
	providers.KeyStore
	providers.KeyStreamer
	providers.Bulk
	panels.Monitor
} = (*provider)(nil)

// open takes the lowest database that has keys, unless one is named.
func open(ctx context.Context, config providers.Config) (providers.Provider, error) {
	database, err := databaseNumber(cmp.Or(config.Database, "0"))
	if err != nil {
		return nil, err
	}
	file, err := load(ctx, config.Path)
	if err != nil {
		return nil, err
	}
	if numbers := file.numbers(); config.Database == "" && len(numbers) > 0 {
		database = numbers[0]
	}
	p := &provider{file: file, database: database, keys: file.keysOf(database)}
	p.reading = sync.OnceValue(p.takeInventory)
	return p, nil
}

func databaseNumber(name string) (uint64, error) {
	number, err := strconv.ParseUint(name, 10, 31)
	if err != nil {
		return 0, providers.Errorf(providers.CodeInvalid, "A snapshot's databases have numbers, and %s is none.", texts.ShortName(name))
	}
	return number, nil
}

// keysIn takes "" for the provider's own database.
func (p *provider) keysIn(database string) (*keyspace, error) {
	if database == "" {
		return p.keys, nil
	}
	number, err := databaseNumber(database)
	return p.file.keysOf(number), err
}

func (s *snapshot) numbers() []uint64 { return slices.Sorted(maps.Keys(s.databases)) }

func (p *provider) Databases(context.Context) (databases []providers.Database, _ error) {
	numbers := append(p.file.numbers(), p.database)
	slices.Sort(numbers)
	for _, number := range slices.Compact(numbers) {
		keys := int64(p.file.keysOf(number).Len())
		databases = append(databases, providers.Database{Name: strconv.FormatUint(number, 10), Keys: keys})
	}
	return databases, nil
}

func (p *provider) Origin() providers.Origin { return p.file.origin }

func (p *provider) Status() providers.Status {
	s := p.file
	server := cmp.Or(texts.Escape(texts.Shorten(s.Server, 40)), s.Version.String())
	status := providers.Status{
		Address: s.file.Name(), Database: strconv.FormatUint(p.database, 10),
		Version: "Snapshot of " + server + ", " + s.origin.TakenAt.Format("2 Jan 2006 15:04 MST"),
	}
	if s.origin.Damage != "" {
		status.Notices = append(status.Notices, s.origin.Damage)
	}
	if s.AOFBase {
		status.Notices = append(status.Notices, s.name()+" is the base of an append-only file. The commands that were appended since are not applied.")
	}
	if s.Cluster {
		status.Notices = append(status.Notices, s.name()+" is of one node of a cluster, so it has only that node's keys.")
	}
	return status
}

// notes are sentences on what the file holds beside this database's keys.
func (p *provider) notes() []string {
	s := p.file
	notes := []string{"Expiry is shown as of " + s.origin.TakenAt.Format(time.DateTime+" MST") + ", when the snapshot was taken."}
	var others []string
	for _, number := range s.numbers() {
		if number != p.database {
			others = append(others, strconv.FormatUint(number, 10))
		}
	}
	add := func(holds bool, sentence string) {
		if holds {
			notes = append(notes, sentence)
		}
	}
	add(len(others) > 0, fmt.Sprintf("This is database %d. Others that have keys: %s.", p.database, texts.Shorten(strings.Join(others, ", "), 200)))
	add(s.lapsed > 0, fmt.Sprintf("Keys that had already expired then are left out: %d.", s.lapsed))
	add(s.Checksum == format.Absent, "The server wrote no checksum, so damage to a value could go unnoticed.")
	return notes
}

var errReadOnly = providers.Errorf(providers.CodeUnsupported, "A snapshot is never written. Copy its keys to a server, and change them there.")

// Preview and Run get no statement: key queries run through StreamKeys.
func (p *provider) Preview(context.Context, []providers.Statement) (*providers.Impact, error) {
	return nil, errReadOnly
}

func (p *provider) Run(context.Context, providers.Statement, providers.RunOptions) (*providers.Result, error) {
	return nil, errReadOnly
}

func (p *provider) Dialect() providers.Dialect { return dialect{} }

func (p *provider) Close() error { return p.file.file.Close() }

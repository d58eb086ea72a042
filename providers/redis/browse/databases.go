package browse

import (
	"context"
	"maps"
	"slices"

	"keyplan/providers"
	"keyplan/providers/redis/link"
)

// maxEmptyDatabases bounds the list of a server set up with thousands.
const maxEmptyDatabases = 256

// Databases implements [providers.DatabaseLister].
func (b *Browser) Databases(ctx context.Context) ([]providers.Database, error) {
	if b.link.Cluster() {
		return []providers.Database{{Name: itoa(b.link.DB()), Keys: b.size(ctx)}}, ctx.Err()
	}
	replies, err := b.read(ctx, link.Cmd("CONFIG", "GET", "databases"), link.Cmd("INFO", "keyspace"))
	if err != nil {
		return nil, err
	}
	sizes := map[int]int64{b.link.DB(): providers.Unknown}
	if count := int(replies[0].At(1).Int()); count > 0 && replies[1].Kind != link.Error {
		for db := range min(count, maxEmptyDatabases) {
			sizes[db] = 0
		}
	} else if err := b.probeDatabases(ctx, sizes); err != nil {
		return nil, err
	}
	maps.Copy(sizes, link.KeyspaceSizes(replies[1].InfoFields()))
	var databases []providers.Database
	for _, db := range slices.Sorted(maps.Keys(sizes)) {
		databases = append(databases, providers.Database{Name: itoa(db), Keys: sizes[db]})
	}
	return databases, nil
}

// probeDatabases selects one database after another, for a user without CONFIG or INFO.
func (b *Browser) probeDatabases(ctx context.Context, sizes map[int]int64) error {
	conn, err := b.link.Take(ctx, b.link.Masters()[0], b.link.DB())
	if err != nil {
		return err
	}
	defer conn.Close()
	// One more than the usual 16, so that the usual server takes one round trip.
	const step = 17
	for first := 0; first < maxEmptyDatabases; first += step {
		var commands []link.Command
		for i := range step {
			commands = append(commands, link.Cmd("SELECT", itoa(first+i)), link.Cmd("DBSIZE"))
		}
		replies, err := conn.Do(ctx, commands...)
		for i := range step {
			if err != nil || replies[2*i].Kind == link.Error {
				return err
			}
			sizes[first+i] = providers.Unknown
			if replies[2*i+1].Kind == link.Integer {
				sizes[first+i] = replies[2*i+1].Int()
			}
		}
	}
	return nil
}

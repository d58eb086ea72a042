package session

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"keyplan/providers"
	"keyplan/providers/redis/command"
	"keyplan/providers/redis/link"
)

const allDatabases = -1

// keyCount returns the command that counts the keys of a database, and how to read its reply.
func keyCount(db int) (link.Command, func(link.Reply) int64) {
	if db != allDatabases {
		return link.Cmd("DBSIZE"), link.Reply.Int
	}
	return link.Cmd("INFO", "keyspace"), func(reply link.Reply) (total int64) {
		for _, line := range reply.InfoFields() {
			var keys int64
			_, _ = fmt.Sscanf(line, "keys=%d", &keys)
			total += keys
		}
		return total
	}
}

func (p *previewer) addFlush(call *command.Call) {
	db := p.at.db
	if call.Name == "FLUSHALL" {
		db = allDatabases
	}
	if p.flushes[db] != nil {
		return
	}
	if p.flushes[db] = new(int64); !p.link.Cluster() {
		cmd, _ := keyCount(db)
		p.batch.in(p.at.db).add(cmd, func(reply link.Reply) { p.tally(db, reply) })
	}
}

func (p *previewer) tally(db int, reply link.Reply) {
	if db == allDatabases && (reply.Kind == link.Error || holdsOthers(reply, p.link.DB())) {
		p.noBackup("FLUSHALL empties the other databases too")
	}
	_, count := keyCount(db)
	if total := p.flushes[db]; reply.Kind == link.Error {
		*total = providers.Unknown
	} else if *total != providers.Unknown {
		*total += count(reply)
	}
}

// holdsOthers reports whether INFO keyspace lists a database beside the given one.
func holdsOthers(keyspace link.Reply, db int) bool {
	listed := keyspace.InfoFields()
	delete(listed, fmt.Sprint("db", db))
	return len(listed) > 0
}

func (p *previewer) sumUpFlushes(ctx context.Context) error {
	var flushed int64
	for _, db := range slices.Sorted(maps.Keys(p.flushes)) {
		if p.link.Cluster() {
			cmd, _ := keyCount(db)
			replies, err := p.link.ReadAll(ctx, p.at.db, cmd)
			if err != nil {
				return err
			}
			for _, reply := range replies {
				p.tally(db, reply[0])
			}
		}
		count, where := *p.flushes[db], fmt.Sprintf("Database %d", db)
		if db == allDatabases {
			where = "Every database"
		}
		if count == providers.Unknown {
			p.vague = true
			p.warn(where + " will be emptied. The server does not tell how many keys that removes.")
		} else {
			p.warn(fmt.Sprintf("%s will be emptied, which removes %s %s.", where, humanize.Comma(count), english.PluralWord(int(count), "key", "")))
		}
		if db == allDatabases || p.flushes[allDatabases] == nil {
			flushed += count
		}
	}
	p.impact.Affected = max(p.impact.Affected, flushed)
	return nil
}

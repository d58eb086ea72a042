package exec

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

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
		for _, keys := range link.KeyspaceSizes(reply.InfoFields()) {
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
	p.willFlush(p.at.db)
	for at := range p.written {
		if db == allDatabases {
			p.willFlush(at.db)
		}
	}
	if p.flushes[db] != nil {
		return
	}
	total := new(int64)
	p.flushes[db] = total
	cmd, count := keyCount(db)
	p.askMasters(cmd, func(reply link.Reply) {
		if reply.Kind == link.Error {
			*total = providers.Unknown
		} else if *total != providers.Unknown {
			*total += count(reply)
		}
		if db == allDatabases {
			for held := range link.KeyspaceSizes(reply.InfoFields()) {
				p.willFlush(held)
			}
		}
	})
}

func (p *previewer) willFlush(db int) {
	if name := strconv.Itoa(db); !slices.Contains(p.impact.Flushed, name) {
		p.impact.Flushed = append(p.impact.Flushed, name)
	}
}

func (p *previewer) sumUpFlushes() {
	var flushed int64
	for _, db := range slices.Sorted(maps.Keys(p.flushes)) {
		count, where := *p.flushes[db], fmt.Sprintf("Database %d", db)
		if db == allDatabases {
			where = "Every database"
		}
		if count == providers.Unknown {
			p.uncounted = true
			p.noUndo("The keys cannot be counted, so this cannot be undone.")
			p.warn(where + " will be emptied. The server does not tell how many keys that removes.")
		} else {
			p.warn(fmt.Sprintf("%s will be emptied, which removes %s %s.", where, humanize.Comma(count),
				english.PluralWord(int(count), "key", "")))
		}
		if db == allDatabases || p.flushes[allDatabases] == nil {
			flushed += count
		}
	}
	p.impact.Affected = max(p.impact.Affected, flushed)
}

package link

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// Memory is how full one master is. What the server does not tell is zero.
type Memory struct {
	// Used is what counts against Max, which is 0 for no limit.
	Used, Max int64
	// Policy is maxmemory-policy.
	Policy string
	// EvictedKeys counts from the server's start.
	EvictedKeys int64
}

// MemoryOf reads the fields of an INFO reply.
func MemoryOf(info map[string]string) Memory {
	number := func(field string) int64 {
		n, _ := strconv.ParseInt(info[field], 10, 64)
		return n
	}
	return Memory{
		Used: number("used_memory") - number("mem_not_counted_for_evict"), Max: number("maxmemory"),
		Policy: info["maxmemory_policy"], EvictedKeys: number("evicted_keys"),
	}
}

// Memory asks every master, in the order of [Link.Masters].
func (l *Link) Memory(ctx context.Context) ([]Memory, error) {
	answers, err := l.ReadAll(ctx, l.db, Cmd("INFO", "memory"), Cmd("INFO", "stats"))
	if err != nil {
		return nil, err
	}
	masters := make([]Memory, len(answers))
	for i, replies := range answers {
		masters[i] = MemoryOf(replies[0].InfoFields())
		masters[i].EvictedKeys = MemoryOf(replies[1].InfoFields()).EvictedKeys
	}
	return masters, nil
}

// EvictionWarning returns the gate's sentence on adding about so many bytes, spread evenly
// over the masters. It is "" if they fit, or if the server does not evict or does not tell.
func EvictionWarning(bytes int64, masters ...Memory) string {
	for _, m := range masters {
		share, free := bytes/int64(len(masters)), max(0, m.Max-m.Used)
		if m.Max == 0 || m.Policy == "" || m.Policy == "noeviction" || share <= free {
			continue
		}
		where, victims := "the server", "other keys"
		if len(masters) > 1 {
			where = "one master"
		}
		if strings.HasPrefix(m.Policy, "volatile") {
			victims = "keys that have an expiry"
		}
		size := func(n int64) string { return humanize.IBytes(uint64(n)) }
		return fmt.Sprintf("This may add about %s to %s, which has %s of %s free. It would evict %s to make room, and no undo brings those back.",
			size(share), where, size(free), size(m.Max), victims)
	}
	return ""
}

package grammar

import (
	"strings"

	"keyplan/providers"
)

// serverTopics are what can be asked of a server, each with the other words that such a question has.
var serverTopics = []struct {
	cue, with cue
	op        providers.Op
	value     string
}{
	{"eviction policy|maxmemory policy|maxmemory-policy|evict policy", "memory", providers.OpSetting, "maxmemory-policy"},
	{"maxmemory|max memory|memory limit|memory cap", "", providers.OpSetting, "maxmemory"},
	{"maxclients|max clients|connection limit|max connections", "", providers.OpSetting, "maxclients"},
	{"slowlog|slow log|slow commands|slow queries|slowest commands|slowest queries|slow query log", "last|latest|recent|recently|lately|top|entries", providers.OpSlowLog, ""},
	{"how many clients|how many connections|number of clients|number of connections|client count|connection count|blocked clients", "connected|open|active", providers.OpServerInfo, "clients"},
	{"clients|connections|who is connected|client list", "connected|open|active", providers.OpClients, ""},
	{"memory|ram|fragmentation", "usage|used|use|using|peak|ratio|total|taking|eating|free|left|consumption|stats", providers.OpServerInfo, "memory"},
	{"uptime|version|been up|been running|restart|restarted", "how long|when|last|running", providers.OpServerInfo, "server"},
	{"role|replica|replicas|replication|master|primary|slave", "lag|status|connected|or|offset|state|node", providers.OpServerInfo, "replication"},
	{"hit rate|hit ratio|hits|misses|evicted|evictions|evicting|ops per second|ops/sec|throughput|commands per second", "cache|keyspace|keys|rate|being", providers.OpServerInfo, "stats"},
	{"persistence|aof|rdb|last save|bgsave|last snapshot|last backup|saved to disk|save to disk", "when|last|enabled|status|successful|turned|disk", providers.OpServerInfo, "persistence"},
	{"cpu", "usage|using|load", providers.OpServerInfo, "cpu"},
}

// server reads a question about the server itself.
func (q *query) server() bool {
	// "What uses the memory" asks for keys.
	if (q.startsAt(0, writeVerb) != 0 && !q.is(0, "give")) || q.find("what uses|what is using|what is eating|what is taking|what takes") != nil {
		return false
	}
	for _, topic := range serverTopics {
		if q.take(topic.cue) {
			q.intent = providers.Intent{Op: topic.op, Values: []string{topic.value}}
			q.take(topic.with + "|how much|how many|instance|box|set to|configured|setting|info|config|" + whether)
			if topic.op == providers.OpSlowLog {
				q.intent.N, _ = q.count()
			}
			return true
		}
	}
	const settings cue = "appendonly|appendfsync|databases|hz|timeout|loglevel|port|bind|dir|dbfilename"
	for i := range q.free().all() {
		if name := q.word(i); (q.is(i, settings) || strings.Count(name, "-") > 0 && !q.isID(i)) && !strings.Contains(name, "pass") &&
			q.peek("redis|server|config|setting|configured") != 0 && !q.known.has(i) {
			q.take("config|setting|configured|set to|value|enabled")
			q.intent = providers.Intent{Op: providers.OpSetting, Values: []string{name}}
			return q.claim(one(i))
		}
	}
	return false
}

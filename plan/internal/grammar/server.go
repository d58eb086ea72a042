package grammar

import (
	"strings"

	"keyplan/providers"
)

// serverTopics are what can be asked of a server.
var serverTopics = []struct {
	cue   cue
	op    providers.Op
	value string
}{
	{"eviction policy|maxmemory policy|which policy|evict policy|eviction setting|eviction", providers.OpSetting,
		"maxmemory-policy"},
	{"maxmemory|max memory|memory limit|memory cap", providers.OpSetting, "maxmemory"},
	{"maxclients|max clients|connection limit|max connections", providers.OpSetting, "maxclients"},
	{"aof|append only|append-only", providers.OpSetting, "appendonly"},
	{"keyspace notifications|keyspace events", providers.OpSetting, "notify-keyspace-events"},
	{"slowlog threshold|slow log threshold", providers.OpSetting, "slowlog-log-slower-than"},
	{"slowlog|slow log|slow|slowest", providers.OpSlowLog, ""},
	{"clients|connections|connected|client|connection", providers.OpClients, ""},
	{"clients|connections|connected|client|connection", providers.OpServerInfo, "clients"},
	{"memory stats|memory|ram|mem|fragmentation|rss|close to maxmemory", providers.OpServerInfo, "memory"},
	{"uptime|version|been up|been running|restart|restarted|up", providers.OpServerInfo, "server"},
	{"role|replica|replicas|replication|master|primary|slave", providers.OpServerInfo, "replication"},
	{"hit rate|hit ratio|hit|hits|misses|evicted|evictions|evicting|ops|ops/sec|throughput|commands|stats|hit/miss|rejected|network", providers.OpServerInfo, "stats"},
	{"persistence|aof|rdb|save|bgsave|snapshot|backup|saved|disk", providers.OpServerInfo, "persistence"},
	{"server info|server information|redis info", providers.OpServerInfo, "server"},
	{"ping|alive|reachable|responding|respond|redis up|server up", providers.OpPing, ""},
	{"cluster|cluster mode", providers.OpServerInfo, "cluster"},
	{"cpu", providers.OpServerInfo, "cpu"},
	{"keyspace|databases", providers.OpServerInfo, "keyspace"},
}

// serverSources returns the topics of the server that the objective mentions.
func (r *reader) serverSources() (found []*source) {
	add := func(place span, op providers.Op, value, topic string) {
		s := &source{kind: theServer, words: place, noun: place, topic: providers.Intent{Op: op, Values: []string{value}},
			unsaid: []string{string(op) + " " + topic}}
		r.note(&s.evidence, "topic", string(op), topic, r.term(place.first()).word)
		r.note(&s.evidence, "topic is", r.term(place.first()).tie, r.term(place.first()).side, few(place.size()))
		found = append(found, s)
	}
	for _, topic := range serverTopics {
		// INFO only counts the clients.
		if place := r.within(r.all(), topic.cue); place != 0 &&
			(topic.value != "clients" || r.within(r.all(), howMany+"|number|info|stats|total|blocked") != 0) {
			add(r.startsAt(place.first(), topic.cue), topic.op, topic.value, topic.value)
		}
	}
	const (
		settings cue = "appendonly|appendfsync|databases|hz|timeout|loglevel|port|bind|dir|dbfilename|save"
		starts   cue = "maxmemory|slowlog|notify|lazyfree|tcp|hash|list|set|zset|stream|repl|replica|client|latency|active|auto|aof|rdb|io|min|lua|proto|stop"
	)
	for i, t := range r.tokens {
		if start, _, joined := strings.Cut(t.word, "-"); r.is(i, settings) || joined && starts.has(start) && !r.isID(i) {
			add(one(i), providers.OpSetting, t.word, either(joined, "spelled", "word"))
		}
	}
	return found
}

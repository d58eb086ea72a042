package command

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

// Compose implements [providers.Dialect].
func (d *Dialect) Compose(intent providers.Intent) (string, error) { return compose(intent) }

// forms are the commands of each operation, by the key's type. "*" fits any type,
// and "" is what to write when the type is not known. A word in lower case is
// filled in by [fill].
var forms = map[providers.Op]map[inventory.ValueType]string{
	providers.OpExists:  {"*": "EXISTS key others"},
	providers.OpType:    {"*": "TYPE key"},
	providers.OpTTL:     {"*": "TTL key"},
	providers.OpMemory:  {"*": "MEMORY USAGE key"},
	providers.OpExpire:  {"*": "EXPIRE key ttl"},
	providers.OpPersist: {"*": "PERSIST key"},
	providers.OpRename:  {"*": "RENAME key other"},
	providers.OpCopy:    {"*": "COPY key other"},
	providers.OpDelete:  {"*": "DEL key others"},

	providers.OpRead: {"": "GET key", "string": "GET key", "hash": "HGETALL key", "list": "LRANGE key 0 -1",
		"set":  "SMEMBERS key",
		"zset": "ZRANGE key 0 -1 WITHSCORES", "stream": "XRANGE key - +", "json": "JSON.GET key"},
	providers.OpLength: {"string": "STRLEN key", "hash": "HLEN key", "list": "LLEN key", "set": "SCARD key",
		"zset": "ZCARD key", "stream": "XLEN key"},
	providers.OpReadMembers: {"": "HGET key members", "hash": "HGET key members", "zset": "ZSCORE key members",
		"json": "JSON.GET key paths"},
	providers.OpFieldNames:  {"": "HKEYS key", "hash": "HKEYS key", "json": "JSON.OBJKEYS key"},
	providers.OpFieldValues: {"": "HVALS key", "hash": "HVALS key"},
	providers.OpHasMember: {"hash": "HEXISTS key member", "list": "LPOS key member", "set": "SISMEMBER key member",
		"zset": "ZSCORE key member"},
	providers.OpFirst: {"list": "LRANGE key first", "zset": "ZRANGE key first WITHSCORES",
		"stream": "XRANGE key ids limit"},
	providers.OpSlice:        {"list": "LRANGE key positions", "zset": "ZRANGE key positions WITHSCORES"},
	providers.OpElementAt:    {"": "LINDEX key n", "list": "LINDEX key n"},
	providers.OpRank:         {"": "ZRANK key member", "zset": "ZRANK key member", "list": "LPOS key member"},
	providers.OpBetween:      {"zset": "ZRANGEBYSCORE key scores WITHSCORES", "stream": "XRANGE key ids"},
	providers.OpCountBetween: {"": "ZCOUNT key scores", "zset": "ZCOUNT key scores"},
	providers.OpRandom: {"hash": "HRANDFIELD key count", "set": "SRANDMEMBER key count",
		"zset": "ZRANDMEMBER key count"},
	providers.OpIntersect:  {"": "SINTER key others", "set": "SINTER key others", "zset": "ZINTER numkeys key others WITHSCORES"},
	providers.OpUnion:      {"": "SUNION key others", "set": "SUNION key others", "zset": "ZUNION numkeys key others WITHSCORES"},
	providers.OpDifference: {"": "SDIFF key others", "set": "SDIFF key others", "zset": "ZDIFF numkeys key others WITHSCORES"},

	providers.OpSet: {"": "SET key value expiry", "string": "SET key value expiry", "json": "JSON.SET key $ value"},
	providers.OpSetMembers: {"": "HSET key pairs", "hash": "HSET key pairs", "zset": "ZADD key scored",
		"stream": "XADD key id pairs"},
	providers.OpSetElement: {"": "LSET key n value", "list": "LSET key n value"},
	providers.OpAdd:        {"list": "LPUSH key members", "set": "SADD key members"},
	providers.OpAppend:     {"": "APPEND key value", "string": "APPEND key value"},
	providers.OpIncrement: {"": "INCRBY key value", "string": "INCRBY key value", "hash": "HINCRBY key member value",
		"zset": "ZINCRBY key value member", "json": "JSON.NUMINCRBY key path value"},
	providers.OpRemove: {"hash": "HDEL key members", "list": "LREM key 0 member", "set": "SREM key members",
		"zset":   "ZREM key members",
		"stream": "XDEL key members", "json": "JSON.DEL key path"},
	providers.OpMove: {"set": "SMOVE key other member"},
	providers.OpPop:  {"list": "LPOP key count", "set": "SPOP key count", "zset": "ZPOPMIN key count"},
	providers.OpTrim: {"list": "LTRIM key first", "stream": "XTRIM key MAXLEN n", "zset": "ZREMRANGEBYRANK key rest"},

	providers.OpEstimate:    {"string": "PFCOUNT key others"},
	providers.OpObserve:     {"string": "PFADD key members"},
	providers.OpBit:         {"string": "GETBIT key member"},
	providers.OpSetBit:      {"string": "SETBIT key member value"},
	providers.OpCountBits:   {"string": "BITCOUNT key"},
	providers.OpPosition:    {"zset": "GEOPOS key members"},
	providers.OpDistance:    {"zset": "GEODIST key members value"},
	providers.OpNearby:      {"zset": "GEOSEARCH key centre members BYRADIUS values ASC limit WITHDIST"},
	providers.OpGroups:      {"stream": "XINFO GROUPS key"},
	providers.OpPending:     {"stream": "XPENDING key member"},
	providers.OpAcknowledge: {"stream": "XACK key member values"},
	providers.OpConsumers:   {"stream": "XINFO CONSUMERS key member"},

	providers.OpServerInfo: {"*": "INFO value"},
	providers.OpSetting:    {"*": "CONFIG GET value"},
	providers.OpPing:       {"*": "PING"},
	providers.OpClients:    {"*": "CLIENT LIST"},
	providers.OpSlowLog:    {"*": "SLOWLOG GET count"},
}

// reversed are the commands that work from the other end.
var reversed = map[string]string{"ZRANGE": "ZREVRANGE", "ZRANGEBYSCORE": "ZREVRANGEBYSCORE", "XRANGE": "XREVRANGE",
	"ZRANK": "ZREVRANK", "LPUSH": "RPUSH", "LPOP": "RPOP", "ZPOPMIN": "ZPOPMAX"}

func unsupported(format string, args ...any) (string, error) {
	return "", providers.Errorf(providers.CodeUnsupported, format, args...)
}

func compose(intent providers.Intent) (string, error) {
	switch intent.Op {
	case providers.OpScan:
		if len(intent.Columns) > 0 {
			return unsupported("SCAN lists keys without their values, and no one command reads every value under a prefix. List the keys and open one, or export the prefix.")
		}
		return composeScan(intent), nil
	case providers.OpKeyRange:
		return unsupported("Redis keeps keys in no order, so no command lists a range of them. Scan a prefix instead.")
	case providers.OpCountKeys:
		if intent.Prefix != "" || intent.Suffix != "" || intent.Type != "" {
			return unsupported("No single Redis command counts only some of the keys. Scan all in the explorer gives the exact count of each prefix.")
		}
		return "DBSIZE", nil
	}
	byType, ok := forms[intent.Op]
	form := cmp.Or(byType["*"], byType[intent.Type])
	switch {
	case !ok:
		return unsupported("Redis has keys, not tables, so it cannot filter, sort or change rows. Name one key or a prefix.")
	case form == "" && intent.Type == "":
		return unsupported("The command depends on the type of %s, which is not known. Say whether it is a hash, list, set, sorted set or stream.", texts.ShortName(intent.Key))
	case form == "":
		return unsupported("%s is of type %s, and Redis has no command that does this to that type.",
			texts.ShortName(intent.Key), texts.Name(string(intent.Type)))
	}

	words := strings.Fields(adjust(form, intent))
	if other, ok := reversed[words[0]]; ok && intent.Reverse {
		words[0] = other
	}
	var args []string
	for _, word := range words {
		filled, ok := fill(word, words[0], intent)
		if !ok {
			return unsupported("No single %s does that: it lacks a name or a value, or has too many.", words[0])
		}
		args = append(args, filled...)
	}
	if ignored := leftOut(words, intent); ignored != "" {
		return unsupported("%s does not take %s, so no single command does all of that. Do it in steps.", words[0], ignored)
	}
	return texts.QuoteAll(args...), nil
}

// leftOut names a part of the intent that a form would silently ignore, or is "".
func leftOut(form []string, intent providers.Intent) string {
	has := func(words ...string) bool {
		return slices.ContainsFunc(form, func(word string) bool { return slices.Contains(words, word) })
	}
	switch {
	case len(intent.Others) > 0 && !has("other", "others"):
		return "several keys"
	case intent.TTL != 0 && !has("ttl", "expiry"):
		return "an expiry"
	case len(intent.Members) > 0 && intent.Op == providers.OpIncrement && !has("member", "path"):
		return "a field"
	}
	return ""
}

func composeScan(intent providers.Intent) string {
	args := []string{"SCAN", "0"}
	if intent.Prefix != "" || intent.Suffix != "" {
		args = append(args, "MATCH", inventory.EscapeGlob(intent.Prefix)+"*"+inventory.EscapeGlob(intent.Suffix))
	}
	args = append(args, "COUNT", "50")
	if intent.Type == inventory.TypeJSON {
		args = append(args, "TYPE", "ReJSON-RL")
	} else if intent.Type != "" {
		args = append(args, "TYPE", string(intent.Type))
	}
	return texts.QuoteAll(args...)
}

func scanText(pattern string) string {
	return texts.QuoteAll("SCAN", "0", "MATCH", pattern, "COUNT", "50")
}

// adjust picks the sibling command that several names, a fraction or a step of one call for.
func adjust(form string, intent providers.Intent) string {
	name, rest, _ := strings.Cut(form, " ")
	switch {
	case name == "GET" && len(intent.Others) > 0:
		return "MGET key others"
	case name == "HGET" && len(intent.Members) > 1:
		return "HMGET " + rest
	case name == "ZSCORE" && len(intent.Members) > 1:
		return "ZMSCORE key members"
	case name == "SISMEMBER" && len(intent.Members) > 1:
		return "SMISMEMBER key members"
	case name == "EXPIRE" && intent.TTL%time.Second != 0:
		return "PEXPIRE " + rest
	case name == "INCRBY" && len(intent.Members) > 0 && intent.Type == "":
		return adjustIncrement("HINCRBY", "key member value", intent)
	case name == "INCRBY" || name == "HINCRBY":
		return adjustIncrement(name, rest, intent)
	}
	return form
}

func adjustIncrement(name, rest string, intent providers.Intent) string {
	by := ""
	if len(intent.Values) > 0 {
		by = intent.Values[0]
	}
	switch _, notWhole := strconv.ParseInt(by, 10, 64); {
	case notWhole != nil:
		return name + "FLOAT " + rest
	case name == "INCRBY" && (by == "1" || by == "+1"):
		return "INCR key"
	case name == "INCRBY" && by == "-1":
		return "DECR key"
	}
	return name + " " + rest
}

// fill returns the arguments that one word of a form stands for, and false if the intent lacks them.
func fill(word, name string, intent providers.Intent) ([]string, bool) {
	switch word {
	case "key":
		return []string{intent.Key}, true
	case "others":
		return intent.Others, true
	case "other":
		return intent.Others, len(intent.Others) == 1
	case "numkeys":
		return []string{strconv.Itoa(1 + len(intent.Others))}, true
	case "members":
		return intent.Members, len(intent.Members) > 0
	case "member":
		return intent.Members, len(intent.Members) == 1
	case "paths", "path":
		return jsonPaths(intent.Members), len(intent.Members) == 1 || (word == "paths" && len(intent.Members) > 1)
	case "value":
		if len(intent.Values) == 1 && intent.Op == providers.OpIncrement {
			return []string{strings.TrimPrefix(intent.Values[0], "+")}, true
		}
		return intent.Values, len(intent.Values) == 1
	case "values":
		return intent.Values, len(intent.Values) > 0
	case "centre":
		return []string{map[bool]string{true: "FROMMEMBER", false: "FROMLONLAT"}[len(intent.Members) == 1]}, true
	case "id":
		return []string{cmp.Or(intent.From.Value, "*")}, true
	case "pairs":
		return interleave(intent.Members, intent.Values)
	case "scored":
		return interleave(intent.Values, intent.Members)
	}
	return fillNumbers(word, name, intent)
}

// fillNumbers is [fill] for counts, times and ranges.
func fillNumbers(word, name string, intent providers.Intent) ([]string, bool) {
	n := strconv.FormatInt(intent.N, 10)
	switch word {
	case "n":
		return []string{n}, true
	case "count":
		return when(intent.N != 0, n), intent.N >= 0
	case "limit":
		return when(intent.N != 0, "COUNT", n), intent.N >= 0
	case "ttl":
		// An expiry of zero would delete the key.
		return Expiry(intent.TTL)[1:], intent.TTL > 0
	case "expiry":
		if intent.TTL > 0 {
			return Expiry(intent.TTL), true
		}
		return when(intent.Type == inventory.TypeString, "KEEPTTL"), intent.TTL == 0
	case "first":
		if name[0] == 'L' && intent.Reverse && intent.N > 0 {
			return []string{"-" + n, "-1"}, true
		}
		return []string{"0", strconv.FormatInt(intent.N-1, 10)}, intent.N >= 0
	case "rest":
		if intent.Reverse {
			return []string{"0", strconv.FormatInt(-intent.N-1, 10)}, intent.N > 0
		}
		return []string{n, "-1"}, intent.N > 0
	case "positions":
		return []string{cmp.Or(intent.From.Value, "0"), cmp.Or(intent.To.Value, "-1")}, true
	case "scores":
		return bounds(intent, name, "-inf", "+inf"), true
	case "ids":
		return bounds(intent, name, "-", "+"), true
	}
	return []string{word}, true
}

// Expiry returns the option of SET for a time to live: EX with whole seconds, or
// else PX with milliseconds, rounded up.
func Expiry(ttl time.Duration) []string {
	if ttl%time.Second == 0 {
		return []string{"EX", strconv.FormatInt(int64(ttl/time.Second), 10)}
	}
	return []string{"PX", strconv.FormatInt((ttl-1).Milliseconds()+1, 10)}
}

func when(condition bool, words ...string) []string {
	if condition {
		return words
	}
	return nil
}

func interleave(first, second []string) ([]string, bool) {
	if len(first) != len(second) || len(first) == 0 {
		return nil, false
	}
	var words []string
	for i := range first {
		words = append(words, first[i], second[i])
	}
	return words, true
}

func bounds(intent providers.Intent, name, lowest, highest string) []string {
	spell := func(bound providers.Bound, open string) string {
		if bound.Value != "" && bound.Exclusive {
			return "(" + bound.Value
		}
		return cmp.Or(bound.Value, open)
	}
	ends := []string{spell(intent.From, lowest), spell(intent.To, highest)}
	if strings.Contains(name, "REV") {
		slices.Reverse(ends)
	}
	return ends
}

// jsonPaths writes member names in brackets, where no character of theirs has a meaning.
func jsonPaths(members []string) []string {
	paths := make([]string, len(members))
	for i, member := range members {
		paths[i] = string(texts.AppendJSON([]byte("$["), member)) + "]"
	}
	return paths
}

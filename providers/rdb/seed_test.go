package rdb_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"

	"keyplan/providers/redis/link"
	"keyplan/providers/redis/redistest"
)

// farFuture is a time, in Unix milliseconds, that fixtures will not reach.
const farFuture = 4102444800000

// seeder fills a server with seeded random keys of every type that it has.
type seeder struct {
	*rand.Rand
	server *redistest.Server
	// longest bounds a text.
	longest int
}

// smallEncodings make a server leave its packed encodings early, so that small data has them all.
var smallEncodings = []string{
	"--hash-max-ziplist-entries", "8", "--zset-max-ziplist-entries", "8", "--set-max-intset-entries", "8",
	"--list-max-ziplist-size", "5", "--list-compress-depth", "1", "--stream-node-max-entries", "5",
}

// text is a number of any width, or bytes that compress well or not at all.
func (s seeder) text() string {
	size := min(s.longest, []int{0, 1, 5, 12, 20, 40, 63, 64, 127, 300, 4096, 16378, 16384, 70000}[s.IntN(14)*s.IntN(14)/13])
	switch s.IntN(4) {
	case 0:
		return strconv.FormatInt(int64(s.Uint64())>>s.IntN(64), 10)
	case 1:
		return strings.Repeat("ab\x00é", size)[:size]
	}
	data := make([]byte, size)
	for i := range data {
		data[i] = byte(s.Uint32())
	}
	return string(data)
}

func (s seeder) short() string {
	s.longest = 20
	return s.text()
}

func (s seeder) score() string {
	scores := []float64{0, math.Inf(1), math.Inf(-1), 0.1, 1e300, -1e-300, float64(s.Int64N(1 << 53)), s.NormFloat64(), -7}
	return strconv.FormatFloat(scores[s.IntN(len(scores))], 'g', -1, 64)
}

func (s seeder) has(command string) bool {
	return s.server.Do("COMMAND", "INFO", command).At(0).Kind == link.Array
}

func (s seeder) add(verb, key string, count int, element func() []string) {
	args := []string{verb, key}
	for range count {
		args = append(args, element()...)
	}
	s.server.Do(args...)
}

// fill adds a key of each type for each number of elements, with short and with any texts.
func (s seeder) fill(sizes ...int) {
	for _, size := range sizes {
		for kind, text := range []func() string{s.short, s.text} {
			name := func(valueType string) string { return fmt.Sprintf("%s:%d:%d", valueType, size, kind) }
			s.server.Do("SET", name("string")+s.short(), text())
			s.add("RPUSH", name("list"), size, func() []string { return []string{text()} })
			s.add("SADD", name("set"), size, func() []string { return []string{text()} })
			s.add("SADD", name("integers"), size, func() []string { return []string{strconv.FormatInt(s.Int64()>>(size*7%63)-99, 10)} })
			s.add("HSET", name("hash"), size, func() []string { return []string{s.short(), text()} })
			s.add("ZADD", name("zset"), size, func() []string { return []string{s.score(), text()} })
			s.stream(name("stream"), size, text)
			s.server.Do("PEXPIREAT", name([]string{"list", "hash", "stream"}[s.IntN(3)]), strconv.Itoa(farFuture+size))
			if s.has("HPEXPIREAT") {
				s.add("HSET", name("fields"), size, func() []string { return []string{s.short(), text()} })
				s.server.Do("HSET", name("fields"), "soon", "1", "later", "2")
				s.server.Do("HPEXPIREAT", name("fields"), strconv.Itoa(farFuture), "FIELDS", "1", "soon")
				s.server.Do("HPEXPIREAT", name("fields"), strconv.Itoa(farFuture+777777), "FIELDS", "1", "later")
			}
		}
	}
	s.server.Run(`SET "" "no name"`, `SET lone 007`, `XGROUP CREATE empty g $ MKSTREAM`, `PFADD visitors a b c`)
	s.extras()
}

func (s seeder) stream(key string, size int, text func() string) {
	var commands []link.Command
	for i := range size + 2 {
		fields := []string{"name", text(), "n", s.short()}
		if s.IntN(4) == 0 {
			fields = []string{s.short(), text()}
		}
		commands = append(commands, link.Cmd(append([]string{"XADD", key, fmt.Sprintf("%d-%d", 1+i/3*1000, 7+i%3)}, fields...)...))
	}
	s.server.Send(commands...)
	s.server.Run("XGROUP CREATE "+key+" workers 0", "XGROUP CREATE "+key+" idle $", "XGROUP CREATECONSUMER "+key+" idle nobody",
		"XREADGROUP GROUP workers ann COUNT 2 STREAMS "+key+" >", "XREADGROUP GROUP workers bob COUNT 3 STREAMS "+key+" >",
		"XCLAIM "+key+" workers bob 0 1-7", "XDEL "+key+" 1-8")
}

// extras adds what only some servers have.
func (s seeder) extras() {
	for _, lines := range [][]string{
		{"FUNCTION", `FUNCTION LOAD REPLACE "#!lua name=lib\nredis.register_function('one', function() return 1 end)"`},
		{"VADD", "VADD vectors VALUES 2 1 2 first", "VADD vectors VALUES 2 3 1 second"},
		{"ARSET", "ARSET array 0 text 1 3.5 aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "ARSET array 100000 far", "ARINSERT inserted x"},
		{"XIDMPRECORD", "XADD orders IDMP shop order-7 * n 1", "XADD orders IDMP shop 8 * n 2", "XADD tuned 1-1 n 1", "XCFGSET tuned IDMP-DURATION 5000"},
		{"XNACK", "XADD released 1-1 n 1", "XADD released 2-1 n 2", "XGROUP CREATE released g 0",
			"XREADGROUP GROUP g ann STREAMS released >", "XNACK released g FAIL IDS 1 2-1"},
	} {
		if s.has(lines[0]) {
			s.server.Run(lines[1:]...)
		}
	}
}

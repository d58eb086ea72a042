package exec

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/command"
	"keyplan/providers/redis/redistest"
)

func TestScan_AsksForFewLargeElements(t *testing.T) {
	f := start(t, fill(300, "'HSET','h',i,string.rep('v',100000)"))
	rows := 0
	must(t, f.run("HSCAN h 0").EachPage(t.Context(), func(page *providers.Result) error {
		if rows += len(page.Rows); len(page.Rows) > 40 {
			t.Errorf("a page has %d rows of 100 kB", len(page.Rows))
		}
		return nil
	}))
	if rows != 300 {
		t.Errorf("%d rows", rows)
	}
}

func TestResult_Shapes(t *testing.T) {
	f := start(t, "HSET h b 2 a 1", "ZADD z 1 one 2 two", "ZADD rank -inf low 0 zero 100000000060001 big +inf high", "SET n 9223372036854775806",
		"XADD x 1-1 f v f w", `SET "" blank`, `SET empty ""`, `SET "bin:\xff\x00a" one`, "HSET odd NOVALUES 1")
	for _, c := range [][2]string{
		{"hgetall h", "b 2|a 1"},
		{"HGETALL missing", ""},
		{"ZRANGE z 0 -1 withscores", "one 1|two 2"},
		{"ZRANGE z 0 -1", "one|two"},
		{"ZRANGE rank 0 -1 WITHSCORES", "low -inf|zero 0|big 100000000060001|high inf"},
		{"ZUNION 2 z withscores", "one|two"},
		{"HSCAN odd 0 MATCH NOVALUES", "NOVALUES 1"},
		{"CONFIG GET maxmemory", "maxmemory 0"},
		{"INCR n", "9223372036854775807"},
		{"MGET empty missing", "|(nil)"},
		{`GET ""`, "blank"},
		{`GET "bin:\xff\x00a"`, "one"},
		{"XRANGE x - +", `1-1 [["f","v"],["f","w"]]`},
		{"XREAD STREAMS x 0", `x 1-1 [["f","v"],["f","w"]]`},
		{`EVAL "return {1,{2,{'a'}}}" 0`, `1|[2,["a"]]`},
		{"ZPOPMIN z", "one 1"},
	} {
		f.expect(c[0], c[1])
	}
}

func TestResult_ReportsHaveNamedColumns(t *testing.T) {
	f := start(t, "XADD x 1-1 f v", "XGROUP CREATE x g 0", "XREADGROUP GROUP g ann STREAMS x >", "CONFIG SET slowlog-log-slower-than 0", "ECHO slow")
	for _, c := range [][3]string{
		{"SLOWLOG GET 128", "command", "ECHO slow"},
		{"info server", "name", "tcp_port"},
		{"CLIENT LIST", "db", "0"},
		{"XINFO GROUPS x", "last-delivered-id", "1-1"},
		{"XINFO CONSUMERS x g", "name", "ann"},
		{"XPENDING x g", "last", "1-1"},
		{"XPENDING x g - + 9", "consumer", "ann"},
	} {
		result := f.run(c[0])
		column := slices.Index(result.Columns, c[1])
		if column < 0 || !slices.ContainsFunc(result.Rows, func(row []providers.Cell) bool { return row[column].Text == c[2] }) {
			t.Errorf("%s gives %q: %s", c[0], result.Columns, table(result))
		}
	}
}

func TestRun_QuotesAsRedisCLI(t *testing.T) {
	f := start(t)
	for text, length := range map[string]string{`SET q "\x00\xff"`: "2", `SET q '\x00'`: "4", `SET q "say \"hi\""`: "8", `SET   q   " x "`: "3", `SET q "dir\\"`: "4"} {
		f.run(text)
		f.expect("STRLEN q", length)
	}
	_, err := f.console.Run(t.Context(), f.shared.dialect.Parse(`SET q6 "open`)[0], confirmed)
	f.expectCode(err, providers.CodeInvalid)
}

func TestResult_HugeRepliesAreCapped(t *testing.T) {
	f := start(t, fill(1, "'SET','big',string.rep('x',12000000)"), fill(70, "'RPUSH','wide',string.rep('y',1000000)"))
	options := providers.RunOptions{MaxCellBytes: 1 << 20}
	result, err := f.try("GET big", options)
	if must(t, err); result.Rows[0][0].Size != 12_000_000 || len(result.Rows[0][0].Text) != 1<<20 {
		t.Errorf("the cell has %d of %d bytes", len(result.Rows[0][0].Text), result.Rows[0][0].Size)
	}
	result, err = f.try("LRANGE wide 0 -1", options)
	if must(t, err); len(result.Rows) >= 70 || !strings.Contains(result.Notes[0], "70 elements") {
		t.Errorf("%d rows, notes %q", len(result.Rows), result.Notes)
	}
	f.expect("PING", "PONG")
}

// names follows a scan to its end and counts each name.
func (f *fixture) names(result *providers.Result) map[string]int {
	names := map[string]int{}
	must(f.t, result.EachPage(f.t.Context(), func(page *providers.Result) error {
		if (page.Next != nil) != strings.Contains(page.Cursor, "unfinished") || page.Notes != nil {
			f.t.Errorf("the cursor is %q, and the notes are %q", page.Cursor, page.Notes)
		}
		for _, row := range page.Rows {
			if names[row[0].Text]++; names[row[0].Text] > 1 {
				f.t.Errorf("%s came twice", row[0].Text)
			}
		}
		return nil
	}))
	return names
}

func TestScan_FollowsItsCursor(t *testing.T) {
	f := start(t, fill(40000, "'SET','fill:'..i,1"), "SET rare:one x", fill(3000, "'HSET','wide','f'..i,i"))
	first := f.run("SCAN 0 MATCH rare:* COUNT 50")
	fields := f.run("HSCAN wide 0")
	f.run("SELECT 1")
	if len(first.Rows) == 0 {
		t.Error("the first page is empty, though a key matches")
	}
	if names := f.names(first); len(names) != 1 || !first.Keyed {
		t.Errorf("found %v", names)
	}
	if names := f.names(fields); len(names) != 3000 || len(fields.Columns) != 2 {
		t.Errorf("found %d fields", len(names))
	}
}

func TestScan_BeginsAgainAfterARestart(t *testing.T) {
	keys := fill(5000, "'SET','k:'..i,1")
	f := start(t, keys)
	whole := f.run("SCAN 0 COUNT 2500")
	rest := f.run("SCAN 1 COUNT 10")
	f.Restart()
	f.Run(keys)

	rows, notes := 0, ""
	must(t, whole.EachPage(t.Context(), func(page *providers.Result) error {
		rows, notes = rows+len(page.Rows), strings.Join(page.Notes, " ")
		return nil
	}))
	if rows != 5000 || !strings.Contains(notes, "began again") {
		t.Errorf("%d rows, %q", rows, notes)
	}
	for range 2 {
		_, err := rest.Next(t.Context())
		f.expectCode(err, providers.CodeConnection)
	}
}

// Going back to cursor 0 makes the server repeat keys, as it does when its table shrinks.
func TestScan_RepeatsNoKey(t *testing.T) {
	f := start(t, fill(250, "'SET','keep:'..i,1"))
	scan := f.shared.newSession(0).scanner(command.Of(f.parse("SCAN 0")), unasked)
	total := 0
	for range 2 {
		scan.cursor, scan.nodes = "0", f.shared.link.Masters()
		page, err := scan.next(t.Context())
		must(t, err)
		total += len(page.Rows)
	}
	if total != 250 {
		t.Errorf("%d keys", total)
	}
}

func TestCluster(t *testing.T) {
	cluster := redistest.StartCluster(t)
	f := (&fixture{t: t}).connect(cluster.Config())
	for i := range 300 {
		_, err := f.try("SET c:"+strconv.Itoa(i)+" v", unasked)
		must(t, err)
	}
	f.expect("DBSIZE", "300")
	if scanned, listed := f.names(f.run("SCAN 0 COUNT 10")), f.run("KEYS c:*").Rows; len(scanned) != 300 || len(listed) != 300 {
		t.Errorf("SCAN found %d and KEYS %d", len(scanned), len(listed))
	}

	if impact := f.preview("DEL c:1\nDEL c:2\nDEL c:3\nDEL c:4"); impact.Affected != 4 || impact.NoUndo != "" {
		t.Errorf("impact = %+v", impact)
	}
	f.undo(f.write("DEL c:1"))
	f.expect("GET c:1", "v")
	for text, refused := range map[string]bool{"DEL c:1 c:2": true, "RENAME c:1 c:2": true, "RENAME c:1 {c:1}x": false} {
		if problem := f.shared.dialect.Parse(text)[0].Problem; (problem != nil && problem.Code == command.CrossSlot) != refused {
			t.Errorf("%s: problem = %+v", text, problem)
		}
	}
	_, err := f.shared.Edit(providers.Edit{Kind: providers.EditRename, Key: inventory.Key{Name: "c:1"}, Name: "c:2"})
	f.expectCode(err, providers.CodeInvalid)
	_, err = f.try("MULTI", confirmed)
	f.expectCode(err, providers.CodeUnsupported)

	if impact := f.preview("FLUSHDB"); impact.Affected != 300 {
		t.Errorf("impact = %+v", impact)
	}
	f.run("FLUSHDB")
	f.expect("DBSIZE", "0")

	// The slot of {moving} changes hands, and the link does not know yet.
	slot := cluster.Masters[0].Do("CLUSTER", "KEYSLOT", "moving").Text
	for _, owner := range cluster.Masters {
		id := owner.Do("CLUSTER", "MYID").Text
		owner.Do("CLUSTER", "SETSLOT", slot, "NODE", id)
		owner.Do("CLUSTER", "BUMPEPOCH")
		for _, master := range cluster.Masters {
			master.Do("CLUSTER", "SETSLOT", slot, "NODE", id)
		}
		_, err := f.try("SET moving v", unasked)
		must(t, err)
		f.undo(f.last)
	}
}

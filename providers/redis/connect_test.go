package redis_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/providertest"
	"keyplan/providers/redis"
	"keyplan/providers/redis/redistest"
)

func answer(t *testing.T, config providers.Config, command string) string {
	t.Helper()
	return providertest.Rows(t, open(t, config), command)[0][0]
}

func parsed(t *testing.T, url string) providers.Config {
	t.Helper()
	config, err := redis.Engine.Server.ParseURL(url)
	must(t, err)
	return config
}

func failure(t *testing.T, config providers.Config) error {
	t.Helper()
	provider, err := redis.Engine.Open(t.Context(), config)
	if err == nil {
		provider.Close()
	}
	return err
}

func TestParseURL(t *testing.T) {
	type config = providers.Config
	password := providers.Secrets{Password: "p@ss"}
	for url, want := range map[string]config{
		"redis://":                                {Host: "localhost", Port: 6379},
		"\ufeff REDIS://db.test:7000/3\r\n":       {Host: "db.test", Port: 7000, Database: "3"},
		"valkeys://ann:p%40ss@[::1]":              {Host: "::1", Port: 6379, User: "ann", Secrets: password, TLS: &providers.TLS{}},
		"redis://p%40ss@h":                        {Host: "h", Port: 6379, Secrets: password},
		"redis://:p@ss@h/?db=2&dial_timeout=3":    {Host: "h", Port: 6379, Database: "2", Secrets: password},
		"redis://h?ssl=true&cacert=/ca.pem":       {Host: "h", Port: 6379, TLS: &providers.TLS{CAFile: "/ca.pem"}},
		"rediss://h?ssl_cert_reqs=none":           {Host: "h", Port: 6379, TLS: &providers.TLS{SkipVerify: true}},
		"unix://ann:p%40ss@/run/redis.sock?db=1":  {Socket: "/run/redis.sock", User: "ann", Database: "1", Secrets: password},
		"redis+sentinel://:p%40ss@a,b:5000/app/4": {Host: "a", Port: 26379, Database: "4", Secrets: password, Sentinel: &providers.Sentinel{Master: "app", Others: []string{"b:5000"}}},
		"redis-sentinel://a:1/2#app":              {Host: "a", Port: 1, Database: "2", Sentinel: &providers.Sentinel{Master: "app"}},
	} {
		want.Engine = "redis"
		if diff := cmp.Diff(want, parsed(t, url)); diff != "" {
			t.Errorf("%s:\n%s", url, diff)
		}
	}
}

func TestBadURLIsRefusedWithoutQuotingIt(t *testing.T) {
	for _, url := range []string{
		"http://:hunter2@h", "redis://:12#hunter2@h", "redis://:12/hunter2@h", "redis://:12?hunter2@h", "redis://:hunter2%@h",
		"redis://:hunter2@h:99999", "redis://:hunter2@a,b", "redis://h/hunter2", "redis://h?hunter2=1", "redis://u:hunter2",
		"redis://::1", "redis+sentinel://:hunter2@h", "unix://hunter2",
	} {
		config, err := redis.Engine.Server.ParseURL(url)
		if providers.CodeOf(err) != providers.CodeInvalid || strings.Contains(fmt.Sprint(config, err), "hunter2") {
			t.Errorf("%s: %+v, %v", url, config, err)
		}
	}
}

func TestSignIn(t *testing.T) {
	server := redistest.Start(t, "--requirepass", "main-secret")
	server.Run(`ACL SETUSER odd on ">p@ss:w/rd#1%" ~* +@all`, "ACL SETUSER open on nopass ~* +@all")
	wantLines(t, []string{
		answer(t, as(server.Config(), "odd", "p@ss:w/rd#1%"), "ACL WHOAMI"),
		answer(t, parsed(t, "redis://odd:p%40ss%3Aw%2Frd%231%25@"+server.Address()+"/0"), "ACL WHOAMI"),
		answer(t, as(server.Config(), "open", ""), "ACL WHOAMI"),
	}, "odd", "odd", "open")

	wantError(t, failure(t, as(server.Config(), "", "")), providers.CodeAuth, "needs a password")
	for _, user := range []string{"", "odd", "nobody"} {
		err := failure(t, as(server.Config(), user, "hunter2"))
		if wantError(t, err, providers.CodeAuth, "rejected"); strings.Contains(fmt.Sprint(err), "hunter2") {
			t.Errorf("the error shows the password: %v", err)
		}
	}
	unselected := as(server.Config(), "", "")
	unselected.Database = "3"
	wantError(t, failure(t, unselected), providers.CodeAuth, "needs a password")
}

func TestServerWithoutHello(t *testing.T) {
	server := redistest.Start(t, "--rename-command", "HELLO", "", "--requirepass", "secret")
	if version := open(t, server.Config()).Status().Version; !strings.Contains(version, ".") {
		t.Errorf("version = %q", version)
	}
	wantError(t, failure(t, as(server.Config(), "", "")), providers.CodeAuth, "needs a password")
}

func TestOpeningNamesItsFailure(t *testing.T) {
	server := redistest.Start(t)
	config := server.Config()
	config.Database = "99"
	wantError(t, failure(t, config), providers.CodeInvalid, "Database 99")

	web := httptest.NewServer(http.NotFoundHandler())
	defer web.Close()
	wantError(t, failure(t, parsed(t, "redis://"+web.Listener.Addr().String())), providers.CodeNotADatabase, "not a Redis server")

	server.Kill()
	wantError(t, failure(t, server.Config()), providers.CodeConnection, "Could not connect to "+server.Address())
}

func TestIPv6(t *testing.T) {
	listener, err := net.Listen("tcp", "[::1]:0")
	if err != nil {
		t.Skip("this machine has no IPv6 loopback")
	}
	listener.Close()
	server := redistest.Start(t, "--bind", "::1")
	bracketed := server.Config()
	bracketed.Host = "[::1]"
	for _, config := range []providers.Config{server.Config(), bracketed, parsed(t, "redis://"+server.Address())} {
		wantLines(t, []string{answer(t, config, "PING")}, "PONG")
	}
}

func TestUnixSocket(t *testing.T) {
	// A test's own directory has too long a name for a socket.
	dir, err := os.MkdirTemp("", "redis")
	must(t, err)
	defer os.RemoveAll(dir)
	socket := filepath.Join(dir, "s")
	redistest.Start(t, "--unixsocket", socket).Run("SELECT 2", "SET k two")
	wantLines(t, []string{answer(t, parsed(t, "unix://"+socket+"?db=2"), "GET k")}, "two")
}

func TestTLS(t *testing.T) {
	server := redistest.StartTLS(t)
	own, other := *server.Config().TLS, redistest.Certificate(t)
	with := func(tls *providers.TLS) providers.Config {
		config := server.Config()
		config.TLS = tls
		return config
	}
	unverified := with(&providers.TLS{CertFile: own.CertFile, KeyFile: own.KeyFile, SkipVerify: true})
	wantLines(t, []string{answer(t, server.Config(), "PING"), answer(t, unverified, "PING")}, "PONG", "PONG")
	wantLines(t, open(t, unverified).Status().Notices, "The server's certificate is not verified.")

	wantError(t, failure(t, with(&providers.TLS{})), providers.CodeConnection, "was not accepted")
	wantError(t, failure(t, with(&other)), providers.CodeConnection, "was not accepted")
	wantError(t, failure(t, with(&providers.TLS{CAFile: own.CAFile, ServerName: "other.test"})), providers.CodeConnection, "other.test")
	wantError(t, failure(t, with(&providers.TLS{CAFile: own.CAFile})), providers.CodeConnection, "client certificate")
	wantError(t, failure(t, with(&providers.TLS{CAFile: own.KeyFile})), providers.CodeInvalid, "holds no certificate")
	wantError(t, failure(t, with(nil)), providers.CodeConnection, "TLS")
}

func TestSentinelFollowsFailover(t *testing.T) {
	t.Parallel()
	sentinel := redistest.StartSentinel(t)
	sentinel.Master.Run(repeat("100000", "'SET','k:'..i,i"), "WAIT 1 30000")

	unnamed := sentinel.Config()
	unnamed.Sentinel.Master = "other"
	wantError(t, failure(t, unnamed), providers.CodeInvalid, "(main)")
	unnamed.Sentinel = nil
	wantError(t, failure(t, unnamed), providers.CodeInvalid, "is a sentinel")

	// The first address is no sentinel, so the second is asked.
	config := sentinel.Config()
	config.Port, config.Sentinel.Others = sentinel.Replica.Port, []string{fmt.Sprintf("127.0.0.1:%d", config.Port)}
	db := open(t, config)
	wantInterrupted(t, db, sentinel.Failover)

	providertest.Rows(t, db, "SET after failover")
	if inv := scanAll(t, db, providers.ScanOptions{}); inv.KeysSeen != 100001 || sentinel.Replica.Do("GET", "after").Text != "failover" {
		t.Errorf("%d keys after the failover", inv.KeysSeen)
	}
}

func TestSentinelLeavesAMasterThatStillRuns(t *testing.T) {
	t.Parallel()
	sentinel := redistest.StartSentinel(t)
	db := open(t, sentinel.Config())
	providertest.Rows(t, db, "STRLEN before")
	connected := func() bool { return strings.Contains(sentinel.Master.Do("CLIENT", "LIST").Text, "cmd=strlen") }
	if !connected() {
		t.Fatal("no connection is kept")
	}
	sentinel.Promote()
	redistest.Eventually(t, "the old master is left", func() bool { return !connected() })
	if role := sentinel.Master.Do("ROLE").At(0).Text; role != "master" {
		t.Fatalf("it was left only as a %s", role)
	}
	providertest.Rows(t, db, "SET during 1")
	wantLines(t, sentinel.Replica.Do("MGET", "during").Strings(), "1")
}

func TestRestrictedUserBrowses(t *testing.T) {
	server, _ := start(t, "SET k v", "HSET h:1 name x", "SET secret:1 s", "SELECT 4", "SET far 1",
		"ACL SETUSER viewer on >demo-pass ~* +@read +@connection -@dangerous -command", "ACL SETUSER narrow on >pw ~h:* +@read")
	db := open(t, as(server.Config(), "viewer", "demo-pass"))
	wantLines(t, rowsOf(t, readValue(t, db, "k").Page), "v")
	if databases, err := db.Databases(t.Context()); err != nil || len(databases) != 16 || databases[0].Keys != 3 || databases[4].Keys != 1 {
		t.Errorf("databases = %v, %v", databases, err)
	}
	for _, id := range []string{"overview", "slow-log", "clients", "commands", "pubsub"} {
		if notes := lastReport(t, db, id, "news").Notes; len(notes) != 1 || !strings.Contains(notes[0], "unavailable") || !strings.Contains(notes[0], "NOPERM") {
			t.Errorf("%s: notes = %q", id, notes)
		}
	}

	db = open(t, as(server.Config(), "narrow", "pw"))
	wantLines(t, shapesOf(firstReading(t, db)), "h:<int> hash 1 0 name", "secret:<int>  1 0 ")
	_, err := db.ReadValue(t.Context(), "k")
	wantError(t, err, providers.CodePermission, "NOPERM")
	if databases, err := db.Databases(t.Context()); err != nil || len(databases) != 1 {
		t.Errorf("databases = %v, %v", databases, err)
	}
	if notes := lastReport(t, db, "memory", "").Notes; !strings.Contains(notes[0], "2 keys") {
		t.Errorf("notes = %q", notes)
	}
}

func TestDatabasesWithConfigRenamed(t *testing.T) {
	for _, args := range [][]string{{"--databases", "32"}, {"--databases", "32", "--rename-command", "CONFIG", ""}} {
		server := redistest.Start(t, args...)
		server.Run("SELECT 20", "SET far 1")
		config := server.Config()
		config.Database = "20"
		db := open(t, config)
		databases, err := db.Databases(t.Context())
		if err != nil || len(databases) != 32 || databases[20] != (providers.Database{Name: "20", Keys: 1}) || databases[0].Keys != 0 {
			t.Errorf("databases = %v, %v", databases, err)
		}
		server.Run("CLIENT KILL TYPE normal")
		if _, presence := firstReading(t, db).Lookup("far"); presence != inventory.Present {
			t.Error("after reconnecting, database 20 is not the one read")
		}
	}
}

func TestLimitOfClientsIsNamed(t *testing.T) {
	for _, args := range [][]string{nil, {"--requirepass", "secret"}} {
		server := redistest.Start(t, args...)
		server.Run("CONFIG SET maxclients 1")
		for range 20 {
			wantError(t, failure(t, server.Config()), providers.CodeConnection, "limit of clients")
		}
	}
}

func TestTwemproxy(t *testing.T) {
	server := redistest.Start(t, "--requirepass", "secret")
	server.Run("SET s text", "HSET h a 1", "RPUSH l x", "SADD set m", "ZADD z 1 m")
	config := redistest.StartTwemproxy(t, server)
	db := open(t, config)
	for _, name := range []string{"s", "h", "l", "set", "z"} {
		if rows := readValue(t, db, name).Page.Rows; len(rows) != 1 {
			t.Errorf("%s opens as %v", name, rows)
		}
	}

	console := db.(providers.ConsoleOpener).Console()
	defer console.Close()
	run := func(text string) error {
		statements := db.Dialect().Parse(text)
		impact, err := console.Preview(t.Context(), statements)
		must(t, err)
		if len(statements[0].Writes) > 0 && impact.NoUndo == "" {
			t.Errorf("%s is promised an undo", text)
		}
		_, err = console.Run(t.Context(), statements[0], providers.RunOptions{Confirmed: true})
		return err
	}
	for _, text := range []string{"SCAN 0", "INFO", "MULTI", "RENAME s t", "FLUSHALL"} {
		wantError(t, run(text), providers.CodeStatement, "does not pass it on")
	}
	wantError(t, run("LCS s s"), providers.CodeConnection, "proxy hangs up")
	for _, text := range []string{"PING", "SET s new", "RPUSH l y", "DEL h z"} {
		must(t, run(text))
	}
	wantLines(t, []string{server.Do("GET", "s").Text, server.Do("DBSIZE").Text}, "new", "3")

	wantError(t, failure(t, as(config, "", "")), providers.CodeAuth, "needs a password")
	wantError(t, failure(t, as(config, "", "wrong")), providers.CodeAuth, "password")
	config.Database = "2"
	wantError(t, failure(t, config), providers.CodeInvalid, "Database 2")
}

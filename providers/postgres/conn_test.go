package postgres

import (
	"bytes"
	"context"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"keyplan/providers"
	"keyplan/providers/postgres/pgtest"
	"keyplan/providers/providertest"
	"keyplan/providers/relational/sqltest"
	"keyplan/providers/tunnel/sshtest"
)

func TestConnecting(t *testing.T) {
	good := newDatabase(t)
	subject.OpenConfig(t, providers.Config{Socket: shared.Dir, Port: good.Port,
		User: good.User}).Expect("SELECT current_database()", "postgres")
	for code, spoil := range map[providers.Code]func(*providers.Config){
		providers.CodeAuth:     func(c *providers.Config) { c.Secrets.Password = "hunter2" },
		providers.CodeNotFound: func(c *providers.Config) { c.Database = "no such" },
		// The server has no certificate, and asking for TLS must not fall back to plain text.
		providers.CodeConnection: func(c *providers.Config) { c.TLS = &providers.TLS{SkipVerify: true} },
	} {
		config := good
		spoil(&config)
		_, err := Engine.Open(t.Context(), config)
		if providers.CodeOf(err) != code || strings.Contains(err.Error(), config.Secrets.Password) {
			t.Errorf("error = %v, want %s", err, code)
		}
	}
}

func TestTLS(t *testing.T) {
	// The standard library's test certificate is for 127.0.0.1 and example.com.
	web := httptest.NewTLSServer(nil)
	web.Close()
	key, err := x509.MarshalPKCS8PrivateKey(web.TLS.Certificates[0].PrivateKey)
	providertest.Must(t, err)
	server := pgtest.Start(t)
	certificate := server.WriteFile(t, "server.crt",
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: web.Certificate().Raw}))
	server.WriteFile(t, "server.key", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))
	config := server.Database(t, "ALTER SYSTEM SET ssl = on", "SELECT pg_reload_conf()")
	for subject.OpenConfig(t, config).Exec("SHOW ssl").Rows[0][0].Text != "on" {
		time.Sleep(100 * time.Millisecond)
	}
	for _, tls := range []providers.TLS{{CAFile: certificate}, {CAFile: certificate, ServerName: "example.com"},
		{SkipVerify: true}} {
		config.TLS = &tls
		subject.OpenConfig(t, config).Expect("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()", "true")
	}
	// With hostaddr, the certificate is checked against the host's name, which is never looked up.
	const named = "&host=example.com&hostaddr=127.0.0.1&sslmode=verify-full&ssl_max_protocol_version=TLSv1.2"
	openURL(t, server.URL("postgres")+"?sslrootcert="+certificate+named).
		Expect("SELECT version FROM pg_stat_ssl WHERE pid = pg_backend_pid()", "TLSv1.2")
	for _, tls := range []providers.TLS{{}, {CAFile: certificate, ServerName: "other.example"}} {
		config.TLS = &tls
		if _, err := Engine.Open(t.Context(), config); err == nil || !strings.Contains(err.Error(), "certificate") {
			t.Errorf("%+v: error = %v", tls, err)
		}
	}
}

// relay stands between a client and the server. It counts the times that the client
// speaks after the server has, and drops the link in place of the reply to "lose me".
func relay(t testing.TB, config providers.Config) (providers.Config, *atomic.Int64) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	providertest.Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	var trips atomic.Int64
	upstream := address(config)
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			server, err := net.Dial("tcp", upstream)
			if err != nil {
				return
			}
			var waiting, doomed atomic.Bool
			go pipe(server, client, func(sent []byte) bool {
				doomed.Store(bytes.Contains(sent, []byte("lose me")))
				if !waiting.Swap(true) {
					trips.Add(1)
				}
				return true
			})
			go pipe(client, server, func([]byte) bool { waiting.Store(false); return !doomed.Load() })
		}
	}()
	config.Port = listener.Addr().(*net.TCPAddr).Port
	return config, &trips
}

func pipe(to io.WriteCloser, from io.Reader, passes func([]byte) bool) {
	defer to.Close()
	for buffer := make([]byte, 1<<16); ; {
		n, err := from.Read(buffer)
		if err != nil || !passes(buffer[:n]) {
			return
		}
		_, _ = to.Write(buffer[:n])
	}
}

func inventoryTrips(t testing.TB, tables int) int64 {
	config, trips := relay(t, newDatabase(t, sqltest.ManyTables(tables)...))
	db := subject.OpenConfig(t, config)
	trips.Store(0)
	db.Table("t0")
	return trips.Load()
}

func TestInventoryRoundTrips(t *testing.T) {
	if trips := inventoryTrips(t, 100); trips > 5 {
		t.Errorf("%d round trips", trips)
	}
}

func TestLostReply(t *testing.T) {
	config, _ := relay(t, newDatabase(t, "CREATE TABLE t (a text)"))
	console := subject.OpenConfig(t, config).Console()
	console.Fails("INSERT INTO t VALUES ('lose me')", providers.CodeOutcomeUnknown, "Check whether")
	console.Fails("SELECT 'lose me'", providers.CodeConnection, "again")
	console.Expect("SELECT count(*) FROM t", "1")

	console.Exec("BEGIN")
	console.Fails("SELECT 'lose me'", providers.CodeConnection, "")
	console.Fails("DELETE FROM t", providers.CodeConnection, "not sent")
	console.Expect("SELECT count(*) FROM t", "1")
}

func TestThroughSSH(t *testing.T) {
	config := newDatabase(t)
	direct := subject.OpenConfig(t, config)
	routes := map[string]string{"db.invalid:5432": address(config)}
	config.Host, config.Port = "db.invalid", 0
	host := sshtest.Through(t, &config, routes)
	console := subject.OpenConfig(t, config).Console()
	console.Exec("CREATE TEMP TABLE kept (a int)")

	// The cancel request is a connection of its own, and without it the session would be lost.
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	before := host.Forwards.Load()
	_, err := console.Try(ctx, "SELECT pg_sleep(60)")
	if providers.CodeOf(err) != providers.CodeStopped || host.Forwards.Load() != before+1 {
		t.Errorf("error = %v, after %d more connections", err, host.Forwards.Load()-before)
	}
	console.Expect("SELECT count(*) FROM kept", "0")
	if got, want := console.Status().Identity, direct.Status().Identity; !slices.Equal(got, want) {
		t.Errorf("identity = %q, want %q", got, want)
	}

	config.Secrets.SSH = "wrong"
	before = host.Passwords.Load()
	_, err = Engine.Open(t.Context(), config)
	if providers.CodeOf(err) != providers.CodeAuth || host.Passwords.Load() != before+1 {
		t.Errorf("error = %v, after %d passwords", err, host.Passwords.Load()-before)
	}
}

func TestIdentityAndReplica(t *testing.T) {
	primary := pgtest.Start(t)
	config := primary.Database(t, "CREATE ROLE plain LOGIN PASSWORD 'x'",
		"REVOKE ALL ON FUNCTION pg_control_system FROM PUBLIC")
	marked := subject.OpenConfig(t, config).Status()
	config.User, config.Secrets.Password = "plain", "x"
	for name, c := range map[string]struct {
		db            sqltest.DB
		same, replica bool
	}{
		"another database, by socket": {openURL(t, fmt.Sprintf("postgres://postgres@:%d?host=%s", primary.Port, primary.Dir)), true, false},
		"a role that is told less":    {subject.OpenConfig(t, config), true, false},
		"a standby":                   {openURL(t, primary.Standby(t).URL("postgres")), true, true},
		"another server":              {subject.Open(t), false, false},
	} {
		status := c.db.Console().Status()
		same := slices.ContainsFunc(status.Identity, func(id string) bool { return slices.Contains(marked.Identity, id) })
		if same != c.same || status.Replica != c.replica {
			t.Errorf("%s: %+v beside %+v", name, status, marked)
		}
	}
}

func TestEncodings(t *testing.T) {
	newDatabase(t)
	shared.Exec(t, "postgres", "CREATE DATABASE legacy ENCODING 'SQL_ASCII' TEMPLATE template0")
	shared.Exec(t, "legacy", `CREATE TABLE t AS SELECT E'caf\xe9' AS a`)
	console := openURL(t, shared.URL("legacy")).Console()
	console.Exec("RESET ALL")
	console.Expect("SELECT a, 'é' FROM t", "caf\xe9|é")

	latin := openURL(t, shared.URL("legacy")+"?client_encoding=latin1")
	latin.Expect("SHOW client_encoding", "LATIN1")
	latin.Expect(`SELECT a, '\xe9'::bytea FROM t WHERE a = 'café'`, "café|\xe9")
	latin.Fails("INSERT INTO t VALUES ('€')", providers.CodeInvalid, "not sent")
	latin.Fails("SELECT é", providers.CodeStatement, `"é"`)

	console = subject.Open(t).Console()
	for name, text := range map[string]string{
		"LATIN2": "ł", "LATIN5": "ğ", "LATIN7": "ā", "LATIN9": "€", "LATIN10": "ș", "WIN1251": "ж", "WIN866": "ж", "WIN874": "ก",
		"KOI8U": "ї", "ISO_8859_7": "λ", "SJIS": "表", "EUC_JP": "表", "GBK": "表", "BIG5": "表", "UHC": "한",
	} {
		console.Exec("SET client_encoding = " + name)
		console.Expect("SELECT '"+text+"', encode(convert_to('"+text+"', 'UTF8'), 'hex')", fmt.Sprintf("%s|%x", text, text))
	}
}

func TestFloatsKeepTheirDigitsWhateverTheRoleSays(t *testing.T) {
	config := newDatabase(t, "CREATE TABLE t (f float8)")
	shared.Exec(t, "postgres", "ALTER ROLE postgres IN DATABASE "+config.Database+" SET extra_float_digits = 0")
	db := subject.OpenConfig(t, config)
	db.Expect("INSERT INTO t VALUES (0.1::float8 + 0.2) RETURNING f", "0.30000000000000004")
	db.Expect("TABLE t", "0.30000000000000004")
	console := db.Console()
	console.Exec("DISCARD ALL")
	console.Expect("TABLE t", "0.30000000000000004")
}

package postgres

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"keyplan/providers"
	"keyplan/providers/postgres/pgtest"
	"keyplan/providers/providertest"
	"keyplan/providers/relational/sqltest"
)

func TestParseURL(t *testing.T) {
	for url, want := range map[string]providers.Config{
		"postgres://me:p%40ss@db.example:6543/shop":   {Host: "db.example", Port: 6543, User: "me", Database: "shop", Secrets: providers.Secrets{Password: "p@ss"}},
		" PostgreSQL://me@[::1]?password=x\r\n":       {Host: "::1", User: "me", Database: "me", Secrets: providers.Secrets{Password: "x"}},
		"postgres:///shop?host=/run/pg":               {Socket: "/run/pg", Database: "shop"},
		"postgres://%2Frun%2Fpg/shop":                 {Socket: "/run/pg", Database: "shop"},
		"postgres://h?sslmode=require":                {Host: "h", TLS: &providers.TLS{SkipVerify: true}},
		"postgres://h?sslmode=verify-full":            {Host: "h", TLS: &providers.TLS{}},
		"postgres://h?sslmode=require&sslrootcert=ca": {Host: "h", TLS: &providers.TLS{CAFile: "ca"}, Options: map[string]string{"sslmode": "verify-ca"}},
	} {
		got, err := parseURL(url)
		want.Engine = id
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v (-want +got):\n%s", url, err, diff)
		}
	}
	for _, url := range []string{"postgres://me:hunter2#@h", "postgres://me:12/hunter2@h", "postgres://me:12?hunter2@h", "postgres://me:hunter2@h:0",
		"postgres://me:hunter2@a,b", "postgres://h?sslpassword=hunter2", "mysql://me:hunter2@h"} {
		if _, err := parseURL(url); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: error = %v", url, err)
		}
	}
}

func TestConnecting(t *testing.T) {
	good := newDatabase(t)
	subject.OpenConfig(t, providers.Config{Socket: shared.Dir, Port: good.Port, User: good.User}).Expect("SELECT current_database()", "postgres")
	for code, spoil := range map[providers.Code]func(*providers.Config){
		providers.CodeAuth:     func(c *providers.Config) { c.Secrets.Password = "hunter2" },
		providers.CodeNotFound: func(c *providers.Config) { c.Database = "no such" },
		// The server has no certificate, and asking for TLS must not fall back to plain text.
		providers.CodeConnection: func(c *providers.Config) { c.TLS = &providers.TLS{SkipVerify: true} },
	} {
		config := good
		spoil(&config)
		if _, err := Engine.Open(t.Context(), config); providers.CodeOf(err) != code || strings.Contains(err.Error(), config.Secrets.Password) {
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
	certificate := server.WriteFile(t, "server.crt", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: web.Certificate().Raw}))
	server.WriteFile(t, "server.key", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))
	config := server.Database(t, "ALTER SYSTEM SET ssl = on", "SELECT pg_reload_conf()")
	for subject.OpenConfig(t, config).Exec("SHOW ssl").Rows[0][0].Text != "on" {
		time.Sleep(100 * time.Millisecond)
	}
	for _, tls := range []providers.TLS{{CAFile: certificate}, {CAFile: certificate, ServerName: "example.com"}, {SkipVerify: true}} {
		config.TLS = &tls
		subject.OpenConfig(t, config).Expect("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()", "true")
	}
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
				if doomed.Store(bytes.Contains(sent, []byte("lose me"))); !waiting.Swap(true) {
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

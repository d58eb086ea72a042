package postgres

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"keyplan/providers"
	"keyplan/providers/postgres/pgtest"
	"keyplan/providers/providertest"
	"keyplan/providers/relational/sqltest"
	"keyplan/providers/tunnel"
)

func mustParse(t *testing.T, url string) providers.Config {
	t.Helper()
	config, err := parseURL(url)
	providertest.Must(t, err)
	return config
}

func openURL(t *testing.T, url string) sqltest.DB {
	t.Helper()
	return subject.OpenConfig(t, mustParse(t, url))
}

func TestParseURL(t *testing.T) {
	t.Setenv("PGUSER", "u")
	for url, want := range map[string]providers.Config{
		"postgres://me:p%40ss@db.example:6543/shop":             {Host: "db.example", Port: 6543, User: "me", Database: "shop", Secrets: providers.Secrets{Password: "p@ss"}},
		" PostgreSQL://me@[::1]?password=x\r\n":                 {Host: "::1", User: "me", Database: "me", Secrets: providers.Secrets{Password: "x"}},
		"postgres:///shop?host=/run/pg":                         {Socket: "/run/pg", User: "u", Database: "shop"},
		"postgres://%2Frun%2Fpg/shop":                           {Socket: "/run/pg", User: "u", Database: "shop"},
		"postgres://h?sslmode=require":                          {Host: "h", User: "u", Database: "u", TLS: &providers.TLS{SkipVerify: true}},
		"postgres://h?sslmode=verify-full":                      {Host: "h", User: "u", Database: "u", TLS: &providers.TLS{}},
		"postgres://h?sslmode=require&sslrootcert=ca":           {Host: "h", User: "u", Database: "u", TLS: &providers.TLS{CAFile: "ca"}, Options: map[string]string{"sslmode": "verify-ca"}},
		"postgres://h/d?hostaddr=10.0.0.1&database=e":           {Host: "10.0.0.1", User: "u", Database: "e", Options: map[string]string{"host": "h"}},
		"postgres://h/d?sslmode=verify-full&sslrootcert=system": {Host: "h", User: "u", Database: "d", TLS: &providers.TLS{}, Options: map[string]string{"sslrootcert": "system"}},
	} {
		got, err := parseURL(url)
		want.Engine = id
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v (-want +got):\n%s", url, err, diff)
		}
	}
	for _, url := range []string{"postgres://me:hunter2#@h", "postgres://me:12/hunter2@h", "postgres://me:12?hunter2@h",
		"postgres://me:hunter2@h:0",
		"postgres://me:hunter2@a,b", "postgres://h?sslpassword=hunter2", "mysql://me:hunter2@h"} {
		if _, err := parseURL(url); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: error = %v", url, err)
		}
	}
}

func expectPlace(t *testing.T, config providers.Config, want providers.Config) {
	t.Helper()
	db := subject.OpenConfig(t, config)
	db.Expect("SELECT current_user, current_database()", want.User+"|"+want.Database)
	if status := db.Status(); status.Address != address(want) || status.Database != want.Database {
		t.Errorf("status = %+v", status)
	}
}

func TestEnvironmentFillsInAndIsThenFixed(t *testing.T) {
	first, second := newDatabase(t), newDatabase(t)
	if config := mustParse(t, "postgres://h"); config.User != tunnel.LocalUser() || config.Database != config.User {
		t.Errorf("with no environment: %+v", config)
	}
	for name, value := range map[string]string{
		"PGHOST": first.Host, "PGPORT": strconv.Itoa(first.Port), "PGDATABASE": first.Database, "PGUSER": first.User,
		"PGPASSWORD": pgtest.Password, "PGAPPNAME": "mine",
	} {
		t.Setenv(name, value)
	}
	saved := mustParse(t, "postgres://")
	expectPlace(t, saved, first)
	expectPlace(t, mustParse(t, "postgres://postgres@127.0.0.1"), first)
	expectPlace(t, mustParse(t, "postgres:///"+second.Database), second)
	openURL(t, "postgres://").Expect("SHOW application_name", "mine")

	for _, name := range []string{"PGHOST", "PGHOSTADDR", "PGDATABASE", "PGUSER"} {
		t.Setenv(name, filepath.Join(t.TempDir(), "elsewhere"))
	}
	t.Setenv("PGPORT", "none")
	expectPlace(t, saved, first)
	if _, err := parseURL("postgres://"); err == nil || !strings.Contains(err.Error(), "PGPORT") {
		t.Errorf("error = %v", err)
	}
}

func TestServiceComesBetweenURLAndEnvironment(t *testing.T) {
	first, second := newDatabase(t), newDatabase(t)
	dir := t.TempDir()
	define := func(database string) {
		text := fmt.Sprintf("# ours\r\n[shop]\r\nhost=db.invalid\nhostaddr=127.0.0.1\nport=%d\ndbname=%s\nuser=postgres\npassword=%s\nkeepalives=0\n",
			first.Port, database, pgtest.Password)
		providertest.Must(t, os.WriteFile(filepath.Join(dir, "pg_service.conf"), []byte(text), 0o600))
	}
	define(first.Database)
	t.Setenv("PGSERVICEFILE", filepath.Join(dir, "absent"))
	t.Setenv("PGSYSCONFDIR", dir)
	t.Setenv("PGDATABASE", "postgres")
	saved := mustParse(t, "postgres://?service=shop")
	t.Setenv("PGSERVICE", "shop")
	expectPlace(t, mustParse(t, "postgres://"), first)
	expectPlace(t, mustParse(t, "postgres:///"+second.Database), second)
	define(second.Database)
	expectPlace(t, saved, first)
	if _, err := parseURL("postgres://?service=typo"); err == nil || !strings.Contains(err.Error(), "typo") {
		t.Errorf("error = %v", err)
	}
}

func TestParametersOfLibpq(t *testing.T) {
	newDatabase(t)
	url := shared.URL("postgres") + "?"
	openURL(t, url+"keepalives=1&keepalives_idle=30&keepalives_interval=5&keepalives_count=3&tcp_user_timeout=9000"+
		"&gssencmode=prefer&gsslib=gssapi&gssdelegation=0&sslcompression=0&ssl_min_protocol_version=TLSv1.2&requirepeer=x"+
		"&load_balance_hosts=disable&channel_binding=prefer&target_session_attrs=read-write&client_encoding=auto"+
		"&fallback_application_name=mine&options=-c%20work_mem%3D7MB").
		Expect("SELECT current_setting('application_name'), current_setting('work_mem')", "mine|7MB")
	for _, parameter := range []string{"gssencmode=require", "sslcrl=list", "ssl_min_protocol_version=9"} {
		_, err := Engine.Open(t.Context(), mustParse(t, url+parameter))
		if providers.CodeOf(err) != providers.CodeInvalid {
			t.Errorf("%s: error = %v", parameter, err)
		}
	}
}

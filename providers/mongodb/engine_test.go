package mongodb

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"keyplan/explorer"
	"keyplan/providers"
	"keyplan/providers/providertest"
	"keyplan/providers/tables"
)

const people = `{"insert": "people", "documents": [
	{"_id": 1, "name": "Mina", "age": 30, "born": {"$date": "1990-01-02T00:00:00Z"}, "boss": {"$oid": "0123456789abcdef01234567"}},
	{"_id": 2, "age": 10, "name": "a.*b"}, {"_id": 3, "name": "mina", "age": 30}, {"_id": 4, "name": "", "age": null}]}`

func TestConformance(t *testing.T) {
	providertest.Run(t, providertest.Subject{Engine: Engine,
		Config: func(t *testing.T) providers.Config { return newDB(t, `{"create": "notes"}`).config }})
}

func TestValuesAreExact(t *testing.T) {
	d := newDB(t, `{"insert": "v", "documents": [{"_id": 9007199254740993, "d": {"$numberDecimal": "1.10"}, "f": 2.0, "n": null, "s": "",
		"o": {"z": [1, "<"], "a": {"$binary": {"base64": "AP8=", "subType": "00"}}}}, {"_id": 1}]}`)
	d.expect(`{"find": "v", "filter": {"s": {"$type": "string"}}}`,
		`[[9007199254740993 1.10 2.0 null  {"z":[1,"<"],"a":{"$binary":{"base64":"AP8=","subType":"00"}}}]]`)
	d.expect(`{"distinct": "v", "key": "_id"}`, "[[1] [9007199254740993]]")
	d.expect(`{"find": "v", "filter": {"s": {"$regex": "^$", "$options": "i"}}, "projection": {"f": 1}}`,
		"[[9007199254740993 2.0]]")
}

func TestComposedCommandsDoAsTold(t *testing.T) {
	d := newDB(t, people)
	table, ids, ages := &d.inventory().Groups[0], []string{"_id"}, []string{"age"}
	where := func(column string, is providers.Comparison, value providers.Cell) []providers.Filter {
		return []providers.Filter{{Column: column, Is: is, Value: value}}
	}
	for _, c := range []struct {
		intent providers.Intent
		want   string
	}{
		{providers.Intent{Op: providers.OpSelect, Columns: []string{"name", "age"}, OrderBy: "name", Reverse: true, N: 2}, "[[mina 30] [a.*b 10]]"},
		{providers.Intent{Op: providers.OpSelect, Columns: ages, OrderBy: "age", N: 1}, "[[10]]"},
		{providers.Intent{Op: providers.OpSelect, Columns: ids, Filters: where("name", providers.Contains, providers.Text(".*"))}, "[[2]]"},
		{providers.Intent{Op: providers.OpSelect, Columns: ids, Filters: where("name", providers.EndsWith, providers.Text("b"))}, "[[2]]"},
		{providers.Intent{Op: providers.OpSelect, Columns: ids, Filters: where("born", providers.Less, providers.Text("2000-01-01"))}, "[[1]]"},
		{providers.Intent{Op: providers.OpSelect, Columns: ids, Filters: where("boss", providers.Equal, providers.Text("0123456789abcdef01234567"))}, "[[1]]"},
		{providers.Intent{Op: providers.OpSelect, Filters: where("name", providers.Equal, providers.Cell{Kind: providers.KindJSON, Text: `{"$ne": 1}`})}, "[]"},
		{providers.Intent{Op: providers.OpCountRows, Filters: append(where("age", providers.Greater, providers.Int(5)), where("age", providers.Less, providers.Int(20))...)}, "[[1]]"},
		{providers.Intent{Op: providers.OpCountBy, Columns: ages, N: 1}, "[[30 2]]"},
		{providers.Intent{Op: providers.OpDistinct, Columns: ages, Filters: where("age", providers.NotEqual, providers.Null)}, "[[10] [30]]"},
		{providers.Intent{Op: providers.OpAverage, Columns: ids}, "[[2.5]]"},
		{providers.Intent{Op: providers.OpMin, Columns: ages}, "[[10]]"},
		{providers.Intent{Op: providers.OpUpdateRows, Columns: ages, Relative: true, Rows: [][]providers.Cell{{providers.Int(0)}}, Filters: where("age", providers.Equal, providers.Int(30))}, "[[2 0]]"},
		{providers.Intent{Op: providers.OpUpdateRows, Columns: ages, Rows: [][]providers.Cell{{providers.Int(1)}}, Filters: where("age", providers.Equal, providers.Int(30))}, "[[2 2]]"},
		{providers.Intent{Op: providers.OpSum, Columns: ages}, "[[12]]"},
	} {
		c.intent.Table = table
		text, err := d.Dialect().Compose(c.intent)
		providertest.Must(t, err)
		d.expect(text, c.want)
	}
}

func TestPagesKeepTheirColumnsAndLateFields(t *testing.T) {
	d := newDB(t, series("n", 2000, `{"_id": "$i"}`), `{"insert": "n", "documents": [{"_id": 2000, "late": true}]}`)
	first, err := d.try(t.Context(), `{"find": "n"}`)
	providertest.Must(t, err)
	first.Close()
	rows := providertest.Rows(t, d, `{"find": "n", "sort": {"_id": 1}}`)
	if len(first.Rows) != providers.PageRows || len(rows) != 2001 ||
		!slices.Equal(rows[2000], []string{"2000", `{"late": true}`}) {
		t.Errorf("%d rows, then %d in all, the last %q", len(first.Rows), len(rows), rows[len(rows)-1])
	}
	d.expect(`{"aggregate": "n", "pipeline": [{"$match": {"_id": {"$lt": 1000}}}, {"$skip": 999}]}`, "[[999]]")
}

func TestWriteErrorsAreErrors(t *testing.T) {
	d := newDB(t, people)
	_, err := d.try(t.Context(), `{"insert": "people", "documents": [{"_id": 5}, {"_id": 1}, {"_id": 6}]}`)
	if providers.CodeOf(err) != providers.CodeStatement || !strings.Contains(err.Error(), "write 2") ||
		!strings.Contains(err.Error(), "changed: 1") {
		t.Errorf("error = %v", err)
	}
	d.expect(`{"count": "people"}`, "[[5]]")
	_, err = d.try(t.Context(), `{"insert": "keys", "documents": [{"_id": {"token": {"a": "hunter2"}}}, {"_id": {"token": {"a": "hunter2"}}}]}`)
	if err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("error = %v", err)
	}
	d.readOnly = true
	if _, err := d.try(t.Context(), `{"drop": "people"}`); providers.CodeOf(err) != providers.CodePermission {
		t.Errorf("error = %v", err)
	}
}

func TestStoppedWriteEndsOnTheServer(t *testing.T) {
	d := newDB(t, people)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	running := func() bool {
		return fmt.Sprint(providertest.Rows(t, d, `{"currentOp": 1, "ns": "`+d.config.Database+`.people"}`)) != "[[[]]]"
	}
	failed := make(chan error)
	go func() {
		_, err := d.try(ctx, `{"delete": "people", "deletes": [{"q": {"$where": "while (true) {}"}, "limit": 0}]}`)
		failed <- err
	}()
	for !running() {
		time.Sleep(10 * time.Millisecond)
	}
	stop()
	if err := <-failed; providers.CodeOf(err) != providers.CodeOutcomeUnknown {
		t.Errorf("error = %v", err)
	}
	for deadline := time.Now().Add(20 * time.Second); running(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the write is still running")
		}
	}
}

func TestPreviewCounts(t *testing.T) {
	d := newDB(t, people)
	for text, want := range map[string][2]int64{
		`{"delete": "people", "deletes": [{"q": {"age": 30}, "limit": 0}]}`:     {2, 0},
		`{"update": "people", "updates": [{"q": {}, "u": {"name": "x"}}]}`:      {1, 0},
		`{"delete": "people", "deletes": [{"q": {"$where": "1"}, "limit": 0}]}`: {providers.Unknown, 0},
		`{"drop": "people"}`: {4, 1},
	} {
		impact, err := d.Preview(t.Context(), d.Dialect().Parse(text))
		if err != nil || [2]int64{impact.Affected, int64(len(impact.Warnings))} != want || !impact.Loses {
			t.Errorf("%s: %+v, %v", text, impact, err)
		}
	}
}

func TestInventoryStatesItsBound(t *testing.T) {
	d := newDB(t, people, `{"createIndexes": "people", "indexes": [{"name": "by_name", "key": {"name": 1, "age": -1}, "unique": true}]}`)
	group := d.inventory().Groups[0]
	got := fmt.Sprint(group.Count, group.Columns[:3], group.Indexes)
	if got != "4 [{_id int true true  false} {name string false false  false} {age int false false  false}] [{_id_ [_id] true} {by_name [name age] true}]" {
		t.Errorf("group = %s", got)
	}
	for i := range maxCollections {
		providertest.Rows(t, d, fmt.Sprintf(`{"create": "view%03d", "viewOn": "people"}`, i))
	}
	inventory := d.inventory()
	findings := providers.ReviewFirst(d.Dialect(), `{"find": "view199"}`, inventory).Findings
	if inventory.Complete || len(inventory.Groups) != 200 || !strings.Contains(inventory.Notes[0], "200 of 201") ||
		!strings.Contains(findings[0].Message, "not seen") {
		t.Errorf("complete %v, %d groups, notes %q, findings %v", inventory.Complete, len(inventory.Groups), inventory.Notes,
			findings)
	}
}

func TestProfile(t *testing.T) {
	d := newDB(t, people, series("many", 25_000, `{"_id": "$i"}`))
	groups := d.inventory().Groups
	profile, err := d.Profile(t.Context(), &groups[1], nil)
	providertest.Must(t, err)
	want := tables.ColumnProfile{Name: "age", Type: "int", Nulls: 1, Distinct: 2, Min: providers.Int(10),
		Max:       providers.Int(30),
		Histogram: []providers.Bar{{Label: "30", Text: "2", Value: 2}, {Label: "10", Text: "1", Value: 1}}}
	if diff := cmp.Diff(want, profile.Columns[2]); diff != "" || profile.Rows != 4 || profile.Columns[3].Nulls != 3 {
		t.Errorf("%+v (-want +got):\n%s", profile, diff)
	}
	large, err := d.Profile(t.Context(), &groups[0], nil)
	if err != nil || large.Columns[0].Distinct != 25_000 || len(large.Columns[0].Histogram) != 10 {
		t.Errorf("%+v, %v", large, err)
	}
}

func TestTestDataFits(t *testing.T) {
	d := newDB(t, people, `{"create": "empty"}`,
		`{"create": "strict", "validator": {"$jsonSchema": {"required": ["n", "price", "tier", "at", "code"], "properties": {
		"n": {"bsonType": "long", "minimum": 7, "maximum": 9, "exclusiveMinimum": true}, "price": {"bsonType": ["null", "decimal"]}, "tier": {"enum": ["a", 2]},
		"at": {"bsonType": "date"}, "code": {"bsonType": "string", "maxLength": 2}, "zip": {"pattern": "^[0-9]+$"}, "f": {"bsonType": "double"}}}}}`,
		`{"createIndexes": "strict", "indexes": [{"name": "code", "key": {"code": 1}, "unique": true}]}`)
	for _, group := range slices.Repeat(d.inventory().Groups, 2) {
		text, err := explorer.TestData(t.Context(), d.provider, &group, 100)
		providertest.Must(t, err)
		d.expect(text, "[[100]]")
	}
}

func TestConnecting(t *testing.T) {
	d := newDB(t, `{"createUser": "me", "pwd": "p@ss w/rd+", "roles": []}`, people)
	config, err := parseURL(fmt.Sprintf("mongodb://me:p%%40ss%%20w%%2Frd+@127.0.0.1:%d/%s", d.config.Port,
		d.config.Database))
	providertest.Must(t, err)
	signedIn, err := open(t.Context(), config)
	providertest.Must(t, err)
	defer signedIn.Close()
	list, err := signedIn.(providers.DatabaseLister).Databases(t.Context())
	if !slices.Contains(list, providers.Database{Name: config.Database, Keys: providers.Unknown}) {
		t.Errorf("databases = %v, %v", list, err)
	}
	config.Secrets.Password = "hunter2"
	if _, err := open(t.Context(), config); providers.CodeOf(err) != providers.CodeAuth {
		t.Errorf("error = %v", err)
	}
	config.TLS = &providers.TLS{SkipVerify: true}
	_, err = open(t.Context(), config)
	if providers.CodeOf(err) != providers.CodeConnection || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("error = %v", err)
	}
}

func TestTLS(t *testing.T) {
	newDB(t)
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	providertest.Must(t, err)
	template := &x509.Certificate{Subject: pkix.Name{CommonName: "test"}, IPAddresses: []net.IP{{127, 0, 0, 1}},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	providertest.Must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	providertest.Must(t, err)
	file := filepath.Join(t.TempDir(), "server.pem")
	providertest.Must(t, os.WriteFile(file, slices.Concat(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})), 0o600))
	server, err := startServer("--tlsMode", "preferTLS", "--tlsCertificateKeyFile", file, "--tlsCAFile", file,
		"--tlsAllowConnectionsWithoutCertificates")
	providertest.Must(t, err)
	openURL(t, hosts(server), "tlsCAFile="+file).expect(`{"count": "a"}`, "[[0]]")
	openURL(t, hosts(server), "tlsInsecure=true").expect(`{"count": "a"}`, "[[0]]")
	for _, tls := range []providers.TLS{{}, {CAFile: file, ServerName: "other.example"}} {
		server.TLS = &tls
		if _, err := open(t.Context(), server); err == nil || !strings.Contains(err.Error(), "certificate") {
			t.Errorf("%+v: error = %v", tls, err)
		}
	}
}

package keyquery_test

import (
	"testing"

	"keyplan/providers"
	"keyplan/providers/decode"
	"keyplan/providers/inventory"
	"keyplan/providers/providertest"
	"keyplan/providers/redis/enginetest"
)

func stringKey(value string) providers.Record {
	return providers.Record{Key: inventory.Key{Name: "k", Type: inventory.TypeString}, Value: value}
}

func hashKey(name string) providers.Record {
	key := inventory.Key{Name: "k", Type: inventory.TypeHash}
	return providers.Record{Key: key, Items: []providers.Item{{Name: "name", Value: name}}}
}

// updated returns what SET makes of a string, or of the first field of a hash. It is "" for a key that is left alone.
func (d database) updated(assignments string, record providers.Record) (string, error) {
	d.Helper()
	query := d.query("UPDATE keys('k') SET " + assignments)
	change, err := query.Change(d.Context(), d.Provider.(providers.KeyStreamer), d.options)
	providertest.Must(d, err)
	rewriter, err := change.Rewriter(d.Context())
	providertest.Must(d, err)
	defer rewriter.Close()
	done, err := rewriter.Rewrite([]providers.Record{record})
	switch {
	case len(done.Writes) == 0:
		return "", err
	case record.Type == inventory.TypeHash:
		return done.Writes[0].Items[0].Value, err
	}
	return done.Writes[0].Value, err
}

func TestAnUpdateKeepsKindsAndLayers(t *testing.T) {
	db := onFile(t)
	gzipped, object := written(t, "python", "gzip"), written(t, "java", "user")
	const set, setInside = "name = 'x'", `"$.name.name" = 'x'`
	for _, c := range []struct {
		assignments  string
		old          providers.Record
		want, layers string
	}{
		{"a = NOT a, b = n > 1, n = n > 1", stringKey(`{"a":true,"b":false,"n":2}`), `{"a":false,"b":true,"n":1}`, ""},
		{"name = NOT name", hashKey("false"), "true", ""},
		{"a = n, b = list, n = s", stringKey(`{"n":1.10,"list":[1],"s":"7"}`),
			`{"n":"7","list":[1],"s":"7","a":1.10,"b":[1]}`, ""},
		{"name = name + 1", hashKey("9223372036854775806"), "9223372036854775807", ""},
		{"name = 99999999999999999999", hashKey("1"), "99999999999999999999", ""},
		{set, stringKey(gzipped), `{"name": "x"}`, "gzip"},
		{setInside, hashKey(gzipped), `{"name": "x"}`, "gzip"},
		{set, hashKey(gzipped), "x", "gzip"},
		{set, stringKey(object), "", ""}, {set, hashKey(object), "", ""}, {setInside, hashKey(object), "", ""},
	} {
		stored, err := db.updated(c.assignments, c.old)
		if got := decode.Auto(stored); err != nil || got.Text != c.want || got.Chain.String() != c.layers {
			t.Errorf("%s gives %q in %q and %v, want %q", c.assignments, got.Text, got.Chain, err, c.want)
		}
	}
}

func TestAnUpdateLosesNoDigit(t *testing.T) {
	for _, old := range []string{"9223372036854775807", "12345678901234567890123"} {
		_, err := onFile(t).updated("name = name + 1", hashKey(old))
		enginetest.WantError(t, err, providers.CodeStatement, "would lose digits")
	}
}

func TestAKeyThatMatchesThroughTheChangeHasNotArrived(t *testing.T) {
	server, db := onRedis(t, "MSET k:1 a k:2 bb")
	query := db.query("DELETE FROM keys('k:*') WHERE length = (SELECT max(length) FROM keys('k:*'))")
	change, err := query.Change(t.Context(), db.Provider.(providers.KeyStreamer), db.options)
	providertest.Must(t, err)
	providertest.Must(t, change.Match(t.Context(), func(name string) { server.Do("DEL", name) }))
	if arrived := change.Arrived(t.Context()); arrived != 0 {
		t.Errorf("%d keys arrived", arrived)
	}
}

package mongodb

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"keyplan/providers"
	"keyplan/providers/providertest"
	"keyplan/providers/tunnel/sshtest"
)

// replicaSet has the addresses of two members. The secondary has the tag use:reports.
type replicaSet struct{ primary, secondary string }

var launchSet = sync.OnceValues(func() (replicaSet, error) {
	first, errFirst := startServer("--replSet", "rs")
	second, errSecond := startServer("--replSet", "rs")
	return replicaSet{hosts(first), hosts(second)}, errors.Join(errFirst, errSecond)
})

func newSet(t *testing.T) replicaSet {
	set, err := launchSet()
	if errors.Is(err, errAbsent) {
		t.Skip(err)
	}
	providertest.Must(t, err)
	first, second := openURL(t, set.primary, ""), openURL(t, set.secondary, "")
	if !first.reaches("RSPrimary") {
		var initiate bson.D
		providertest.Must(t, bson.UnmarshalExtJSON(fmt.Appendf(nil, `{"replSetInitiate": {"_id": "rs", "members": [
			{"_id": 0, "host": %q}, {"_id": 1, "host": %q, "priority": 0, "votes": 0, "tags": {"use": "reports"}}]}}`,
			set.primary, set.secondary), false, &initiate))
		providertest.Must(t, first.client.Database("admin").RunCommand(t.Context(), initiate).Err())
	}
	eventually(t, "the election", func() bool { return first.reaches("RSPrimary") && second.reaches("RSSecondary") })
	return set
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("waited in vain for", what)
		}
	}
}

func configAt(t *testing.T, host, query string) providers.Config {
	t.Helper()
	config, err := parseURL("mongodb://" + host + "/" + t.Name() + "?" + query)
	providertest.Must(t, err)
	return config
}

func openURL(t *testing.T, host, query string) db {
	t.Helper()
	return openDB(t, configAt(t, host, query))
}

// server returns the member that runs a read.
func (d db) server() string {
	return providertest.Rows(d.t, d,
		`{"aggregate": "a", "pipeline": [{"$collStats": {}}, {"$project": {"host": 1}}]}`)[0][0]
}

func portOf(address string) string { return address[strings.LastIndexByte(address, ':'):] }

func TestReadPreference(t *testing.T) {
	set := newSet(t)
	for query, want := range map[string]string{
		"replicaSet=rs":                          set.primary,
		"replicaSet=rs&readPreference=secondary": set.secondary,
		"readPreference=secondary":               set.secondary,
		"replicaSet=rs&readPreference=nearest&readPreferenceTags=use:reports&readPreferenceTags=use:none": set.secondary,
		"directConnection=true&readPreference=secondary":                                                  set.primary,
	} {
		d := openURL(t, set.primary, query+"&w=2")
		d.expect(`{"insert": "a", "documents": [{}]}`, "[[1]]")
		d.expect(`{"aggregate": "a", "pipeline": [{"$out": "b"}]}`, "[]")
		if got := d.server(); portOf(got) != portOf(want) {
			t.Errorf("%s: the read ran on %s, want %s", query, got, want)
		}
	}
}

func TestWriteAndReadConcern(t *testing.T) {
	set := newSet(t)
	d := openURL(t, set.primary, "replicaSet=rs&w=3")
	for _, text := range []string{
		`{"insert": "a", "documents": [{"_id": 1}]}`, `{"findAndModify": "a", "update": {"n": 1}}`, `{"create": "b"}`,
		`{"aggregate": "a", "pipeline": [{"$merge": "b"}]}`, `{"drop": "b"}`,
	} {
		_, err := d.try(t.Context(), text)
		if providers.CodeOf(err) != providers.CodeOutcomeUnknown ||
			!strings.Contains(err.Error(), "Not enough data-bearing") {
			t.Errorf("%s: error = %v", text, err)
		}
	}
	d.expect(`{"insert": "a", "documents": [{"_id": 2}], "writeConcern": {"w": 2}}`, "[[1]]")
	d.expect(`{"insert": "a", "documents": [{"_id": 3}], "writeConcern": {"w": 2}}`, "[[1]]")

	// While the secondary is locked it falls behind.
	secondary := openURL(t, set.secondary, "")
	providertest.Must(t, secondary.client.Database("admin").RunCommand(t.Context(),
		bson.D{{Key: "fsync", Value: 1}, {Key: "lock", Value: true}}).Err())
	defer secondary.ask(t.Context(), "fsyncUnlock")
	d = openURL(t, set.primary, "replicaSet=rs&readPreference=secondary&w=2&wTimeoutMS=100&journal=true")
	_, err := d.try(t.Context(), `{"insert": "a", "documents": [{"_id": 4}]}`)
	if providers.CodeOf(err) != providers.CodeOutcomeUnknown || !strings.Contains(err.Error(), "timed out") {
		t.Errorf("error = %v", err)
	}
	if affected := providertest.Preview(t, d, `{"drop": "a"}`).Affected; affected != 4 {
		t.Errorf("the preview counts %d documents, want the primary's 4", affected)
	}
	openURL(t, set.primary, "w=0").expect(`{"delete": "a", "deletes": [{"q": {"_id": 4}, "limit": 1}]}`, "[[1]]")

	// Only a primary can give this level.
	_, err = openURL(t, set.secondary, "readConcernLevel=linearizable").try(t.Context(), `{"find": "a"}`)
	if err == nil || !strings.Contains(err.Error(), "linearizable") {
		t.Errorf("error = %v", err)
	}
}

func TestIdentityAndReplica(t *testing.T) {
	set := newSet(t)
	whole, primary, secondary := openURL(t, set.primary, "replicaSet=rs"), openURL(t, set.primary, ""),
		openURL(t, set.secondary, "")
	shared := func(a, b db) (kinds []string) {
		for _, id := range a.Status().Identity {
			if slices.Contains(b.Status().Identity, id) {
				kinds = append(kinds, strings.Split(id, ":")[0])
			}
		}
		return kinds
	}
	eventually(t, "discovery", func() bool { return whole.reaches("RSSecondary") })
	alone := newDB(t)
	got := fmt.Sprint(shared(whole, secondary), shared(primary, secondary), shared(whole, alone), shared(alone, newDB(t)))
	if want := "[replicaset process] [replicaset] [] [process]"; got != want {
		t.Errorf("shared ids = %s, want %s", got, want)
	}
	if whole.Status().Replica || primary.Status().Replica || alone.Status().Replica || !secondary.Status().Replica {
		t.Error("only the secondary is a replica")
	}
}

func TestThroughSSH(t *testing.T) {
	set := newSet(t)
	config := configAt(t, "db.invalid", "replicaSet=rs&readPreference=secondary&w=2")
	routes := map[string]string{"db.invalid:27017": set.primary, set.primary: set.primary, set.secondary: set.secondary}
	sshtest.Through(t, &config, routes)
	if got := openDB(t, config, `{"create": "a"}`).server(); portOf(got) != portOf(set.secondary) {
		t.Errorf("the read ran on %s", got)
	}

	// A member that the SSH host does not forward to is out of reach, though it is on this machine.
	config.Options["serverselectiontimeoutms"] = "500"
	sshtest.Through(t, &config, map[string]string{"db.invalid:27017": set.primary, set.primary: set.primary})
	_, err := open(t.Context(), config)
	if err == nil || !strings.Contains(err.Error(), "could not reach "+set.secondary) {
		t.Errorf("error = %v", err)
	}

	host := sshtest.Through(t, &config, routes)
	config.Secrets.SSH = "wrong"
	if _, err := open(t.Context(), config); providers.CodeOf(err) != providers.CodeAuth || host.Passwords.Load() != 1 {
		t.Errorf("error = %v, after %d passwords", err, host.Passwords.Load())
	}
}

package link_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"keyplan/providers"
	"keyplan/providers/redis/link"
	"keyplan/providers/redis/redistest"
)

func asReader(server *redistest.Server, rules string) providers.Config {
	server.Run("ACL SETUSER reader reset on >pw ~* +@read " + rules)
	config := server.Config()
	config.User, config.Secrets.Password = "reader", "pw"
	return config
}

func TestAbilitiesAreAskedFor(t *testing.T) {
	server := redistest.Start(t, "--rename-command", "HRANDFIELD", "", "--rename-command", "PEXPIRETIME", "")
	// Valkey then says that it is Redis 7.2. Others refuse the setting.
	server.Send(link.Cmd("CONFIG", "SET", "extended-redis-compatibility", "yes"))
	server.Run("HSET h f v")
	fieldsExpire := server.Send(link.ExpireField("h", "f", 1<<42))[0].Kind != link.Error
	for _, config := range []providers.Config{server.Config(), asReader(server, "")} {
		l := redistest.Dial(t, config)
		if l.Has("HRANDFIELD") || l.HasExpiryTimes() || !l.Has("COPY") || !l.Has("MULTI") || !l.HasStreamCounters() ||
			l.FieldsExpire() != fieldsExpire {
			t.Errorf("as %q: the abilities are not the server's", config.User)
		}
	}
	if keys := server.Do("DBSIZE").Int(); keys != 1 {
		t.Errorf("asking left %d keys", keys)
	}
}

func shared(a, b *link.Link) bool {
	return slices.ContainsFunc(a.Status().Identity, func(id string) bool { return slices.Contains(b.Status().Identity, id) })
}

func TestIdentityFollowsTheServer(t *testing.T) {
	t.Parallel()
	sentinel, other := redistest.StartSentinel(t), redistest.Start(t)
	through, replica := redistest.Dial(t, sentinel.Config()), redistest.Dial(t, sentinel.Replica.Config())
	forwarded := redistest.Dial(t, redistest.StartProxy(t, sentinel.Master).Config())
	apart := redistest.Dial(t, other.Config())
	if !shared(through, forwarded) || !shared(through, replica) || shared(through, apart) {
		t.Errorf("%q, %q, %q", through.Status().Identity, replica.Status().Identity, apart.Status().Identity)
	}
	if through.Status().Replica || !replica.Status().Replica || !redistest.Dial(t, sentinel.Replica.Config()).Status().Replica {
		t.Error("the roles are wrong")
	}

	sentinel.Failover()
	other.Restart()
	for l, server := range map[*link.Link]*redistest.Server{through: sentinel.Replica, apart: other} {
		_, err := l.ReadOne(t.Context(), 0, link.Cmd("PING"))
		must(t, err)
		if id := "run:" + server.Do("INFO", "server").InfoFields()["run_id"]; !slices.Contains(l.Status().Identity, id) {
			t.Errorf("%q lacks %s", l.Status().Identity, id)
		}
	}
}

func TestClusterIdentityAndForwardedPort(t *testing.T) {
	t.Parallel()
	cluster := redistest.StartCluster(t)
	first, second := cluster.Masters[0], cluster.Masters[1]
	for _, config := range []providers.Config{second.Config(), asReader(first, "+cluster|slots")} {
		identity := redistest.Dial(t, config).Status().Identity
		for _, master := range cluster.Masters {
			if id := "node:" + master.Do("CLUSTER", "MYID").Text; !slices.Contains(identity, id) {
				t.Errorf("as %q: %q lacks %s", config.User, identity, id)
			}
		}
	}

	// Both nodes now announce a port on which nothing listens.
	cluster.Do("SET", "b", "in the first")
	for _, master := range []*redistest.Server{first, second} {
		gone := redistest.Start(t)
		gone.Kill()
		master.Do("CONFIG", "SET", "cluster-announce-port", strconv.Itoa(gone.Port))
		redistest.Eventually(t, "the port is known", func() bool {
			return strings.Contains(first.Do("CLUSTER", "NODES").Text, gone.Address())
		})
	}
	l := redistest.Dial(t, redistest.StartProxy(t, first).Config())
	if reply, err := l.ReadOne(t.Context(), 0, link.Keyed("GET", "b")); err != nil || reply.Text != "in the first" {
		t.Errorf("reply = %+v, %v", reply, err)
	}
	if _, err := l.ReadOne(t.Context(), 0, link.Keyed("GET", "c")); err == nil || !strings.Contains(err.Error(), "SSH tunnel") {
		t.Errorf("a key of the second node gives %v", err)
	}
}

func TestMemory(t *testing.T) {
	server := redistest.Start(t, "--maxmemory", "20mb", "--maxmemory-policy", "allkeys-lru")
	warning := func(config providers.Config, bytes int64) string {
		masters, err := redistest.Dial(t, config).Memory(t.Context())
		must(t, err)
		return link.EvictionWarning(bytes, masters...)
	}
	if fits, over := warning(server.Config(), 1<<20), warning(server.Config(), 30<<20); fits != "" || !strings.Contains(over, "30 MiB") {
		t.Errorf("%q, %q", fits, over)
	}
	untold := warning(asReader(server, ""), 30<<20)
	server.Run("CONFIG SET maxmemory-policy noeviction")
	if refusing := warning(server.Config(), 30<<20); untold != "" || refusing != "" {
		t.Errorf("%q, %q", untold, refusing)
	}
}

package mongodb

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/event"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readpref"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/tunnel"
)

func open(ctx context.Context, config providers.Config) (providers.Provider, error) {
	p, err := connect(ctx, config)
	if err != nil {
		return nil, err
	}
	if namesOneHost(config) && p.defaults.readPreference.Mode() == readpref.SecondaryMode && p.reaches("RSPrimary") {
		// The reads are not to run on this host, so it has to stand for its replica set.
		_ = p.Close()
		config.Options = maps.Clone(config.Options)
		config.Options["directconnection"] = "false"
		return open(ctx, config)
	}
	p.status.Identity = p.deploymentID(ctx)
	return p, nil
}

func connect(ctx context.Context, config providers.Config) (*provider, error) {
	settings, err := clientOptions(config)
	if err != nil {
		return nil, err
	}
	p := &provider{readOnly: config.ReadOnly}
	p.status = providers.Status{Address: hosts(config), Database: cmp.Or(config.Database, defaultDatabase)}
	if p.defaults, err = defaultsOf(config, settings); err != nil {
		return nil, err
	}
	// The driver makes the TLS handshake, since it also checks for a revoked certificate.
	plain := config
	plain.TLS = nil
	if p.dialer, err = tunnel.NewDialer(title, plain); err != nil {
		return nil, err
	}
	if err := p.dialer.Open(ctx); err != nil {
		return nil, connectError(ctx, config, err)
	}
	greeting, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	monitor := &event.ServerMonitor{}
	// With one server to try, its refusal is final, and the driver would wait out its timeout.
	if settings.Direct != nil && *settings.Direct {
		monitor = onFirstFailure(giveUp)
	}
	p.members.Store(&event.TopologyDescription{})
	monitor.TopologyDescriptionChanged = func(e *event.TopologyDescriptionChangedEvent) {
		p.members.Store(&e.NewDescription)
	}
	if p.client, err = mongo.Connect(settings.SetServerMonitor(monitor).SetDialer(p.dialer)); err != nil {
		p.dialer.Close()
		return nil, badSettings(config, err)
	}
	p.database = p.client.Database(p.status.Database)
	var build struct{ Version string }
	if err := p.ask(greeting, "buildInfo").Decode(&build); err != nil {
		defer p.Close()
		return nil, connectError(ctx, config, cmp.Or(context.Cause(greeting), err))
	}
	p.status.Version = title + " " + texts.Escape(build.Version)
	return p, nil
}

// ask runs a command that has no arguments, where reads go.
func (p *provider) ask(ctx context.Context, name string) *mongo.SingleResult {
	where := options.RunCmd().SetReadPreference(p.defaults.readPreference)
	return p.client.Database("admin").RunCommand(ctx, bson.D{{Key: name, Value: 1}}, where)
}

// onFirstFailure reports a failed heartbeat only if the server has never answered, since
// the driver also breaks off its heartbeat when a sign-in is refused.
func onFirstFailure(report func(error)) *event.ServerMonitor {
	var answered atomic.Bool
	return &event.ServerMonitor{
		ServerHeartbeatSucceeded: func(*event.ServerHeartbeatSucceededEvent) { answered.Store(true) },
		ServerHeartbeatFailed: func(e *event.ServerHeartbeatFailedEvent) {
			if !answered.Load() {
				report(e.Failure)
			}
		},
	}
}

func connectError(ctx context.Context, config providers.Config, err error) error {
	explained, dialling := errors.AsType[*providers.Error](err)
	switch cause := scrub(err.Error(), config.Secrets.Password); {
	case errors.Is(ctx.Err(), context.Canceled):
		return providers.Errorf(providers.CodeStopped, "Connecting was stopped.")
	case dialling:
		return explained
	case strings.Contains(cause, "auth error") || strings.Contains(cause, "requires authentication"):
		return providers.Errorf(providers.CodeAuth, "MongoDB refused the sign-in. Check the user, the password and authSource, the database that holds the user.")
	default:
		return providers.Errorf(providers.CodeConnection, "Cannot reach MongoDB at %s (%s). Check the address, the TLS settings and that the server is running.",
			texts.Name(hosts(config)), cause)
	}
}

// reaches reports whether a known server is of a kind, by the driver's name for it.
func (p *provider) reaches(kind string) bool {
	return slices.ContainsFunc(p.members.Load().Servers, func(s event.ServerDescription) bool { return s.Kind == kind })
}

// deploymentID returns the id of a replica set or a sharded cluster, if the user may read it.
// Their names and their members' addresses will not do, since unrelated ones share those.
func (p *provider) deploymentID(ctx context.Context) []string {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var kind string
	var value bson.RawValue
	switch {
	case p.reaches("RSPrimary") || p.reaches("RSSecondary"):
		reply, _ := p.ask(ctx, "replSetGetConfig").Raw()
		kind, value = "replicaset:", reply.Lookup("config", "settings", "replicaSetId")
	case p.reaches("Mongos") || p.reaches("LoadBalancer"):
		reply, _ := p.client.Database("config").Collection("version").FindOne(ctx, bson.D{}).Raw()
		kind, value = "shardedcluster:", reply.Lookup("clusterId")
	}
	if id, ok := value.ObjectIDOK(); ok {
		return []string{kind + id.Hex()}
	}
	return nil
}

// Status adds the process id of each server that the driver has found, which any user is told.
func (p *provider) Status() providers.Status {
	status, members := p.status, p.members.Load()
	status.Identity = slices.Clone(status.Identity)
	for _, member := range members.Servers {
		if id := member.TopologyVersionProcessID; !id.IsZero() {
			status.Identity = append(status.Identity, "process:"+id.Hex())
		}
	}
	status.Replica = members.Kind == "Single" && p.reaches("RSSecondary")
	return status
}

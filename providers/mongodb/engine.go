// Package mongodb is the engine for MongoDB servers. A statement is one database
// command, written in Extended JSON.
package mongodb

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/event"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/tables"
)

const (
	id              = "mongodb"
	defaultPort     = 27017
	defaultDatabase = "test"
	// patience is how long the server has to answer when something is being closed or stopped.
	patience = 3 * time.Second
)

// Engine declares MongoDB.
var Engine = &providers.Engine{
	ID:    id,
	Title: "MongoDB",
	Labels: providers.Labels{
		Entity: "Collection", Entities: "Collections", Item: "document", Items: "documents", Browse: "Show Documents",
		StatementLanguage: `A statement is one MongoDB database command, written as one Extended JSON object with the command's name as its first key: ` +
			`{"find": "users", "filter": {"age": {"$gt": 30}}, "limit": 10} or {"aggregate": "users", "pipeline": [], "cursor": {}}. ` +
			`Every key is in double quotes, an object id is {"$oid": "..."} and a date is {"$date": "2024-01-31T00:00:00Z"}. ` +
			`It is not SQL, and not shell syntax such as db.users.find().`,
		Example: `{"listCollections": 1, "nameOnly": true}`,
	},
	Server: &providers.ServerKind{
		Schemes: []string{"mongodb", "mongodb+srv"}, DefaultPort: defaultPort, DefaultDatabase: defaultDatabase,
		UserLabel: "User", TLS: true, Socket: true, ParseURL: parseURL,
	},
	Open: open,
}

type provider struct {
	client   *mongo.Client
	database *mongo.Database
	readOnly bool
	status   providers.Status
}

var (
	_ providers.Provider       = (*provider)(nil)
	_ tables.Profiler          = (*provider)(nil)
	_ tables.Describer         = (*provider)(nil)
	_ providers.DatabaseLister = (*provider)(nil)
)

func open(ctx context.Context, config providers.Config) (providers.Provider, error) {
	settings, err := clientOptions(config)
	if err != nil {
		return nil, err
	}
	// With one server to try, its refusal is final, and the driver would wait out its timeout.
	greeting, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	if settings.Direct != nil && *settings.Direct {
		settings.SetServerMonitor(onFirstFailure(giveUp))
	}
	p := &provider{readOnly: config.ReadOnly, status: providers.Status{Address: hosts(config), Database: cmp.Or(config.Database, defaultDatabase)}}
	if p.client, err = mongo.Connect(settings); err != nil {
		return nil, badSettings(config, err)
	}
	p.database = p.client.Database(p.status.Database)
	var build struct{ Version string }
	if err := p.database.RunCommand(greeting, bson.D{{Key: "buildInfo", Value: 1}}).Decode(&build); err != nil {
		defer p.Close()
		return nil, connectError(ctx, config, cmp.Or(context.Cause(greeting), err))
	}
	p.status.Version = "MongoDB " + texts.Escape(build.Version)
	return p, nil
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
	switch cause := scrub(err.Error(), config.Secrets.Password); {
	case errors.Is(ctx.Err(), context.Canceled):
		return providers.Errorf(providers.CodeStopped, "Connecting was stopped.")
	case strings.Contains(cause, "auth error") || strings.Contains(cause, "requires authentication"):
		return providers.Errorf(providers.CodeAuth, "MongoDB refused the sign-in. Check the user, the password and authSource, the database that holds the user.")
	default:
		return providers.Errorf(providers.CodeConnection, "Cannot reach MongoDB at %s (%s). Check the address, the TLS settings and that the server is running.",
			texts.Name(hosts(config)), cause)
	}
}

func (p *provider) Dialect() providers.Dialect { return dialect{} }

func (p *provider) Status() providers.Status { return p.status }

func (p *provider) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if err := p.client.Disconnect(ctx); !errors.Is(err, mongo.ErrClientDisconnected) {
		return err
	}
	return nil
}

func (p *provider) Databases(ctx context.Context) ([]providers.Database, error) {
	names, err := p.client.ListDatabaseNames(ctx, bson.D{}, options.ListDatabases().SetAuthorizedDatabases(true))
	if err != nil {
		return nil, readError(ctx, err)
	}
	databases := make([]providers.Database, len(names))
	for i, name := range names {
		databases[i] = providers.Database{Name: name, Keys: providers.Unknown}
	}
	return databases, nil
}

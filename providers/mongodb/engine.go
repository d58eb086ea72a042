// Package mongodb is the engine for MongoDB servers. A statement is one database
// command, written in Extended JSON.
package mongodb

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/event"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"keyplan/providers"
	"keyplan/providers/tables"
	"keyplan/providers/tunnel"
)

const (
	id, title       = "mongodb", "MongoDB"
	defaultPort     = 27017
	defaultDatabase = "test"
	// patience is how long the server has to answer when something is being closed or stopped.
	patience = 3 * time.Second
)

// Engine declares MongoDB.
var Engine = &providers.Engine{
	ID:    id,
	Title: title,
	Labels: providers.Labels{
		Entity: "Collection", Entities: "Collections", Item: "document", Items: "documents", Browse: "Show Documents",
		StatementLanguage: `A statement is one MongoDB database command, written as one Extended JSON object with the command's name as its first key: ` +
			`{"find": "users", "filter": {"age": {"$gt": 30}}, "limit": 10} ` +
			`or {"aggregate": "users", "pipeline": [], "cursor": {}}. ` +
			`Every key is in double quotes, an object id is {"$oid": "..."} and a date is {"$date": "2024-01-31T00:00:00Z"}. ` +
			`It is not SQL, and not shell syntax such as db.users.find().`,
		Example: `{"listCollections": 1, "nameOnly": true}`,
	},
	Server: &providers.ServerKind{
		Schemes: schemes, DefaultPort: defaultPort, DefaultDatabase: defaultDatabase,
		UserLabel: "User", TLS: true, SSH: true, Socket: true, ParseURL: parseURL,
	},
	Open: open,
}

type provider struct {
	client   *mongo.Client
	database *mongo.Database
	dialer   *tunnel.Dialer
	defaults defaults
	readOnly bool
	// status holds what does not change while the provider is open, and members the rest.
	status  providers.Status
	members atomic.Pointer[event.TopologyDescription]
}

var (
	_ providers.Provider       = (*provider)(nil)
	_ tables.Profiler          = (*provider)(nil)
	_ tables.Describer         = (*provider)(nil)
	_ providers.DatabaseLister = (*provider)(nil)
)

func (p *provider) Dialect() providers.Dialect { return dialect{} }

func (p *provider) Close() error {
	defer p.dialer.Close()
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

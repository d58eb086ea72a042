// Package redis is the engine for Redis and Valkey: single servers, sentinels and
// clusters. It only joins its packages, one for each subject:
//
//	link      carries commands to the server, and knows what that can do
//	command   is the statement language
//	exec      previews and runs statements
//	browse    scans, searches and reads values
//	transfer  exports many keys, and writes them with their before-images
//	query     streams keys to key queries
//	monitor   has the panels
package redis

import (
	"context"

	"keyplan/providers"
	"keyplan/providers/panels"
	"keyplan/providers/redis/browse"
	"keyplan/providers/redis/command"
	"keyplan/providers/redis/exec"
	"keyplan/providers/redis/link"
	"keyplan/providers/redis/monitor"
	"keyplan/providers/redis/query"
	"keyplan/providers/redis/transfer"
)

const engineID = "redis"

// Engine declares Redis.
var Engine = &providers.Engine{
	ID:    engineID,
	Title: "Redis",
	Labels: providers.Labels{
		Entity: "Key Pattern", Entities: "Key Patterns", Item: "key", Items: "keys", Browse: "Scan Keys",
		StatementLanguage: `Redis speaks no SQL. A statement is exactly one Redis command, in one of two forms: ` +
			`a plain command as typed in redis-cli, or the JSON object {"command": "GET", "args": ["k"]}. ` +
			`Write no list numbering and no second command.`,
		Example: "SCAN 0 MATCH user:* COUNT 50",
	},
	Capabilities: providers.Capabilities{TablesAreDerivedGroupings: true},
	Server: &providers.ServerKind{
		Schemes: schemes, DefaultPort: link.DefaultPort, DefaultDatabase: "0", BareAddress: true,
		UserLabel: "Username (ACL)", TLS: true, SSH: true, Sentinel: true, Socket: true,
		ParseURL: parseURL,
	},
	Open:    open,
	Scratch: scratch,
}

// provider is one database of one deployment.
type provider struct {
	*exec.Shared
	*browse.Browser
	*transfer.Transfer
	*monitor.Monitor
	*query.Streamer
	link    *link.Link
	dialect *command.Dialect
	// destroy ends the server of a scratch database, and is nil otherwise.
	destroy func()
}

var _ interface {
	providers.Provider
	providers.ConsoleOpener
	providers.DatabaseLister
	providers.KeyStore
	providers.Editor
	providers.Bulk
	providers.KeyStreamer
	panels.Monitor
} = (*provider)(nil)

func open(ctx context.Context, config providers.Config) (providers.Provider, error) {
	l, err := link.Dial(ctx, config)
	if err != nil {
		return nil, err
	}
	return newProvider(l), nil
}

func newProvider(l *link.Link) *provider {
	dialect := command.NewDialect()
	shared := exec.New(l, dialect)
	return &provider{
		Shared: shared, Browser: browse.New(l), Transfer: transfer.New(l), Monitor: monitor.New(l, dialect),
		Streamer: query.New(l), link: l, dialect: dialect,
	}
}

func (p *provider) Dialect() providers.Dialect { return p.dialect }

func (p *provider) Close() error {
	err := p.Shared.Close()
	p.link.Close()
	if p.destroy != nil {
		p.destroy()
	}
	return err
}

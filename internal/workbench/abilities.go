package workbench

import (
	"context"

	"keyplan/explorer"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/panels"
	"keyplan/providers/tables"
)

// Abilities are what a connection offers beyond running statements.
type Abilities struct {
	// Keys can be browsed one by one. Bulk is export, import and delete.
	Keys, Bulk bool
	// Queries says that key queries run, and with them tables of keys.
	Queries bool
	// Edit says that values are edited in place, and not by a statement in the console.
	Edit bool
	// Archive says that earlier values and deleted keys can be read.
	Archive bool
	// Snapshot says that the keys, and the time that they have left, are those of a past moment.
	Snapshot bool
	// Streams says that consumer groups and channels can be worked with.
	Streams bool
	// Databases can be listed, to switch between them.
	Databases bool
	// Profile and Auto are Profile Table and AUTO.
	Profile, Auto bool
	// Types are those that a key can have. There are none where all values are alike.
	Types []inventory.ValueType
	// Panels are the pages of the Monitor view.
	Panels []panels.Panel
	// Actions are what can be done with a group.
	Actions []explorer.Action
}

// interfaces are the provider's optional ones. Each is nil where the engine lacks it.
type interfaces struct {
	keys      providers.KeyStore
	bulk      providers.Bulk
	streamer  providers.KeyStreamer
	elements  providers.ElementReader
	editor    providers.Editor
	archive   providers.Archive
	snapshot  providers.Snapshot
	follower  providers.Follower
	streams   providers.Streams
	counter   providers.KeyCounter
	databases providers.DatabaseLister
	monitor   panels.Monitor
	profiler  tables.Profiler
}

func (c *Connection) resolveAbilities() {
	provider, able := c.provider, &c.able
	able.keys, _ = provider.(providers.KeyStore)
	able.bulk, _ = provider.(providers.Bulk)
	able.streamer, _ = provider.(providers.KeyStreamer)
	able.elements, _ = provider.(providers.ElementReader)
	able.editor, _ = provider.(providers.Editor)
	able.archive, _ = provider.(providers.Archive)
	able.snapshot, _ = provider.(providers.Snapshot)
	able.follower, _ = provider.(providers.Follower)
	able.streams, _ = provider.(providers.Streams)
	able.counter, _ = provider.(providers.KeyCounter)
	able.databases, _ = provider.(providers.DatabaseLister)
	able.monitor, _ = provider.(panels.Monitor)
	able.profiler, _ = provider.(tables.Profiler)
	if opener, ok := provider.(providers.ConsoleOpener); ok {
		c.console = opener.Console()
	}
	_, auto := provider.(tables.ReadOnlyOpener)
	c.Can = Abilities{
		Keys: able.keys != nil, Bulk: able.bulk != nil, Edit: able.editor != nil, Archive: able.archive != nil,
		Databases: able.databases != nil, Profile: able.profiler != nil, Auto: auto, Queries: able.streamer != nil,
		Snapshot: able.snapshot != nil, Streams: able.streams != nil,
	}
	if able.editor != nil {
		c.Can.Types = able.editor.EditableTypes()
	}
	if able.monitor != nil {
		c.Can.Panels = able.monitor.Panels()
	}
	c.Can.Actions = explorer.Actions(c.Engine, c.Can.Profile, c.Can.Bulk)
}

// Lacks is the error for something that the engine cannot do.
func (c *Connection) Lacks(what string) error {
	return providers.Errorf(providers.CodeUnsupported, "%s is not available on %s.", what, c.Engine.Title)
}

// Databases lists the databases of the server.
func (c *Connection) Databases(ctx context.Context) ([]providers.Database, error) {
	if !c.Can.Databases {
		return nil, c.Lacks("Switching the database")
	}
	return c.able.databases.Databases(ctx)
}

// Versions is as in [providers.Archive].
func (c *Connection) Versions(ctx context.Context, name string, limit int) ([]providers.Version, error) {
	if !c.Can.Archive {
		return nil, c.Lacks("The log of earlier values")
	}
	return c.able.archive.Versions(ctx, name, limit)
}

// SaveCompacted is as in [providers.Archive].
func (c *Connection) SaveCompacted(ctx context.Context, path string) error {
	if !c.Can.Archive {
		return c.Lacks("Compacting")
	}
	return c.able.archive.SaveCompacted(ctx, path)
}

// Panels returns the pages of the Monitor view, or says that there are none.
func (c *Connection) Panels() ([]panels.Panel, error) {
	if c.able.monitor == nil {
		return nil, c.Lacks("Monitor")
	}
	return c.Can.Panels, nil
}

// Watch runs one of [Connection.Panels], as [panels.Monitor] says.
func (c *Connection) Watch(ctx context.Context, id, input string, show func(panels.Report)) (err error) {
	request := panels.PanelRequest{ID: id, Input: input, Inventory: c.Inventory()}
	if request.Inventory == nil && c.Engine.Capabilities.ScanIsLocal {
		if request.Inventory, err = c.ReadFirst(ctx, nil); err != nil {
			return err
		}
	}
	return c.able.monitor.Watch(ctx, request, show)
}

// Profile summarises the values of a table. It needs [Abilities.Profile].
func (c *Connection) Profile(
	ctx context.Context, table *inventory.Group, progress providers.Progress,
) (*tables.Profile, error) {
	return c.able.profiler.Profile(ctx, table, progress)
}

// TestData writes a statement that would add made-up rows to a table.
func (c *Connection) TestData(ctx context.Context, table *inventory.Group, rows int) (string, error) {
	return explorer.TestData(ctx, c.provider, table, rows)
}

// RowType returns a group whose columns are what one row of a table or folder consists of.
func (c *Connection) RowType(ctx context.Context, folder *inventory.Group) (*inventory.Group, error) {
	return explorer.RowType(ctx, c.able.keys, c.Inventory(), folder)
}

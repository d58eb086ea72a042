package mongodb

import (
	"cmp"
	"slices"
	"strconv"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readpref"

	"keyplan/providers"
)

// The commands that take each concern. The server refuses it on others.
const (
	takeReadConcern  = "aggregate count distinct find"
	takeWriteConcern = `aggregate bulkWrite cloneCollectionAsCapped collMod convertToCapped create createIndexes
		createRole createUser delete drop dropAllRolesFromDatabase dropAllUsersFromDatabase dropDatabase dropIndexes
		dropRole dropUser findAndModify grantPrivilegesToRole grantRolesToRole grantRolesToUser insert mapReduce
		renameCollection revokePrivilegesFromRole revokeRolesFromRole revokeRolesFromUser update updateRole updateUser`
)

// defaults are what a URL asks of every command. The driver applies none of them to a command
// that it is given whole.
type defaults struct {
	readPreference            *readpref.ReadPref
	readConcern, writeConcern bson.D
}

func defaultsOf(config providers.Config, settings *options.ClientOptions) (defaults, error) {
	d := defaults{readPreference: cmp.Or(settings.ReadPreference, readpref.Primary())}
	if concern := settings.ReadConcern; concern != nil && concern.Level != "" {
		d.readConcern = bson.D{{Key: "level", Value: concern.Level}}
	}
	if concern := settings.WriteConcern; concern != nil {
		// With w=0 the server would not say what was written or refused.
		if concern.W == 0 {
			d.writeConcern = bson.D{{Key: "w", Value: 1}}
		} else if concern.W != nil {
			d.writeConcern = bson.D{{Key: "w", Value: concern.W}}
		}
		if concern.Journal != nil {
			d.writeConcern = append(d.writeConcern, bson.E{Key: "j", Value: *concern.Journal})
		}
	}
	// The driver no longer reads this option.
	if text := cmp.Or(config.Options["wtimeoutms"], config.Options["wtimeout"]); text != "" {
		milliseconds, err := strconv.ParseUint(text, 10, 31)
		if err != nil {
			return d, badURL("its wTimeoutMS is not a number of milliseconds")
		}
		d.writeConcern = append(d.writeConcern, bson.E{Key: "wtimeout", Value: int32(milliseconds)})
	}
	return d, nil
}

// apply returns the command with the concerns that it does not state itself, and where it is to run.
func (d defaults) apply(c *command) (bson.D, *options.RunCmdOptionsBuilder) {
	document := slices.Clip(c.document)
	add := func(name string, concern bson.D, commands string) {
		if concern != nil && listed(commands, c.name()) && c.raw.Lookup(name).IsZero() && !c.explains() {
			document = append(document, bson.E{Key: name, Value: concern})
		}
	}
	add("readConcern", d.readConcern, takeReadConcern)
	if c.fetches() {
		return document, options.RunCmd().SetReadPreference(d.readPreference)
	}
	add("writeConcern", d.writeConcern, takeWriteConcern)
	return document, options.RunCmd().SetReadPreference(readpref.Primary())
}

// fetches reports whether a secondary can run the command. Unlike a proven read, it may run a script.
func (c *command) fetches() bool {
	if c.name() == "mapreduce" {
		return !c.raw.Lookup("out", "inline").IsZero()
	}
	writes := func(stage bson.Raw) bool { return !stage.Lookup("$out").IsZero() || !stage.Lookup("$merge").IsZero() }
	return listed(readCommands, c.name()) && !slices.ContainsFunc(documentsOf(c.raw.Lookup("pipeline")), writes)
}

func (c *command) explains() bool {
	explain, _ := c.raw.Lookup("explain").BooleanOK()
	return explain
}

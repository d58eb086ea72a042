package mongodb

import (
	"fmt"
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

const (
	readCommands = `aggregate buildInfo collStats connectionStatus count currentOp dataSize dbStats distinct
		explain find getLog getParameter hello hostInfo isMaster listCollections listCommands listDatabases
		listIndexes ping replSetGetConfig replSetGetStatus rolesInfo serverStatus top usersInfo`
	writeCommands = `collMod compact create createIndexes createRole createUser delete drop dropDatabase
		dropIndexes dropRole dropUser findAndModify grantRolesToUser insert killOp renameCollection
		revokeRolesFromUser setParameter update updateUser validate`
	// adminCommands run only in the admin database.
	adminCommands = `bulkWrite currentOp getLog getParameter killOp listDatabases renameCollection replSetGetConfig
		replSetGetStatus setParameter top`
	// collectionCommands work on a collection that should exist.
	collectionCommands = `aggregate collMod collStats compact count delete distinct drop dropIndexes find
		findAndModify listIndexes update validate`

	readStages = `$addFields $bucket $bucketAuto $collStats $count $currentOp $densify $documents $facet $fill
		$geoNear $graphLookup $group $indexStats $limit $listSearchIndexes $lookup $match $planCacheStats $project
		$rankFusion $redact $replaceRoot $replaceWith $sample $search $searchMeta $set $setWindowFields $skip $sort
		$sortByCount $unionWith $unset $unwind $vectorSearch`
)

func listed(list, name string) bool {
	for word := range strings.FieldsSeq(list) {
		if strings.EqualFold(word, name) {
			return true
		}
	}
	return false
}

// risk returns what is at stake, or "" for a proven read.
func (c *command) risk() string {
	name := c.name()
	if inner, ok := c.raw.Index(0).Value().DocumentOK(); ok && name == "explain" {
		if first, err := inner.IndexErr(0); err != nil || !listed(readCommands, first.Key()) {
			return "This explains a command that is not a read."
		}
	}
	switch {
	case listed(readCommands, name):
		return riskWithin(c.raw)
	case name == "insert":
		return "insert adds documents."
	case name == "update" || name == "findandmodify":
		return c.Verb() + " overwrites or removes what documents hold."
	case name == "delete":
		return "delete removes documents."
	case strings.HasPrefix(name, "drop"):
		return c.Verb() + " removes an object with all that it holds."
	}
	return c.Verb() + " is not known to change nothing."
}

// riskWithin looks through a document or array, at every depth, for what makes a read more.
func riskWithin(document bson.Raw) string {
	elements, _ := document.Elements()
	for _, element := range elements {
		key, value := element.Key(), element.Value()
		switch key {
		case "$out", "$merge":
			return key + " writes the pipeline's result to a collection, over what is there."
		case "$where", "$function", "$accumulator":
			return key + " runs a script on the server."
		}
		if value.Type != bson.TypeEmbeddedDocument && value.Type != bson.TypeArray {
			continue
		}
		if why := riskWithin(value.Value); why != "" {
			return why
		}
		if key != "pipeline" {
			continue
		}
		if stage := unknownStage(value); stage != "" {
			return fmt.Sprintf("The stage %s is not known to change nothing.", texts.ShortName(stage))
		}
	}
	return ""
}

func unknownStage(pipeline bson.RawValue) string {
	for _, stage := range documentsOf(pipeline) {
		first, err := stage.IndexErr(0)
		if err == nil && strings.HasPrefix(first.Key(), "$") && !listed(readStages, first.Key()) {
			return first.Key()
		}
	}
	return ""
}

// valuesOf returns the elements of an array, and nil for any other value.
func valuesOf(value bson.RawValue) []bson.RawValue {
	array, ok := value.ArrayOK()
	if !ok {
		return nil
	}
	values, _ := array.Values()
	return values
}

func documentsOf(array bson.RawValue) []bson.Raw {
	var documents []bson.Raw
	for _, value := range valuesOf(array) {
		if document, ok := value.DocumentOK(); ok {
			documents = append(documents, document)
		}
	}
	return documents
}

// elementsOf returns the members of a document, and nil for any other value.
func elementsOf(value bson.RawValue) []bson.RawElement {
	document, ok := value.DocumentOK()
	if !ok {
		return nil
	}
	elements, _ := document.Elements()
	return elements
}

func (dialect) Check(statement providers.Statement, inv *inventory.Inventory) []providers.Finding {
	c, ok := statement.Native.(*command)
	if !ok {
		return nil
	}
	if findings := c.misplacedName(); findings != nil || inv == nil {
		return findings
	}
	names := make([]string, len(inv.Groups))
	for i, group := range inv.Groups {
		names[i] = group.Name
	}
	var findings []providers.Finding
	for _, name := range c.collections() {
		if slices.Contains(names, name) || strings.HasPrefix(name, "system.") {
			continue
		}
		near := inventory.Nearest(name, names)
		finding := providers.MissingName("collection "+texts.ShortName(name), inv.Lacking(), near)
		// A write to a collection that is merely spelled alike is not a certain fix.
		if spelled := quote(name); near != "" && inv.Complete && (statement.ReadOnly || strings.EqualFold(near, name)) &&
			strings.Count(statement.Text, spelled) == 1 {
			finding.Fix = strings.Replace(statement.Text, spelled, quote(near), 1)
		}
		findings = append(findings, finding)
	}
	return findings
}

// misplacedName finds a command whose name is not its first key, or is a slip for a known one.
func (c *command) misplacedName() []providers.Finding {
	const known = readCommands + " " + writeCommands
	first := c.document[0].Key
	if slices.Contains(strings.Fields(known), first) ||
		(first == c.name() && listed("buildInfo dbStats findAndModify isMaster", first)) {
		return nil
	}
	namesCommand := func(e bson.E) bool { return listed("find aggregate count distinct insert", e.Key) }
	message := ""
	if near := inventory.Nearest(first, strings.Fields(known)); near != "" {
		message = fmt.Sprintf("MongoDB has no command %s. Did you mean %s?", c.Verb(), near)
	} else if i := slices.IndexFunc(c.document, namesCommand); i > 0 {
		message = fmt.Sprintf("The command's name must be the first key. Move %s to the front.", c.document[i].Key)
	} else {
		return nil
	}
	return []providers.Finding{{Code: providers.UnknownCommand, Message: message}}
}

// collections returns those that must exist for the command to do anything.
func (c *command) collections() []string {
	var names []string
	add := func(value bson.RawValue) {
		if name, ok := value.StringValueOK(); ok && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if listed(collectionCommands, c.name()) {
		add(c.raw.Index(0).Value())
	}
	paths := [][]string{{"$lookup", "from"}, {"$graphLookup", "from"}, {"$unionWith"}, {"$unionWith", "coll"}}
	for _, stage := range documentsOf(c.raw.Lookup("pipeline")) {
		for _, path := range paths {
			add(stage.Lookup(path...))
		}
	}
	return names
}

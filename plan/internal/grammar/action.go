package grammar

import (
	"keyplan/providers"
)

// action is what a candidate does with its rows. It has no cue: the words that its parts leave over speak for it.
type action struct {
	// name is shared by actions that people ask for in the same words.
	name string
	// on has the shapes of view that it fits.
	on           cue
	op           providers.Op
	needs, takes role
	reverse      bool
	// invents is true if it may act on a key that is like none in the reading.
	invents bool
}

const (
	collections cue = "list|set|zset|hash|stream"
	rowShapes   cue = "table|keys|elements|" + collections
	picks           = condition | via
	grouping        = group | extreme | limit
)

var actions = []action{
	{name: "list", on: rowShapes + "|geo", op: providers.OpSelect, takes: picks | shownColumn | order | limit},
	{name: "count", on: rowShapes + "|geo", op: providers.OpCountRows, takes: picks},
	{name: "count by", on: rowShapes, op: providers.OpCountBy, needs: group, takes: picks | grouping | having},
	{name: "distinct", on: rowShapes, op: providers.OpDistinct, needs: group, takes: picks},
	{name: "count distinct", on: rowShapes, op: providers.OpCountDistinct, needs: group, takes: picks},
	{name: "sum", on: rowShapes, op: providers.OpSum, needs: measure, takes: picks | grouping | having},
	{name: "average", on: rowShapes, op: providers.OpAverage, needs: measure, takes: picks | grouping | having},
	{name: "least", on: rowShapes, op: providers.OpMin, needs: measure, takes: picks | group},
	{name: "greatest", on: rowShapes, op: providers.OpMax, needs: measure, takes: picks | group},

	{name: "read", on: "key", op: providers.OpRead, takes: shownColumn | otherKey},
	{name: "exists", on: "key", op: providers.OpExists, invents: true},
	{name: "type", on: "key", op: providers.OpType},
	{name: "ttl", on: "key", op: providers.OpTTL},
	{name: "memory", on: "key", op: providers.OpMemory},
	{name: "count", on: "key", op: providers.OpLength},
	{name: "field names", on: "key", op: providers.OpFieldNames},
	{name: "field values", on: "key", op: providers.OpFieldValues},
	{name: "has", on: "key", op: providers.OpHasMember, needs: shownColumn},
	{name: "look up", on: "zset|hash", op: providers.OpReadMembers, needs: member},
	{name: "has", on: "set|list|geo", op: providers.OpHasMember, needs: member},
	{name: "rank", on: "zset", op: providers.OpRank, needs: member, reverse: true},
	{name: "rank up", on: "zset|list", op: providers.OpRank, needs: member},
	{name: "at", on: "list|zset", op: providers.OpSlice, needs: position, takes: order},
	{name: "entry", on: "stream", op: providers.OpBetween, needs: member},
	{name: "random", on: "set|zset|key", op: providers.OpRandom, takes: limit},
	{name: "both", on: "set|zset", op: providers.OpIntersect, needs: otherKey},
	{name: "either", on: "set", op: providers.OpUnion, needs: otherKey},
	{name: "only", on: "set", op: providers.OpDifference, needs: otherKey},
	{name: "estimate", on: "hll|keys", op: providers.OpEstimate, takes: otherKey | condition},
	{name: "has", on: "bitmap", op: providers.OpBit, needs: member},
	{name: "count", on: "bitmap", op: providers.OpCountBits},
	{name: "where", on: "geo", op: providers.OpPosition, needs: member},
	{name: "distance", on: "geo", op: providers.OpDistance, needs: member},
	{name: "nearby", on: "geo", op: providers.OpNearby, needs: member | radius, takes: limit},
	{name: "groups", on: "stream", op: providers.OpGroups, takes: member},
	{name: "pending", on: "stream", op: providers.OpPending, takes: member},
	{name: "consumers", on: "stream", op: providers.OpConsumers, takes: member},
	{name: "server", on: theServer, op: providers.OpServerInfo, takes: limit},

	{name: "delete", on: "table|keys", op: providers.OpDeleteRows, takes: picks},
	{name: "delete", on: "key", op: providers.OpDelete, takes: otherKey},
	{name: "remove", on: collections + "|geo", op: providers.OpRemove, needs: member},
	{name: "remove", on: "key", op: providers.OpRemove, needs: shownColumn},
	{name: "remove", on: "table|keys", op: providers.OpUpdateRows, needs: shownColumn, takes: picks},
	{name: "remove", on: "zset|hash", op: providers.OpDeleteRows, needs: condition},
	{name: "expire", on: "keys|key", op: providers.OpExpire, needs: lifetime, takes: picks},
	{name: "persist", on: "keys|key", op: providers.OpPersist, takes: picks},
	{name: "set", on: "table|keys|key", op: providers.OpUpdateRows, needs: assignment, takes: picks | lifetime, invents: true},
	{name: "set", on: "zset|hash", op: providers.OpSetMembers, needs: member | assignment, invents: true},
	{name: "set", on: "list", op: providers.OpSetElement, needs: position | assignment},
	{name: "append", on: "key", op: providers.OpAppend, needs: assignment},
	{name: "insert", on: "stream", op: providers.OpSetMembers, needs: assignment, takes: member, invents: true},
	{name: "insert", on: oneTable, op: providers.OpInsertRows, needs: assignment},
	{name: "add", on: "set|list", op: providers.OpAdd, needs: member, reverse: true, invents: true},
	{name: "add first", on: "list", op: providers.OpAdd, needs: member, invents: true},
	{name: "add", on: "hll", op: providers.OpObserve, needs: member},
	{name: "add", on: "bitmap", op: providers.OpSetBit, needs: member},
	{name: "remove", on: "bitmap", op: providers.OpSetBit, needs: member, reverse: true},
	{name: "gain", on: "key", op: providers.OpIncrement, needs: change, invents: true},
	{name: "gain", on: "zset|hash", op: providers.OpIncrement, needs: change | member},
	{name: "lose", on: "key", op: providers.OpIncrement, needs: change, reverse: true},
	{name: "lose", on: "zset|hash", op: providers.OpIncrement, needs: change | member, reverse: true},
	{name: "gain", on: "table|keys", op: providers.OpUpdateRows, needs: change, takes: picks},
	{name: "lose", on: "table|keys", op: providers.OpUpdateRows, needs: change, takes: picks, reverse: true},
	{name: "rename", on: "key", op: providers.OpRename, needs: otherKey},
	{name: "copy", on: "key", op: providers.OpCopy, needs: otherKey},
	{name: "move", on: "set", op: providers.OpMove, needs: member | otherKey},
	{name: "acknowledge", on: "stream", op: providers.OpAcknowledge, needs: member},
	{name: "pop", on: "list|zset|set", op: providers.OpPop, takes: order | limit},
	{name: "pop last", on: "list|zset", op: providers.OpPop, takes: limit, reverse: true},
	{name: "trim", on: "list|zset|stream", op: providers.OpTrim, needs: limit, takes: order},
}

func (a *action) mode() string { return either(Reads(a.op), "reads", "writes") }

package providers

import (
	"strconv"
	"strings"
	"time"

	"keyplan/providers/inventory"
)

// Intent is something to do, in no engine's language. The built-in drafter and
// the explorer make intents, and [Dialect.Compose] writes them out. Each [Op]
// says which fields it reads.
type Intent struct {
	Op Op

	// Key is the key to act on, and Type its type, or "" where that is not known.
	Key  string
	Type inventory.ValueType
	// Others are further keys: the rest of several, or a destination.
	Others []string
	// Prefix and Suffix are literal text around any middle part.
	Prefix, Suffix string
	// Members are hash fields, or elements of a list, set or sorted set.
	Members []string
	// Values are texts to store, or decimal numbers.
	Values []string
	// From and To bound a range. Empty means open.
	From, To Bound
	// N is a count or an index.
	N int64
	// Reverse works from the other end: the tail, the highest, the newest.
	Reverse bool
	TTL     time.Duration

	// Table is the table or collection to act on.
	Table *inventory.Group
	// Keys, in place of Table, has keys or their elements as the rows. It needs key queries.
	Keys *KeyRows
	// Columns are those to show or to set. None shows all.
	Columns []string
	// Filters must all hold.
	Filters []Filter
	OrderBy string
	// GroupBy gives a sum, an average, a least or a greatest for each value of a column.
	GroupBy string
	// GroupWidth, if set, groups by only that many characters of the column's text, as 7 does dates by month.
	GroupWidth int
	// Total, if set, keeps the groups whose count or total passes it. Only its Is and its number are used.
	Total *Filter
	// Join, if set, has the rows whose column these rows are grouped by. Its Filters are not used.
	Join *Related
	// Rows hold a cell for each of Columns.
	Rows [][]Cell
	// Relative makes an update add its numbers to what the columns hold.
	Relative bool
}

// Assignment writes one column of an update in SQL, from its name and its value as the engine writes them.
func (in Intent) Assignment(column, value string) string {
	if amount, lowers := strings.CutPrefix(value, "-"); in.Relative && lowers {
		value = column + " - " + amount
	} else if in.Relative {
		value = column + " + " + amount
	}
	return column + " = " + value
}

// Grouped writes in SQL what the groups go by, from their column as the engine writes it.
func (in Intent) Grouped(column string) string {
	if in.GroupWidth == 0 {
		return column
	}
	return "substr(CAST(" + column + " AS TEXT), 1, " + strconv.Itoa(in.GroupWidth) + ")"
}

// KeyRows are the keys that match a Redis glob, or with Elements their elements.
type KeyRows struct {
	Pattern  string
	Elements bool
	// Via, if set, is a collection. Only the keys count whose names are Prefix, a member of it and Suffix.
	Via, Prefix, Suffix string
}

// Related are the rows of another Table, or else other Keys, that belong to a row where its column Here
// equals their column There. For keys, Prefix and Suffix go around There if Here is key, and otherwise around Here.
type Related struct {
	Table          *inventory.Group
	Keys           KeyRows
	Here, There    string
	Prefix, Suffix string
	Filters        []Filter
	// Total, if set, is a test that the number of a row's related ones must pass, where it has any.
	Total *Filter
}

// Having writes SQL's test of a group's total, or "" for a filter that is nil.
func (f *Filter) Having(total string) string {
	if f == nil {
		return ""
	}
	n, _ := strconv.ParseFloat(f.Value.Text, 64)
	return " HAVING " + total + " " + string(f.Is) + " " + strconv.FormatFloat(n, 'f', -1, 64)
}

// Grouping writes the end of the SQL that lists the related rows' There.
func (to *Related) Grouping() string {
	if to.Total == nil {
		return ""
	}
	return " GROUP BY 1" + to.Total.Having("count(*)")
}

// Bound is one end of a range.
type Bound struct {
	Value     string
	Exclusive bool
}

// Filter compares a column with a value. A [Null] value with Equal or NotEqual
// asks whether the column is null.
type Filter struct {
	Column string
	Is     Comparison
	Value  Cell
	// Others are further values that the column may be Equal to, or must be NotEqual to.
	Others []Cell
	// OrNull also passes a row of [KeyRows] that lacks the column.
	OrNull bool
	// AnyCase makes Contains on a table ignore letter case, as it always does on keys.
	AnyCase bool
	// Versus, if set, is a column to compare with in place of Value.
	Versus string
	// Related, in place of Column and Value, passes the rows that have some, or with NotEqual none.
	Related *Related
}

// Comparison is how a [Filter] compares.
type Comparison string

// The comparisons. The last three take literal text, not a pattern.
const (
	Equal          Comparison = "="
	NotEqual       Comparison = "<>"
	Less           Comparison = "<"
	LessOrEqual    Comparison = "<="
	Greater        Comparison = ">"
	GreaterOrEqual Comparison = ">="
	Contains       Comparison = "contains"
	StartsWith     Comparison = "starts-with"
	EndsWith       Comparison = "ends-with"
)

// The comparisons that only [KeyRows] have.
const (
	// Unlike passes what does not match a pattern of SQLite's GLOB.
	Unlike Comparison = "does-not-match"
	// Lacks is the opposite of Contains.
	Lacks Comparison = "does-not-contain"
)

// Op is what an [Intent] does.
type Op string

// Reading the keyspace.
const (
	// OpScan lists the keys with Prefix and Suffix, of Type if that is set. With
	// neither it lists every key. With Columns, their values are asked for too.
	OpScan Op = "scan"
	// OpKeyRange lists the keys between From and To, in byte order.
	OpKeyRange Op = "key-range"
	// OpCountKeys counts the keys with Prefix.
	OpCountKeys Op = "count-keys"
)

// Reading one key.
const (
	// OpRead reads all of Key, and of the strings Others; scores come with members.
	OpRead   Op = "read"
	OpExists Op = "exists"
	OpType   Op = "type"
	OpTTL    Op = "ttl"
	OpMemory Op = "memory"
	// OpLength counts the elements of Key, or the bytes of a string.
	OpLength Op = "length"
	// OpReadMembers reads the values of hash fields, or the scores of Members.
	OpReadMembers Op = "read-members"
	// OpFieldNames and OpFieldValues list one side of a hash.
	OpFieldNames  Op = "field-names"
	OpFieldValues Op = "field-values"
	// OpHasMember asks whether Key holds Members[0].
	OpHasMember Op = "has-member"
	// OpFirst reads the first N elements of a list, the lowest of a sorted set or
	// the oldest of a stream; with Reverse, the last, highest or newest. An N of 0
	// reads all.
	OpFirst Op = "first"
	// OpSlice reads positions From to To of a list or sorted set, both included
	// and counted from 0; with Reverse, a sorted set is counted from its highest.
	OpSlice Op = "slice"
	// OpElementAt reads position N of a list. Negative counts from the tail.
	OpElementAt Op = "element-at"
	// OpRank reads the position of Members[0], with Reverse from the highest.
	OpRank Op = "rank"
	// OpBetween reads the members with scores, or the stream entries with ids,
	// between From and To. OpCountBetween counts them.
	OpBetween      Op = "between"
	OpCountBetween Op = "count-between"
	// OpRandom reads N random members, or one if N is 0.
	OpRandom Op = "random"
	// OpIntersect, OpUnion and OpDifference combine the sets Key and Others.
	OpIntersect  Op = "intersect"
	OpUnion      Op = "union"
	OpDifference Op = "difference"
	// OpEstimate counts what was added to the HyperLogLogs Key and Others, each thing once.
	OpEstimate Op = "estimate"
	// OpBit reads the bit at Members[0], and OpCountBits counts those that are set.
	OpBit       Op = "bit"
	OpCountBits Op = "count-bits"
	// OpPosition reads where Members are, and OpDistance how far apart two are in the unit Values[0].
	OpPosition Op = "position"
	OpDistance Op = "distance"
	// OpNearby finds the members within Values, a radius and its unit, of Members: one member, or
	// a longitude and a latitude.
	OpNearby Op = "nearby"
	// OpGroups reads a stream's consumer groups with their lag. OpPending and OpConsumers are
	// about the group Members[0].
	OpGroups    Op = "groups"
	OpPending   Op = "pending"
	OpConsumers Op = "consumers"
)

// Reading the server.
const (
	// OpServerInfo reads the section Values[0] of the server's report on itself.
	OpServerInfo Op = "server-info"
	// OpSetting reads the settings that match Values[0].
	OpSetting Op = "setting"
	OpClients Op = "clients"
	OpPing    Op = "ping"
	// OpSlowLog reads the latest N slow commands.
	OpSlowLog Op = "slow-log"
)

// Changing one key.
const (
	// OpSet stores Values[0] as the string Key, to expire after TTL if that is set.
	// With no TTL, a Type of string says that the key exists and expires, and its
	// expiry is kept.
	OpSet Op = "set"
	// OpSetMembers gives each of Members the hash value, or the score, at the same
	// place in Values. On a stream it appends one entry of those pairs, with From as its id
	// if that is set. In a string that holds JSON it sets Columns to Rows[0], which needs
	// key queries.
	OpSetMembers Op = "set-members"
	// OpSetElement stores Values[0] at position N of a list.
	OpSetElement Op = "set-element"
	// OpAdd adds Members to a set or to the head of a list, with Reverse to its tail.
	OpAdd Op = "add"
	// OpAppend adds Values[0] to the end of a string.
	OpAppend Op = "append"
	// OpIncrement adds the signed number Values[0] to a string, or to Members[0]
	// of a hash or sorted set.
	OpIncrement Op = "increment"
	// OpRemove removes Members from Key: fields, elements or stream ids.
	OpRemove Op = "remove"
	// OpMove moves Members[0] from the set Key to the set Others[0].
	OpMove Op = "move"
	// OpAcknowledge marks the stream entries with the ids Values as handled by the group Members[0].
	OpAcknowledge Op = "acknowledge"
	// OpPop removes and returns what OpFirst would read, one element if N is 0.
	OpPop Op = "pop"
	// OpTrim keeps only the N elements that OpFirst would read.
	OpTrim Op = "trim"
	// OpSetBit makes the bit at Members[0] Values[0], and OpObserve adds Members to a HyperLogLog.
	OpSetBit  Op = "set-bit"
	OpObserve Op = "observe"
	// OpExpire makes Key expire after TTL, and OpPersist makes it stay.
	OpExpire  Op = "expire"
	OpPersist Op = "persist"
	// OpRename and OpCopy have their destination in Others[0].
	OpRename Op = "rename"
	OpCopy   Op = "copy"
	// OpDelete deletes Key and Others.
	OpDelete Op = "delete"
)

// Acting on the rows of Table or Keys that pass Filters. Keys also take OpExpire and OpPersist.
const (
	// OpSelect reads Columns, ordered by OrderBy (descending with Reverse), at
	// most N rows if N is not 0.
	OpSelect    Op = "select"
	OpCountRows Op = "count-rows"
	// OpCountBy counts rows for each value of Columns[0], the commonest first or with Reverse last.
	OpCountBy Op = "count-by"
	// OpDistinct, OpSum, OpAverage, OpMin and OpMax work on Columns[0].
	OpDistinct Op = "distinct"
	OpSum      Op = "sum"
	OpAverage  Op = "average"
	OpMin      Op = "min"
	OpMax      Op = "max"
	// OpCountDistinct counts the different values of Columns[0].
	OpCountDistinct Op = "count-distinct"
	// OpInsertRows inserts Rows.
	OpInsertRows Op = "insert-rows"
	// OpUpdateRows sets Columns to Rows[0].
	OpUpdateRows Op = "update-rows"
	OpDeleteRows Op = "delete-rows"
)

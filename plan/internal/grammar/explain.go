package grammar

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"keyplan/providers"
	"keyplan/providers/inventory"
)

// Reads reports whether an operation changes nothing.
func Reads(op providers.Op) bool {
	switch op {
	case providers.OpSet, providers.OpSetMembers, providers.OpSetElement,
		providers.OpAdd, providers.OpAppend, providers.OpIncrement,
		providers.OpRemove, providers.OpPop, providers.OpExpire, providers.OpPersist,
		providers.OpRename, providers.OpCopy, providers.OpMove, providers.OpAcknowledge, providers.OpDelete, "",
		providers.OpTrim, providers.OpSetBit, providers.OpObserve,
		providers.OpInsertRows, providers.OpUpdateRows, providers.OpDeleteRows:
		return false
	}
	return true
}

// reasons have a place in braces for each part of an intent.
var reasons = map[providers.Op]string{
	providers.OpScan:         "Lists the {type} keys that match {pattern}.",
	providers.OpKeyRange:     "Lists the keys {range}, in the order of their text.",
	providers.OpCountKeys:    "Counts the keys that match {pattern}.",
	providers.OpRead:         "Reads all of {keys}.",
	providers.OpExists:       "Tells whether {key} exists.",
	providers.OpType:         "Tells the type of {key}.",
	providers.OpTTL:          "Tells how long {key} has left to live.",
	providers.OpMemory:       "Tells how many bytes of memory {key} takes.",
	providers.OpLength:       "Tells the length of the {type} {key}.",
	providers.OpReadMembers:  "Reads what the {type} {key} holds for {members}.",
	providers.OpFieldNames:   "Lists the field names of {key}.",
	providers.OpFieldValues:  "Lists the values of {key}, without their field names.",
	providers.OpHasMember:    "Tells whether the {type} {key} holds {members}.",
	providers.OpFirst:        "Reads the {type} {key} from its {end}{limit}.",
	providers.OpSlice:        "Reads the positions {range} of {key}, counted from 0 at its {end}.",
	providers.OpElementAt:    "Reads position {n} of the list {key}, where 0 is the first and -1 the last.",
	providers.OpRank:         "Tells the place of {members} in {key}, counted from 0 at its {end}.",
	providers.OpBetween:      "Reads the {type} {key} {range}.",
	providers.OpCountBetween: "Counts the members of {key} with scores {range}.",
	providers.OpRandom:       "Picks from {key} at random, and removes nothing.",
	providers.OpIntersect:    "Lists the members that are in each of {keys}.",
	providers.OpUnion:        "Lists the members that are in any of {keys}.",
	providers.OpDifference:   "Lists the members of {key} that are not in {others}.",
	providers.OpSet:          "Stores the value as {key}, in place of any that it has{ttl}.",
	providers.OpSetMembers:   "Sets {members} in the {type} {key}, and leaves the rest.",
	providers.OpSetElement:   "Replaces position {n} of the list {key}, where 0 is the first and -1 the last.",
	providers.OpAdd:          "Adds {members} to the {type} {key}{side}.",
	providers.OpAppend:       "Adds the text to the end of {key}.",
	providers.OpIncrement:    "Changes {key} by {amount}{within}.",
	providers.OpRemove:       "Removes {members} from the {type} {key}.",
	providers.OpPop:          "Removes {some}from the {type} {key}{side}, and shows what it removed.",
	providers.OpExpire:       "Makes {key}{where} expire in {time}.",
	providers.OpPersist:      "Removes the expiry of {key}{where}, so that it stays.",
	providers.OpRename:       "Renames {key} to {others}.",
	providers.OpCopy:         "Copies {key} to {others}.",
	providers.OpMove:         "Moves {members} from the set {key} to {others}.",
	providers.OpAcknowledge:  "Acknowledges {amount} in {key} for the group {members}.",
	providers.OpDelete:       "Deletes {keys}.",
	providers.OpTrim:         "Keeps {n} of {key}, counted from its {end}, and removes the rest.",
	providers.OpEstimate:     "Estimates how many different things were added to {keys}.",
	providers.OpObserve:      "Adds {members} to the HyperLogLog {key}.",
	providers.OpBit:          "Reads bit {members} of {key}, where 1 is yes.",
	providers.OpSetBit:       "Makes bit {members} of {key} {amount}.",
	providers.OpCountBits:    "Counts the bits that are set in {key}.",
	providers.OpPosition:     "Reads the longitude and latitude of {members} in {key}.",
	providers.OpDistance:     "Tells how far apart {members} are in {key}, in {amount}.",
	providers.OpNearby:       "Lists what {key} has within {amount} of {members}, nearest first.",
	providers.OpGroups:       "Lists the consumer groups of {key}, with what each has pending and its lag.",
	providers.OpPending:      "Sums up what the group {members} of {key} has read and not acknowledged.",
	providers.OpConsumers:    "Lists the consumers in the group {members} of {key}.",
	providers.OpServerInfo:   "Reads the {amount} section of the server's report.",
	providers.OpSetting:      "Reads the server's setting {amount}.",
	providers.OpPing:         "Tells whether the server answers.",
	providers.OpClients:      "Lists the clients that are connected.",
	providers.OpSlowLog:      "Reads the latest commands that were slow.",

	providers.OpSelect:        "Reads {table}{where}{order}{limit}.",
	providers.OpCountRows:     "Counts {table}{where}.",
	providers.OpCountBy:       "Counts {table} for each {columns}{where}{total}.",
	providers.OpDistinct:      "Lists the different values of {columns} in {table}{where}.",
	providers.OpSum:           "Adds up {columns} in {table}{where}{group}{total}.",
	providers.OpAverage:       "Averages {columns} in {table}{where}{group}{total}.",
	providers.OpMin:           "Finds the least {columns} in {table}{where}{group}.",
	providers.OpMax:           "Finds the greatest {columns} in {table}{where}{group}.",
	providers.OpCountDistinct: "Counts the different values of {columns} in {table}{where}.",
	providers.OpInsertRows:    "Adds to {table} one with {sets}.",
	providers.OpUpdateRows:    "Sets {sets} in {table}{where}.",
	providers.OpDeleteRows:    "Deletes {table}{where}.",
}

// explain says in a sentence what an intent does.
func explain(in providers.Intent) string {
	table, key := rowsText(in), shown(in.Key)
	if in.Keys != nil {
		key = "each of " + table
	}
	period := map[int]string{4: "year of ", 7: "month of ", 10: "day of "}[in.GroupWidth]
	text := strings.NewReplacer(
		"{key}", key, "{group}", when(in.GroupBy != "", ", for each "+period+shown(in.GroupBy)),
		"{keys}", list(append([]string{in.Key}, in.Others...)), "{others}", list(in.Others),
		"{members}", list(in.Members), "{columns}", when(in.GroupBy == "", period)+list(in.Columns), "{table}", table, "{n}",
		fmt.Sprint(in.N),
		"{type} ", when(in.Type != "", strings.Replace(string(in.Type), "zset", "sorted set", 1)+" "),
		"{pattern}", shown(in.Prefix+"*"+in.Suffix), "{range}", rangeText(in),
		"{end}", endText(in), "{amount}", shownText(strings.Join(in.Values, " ")),
		"{side}", when(in.Type != inventory.TypeSet, ", at its "+endText(in)),
		"{within}", when(len(in.Members) > 0, ", for "+list(in.Members)),
		"{time}", durationText(in.TTL), "{ttl}", when(in.TTL > 0, ", to expire "+durationText(in.TTL)+" from now"),
		"{limit}", when(in.N > 0, fmt.Sprintf(", at most %d", in.N)),
		"{order}", when(in.OrderBy != "", ", by "+shown(in.OrderBy)+when(in.Reverse, " from the highest")),
		"{sets}", setsText(in), "{some}", when(in.N > 1, fmt.Sprint(in.N, " ")),
		"{where}", whereText(in.Filters), "{total}", totalText(in.Total),
	)
	if in.Op == providers.OpSetMembers && in.Type == inventory.TypeStream {
		return text.Replace("Adds an entry with {members} to the stream {key}.")
	} else if in.Relative {
		return text.Replace("Changes {columns} by " + shownText(in.Rows[0][0].Text) + " in {table}{where}.")
	}
	if to := in.Join; to != nil {
		return text.Replace(reasons[in.Op]) + fmt.Sprintf(" The groups come from %s, by %s, and leave out what points to none.",
			relatedText(to), shown(to.Here))
	}
	return text.Replace(reasons[in.Op])
}

func totalText(total *providers.Filter) string {
	if total == nil {
		return ""
	}
	return ", only those that come to " + string(total.Is) + " " + shown(total.Value.Text)
}

func setsText(in providers.Intent) string {
	var sets []string
	for i := 0; len(in.Rows) > 0 && i < len(in.Columns); i++ {
		value := in.Rows[0][i]
		sets = append(sets, shown(in.Columns[i])+" = "+either(value == providers.Null, "NULL", shown(value.Text)))
	}
	return strings.Join(sets, ", ")
}

func rowsText(in providers.Intent) string {
	switch {
	case in.Table != nil:
		return "the rows of " + shown(in.Table.Name)
	case in.Keys == nil:
		return ""
	case in.Keys.Elements:
		return "the elements of " + shown(in.Keys.Pattern)
	}
	return "the keys " + shown(in.Keys.Pattern) + when(in.Keys.Via != "", " whose ids are in "+shown(in.Keys.Via))
}

func relatedText(to *providers.Related) string {
	return rowsText(providers.Intent{Table: to.Table, Keys: &to.Keys})
}

func when(holds bool, text string) string {
	if holds {
		return text
	}
	return ""
}

func list(names []string) string {
	texts := make([]string, len(names))
	for i, name := range names {
		texts[i] = shown(name)
	}
	return strings.Join(texts, ", ")
}

func endText(in providers.Intent) string {
	ends := map[inventory.ValueType][2]string{
		inventory.TypeZSet: {"lowest score", "highest score"}, inventory.TypeStream: {"oldest entry", "newest entry"},
	}
	pair, ok := ends[in.Type]
	if !ok {
		pair = [2]string{"head", "tail"}
	}
	if in.Reverse {
		return pair[1]
	}
	return pair[0]
}

func rangeText(in providers.Intent) string {
	from := when(in.From.Value != "", "from "+when(in.From.Exclusive, "above ")+shown(in.From.Value))
	to := when(in.To.Value != "", " up to "+when(in.To.Exclusive, "but not including ")+shown(in.To.Value))
	return strings.TrimSpace(from + to)
}

// durationText counts in the largest unit that leaves no rest.
func durationText(d time.Duration) string {
	for _, unit := range []struct {
		name string
		size time.Duration
	}{{"day", 24 * time.Hour}, {"hour", time.Hour}, {"minute", time.Minute}, {"second", time.Second}} {
		if d%unit.size == 0 {
			return english.Plural(int(d/unit.size), unit.name, "")
		}
	}
	return d.String()
}

func whereText(filters []providers.Filter) string {
	var parts []string
	for _, filter := range filters {
		value := shown(filter.Value.Text)
		if to := filter.Related; to != nil {
			parts = append(parts, shown(to.Here)+" is "+when(filter.Is != providers.Equal, "not ")+"among ("+
				shown(to.There)+" of "+relatedText(to)+whereText(to.Filters)+totalText(to.Total)+")")
			continue
		} else if filter.Versus != "" {
			value = shown(filter.Versus)
		} else if filter.Value.Kind == providers.KindNull {
			parts = append(parts, shown(filter.Column)+" is "+when(filter.Is == providers.Equal, "not ")+"set")
			continue
		}
		for _, other := range filter.Others {
			value += either(filter.Is == providers.NotEqual, " and <> ", " or ") + shown(other.Text)
		}
		parts = append(parts, shown(filter.Column)+" "+strings.ReplaceAll(string(filter.Is), "-", " ")+" "+value+
			when(filter.AnyCase, " in any letter case")+when(filter.OrNull, " or is not set"))
	}
	return when(len(parts) > 0, " where "+strings.Join(parts, " and "))
}

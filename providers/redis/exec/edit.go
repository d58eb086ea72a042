package exec

import (
	"cmp"
	"crypto/rand"
	"math"
	"slices"
	"strconv"
	"strings"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/command"
	"keyplan/providers/redis/link"
)

// edit is the Native form of a change made in the value viewer. Its Call is the
// one of its steps that the gate judges.
type edit struct {
	*command.Call
	steps  [][]string
	guards []guard
	// keeps is nil unless the steps may drop an expiry.
	keeps *keptExpiry
}

// keptExpiry is the read of an expiry, and the command that sets it again.
type keptExpiry struct {
	ask []string
	set func(int64) link.Command
}

func (s *Shared) expiryToKeep(change providers.Edit) *keptExpiry {
	switch key := change.Key.Name; {
	case change.Kind != providers.EditReplace:
	case change.Type == inventory.TypeHash && s.link.FieldsExpire():
		field := change.Row[0].Text
		return &keptExpiry{[]string{"HPEXPIRETIME", key, "FIELDS", "1", field}, func(at int64) link.Command {
			return link.ExpireField(key, field, at)
		}}
	case change.Type == inventory.TypeJSON:
		// JSON.SET of the root drops the expiry in RedisJSON 1 and in Dragonfly.
		ask, set := "PTTL", "PEXPIRE"
		if s.link.HasExpiryTimes() {
			ask, set = "PEXPIRETIME", "PEXPIREAT"
		}
		return &keptExpiry{[]string{ask, key}, func(ms int64) link.Command {
			return link.Keyed(set, key, strconv.FormatInt(ms, 10))
		}}
	}
	return nil
}

// guard is a read whose answer must be what the viewer showed.
type guard struct {
	ask   []string
	holds func(link.Reply) bool
	// otherwise is the sentence for the user if it is not.
	otherwise string
}

// guardsItself reports whether the command can do no harm if the key changes just
// before it. Such edits skip WATCH, under which a busy queue could never be changed.
func (e *edit) guardsItself() bool {
	return slices.Contains([]string{"RPUSHX", "XDEL", "EXPIRE", "PEXPIRE", "PERSIST", "RENAMENX", "COPY"}, e.Name) ||
		e.Name == "XADD" && e.Option(2) == "NOMKSTREAM"
}

// check adds the guards to the inspection before the write, and puts the steps in its place.
func (e *edit) check(b *batch, found *inspection) {
	found.commands = nil
	for _, step := range e.steps {
		found.commands = append(found.commands, link.Cmd(step...))
	}
	for _, g := range e.guards {
		b.add(link.Keyed(g.ask...), func(reply link.Reply) {
			found.stale = cmp.Or(found.stale, reply.Err())
			if found.stale == nil && !g.holds(reply) {
				found.stale = providers.Errorf(providers.CodeStale, "%s Nothing was written.", g.otherwise)
			}
		})
	}
	if e.keeps != nil {
		b.add(link.Keyed(e.keeps.ask...), func(reply link.Reply) {
			// The expiry of a field comes in a list of one.
			if ms := max(reply.Int(), reply.At(0).Int()); ms > 0 {
				found.commands = append(found.commands, e.keeps.set(ms))
			}
		})
	}
}

// EditableTypes implements [providers.Editor].
func (s *Shared) EditableTypes() []inventory.ValueType {
	types := []inventory.ValueType{inventory.TypeString, inventory.TypeHash, inventory.TypeList, inventory.TypeSet,
		inventory.TypeZSet, inventory.TypeStream}
	if s.link.HasJSON() {
		return append(types, inventory.TypeJSON)
	}
	return types
}

// Edit implements [providers.Editor].
func (s *Shared) Edit(change providers.Edit) (providers.Statement, error) {
	if err := validate(change); err != nil {
		return providers.Statement{}, err
	}
	e := &edit{guards: guardsOf(change), keeps: s.expiryToKeep(change)}
	var judged int
	e.steps, judged = stepsOf(change)
	if e.steps == nil {
		return providers.Statement{}, providers.Errorf(providers.CodeUnsupported, "A key of type %s cannot be changed in this way. Use the console.",
			texts.Name(string(change.Type)))
	}

	var values, redacted []string
	for _, step := range e.steps {
		built := s.dialect.Build(step...)
		values, redacted = append(values, built.Text), append(redacted, built.Redacted)
	}
	statement := s.dialect.Build(e.steps[judged]...)
	e.Call = command.Of(statement)
	if problem := s.dialect.SlotProblem(e.Call); problem != nil {
		return providers.Statement{}, providers.Errorf(providers.CodeInvalid, "%s", problem.Message)
	}
	if change.Kind == providers.EditRemove && change.Type == inventory.TypeList {
		e.Keys[0].Index = change.Row[0].Text
		statement.Why = "This removes element " + texts.ShortName(change.Row[0].Text) + " alone. Redis removes by value, so one transaction gives it a unique mark and removes that."
	}
	if change.Kind == providers.EditReplace && change.Type == inventory.TypeSet && len(e.steps) > 1 {
		// The image of a large set covers these alone, and Undo must take the new one out.
		e.Keys[0].Members = []string{change.Row[0].Text, change.Value}
	}
	statement.Text, statement.Redacted, statement.Native = strings.Join(values, "\n"), strings.Join(redacted, "\n"), e
	return statement, nil
}

func validate(change providers.Edit) error {
	cells := 0
	switch change.Kind {
	case providers.EditReplace, providers.EditRemove:
		cells = 2
		if change.Type == inventory.TypeString || change.Type == inventory.TypeJSON || change.Type == inventory.TypeSet {
			cells = 1
		}
	}
	scored := change.Type == inventory.TypeZSet && (change.Kind == providers.EditReplace ||
		change.Kind == providers.EditAdd || change.Kind == providers.EditCreate)
	switch score, err := strconv.ParseFloat(change.Value, 64); {
	case len(change.Row) < cells:
		return providers.Errorf(providers.CodeInvalid, "No row is selected. Select the one to change.")
	case slices.ContainsFunc(change.Row, providers.Cell.Partial):
		return providers.Errorf(providers.CodeTooLarge, "Only the start of this value is shown, and saving it would lose the rest. Change it in the console.")
	case change.TTL < 0:
		return providers.Errorf(providers.CodeInvalid, "A time to live cannot be negative. To remove the key, delete it.")
	case scored && (err != nil || math.IsNaN(score)):
		return providers.Errorf(providers.CodeInvalid, "%s is not a score. Give a number, inf or -inf.",
			texts.ShortName(change.Value))
	}
	return nil
}

// stepsOf returns the commands of an edit, or nil if there are none, and which of
// them can lose data.
func stepsOf(change providers.Edit) (steps [][]string, judged int) {
	key := change.Key.Name
	switch change.Kind {
	case providers.EditReplace:
		steps = replacing(change)
		return steps, len(steps) - 1
	case providers.EditRemove:
		steps = removing(change)
		return steps, len(steps) - 1
	case providers.EditAdd:
		if change.Type != inventory.TypeString && change.Type != inventory.TypeJSON {
			steps = adding(change)
		}
	case providers.EditCreate:
		steps = adding(change)
		if steps != nil && change.TTL > 0 && change.Type == inventory.TypeString {
			steps[0] = append(steps[0], command.Expiry(change.TTL)...)
		} else if steps != nil && change.TTL > 0 {
			steps = append(steps, expiring(key, change))
		}
	case providers.EditRename:
		steps = [][]string{{"RENAMENX", key, change.Name}}
	case providers.EditDuplicate:
		steps = [][]string{{"COPY", key, change.Name}}
	case providers.EditExpiry:
		steps = [][]string{expiring(key, change)}
		if change.Type == inventory.TypeHash && len(change.Row) > 0 {
			steps[0] = append(steps[0], "FIELDS", "1", change.Row[0].Text)
			steps[0][0] = "H" + steps[0][0]
		}
	}
	return steps, 0
}

func expiring(key string, change providers.Edit) []string {
	if change.TTL == 0 {
		return []string{"PERSIST", key}
	}
	expiry := command.Expiry(change.TTL)
	if expiry[0] == "PX" {
		return []string{"PEXPIRE", key, expiry[1]}
	}
	return []string{"EXPIRE", key, expiry[1]}
}

func replacing(change providers.Edit) [][]string {
	key, first := change.Key.Name, change.Row[0].Text
	switch change.Type {
	case inventory.TypeString:
		return [][]string{{"SET", key, change.Value, "XX", "KEEPTTL"}}
	case inventory.TypeJSON:
		return [][]string{{"JSON.SET", key, "$", change.Value, "XX"}}
	case inventory.TypeHash:
		return [][]string{{"HSET", key, first, change.Value}}
	case inventory.TypeList:
		return [][]string{{"LSET", key, first, change.Value}}
	case inventory.TypeZSet:
		return [][]string{{"ZADD", key, "XX", change.Value, first}}
	case inventory.TypeSet:
		if change.Value == first {
			return [][]string{{"SADD", key, first}}
		}
		// Adding first keeps a set of one from vanishing with its expiry.
		return [][]string{{"SADD", key, change.Value}, {"SREM", key, first}}
	}
	return nil
}

func removing(change providers.Edit) [][]string {
	key, first := change.Key.Name, change.Row[0].Text
	switch change.Type {
	case inventory.TypeString, inventory.TypeJSON:
		return [][]string{{"DEL", key}}
	case inventory.TypeHash, inventory.TypeSet, inventory.TypeZSet, inventory.TypeStream:
		return [][]string{{link.Types[change.Type].Remove, key, first}}
	case inventory.TypeList:
		// Redis removes by value only, which could hit an equal element elsewhere.
		mark := "removed-" + rand.Text()
		return [][]string{{"LSET", key, first, mark}, {"LREM", key, "1", mark}}
	}
	return nil
}

func adding(change providers.Edit) [][]string {
	key := change.Key.Name
	switch change.Type {
	case inventory.TypeString:
		return [][]string{{"SET", key, change.Value, "NX"}}
	case inventory.TypeJSON:
		return [][]string{{"JSON.SET", key, "$", change.Value, "NX"}}
	case inventory.TypeHash:
		return [][]string{{"HSETNX", key, change.Name, change.Value}}
	case inventory.TypeList:
		if change.Kind == providers.EditAdd {
			return [][]string{{"RPUSHX", key, change.Value}}
		}
		return [][]string{{"RPUSH", key, change.Value}}
	case inventory.TypeSet:
		return [][]string{{"SADD", key, change.Value}}
	case inventory.TypeZSet:
		return [][]string{{"ZADD", key, "NX", change.Value, change.Name}}
	case inventory.TypeStream:
		if change.Kind == providers.EditAdd {
			return [][]string{{"XADD", key, "NOMKSTREAM", "*", change.Name, change.Value}}
		}
		return [][]string{{"XADD", key, "*", change.Name, change.Value}}
	}
	return nil
}

package command

import (
	"slices"
	"strings"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

// Call is one parsed command. It is the Native form of a Redis statement.
type Call struct {
	// Args are the words that are sent, the command's name among them.
	Args []string
	// Name is in upper case, with its subcommand: "CONFIG SET".
	Name string
	// Class takes the options into account: SORT without STORE is a Read.
	Class Class
	// Waits is true if the server may hold the reply back until data arrives.
	Waits bool
	// Keys are in the order of the arguments. A name may occur more than once.
	Keys []Key
	// OtherDatabase is where MOVE or COPY ... DB puts its key, and "" otherwise.
	OtherDatabase string

	spec *spec
	// surplus is the position of a word that the command cannot take, or 0.
	surplus int
	// comment is the position of a bare word that starts with #, or 0.
	comment int
	// secretCode means that it carries or runs code, which may be given a password.
	secretCode bool
}

// Key is one key that a call names.
type Key struct {
	Name string
	Use  Use
	// Type is what the command works on or makes, and "" for any type.
	Type inventory.ValueType
	// Members, if there are any, are the only hash fields or members of a set or
	// sorted set that the call can add, change or lose.
	Members []string
	// Values are the new text of the key, or of each of Members, where the call
	// spells it out.
	Values []string
	// Index is the position in a list that Values[0] goes to, or "".
	Index string

	at int
}

// Of returns the call of a statement that a [Dialect] parsed, and nil for any other.
func Of(statement providers.Statement) *Call {
	if native, ok := statement.Native.(interface{ self() *Call }); ok {
		return native.self()
	}
	return nil
}

// self lets [Of] see through a type that embeds a Call.
func (c *Call) self() *Call { return c }

// Verb implements [providers.Native].
func (c *Call) Verb() string { return texts.Name(texts.Shorten(c.safeName(), 40)) }

// WellFormed reports whether the command is known and has a number of arguments that it takes.
func (c *Call) WellFormed() bool { return c.spec != nil && c.spec.takes(len(c.Args)) && c.surplus == 0 }

// Option returns the argument at a position as the server compares options: in
// any case, and only up to a NUL. It returns "" past the end.
func (c *Call) Option(at int) string {
	if at >= len(c.Args) {
		return ""
	}
	const longerThanAny = 32
	word, _, _ := strings.Cut(texts.Head(c.Args[at], longerThanAny), "\x00")
	return upper(word)
}

// Find returns the first position, from the given one on, of any of the options, or 0.
func (c *Call) Find(from int, options ...string) int {
	for at := from; at < len(c.Args); at++ {
		if slices.Contains(options, c.Option(at)) {
			return at
		}
	}
	return 0
}

func newCall(commands table, args []string) *Call {
	call := &Call{Args: args, Class: Unknown}
	call.Name, call.spec = commands.find(args)
	if isSQL(args) {
		call.spec = nil
	}
	if call.spec == nil {
		return call
	}
	call.Class, call.Waits = call.spec.class, call.spec.waits
	call.secretCode = call.holdsSecretCode()
	for _, keys := range call.spec.keySpecs {
		first, last := keys.span(args)
		for at := first; at <= last; at += keys.step {
			call.addKey(at, keys.use)
		}
	}
	if call.spec.takes(len(args)) {
		call.readOptions()
	}
	writes := slices.ContainsFunc(call.Keys, func(key Key) bool { return key.Use != Reads })
	if call.Class == Write && len(call.Keys) > 0 && !writes {
		call.Class = Read
	}
	return call
}

func (c *Call) addKey(at int, use Use) {
	c.Keys = append(c.Keys, Key{Name: c.Args[at], Use: use, Type: c.spec.valueType, at: at})
}

// isSQL recognises the statements that people and models bring from SQL. SELECT
// needs it most, being a Redis command too.
func isSQL(args []string) bool {
	if len(args) < 2 || len(args[0]) > len("TRUNCATE") {
		return false
	}
	switch upper(args[0]) {
	case "SELECT":
		return slices.ContainsFunc(args[1:], func(word string) bool { return strings.Trim(word, "-0123456789") != "" })
	case "DELETE":
		return strings.EqualFold(args[1], "FROM")
	case "INSERT", "UPDATE", "CREATE", "DROP", "ALTER", "TRUNCATE", "SHOW", "WITH":
		return true
	}
	return false
}

var flushes = map[string]providers.Flush{"FLUSHDB": providers.FlushDatabase, "FLUSHALL": providers.FlushServer}

// statement returns the call as the gate sees it, with text as its written form.
func (c *Call) statement(text string) providers.Statement {
	statement := providers.Statement{Text: text, Redacted: c.redact(text), Native: c}
	for _, key := range c.Keys {
		if key.Use == Reads {
			statement.Reads = append(statement.Reads, key.Name)
		} else {
			statement.Writes = append(statement.Writes, key.Name)
		}
	}
	statement.Reads, statement.Writes = distinct(statement.Reads), distinct(statement.Writes)

	switch c.Class {
	case Read, Session, Feed:
		statement.ReadOnly, statement.Risk = true, providers.Safe
		if c.Name == "EXEC" { // Each queued command has passed the gate, and only now takes effect.
			statement.ReadOnly, statement.Unbounded = false, true
		}
	case Stall:
		statement.ReadOnly = true
	case Write:
		if c.loss() == Adds {
			statement.Risk = providers.Safe
		} else if !c.Waits { // What waits takes data that is not there yet.
			statement.Risk = providers.IfPresent
		}
	case Script:
		// It still asks, since it holds the server for as long as it runs.
		statement.ReadOnly = c.readOnlyScript()
		statement.Unbounded, statement.Wipes = !statement.ReadOnly, !statement.ReadOnly
	case Sweep, Wipe, Unknown:
		statement.Unbounded, statement.Wipes = true, c.Class != Unknown
	case Admin:
		statement.Wipes = c.stopsUnsaved()
	}
	if len(c.Args) == 1 || (len(c.Args) == 2 && (c.Option(1) == "SYNC" || c.Option(1) == "ASYNC")) {
		statement.Flush = flushes[c.Name]
	}
	if why := c.why(); why != "" {
		statement.Why = c.Verb() + " " + why + "."
	}
	return statement
}

// stopsUnsaved reports whether the call may end the server with data that is only in its memory.
func (c *Call) stopsUnsaved() bool {
	return c.Name == "SHUTDOWN" && c.Find(1, "SAVE", "ABORT") == 0
}

// Stores reports whether the call puts new data in a key, as opposed to removing or moving what is there.
func (c *Call) Stores() bool {
	at := slices.IndexFunc(c.Keys, func(key Key) bool { return key.Use != Reads })
	return c.Class == Write && c.WellFormed() && at >= 0 && (c.Name == "XADD" || c.Keys[at].Use.Stores())
}

// loss returns the use that matters most to the gate, which is Adds if none can lose data.
func (c *Call) loss() Use {
	for _, key := range slices.Backward(c.Keys) {
		if key.Use.Loses() {
			return key.Use
		}
	}
	return Adds
}

func (c *Call) why() string {
	switch c.Name {
	case "EXEC":
		return "runs the queued commands"
	case "FLUSHDB":
		return "removes every key of this database"
	case "FLUSHALL":
		return "removes every key of every database on this server"
	case "SWAPDB":
		return "exchanges all keys of two databases"
	case "SHUTDOWN":
		if c.stopsUnsaved() {
			return "stops the server, which loses any data that it has not saved"
		}
	case "EVAL_RO", "EVALSHA_RO", "FCALL_RO":
		return classReasons[Stall]
	case "PUBLISH", "SPUBLISH":
		return "sends a message to every subscriber of the channel"
	case "MIGRATE":
		return "sends keys to another server, and may remove them here and replace them there"
	case "RENAME":
		return "takes a key from its name and replaces any key that has the new name"
	case "XADD":
		if c.loss() == Takes {
			return "trims the stream as it adds"
		}
	case "XREADGROUP", "XACK", "XCLAIM", "XAUTOCLAIM", "XNACK", "XGROUP SETID":
		return "changes which entries a consumer group will be given"
	}
	if c.Class == Write {
		return useReasons[c.loss()]
	}
	return classReasons[c.Class]
}

var useReasons = map[Use]string{
	Adds:       "only adds data",
	Changes:    "changes what is stored",
	Takes:      "removes part of what a key holds",
	Expires:    "changes when data expires",
	Overwrites: "replaces all that a key holds",
	Deletes:    "removes keys",
	Moves:      "takes a key from where it is",
}

var classReasons = map[Class]string{
	Stall:   "keeps the server from answering anyone else until it is done",
	Script:  "runs a script, whose effect cannot be known beforehand",
	Admin:   "changes the server itself",
	Sweep:   "can change or remove keys that it does not name",
	Wipe:    "replaces all data of this server with that of another",
	Unknown: "is not a command that Keyplan knows to be safe",
}

// distinct drops repeats in place and keeps the order.
func distinct(names []string) []string {
	if len(names) < 2 {
		return names
	}
	seen := make(map[string]bool, len(names))
	return slices.DeleteFunc(names, func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}

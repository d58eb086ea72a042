package command

import (
	"slices"
	"strings"

	"keyplan/providers/inventory"
)

// readOptions refines the table's verdict by the arguments, of which there are
// as many as the arity asks. An option makes a call safer only where it stands in
// a place at which the server reads it as that option.
func (c *Call) readOptions() {
	switch c.spec.valueType {
	case inventory.TypeString, inventory.TypeJSON:
		c.readValueOptions()
	case "":
		c.readGeneralOptions()
	default:
		c.readCollectionOptions()
	}
}

func (c *Call) readValueOptions() {
	switch c.Name {
	case "SET":
		c.Keys[0].Values = c.Args[2:3]
		c.readSetOptions(3)
	case "GETSET", "SETEX", "PSETEX":
		c.Keys[0].Values = c.Args[len(c.Args)-1:]
	case "MSET", "MSETNX":
		c.readKeyValues()
		c.needGroups(1, 2)
	case "MSETEX":
		c.readKeyValues()
		c.readSetOptions(2 + 2*len(c.Keys))
	case "GETEX":
		c.useIf(len(c.Args) == 2, Reads)
	case "BITFIELD":
		c.useIf(c.Find(2, "SET", "INCRBY") == 0, Reads)
	case "JSON.SET":
		c.useIf(len(c.Args) == 5 && c.Option(4) == "NX", Adds)
	}
}

func (c *Call) readCollectionOptions() {
	switch c.Name {
	case "HSET", "HMSET":
		c.readMembers(2, 2, 0, 1)
	case "HDEL", "SADD", "SREM", "ZREM":
		c.Keys[0].Members = c.Args[2:]
	case "HINCRBY", "HINCRBYFLOAT", "HSETNX":
		c.Keys[0].Members = c.Args[2:3]
	case "ZINCRBY":
		c.Keys[0].Members = c.Args[3:]
	case "SMOVE":
		c.Keys[0].Members, c.Keys[1].Members = c.Args[3:], c.Args[3:]
	case "HEXPIRE", "HEXPIREAT", "HPEXPIRE", "HPEXPIREAT", "HPERSIST", "HGETDEL", "HGETEX", "HSETEX":
		c.readFields()
	case "ZADD", "GEOADD":
		c.readScored()
	case "LSET":
		c.Keys[0].Index, c.Keys[0].Values = c.Args[2], c.Args[3:]

	case "XADD":
		c.readStreamAdd()
	case "XREAD", "XREADGROUP":
		c.readStreams()
	case "GEORADIUS":
		c.readStore(6)
	case "GEORADIUSBYMEMBER":
		c.readStore(5)
	}
}

func (c *Call) readGeneralOptions() {
	switch c.Name {
	case "SORT":
		c.readStore(2, "BY", "GET")
	case "RESTORE", "RESTORE-ASKING":
		c.useIf(c.Find(4, "REPLACE") > 0, Overwrites)
	case "COPY":
		c.readCopy()
	case "MOVE":
		c.OtherDatabase = c.Args[2]
	case "MIGRATE":
		c.readMigrate()

	case "ACL LOG":
		if c.Option(2) == "RESET" {
			c.Class = Admin
		}
	case "REPLICAOF", "SLAVEOF":
		if c.Option(1) == "NO" && c.Option(2) == "ONE" {
			c.Class = Admin
		}
	}
}

// useIf gives every key the use if the condition holds.
func (c *Call) useIf(condition bool, use Use) {
	for i := 0; condition && i < len(c.Keys); i++ {
		c.Keys[i].Use = use
	}
}

// needGroups notes a surplus unless the arguments from a position on come in whole groups.
func (c *Call) needGroups(from, size int) {
	if over := (len(c.Args) - from) % size; over > 0 {
		c.surplus = len(c.Args) - over
	}
}

func (c *Call) readKeyValues() {
	for i, key := range c.Keys {
		c.Keys[i].Values = c.Args[key.at+1 : min(key.at+2, len(c.Args))]
	}
}

func (c *Call) readSetOptions(from int) {
	onlyNew := false
	for at := from; at < len(c.Args); at++ {
		switch c.Option(at) {
		case "NX":
			onlyNew = true
		case "XX", "GET", "KEEPTTL":
		case "EX", "PX", "EXAT", "PXAT", "IFEQ", "IFNE", "IFDEQ", "IFDNE":
			at++
		default:
			c.surplus = at
			return
		}
	}
	c.useIf(onlyNew, Creates)
}

// readMembers reads groups of the given size, which have the member and its new
// value at the given offsets. A negative offset says that no value is spelled out.
func (c *Call) readMembers(from, size, member, value int) {
	c.needGroups(from, size)
	key := &c.Keys[0]
	for group := range slices.Chunk(c.Args[from:], size) {
		if len(group) < size {
			break
		}
		key.Members = append(key.Members, group[member])
		if value >= 0 {
			key.Values = append(key.Values, group[value])
		}
	}
}

// readFields reads "FIELDS count field ...". Redis 8 also takes options after the
// fields; they count as fields here, which can only make the gate ask more.
func (c *Call) readFields() {
	at := c.Find(2, "FIELDS")
	if at == 0 || at+2 >= len(c.Args) {
		return
	}
	c.Keys[0].Members = c.Args[at+2:]
	switch c.Name {
	case "HGETEX":
		c.useIf(at == 2 && c.Find(at+2, "EX", "PX", "EXAT", "PXAT", "PERSIST") == 0, Reads)
	case "HSETEX":
		onlyNew := c.Find(2, "FNX", "NX")
		c.useIf(onlyNew > 0 && onlyNew < at, Adds)
		c.Keys[0].Members = nil
		c.readMembers(at+2, 2, 0, 1)
		c.surplus = 0
	}
}

func (c *Call) readScored() {
	at, increments := 2, false
	for ; slices.Contains([]string{"NX", "XX", "GT", "LT", "CH", "INCR"}, c.Option(at)); at++ {
		c.useIf(c.Option(at) == "NX", Adds)
		increments = increments || c.Option(at) == "INCR"
	}
	switch {
	case c.Name == "GEOADD":
		c.readMembers(at, 3, 2, -1)
	case increments:
		c.readMembers(at, 2, 1, -1)
	default:
		c.readMembers(at, 2, 1, 0)
	}
}

// readStreamAdd finds XADD harmless if it reaches the id past harmless options alone.
func (c *Call) readStreamAdd() {
	for at := 2; at < len(c.Args); at++ {
		switch option := c.Option(at); option {
		case "NOMKSTREAM", "KEEPREF", "DELREF", "ACKED":
		case "IDMPAUTO":
			at++
		case "IDMP":
			at += 2
		default:
			if option != "" && strings.Trim(option, "0123456789-*") == "" {
				c.useIf(true, Adds)
				c.needGroups(at+1, 2)
			}
			return
		}
	}
}

func (c *Call) readStreams() {
	use := Reads
	if c.Name == "XREADGROUP" {
		use = Changes
	}
	for at := 1; at < len(c.Args); at++ {
		switch c.Option(at) {
		case "GROUP":
			at += 2
		case "BLOCK":
			c.Waits = true
		case "STREAMS":
			c.needGroups(at+1, 2)
			for i := range (len(c.Args) - at - 1) / 2 {
				c.addKey(at+1+i, use)
			}
			return
		}
	}
}

// readStore finds the destination among the options. The server takes the last,
// and skipped are the options that are followed by free text.
func (c *Call) readStore(from int, skipped ...string) {
	destination := 0
	for at := from; at < len(c.Args)-1; at++ {
		if option := c.Option(at); option == "STORE" || option == "STOREDIST" {
			at++
			destination = at
		} else if slices.Contains(skipped, option) {
			at++
		}
	}
	if destination > 0 {
		c.addKey(destination, Overwrites)
	}
}

func (c *Call) readCopy() {
	for at := 3; at < len(c.Args); at++ {
		if c.Option(at) == "REPLACE" {
			c.Keys[1].Use = Overwrites
		} else if c.Option(at) == "DB" && at+1 < len(c.Args) {
			at++
			c.OtherDatabase = c.Args[at]
		}
	}
}

func (c *Call) readMigrate() {
	for at := 6; at < len(c.Args); at++ {
		switch c.Option(at) {
		case "AUTH":
			at++
		case "AUTH2":
			at += 2
		case "KEYS":
			c.Keys = nil
			for at++; at < len(c.Args); at++ {
				c.addKey(at, Moves)
			}
		}
	}
}

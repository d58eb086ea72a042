package link

import "keyplan/providers/inventory"

// Type is how commands work on one core type.
type Type struct {
	// Length counts its bytes or elements, and Add stores them.
	Length, Add string
	// Remove takes elements out by name, where it has such a command.
	Remove string
	// Width is the strings that one element takes in a reply, and 0 for a string.
	Width int
}

// Types has the core types. It never changes.
var Types = map[inventory.ValueType]Type{
	inventory.TypeString: {"STRLEN", "SET", "", 0},
	inventory.TypeHash:   {"HLEN", "HSET", "HDEL", 2},
	inventory.TypeList:   {"LLEN", "RPUSH", "", 1},
	inventory.TypeSet:    {"SCARD", "SADD", "SREM", 1},
	inventory.TypeZSet:   {"ZCARD", "ZADD", "ZREM", 2},
	inventory.TypeStream: {"XLEN", "XADD", "XDEL", 1},
}

// jsonTypeName is what TYPE answers for a JSON key.
const jsonTypeName = "ReJSON-RL"

// TypeOf returns the value type that a TYPE reply names, and "" for a missing key
// or a refusal.
func TypeOf(reply Reply) inventory.ValueType {
	switch {
	case reply.Kind == Error || reply.Text == "none":
		return ""
	case reply.Text == jsonTypeName:
		return inventory.TypeJSON
	}
	return inventory.ValueType(reply.Text)
}

// TypeName returns the server's own name for a value type.
func TypeName(t inventory.ValueType) string {
	if t == inventory.TypeJSON {
		return jsonTypeName
	}
	return string(t)
}

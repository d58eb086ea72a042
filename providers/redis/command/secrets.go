package command

import (
	"slices"

	"keyplan/internal/texts"
)

// secretArgs tells of each argument whether it is, or may be, a secret: a password for
// the server, or a value that is stored under a name such as api_token.
func (c *Call) secretArgs() []bool {
	secret := make([]bool, len(c.Args))
	for at := 1; at < len(c.Args); at++ {
		secret[at] = c.isPassword(at) || (c.Class == Write && texts.HoldsSecret(c.Args[at]))
	}
	if c.Class != Write && c.Class != Read {
		return secret
	}
	for i, key := range c.Keys {
		secret[key.at] = false
		end := len(c.Args)
		if i+1 < len(c.Keys) {
			end = c.Keys[i+1].at
		}
		for _, at := range c.secretValues(key, end) {
			secret[at] = true
		}
	}
	return secret
}

// secretValues returns the positions, between a key and end, of the values that the name
// of the key, or of their field or JSON path, shows to be secrets.
func (c *Call) secretValues(key Key, end int) (positions []int) {
	first := key.at + 2
	switch c.Name {
	case "HSET", "HMSET", "HSETNX", "HSETEX", "XADD":
		all := texts.IsSecretName(key.Name)
		// Options come first, so the pairs are counted from the end.
		for at := end - 1; at >= first; at -= 2 {
			if all || texts.IsSecretName(c.Args[at-1]) {
				positions = append(positions, at)
			}
		}
		return positions
	case "JSON.SET", "JSON.MSET", "JSON.MERGE", "JSON.ARRAPPEND", "JSON.ARRINSERT", "JSON.STRAPPEND":
		if first < end && texts.IsSecretName(c.Args[first-1]) {
			return c.valuesBetween(first, end)
		}
		first = max(key.at+1, min(first, end-1)) // JSON.STRAPPEND needs no path.
	case "SET", "SETNX", "GETSET", "APPEND", "MSET", "MSETNX", "MSETEX", "DELIFEQ", "LPUSH", "LPUSHX", "RPUSH", "RPUSHX",
		"LPOS", "SADD", "SREM", "SMOVE", "SISMEMBER", "SMISMEMBER", "ZADD", "ZREM", "ZSCORE":
		first = key.at + 1
	case "SETEX", "PSETEX", "SETRANGE", "DELEX", "RESTORE", "LSET", "LREM", "LINSERT", "ZINCRBY":
	default:
		return nil
	}
	if !texts.IsSecretName(key.Name) {
		return nil
	}
	return c.valuesBetween(first, end)
}

// valuesBetween returns the positions from first up to end, but for those of SET's options.
func (c *Call) valuesBetween(first, end int) (positions []int) {
	for at := first; at < end; at++ {
		switch option := c.Option(at); {
		case at > first && slices.Contains([]string{"EX", "PX", "EXAT", "PXAT"}, option):
			at++
		case at == first || !slices.Contains([]string{"NX", "XX", "GET", "KEEPTTL", "IFEQ", "IFNE"}, option):
			positions = append(positions, at)
		}
	}
	return positions
}

package libredb

import (
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/libredb/store"
)

func (d dialect) Compose(intent providers.Intent) (string, error) {
	if why := unsupported(intent); why != "" {
		return "", providers.Errorf(providers.CodeUnsupported, "%s", why)
	}
	c := command{key: intent.Key}
	switch intent.Op {
	case providers.OpScan:
		c = d.scan(intent.Prefix)
	case providers.OpKeyRange:
		c = d.keyRange(intent.From, intent.To)
	case providers.OpSet:
		c.verb, c.value = verbPut, intent.Values[0]
	case providers.OpDelete:
		c.verb = verbDelete
	default:
		c.verb = verbGet
	}
	if c.writes() && store.Reserved(c.key) {
		return "", providers.Errorf(providers.CodeUnsupported, reservedMessage)
	}
	return c.String(), nil
}

// keyRange makes any bounds half-open: the next key after k is k and a NUL.
func (d dialect) keyRange(from, to providers.Bound) command {
	c := command{verbRange, from.Value, to.Value}
	if from.Value != "" && from.Exclusive {
		c.key += "\x00"
	}
	if to.Value == "" {
		c.value = d.pastLastKey()
	} else if !to.Exclusive {
		c.value += "\x00"
	}
	return c
}

// unsupported returns why no verb does what the intent says, or "" if one does.
func unsupported(intent providers.Intent) string {
	const (
		noExpiry   = "LibreDB keys never expire."
		oneAtATime = "A LibreDB command takes one key. Write a line for each and use Run All."
	)
	switch op := intent.Op; op {
	case providers.OpScan, providers.OpKeyRange:
		switch {
		case intent.Suffix != "":
			return "LibreDB finds keys only by how they start. Read the whole prefix, or filter the keys in the explorer."
		case intent.Type != "" && intent.Type != inventory.TypeString:
			return "Every LibreDB value is a string, so there are no keys of another type."
		}
	case providers.OpRead, providers.OpExists, providers.OpSet, providers.OpDelete:
		switch {
		case len(intent.Others) > 0:
			return oneAtATime
		case intent.TTL != 0:
			return noExpiry + " Store the value without a time limit."
		case op == providers.OpSet && len(intent.Values) != 1:
			return "put stores one value. Say which."
		}
	case providers.OpCountKeys:
		return "LibreDB has no command that counts. The explorer shows the count of each prefix, and so does the result of listing it."
	case providers.OpTTL, providers.OpExpire, providers.OpPersist:
		return noExpiry
	case providers.OpRename, providers.OpCopy:
		return "LibreDB cannot rename or copy in one command. Read the value and put it under the new key."
	case providers.OpType, providers.OpLength, providers.OpMemory:
		return "Every LibreDB value is a string, and no command measures one. Open the key in the explorer to see its size."
	default:
		return "LibreDB reads and stores whole values by key, and cannot filter, compute or change a part of one. Read the value, or put the whole new value."
	}
	return ""
}

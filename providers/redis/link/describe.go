package link

import (
	"context"
	"strconv"
	"strings"

	"keyplan/providers"
	"keyplan/providers/inventory"
)

// Detail is how much is learned of a key.
type Detail int

// WithSizes adds the length of the value, at a cost that does not grow with it.
const (
	TypeAndTTL Detail = iota
	WithSizes
)

// Len is the number of commands that describe one key.
func (d Detail) Len() int { return 2 + int(d)*len(Types) }

// Append adds the commands that describe a key, for use in a larger pipeline.
func (d Detail) Append(commands []Command, name string) []Command {
	commands = append(commands, Keyed("TYPE", name), Keyed("PTTL", name))
	if d == WithSizes {
		// The type is not known in time to choose, so all are asked and the wrong ones are refused.
		for _, t := range Types {
			commands = append(commands, Keyed(t.Length, name))
		}
	}
	return commands
}

// Parse reads the replies to [Detail.Append], which start at replies[0]. It fails
// if the server would not tell the key's type.
func (d Detail) Parse(name string, replies []Reply) (inventory.KeyInfo, error) {
	info := inventory.KeyInfo{Key: inventory.Key{Name: name, Type: TypeOf(replies[0])}, Size: providers.Unknown}
	info.Exists = info.Type != ""
	if !info.Exists {
		return info, replies[0].Err()
	}
	if ttl := replies[1]; ttl.Kind == Integer && ttl.Int() >= 0 {
		info.TTLMillis = max(1, ttl.Int())
	}
	for _, size := range replies[2:d.Len()] {
		if size.Kind == Integer {
			info.Size = max(info.Size, size.Int())
		}
	}
	return info, nil
}

// Describe tells of each name, in order, in one round trip.
func (l *Link) Describe(ctx context.Context, db int, names []string, detail Detail) ([]inventory.KeyInfo, error) {
	commands := make([]Command, 0, len(names)*detail.Len())
	for _, name := range names {
		commands = detail.Append(commands, name)
	}
	replies, err := l.Read(ctx, db, commands...)
	infos := make([]inventory.KeyInfo, len(names))
	for i := 0; i < len(names) && err == nil; i++ {
		infos[i], err = detail.Parse(names[i], replies[i*detail.Len():])
	}
	if err != nil {
		return nil, err
	}
	return infos, nil
}

// MemoryUsage asks for the server's estimate of a key's size, from a sample of its elements.
func MemoryUsage(name string, options ...string) Command {
	return Command{Args: append(append(make([]string, 0, 3+len(options)), "MEMORY", "USAGE", name), options...), KeyAt: 2}
}

// OnFields returns a command that asks about the expiry of some fields of a hash.
func OnFields(verb, key string, fields []string) Command {
	return Keyed(append([]string{verb, key, "FIELDS", strconv.Itoa(len(fields))}, fields...)...)
}

// ExpireField returns the command that makes a hash field expire at a time in Unix milliseconds.
func ExpireField(key, field string, at int64) Command {
	return Keyed("HPEXPIREAT", key, strconv.FormatInt(at, 10), "FIELDS", "1", field)
}

// KeyspaceSizes reads INFO's lines of the form db0:keys=12,expires=0.
func KeyspaceSizes(info map[string]string) map[int]int64 {
	sizes := map[int]int64{}
	for name, value := range info {
		digits, _, _ := strings.Cut(strings.TrimPrefix(value, "keys="), ",")
		db, notDB := strconv.Atoi(strings.TrimPrefix(name, "db"))
		if keys, err := strconv.ParseInt(digits, 10, 64); notDB == nil && err == nil {
			sizes[db] = keys
		}
	}
	return sizes
}

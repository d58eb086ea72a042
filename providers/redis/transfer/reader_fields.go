package transfer

import (
	"context"
	"errors"
	"slices"
	"time"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/link"
)

// The expiry of a hash's fields can be asked only by their names. So the names are listed first,
// and their expiries are read together with the content. Only a field that was added in between is
// asked about afterwards.

// unasked stands in the ExpiresAt of a field until that is known.
const unasked = -1

func isUnasked(item providers.Item) bool { return item.ExpiresAt == unasked }

// fieldExpiryVerb is "" where fields cannot expire. Dragonfly tells only the seconds that are left.
func (r *Reader) fieldExpiryVerb() string {
	switch {
	case r.link.Has("HPEXPIRETIME"):
		return "HPEXPIRETIME"
	case r.link.Has("HTTL"):
		return "HTTL"
	}
	return ""
}

func (r *Reader) listFields(ctx context.Context, keys []source) error {
	if r.fieldExpiryVerb() == "" {
		return nil
	}
	var hashes []*source
	var commands []link.Command
	for i := range keys {
		if keys[i].Type == inventory.TypeHash {
			hashes, commands = append(hashes, &keys[i]), append(commands, link.Keyed("HKEYS", keys[i].Name))
		}
	}
	replies, err := r.conn.Do(ctx, commands...)
	for i, reply := range replies {
		hashes[i].fields = reply.Strings()
	}
	return err
}

// takeFieldExpiries marks every field of a hash as unasked, but for key.fields, which times answers.
func (r *Reader) takeFieldExpiries(key *source, times link.Reply) error {
	if key.Type != inventory.TypeHash || r.fieldExpiryVerb() == "" {
		return nil
	}
	for i := range key.Items {
		key.Items[i].ExpiresAt = unasked
	}
	return r.setFieldExpiries(key, times)
}

func (r *Reader) setFieldExpiries(key *source, times link.Reply) error {
	if len(key.fields) == 0 {
		return nil
	}
	if err := refusal(key.Name, times); err != nil {
		return err
	}
	told := make(map[string]int64, len(key.fields))
	for i, reply := range times.Items[:min(len(times.Items), len(key.fields))] {
		at := reply.Int()
		if at >= 0 && r.fieldExpiryVerb() == "HTTL" {
			at = time.Now().Add(time.Duration(at) * time.Second).UnixMilli()
		}
		if at != missing {
			told[key.fields[i]] = max(0, at)
		}
	}
	for i, item := range key.Items {
		if at, ok := told[item.Name]; ok {
			key.Items[i].ExpiresAt = at
		}
	}
	return nil
}

// completeFieldExpiries asks about the unasked fields. Those that have gone stay unasked, and their
// keys are returned.
func (r *Reader) completeFieldExpiries(ctx context.Context, keys []source) (short []*source, err error) {
	var asked []*source
	var commands []link.Command
	for i := range keys {
		key := &keys[i]
		key.fields = nil
		for _, item := range key.Items {
			if isUnasked(item) {
				key.fields = append(key.fields, item.Name)
			}
		}
		if key.Type != "" && key.fields != nil {
			asked, commands = append(asked, key), append(commands, link.OnFields(r.fieldExpiryVerb(), key.Name, key.fields))
		}
	}
	replies, err := r.conn.Do(ctx, commands...)
	for i, reply := range replies {
		key := asked[i]
		if err := r.setFieldExpiries(key, reply); err != nil && !errors.Is(err, errChanged) {
			return nil, err
		}
		if slices.ContainsFunc(key.Items, isUnasked) {
			short = append(short, key)
		}
	}
	return short, err
}

package providers

import (
	"strconv"

	"github.com/cespare/xxhash/v2"

	"keyplan/providers/inventory"
)

// Fingerprint identifies what a key holds without holding it. It depends on the content
// alone, not on the server's encoding or on how the key was cut into parts. The zero
// value stands for a key that does not exist. Journals store it, so its sums are fixed.
type Fingerprint struct {
	Sum uint64
	// ExpiresAt is in Unix milliseconds, or 0 for never.
	ExpiresAt int64
}

// expiryTolerance is in milliseconds. Before Redis 7, an expiry is worked out from the time left.
const expiryTolerance = 1000

// Exists reports whether the key exists.
func (f Fingerprint) Exists() bool { return f.Sum != 0 }

// Equal reports whether two keys hold the same and expire together.
func (f Fingerprint) Equal(other Fingerprint) bool {
	drift := f.ExpiresAt - other.ExpiresAt
	return f.Sum == other.Sum && max(drift, -drift) < expiryTolerance
}

// At returns the key as it would be at a time in Unix milliseconds, if nobody wrote it.
func (f Fingerprint) At(now int64) Fingerprint {
	if f.ExpiresAt != 0 && f.ExpiresAt <= now {
		return Fingerprint{}
	}
	return f
}

// Add takes in the next part of the key. A record without a type adds nothing.
func (f *Fingerprint) Add(record *Record) {
	if record.Type == "" {
		return
	}
	if !record.Continues {
		*f = Fingerprint{Sum: chain(chain(1, string(record.Type)), content(record)), ExpiresAt: record.ExpiresAt}
	}
	for i := range record.Items {
		if record.Type == inventory.TypeList || record.Type == inventory.TypeStream {
			f.Sum = itemSum(f.Sum, record.Type, &record.Items[i])
		} else {
			f.Sum += itemSum(1, record.Type, &record.Items[i]) // a sum, as their order means nothing
		}
	}
	if record.Stream != nil {
		f.Sum += stateSum(record.Stream)
	}
}

// content returns a record's value, less the RDB version and checksum that end a module's DUMP.
func content(record *Record) string {
	const trailerBytes = 10
	if record.Type == inventory.TypeString || record.Type == inventory.TypeJSON {
		return record.Value
	}
	return record.Value[:max(0, len(record.Value)-trailerBytes)] // a collection has none
}

func chain(sum uint64, text string) uint64 {
	const oddMultiplier = 0x9e3779b97f4a7c15
	sum = (sum ^ xxhash.Sum64String(text)) * oddMultiplier
	return sum ^ sum>>32
}

func itemSum(sum uint64, valueType inventory.ValueType, item *Item) uint64 {
	value := item.Value
	if valueType == inventory.TypeZSet {
		// Servers spell a score in several ways.
		score, _ := strconv.ParseFloat(value, 64)
		value = strconv.FormatFloat(score+0, 'x', -1, 64)
	}
	sum = chain(chain(sum, item.Name), value)
	for _, field := range item.Fields {
		sum = chain(sum, field)
	}
	return sum + uint64(item.ExpiresAt)
}

// stateSum leaves out the times of delivery, which a server tells only as an age, the counters
// that only some servers keep, and idempotent ids, which lapse by themselves.
func stateSum(state *StreamState) uint64 {
	total := chain(1, state.LastID)
	for _, group := range state.Groups {
		sum := chain(chain(1, string(group.Name)), group.LastID)
		for _, consumer := range group.Consumers {
			total += chain(sum, string(consumer))
		}
		for _, pending := range group.Pending {
			sum = chain(chain(sum, pending.ID), string(pending.Consumer)) + uint64(pending.Deliveries)
		}
		total += sum
	}
	return total
}

package providers

import (
	"iter"
	"slices"
)

// WritesOf returns a write for each key of records, on the given condition.
func WritesOf(records Records, when Condition) Writes {
	return func(yield func(*Write, error) bool) {
		pull, stop := iter.Pull2(records)
		defer stop()
		next, err, more := pull()
		continues := func() bool { return more && err == nil && next.Continues }
		for more && err == nil {
			write := &Write{Record: *next, When: when}
			write.Items = slices.Clone(next.Items)
			write.Result.Add(next)
			advance := func() {
				write.Result.Add(next)
				next, err, more = pull()
			}
			next, err, more = pull()
			if continues() {
				write.Rest = func(yield func(*Record, error) bool) {
					for ; continues(); advance() {
						if !yield(next, nil) {
							return
						}
					}
					if err != nil {
						yield(nil, err)
					}
				}
			}
			// After a fault, the key may lack parts.
			if err == nil && !yield(write, nil) {
				return
			}
			for continues() {
				advance()
			}
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

package store

import (
	"github.com/dustin/go-humanize"

	"keyplan/providers"
)

// smallAllocation is a size that is taken without asking the system about it.
const smallAllocation = 4 << 20

// checkMemory refuses an allocation that the machine cannot back, since Go ends the
// program when one fails.
func checkMemory(size int64) error {
	if size <= smallAllocation {
		return nil
	}
	if spare := spareMemory(); uint64(size) > spare/10*8 {
		return providers.Errorf(providers.CodeTooLarge,
			"This needs another %s of memory, and only %s is available: Keyplan holds every key of the file in memory. Close other programs, or use a larger machine.",
			humanize.IBytes(uint64(size)+uint64(size)/4), humanize.IBytes(spare))
	}
	return nil
}

//go:build !linux

package store

import (
	"cmp"
	"math"

	"github.com/pbnjay/memory"
)

// spareMemory is all that the machine has, as these systems page out to make room.
func spareMemory() uint64 { return min(cmp.Or(memory.TotalMemory(), math.MaxInt), math.MaxInt) }

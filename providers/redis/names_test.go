package redis

import (
	"strconv"
	"testing"
)

func TestNameSetTellsRepeatsInBoundedMemory(t *testing.T) {
	var seen nameSet
	for i := range 2*rememberedNames + 1000 {
		if !seen.add(strconv.Itoa(i)) {
			t.Fatalf("%d was taken for a repeat", i)
		}
		if back := max(0, i-rememberedNames+1); i%7 == 0 && seen.add(strconv.Itoa(back)) {
			t.Fatalf("at %d, %d was forgotten", i, back)
		}
	}
	if slots := len(seen.recent.slots) + len(seen.older.slots); slots > 3*rememberedNames {
		t.Errorf("%d slots", slots)
	}
}

package browse

import (
	"strconv"
	"testing"
)

func TestNameSetTellsRepeatsInBoundedMemory(t *testing.T) {
	var seen NameSet
	for i := range 2*rememberedNames + 1000 {
		if !seen.Add(strconv.Itoa(i)) {
			t.Fatalf("%d was taken for a repeat", i)
		}
		if back := max(0, i-rememberedNames+1); i%7 == 0 && seen.Add(strconv.Itoa(back)) {
			t.Fatalf("at %d, %d was forgotten", i, back)
		}
	}
	if held := len(seen.recent) + len(seen.older); held > 2*rememberedNames {
		t.Errorf("%d names are held", held)
	}
}

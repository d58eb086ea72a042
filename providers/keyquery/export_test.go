package keyquery

import "testing"

// LimitMemory lowers what a query may hold, until the test ends.
func LimitMemory(t *testing.T, bytes int) {
	usual := maxMemory
	maxMemory = bytes
	t.Cleanup(func() { maxMemory = usual })
}

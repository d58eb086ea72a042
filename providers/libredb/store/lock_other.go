//go:build !linux

package store

func createLock(path, contents string) error { return createExclusive(path, contents) }

package pgtest

import "syscall"

// unprivileged keeps the account of the test.
func unprivileged(string) (*syscall.SysProcAttr, error) { return nil, nil }

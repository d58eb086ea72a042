//go:build unix

package pgtest

import (
	"os"
	"syscall"
)

// nobody is the conventional id of the user and the group that own nothing.
const nobody = 65534

// unprivileged returns the account that the server runs as, and gives it path.
// PostgreSQL refuses to run as root.
func unprivileged(path string) (*syscall.SysProcAttr, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	return &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}, os.Chown(path, nobody, nobody)
}

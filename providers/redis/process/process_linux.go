package process

import (
	"os/exec"
	"syscall"
)

// dieWithParent keeps a crash from leaving the server behind.
func dieWithParent(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}

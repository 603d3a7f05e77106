package testtools

import (
	"os/exec"
	"syscall"
)

// endWithParent covers a test binary that panics or times out, and so runs no cleanup.
func endWithParent(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}

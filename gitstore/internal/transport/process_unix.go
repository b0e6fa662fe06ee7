//go:build unix

package transport

import (
	"os/exec"
	"syscall"
)

// detach gives the command a session of its own: then not even a jump host's ssh can open the terminal,
// and one signal ends them all.
func detach(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
}

// shellWords is a command that runs line with further arguments.
func shellWords(line string) []string { return []string{"/bin/sh", "-c", line + ` "$@"`, "sh"} }

//go:build !windows

package main

import (
	"io"
	"os/exec"
	"os/signal"
	"syscall"
)

// defaultEditor prefers nano, which says on the screen how to leave it.
func defaultEditor() string {
	for _, name := range []string{"nano", "editor"} {
		if _, err := exec.LookPath(name); err == nil {
			return name
		}
	}
	return "vi"
}

// shellCommand runs a command line with path as one more argument, which the shell does not interpret.
func shellCommand(line, path string) *exec.Cmd {
	return exec.Command("/bin/sh", "-c", line+` "$1"`, "sh", path)
}

func understandsColour(io.Writer) bool { return true }

// stayRunningInBackground makes a read of the terminal by a job started with & fail, rather than stop the job.
func stayRunningInBackground() { signal.Ignore(syscall.SIGTTIN) }

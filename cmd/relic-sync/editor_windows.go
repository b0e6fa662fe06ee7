package main

import (
	"cmp"
	"os"
	"os/exec"
	"syscall"
)

func defaultEditor() string { return "notepad" }

// shellCommand runs a command line with path as one more argument. cmd.exe has its own rules for quoting.
func shellCommand(line, path string) *exec.Cmd {
	command := exec.Command(cmp.Or(os.Getenv("ComSpec"), "cmd.exe"))
	command.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /s /c "` + line + ` "` + path + `""`}
	return command
}

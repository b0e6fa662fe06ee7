package main

import (
	"cmp"
	"io"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

func defaultEditor() string { return "notepad" }

// shellCommand runs a command line with path as one more argument. cmd.exe has its own rules for quoting.
func shellCommand(line, path string) *exec.Cmd {
	command := exec.Command(cmp.Or(os.Getenv("ComSpec"), "cmd.exe"))
	command.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /s /c "` + line + ` "` + path + `""`}
	return command
}

// understandsColour turns on escape sequences, which the older console has off.
func understandsColour(terminal io.Writer) bool {
	file, ok := terminal.(*os.File)
	if !ok {
		return false
	}
	var mode uint32
	handle := windows.Handle(file.Fd())
	return windows.GetConsoleMode(handle, &mode) == nil &&
		windows.SetConsoleMode(handle, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}

func stayRunningInBackground() {}

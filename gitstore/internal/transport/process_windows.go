package transport

import (
	"os/exec"
	"strings"
	"syscall"

	"golang.org/x/sys/windows"
)

func detach(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{HideWindow: true, CreationFlags: windows.CREATE_NO_WINDOW}
}

// shellWords is a command that runs line with further arguments. Git's own sh is seldom on the PATH.
func shellWords(line string) []string {
	if shell, err := exec.LookPath("sh"); err == nil {
		return []string{shell, "-c", line + ` "$@"`, "sh"}
	}
	words, err := windows.DecomposeCommandLine(strings.ReplaceAll(strings.TrimSpace(line), "'", `"`))
	if err != nil || len(words) == 0 {
		return []string{line}
	}
	return words
}

package transport

import (
	"context"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"
)

// helperTimeout limits a program that should answer at once but may be waiting on a locked keyring.
const helperTimeout = 10 * time.Second

// backgroundCommand has no terminal or window to ask questions in, and is killed when ctx ends.
func backgroundCommand(ctx context.Context, name string, arguments ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, name, arguments...)
	command.Env = append(os.Environ(), "SSH_ASKPASS_REQUIRE=never", "SSH_ASKPASS=", "GIT_ASKPASS=",
		"GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never")
	command.WaitDelay = 250 * time.Millisecond // a shared ssh connection or a credential cache outlives the command
	detach(command)
	return command
}

// run returns "" if git fails or is not installed. It ignores any repository around the working folder.
func (g userGit) run(ctx context.Context, input string, arguments ...string) string {
	ctx, cancel := context.WithTimeout(ctx, helperTimeout)
	defer cancel()
	path, err := exec.LookPath("git")
	// Without the developer tools, the git of macOS is a stub that opens an installer.
	if err != nil || runtime.GOOS == "darwin" && path == "/usr/bin/git" &&
		backgroundCommand(ctx, "/usr/bin/xcode-select", "-p").Run() != nil {
		return ""
	}
	command := backgroundCommand(ctx, path, slices.Concat(g.options, arguments)...)
	command.Env = append(command.Env, "GIT_DIR="+os.DevNull)
	command.Stdin = strings.NewReader(input)
	output, _ := command.Output()
	if command.ProcessState == nil || !command.ProcessState.Success() {
		return ""
	}
	return string(output)
}

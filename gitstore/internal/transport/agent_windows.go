package transport

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/windows"
)

// findAgent has no one socket to give; see reachAgent.
func findAgent() string { return "" }

// reachAgent matters where the PATH is Git Bash's. Its ssh cannot reach the agent of Windows, and finds one of its own
// only through SSH_AUTH_SOCK, which a service lacks. The ssh of Windows needs no help, and one that the user named gets none.
func reachAgent(ctx context.Context, ssh *exec.Cmd) {
	system, _ := windows.GetSystemDirectory()
	chooseAgent(ssh, filepath.Join(system, "OpenSSH"), func(dir, socket string) bool {
		ctx, cancel := context.WithTimeout(ctx, helperTimeout)
		defer cancel()
		list := backgroundCommand(ctx, filepath.Join(dir, "ssh-add.exe"), "-l")
		useSocket(list, socket)
		return list.Run() == nil
	})
}

// chooseAgent takes the first agent that holds keys, with the ssh that can reach it.
func chooseAgent(ssh *exec.Cmd, windowsDir string, holdsKeys func(dir, socket string) bool) {
	gitDir := filepath.Dir(ssh.Path)
	if _, err := os.Stat(filepath.Join(gitDir, "msys-2.0.dll")); err != nil || ssh.Args[0] != "ssh" {
		return
	}
	home, _ := os.UserHomeDir()
	for _, socket := range []string{os.Getenv("SSH_AUTH_SOCK"), newest(home, ".ssh/agent/s.*"), newest(os.TempDir(), "ssh-*/agent.*")} {
		if socket != "" && holdsKeys(gitDir, socket) {
			useSocket(ssh, socket)
			return
		}
	}
	if holdsKeys(windowsDir, "") {
		ssh.Path = filepath.Join(windowsDir, "ssh.exe")
		useSocket(ssh, "")
	}
}

// useSocket takes "" for the fixed pipe of Windows' agent.
func useSocket(command *exec.Cmd, socket string) {
	const variable = "SSH_AUTH_SOCK="
	command.Env = slices.DeleteFunc(command.Env, func(entry string) bool { return strings.HasPrefix(entry, variable) })
	if socket != "" {
		command.Env = append(command.Env, variable+socket)
	}
}

// newest passes over the sockets that closed terminals have left, each of which is slow to refuse.
func newest(dir, pattern string) (socket string) {
	var latest time.Time
	names, _ := fs.Glob(os.DirFS(dir), pattern)
	for _, name := range names {
		if info, err := os.Lstat(filepath.Join(dir, name)); err == nil && info.ModTime().After(latest) {
			socket, latest = filepath.ToSlash(filepath.Join(dir, name)), info.ModTime()
		}
	}
	return socket
}

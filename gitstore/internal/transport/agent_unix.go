//go:build unix

package transport

import (
	"cmp"
	"context"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/crypto/ssh/agent"
)

func reachAgent(_ context.Context, ssh *exec.Cmd) {
	if socket := findAgent(); socket != "" {
		ssh.Env = append(ssh.Env, "SSH_AUTH_SOCK="+socket)
	}
}

// findAgent returns the socket of an ssh-agent of this user's that holds keys, for a service that was started
// without SSH_AUTH_SOCK or has outlived that agent. It is "" if the variable serves, or there is none.
func findAgent() string {
	if _, err := os.Stat(os.Getenv("SSH_AUTH_SOCK")); err == nil {
		return ""
	}
	runtimeDir := cmp.Or(os.Getenv("XDG_RUNTIME_DIR"), "/run/user/"+strconv.Itoa(os.Getuid()))
	home, _ := os.UserHomeDir()
	for _, place := range []struct{ dir, pattern string }{
		{runtimeDir, "ssh-agent.socket"},
		{runtimeDir, "openssh_agent"},
		{runtimeDir, "gcr/ssh"},
		{runtimeDir, "keyring/ssh"},
		{runtimeDir, "gnupg/S.gpg-agent.ssh"},
		{home, ".ssh/agent/s.*"},
		{os.TempDir(), "ssh-*/agent.*"},
	} {
		names, _ := fs.Glob(os.DirFS(place.dir), place.pattern)
		for _, name := range names {
			if socket := filepath.Join(place.dir, name); isOwn(socket) && isOwn(filepath.Dir(socket)) && holdsKeys(socket) {
				return socket
			}
		}
	}
	return ""
}

func isOwn(path string) bool {
	info, err := os.Lstat(path)
	if err != nil {
		return false
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Getuid()
}

func holdsKeys(socket string) bool {
	connection, err := net.DialTimeout("unix", socket, time.Second)
	if err != nil {
		return false
	}
	defer connection.Close()
	_ = connection.SetDeadline(time.Now().Add(time.Second))
	keys, err := agent.NewClient(connection).List()
	return err == nil && len(keys) > 0
}

package gittest

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// SSH is an sshd on 127.0.0.1 that lets the current user in with Key. It reads nothing from that user's ~/.ssh.
type SSH struct {
	// Home is the home folder of a login.
	Home, User string
	Port       int
	// Config is the client's configuration, in which the host "hub" is this server. Key and KnownHosts are named in it.
	Config, Key, KnownHosts string
}

// StartSSH serves until the test ends.
func StartSSH(tb testing.TB) *SSH {
	tb.Helper()
	sshd, account := needSSHD(tb)
	listener := Listen(tb)
	dir := tb.TempDir()
	address, _ := listener.Addr().(*net.TCPAddr)
	server := &SSH{
		Home: tb.TempDir(), User: account, Port: address.Port,
		Config: filepath.Join(dir, "config"), Key: NewSSHKey(tb), KnownHosts: filepath.Join(dir, "known_hosts"),
	}
	hostKey := NewSSHKey(tb)
	server.Trust(tb, hostKey)
	server.Configure(tb, "")
	config := WriteFile(tb, filepath.Join(dir, "sshd_config"), fmt.Sprintf(`HostKey %q
AuthorizedKeysFile %q
SetEnv %q %q %s
AcceptEnv GIT_PROTOCOL
StrictModes no
UsePAM no
PermitUserRC no
PasswordAuthentication no
ChallengeResponseAuthentication no
`, hostKey, server.Key+".pub", "HOME="+server.Home, "PATH="+os.Getenv("PATH"), strings.Join(withoutUserConfig(), " ")))

	var running sync.WaitGroup
	running.Go(func() {
		for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
			running.Go(func() { serveSSH(tb.Context(), connection, sshd, config) })
		}
	})
	tb.Cleanup(func() {
		_ = listener.Close()
		running.Wait()
	})
	if said, err := exec.CommandContext(tb.Context(), "ssh", "-F", server.Config, "hub", "git --version").CombinedOutput(); err != nil {
		tb.Skipf("sshd does not let %s run git on this machine: %s", account, said)
	}
	return server
}

func needSSHD(tb testing.TB) (sshd, account string) {
	tb.Helper()
	if runtime.GOOS == "windows" {
		tb.Skip("sshd cannot be run per connection on Windows")
	}
	Need(tb, "git")
	Need(tb, "ssh")
	sshd, err := exec.LookPath("sshd")
	if err != nil {
		sshd = Need(tb, "/usr/sbin/sshd")
	}
	// As root, sshd needs the empty folder that its service would make.
	if os.Getuid() == 0 && runtime.GOOS == "linux" {
		if err := os.MkdirAll("/run/sshd", 0o755); err != nil {
			tb.Skipf("sshd cannot run as root: %v", err)
		}
	}
	current, err := user.Current()
	if err != nil {
		tb.Skipf("sshd needs an account: %v", err)
	}
	return sshd, current.Username
}

// serveSSH runs sshd as inetd does, so there is no port to guess and no start to wait for.
func serveSSH(ctx context.Context, connection net.Conn, sshd, config string) {
	defer connection.Close()
	tcp, _ := connection.(*net.TCPConn)
	socket, err := tcp.File()
	if err != nil {
		return
	}
	defer socket.Close()
	command := exec.CommandContext(ctx, sshd, "-i", "-e", "-f", config)
	command.Stdin, command.Stdout = socket, socket
	_ = command.Run()
}

// URL is the address of a repository by its absolute path.
func (s *SSH) URL(path string) string {
	return fmt.Sprintf("ssh://%s@127.0.0.1:%d%s", s.User, s.Port, path)
}

// Env makes git and relic-sync use Config.
func (s *SSH) Env() []string { return []string{"GIT_SSH_COMMAND=ssh -F '" + s.Config + "'"} }

// Configure rewrites Config, with first before the usual settings. ssh keeps the first value that it reads.
func (s *SSH) Configure(tb testing.TB, first string) {
	tb.Helper()
	WriteFile(tb, s.Config, fmt.Sprintf(`%s
Host hub
  Port %d
Host *
  HostName 127.0.0.1
  IdentityFile %q
  IdentityAgent none
  UserKnownHostsFile %q
  GlobalKnownHostsFile /dev/null
  KexAlgorithms curve25519-sha256
`, first, s.Port, s.Key, s.KnownHosts))
}

// Trust makes the public half of key the only host key in KnownHosts.
func (s *SSH) Trust(tb testing.TB, key string) {
	tb.Helper()
	public, err := os.ReadFile(key + ".pub")
	require.NoError(tb, err)
	WriteFile(tb, s.KnownHosts, fmt.Sprintf("[127.0.0.1]:%d %s", s.Port, public))
}

// NewSSHKey makes a key without a passphrase, and returns the path of its private half.
func NewSSHKey(tb testing.TB) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "key")
	said, err := exec.CommandContext(tb.Context(), Need(tb, "ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", path).CombinedOutput()
	require.NoError(tb, err, "%s", said)
	return path
}

// StartAgent runs an ssh-agent with these keys on socket, until the test ends.
func StartAgent(tb testing.TB, socket string, keys ...string) {
	tb.Helper()
	require.NoError(tb, os.MkdirAll(filepath.Dir(socket), 0o700))
	agent := exec.CommandContext(tb.Context(), Need(tb, "ssh-agent"), "-D", "-a", socket)
	require.NoError(tb, agent.Start())
	tb.Cleanup(func() { _ = agent.Wait() })
	require.Eventually(tb, func() bool {
		connection, err := new(net.Dialer).DialContext(tb.Context(), "unix", socket)
		return err == nil && connection.Close() == nil
	}, time.Minute, 5*time.Millisecond)
	for _, key := range keys {
		add := exec.CommandContext(tb.Context(), Need(tb, "ssh-add"), key)
		add.Env = append(os.Environ(), "SSH_AUTH_SOCK="+socket)
		said, err := add.CombinedOutput()
		require.NoError(tb, err, "%s", said)
	}
}

// Listen opens a port on 127.0.0.1 until the test ends. Left alone, it is a server that never says a word.
func Listen(tb testing.TB) net.Listener {
	tb.Helper()
	listener, err := new(net.ListenConfig).Listen(tb.Context(), "tcp", "127.0.0.1:0")
	require.NoError(tb, err)
	tb.Cleanup(func() { _ = listener.Close() })
	return listener
}

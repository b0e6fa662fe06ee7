package transport

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/dev/gittest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSSHAsTheUserConfiguredIt(t *testing.T) {
	server := startSSH(t)
	const name = "it's $HOME! 记忆.git"
	gittest.Bare(t, filepath.Join(server.Home, name), "main")
	list := func(address string) error {
		_, err := newClient(t, address, "").Tip(t.Context())
		return err
	}

	t.Run("an alias set up for logins, and a path below home", func(t *testing.T) {
		server.Configure(t, "Match originalhost hub\n RequestTTY force\n RemoteCommand tmux")
		require.NoError(t, list("hub:~/"+name))
	})
	t.Run("ProxyJump", func(t *testing.T) {
		server.Configure(t, fmt.Sprintf("Host inner\n Port %d\n ProxyJump hub", server.Port))
		require.NoError(t, list("ssh://inner/~/"+name))
	})
	t.Run("an agent that the service was not told of", func(t *testing.T) {
		server.Configure(t, "IdentityAgent SSH_AUTH_SOCK")
		moved := filepath.Join(t.TempDir(), "key")
		require.NoError(t, os.Rename(server.Key, moved))
		defer func() { require.NoError(t, os.Rename(moved, server.Key)) }()
		gittest.StartAgent(t, filepath.Join(os.Getenv("XDG_RUNTIME_DIR"), "ssh-agent.socket"))
		err := list("hub:~/" + name)
		require.ErrorContains(t, err, "accepted none of your SSH keys")
		require.ErrorContains(t, err, "no agent with keys")

		gittest.StartAgent(t, filepath.Join(os.Getenv("XDG_RUNTIME_DIR"), "gcr/ssh"), moved)
		require.NoError(t, list("hub:~/"+name))
	})
	t.Run("host keys", func(t *testing.T) {
		server.Configure(t, "")
		server.Trust(t, gittest.NewSSHKey(t))
		require.ErrorContains(t, list("hub:~/"+name), "host key of hub has changed")
		require.NoError(t, os.Remove(server.KnownHosts))
		require.ErrorContains(t, list(server.URL("/x")), fmt.Sprintf("not known yet: run `ssh -p %d %s@127.0.0.1`", server.Port, server.User))
		assert.NoFileExists(t, server.KnownHosts)
	})
}

func TestChoiceOfSSHProgram(t *testing.T) {
	gittest.Need(t, "/bin/sh")
	gittest.Need(t, "git")
	const record = "#!/bin/sh\necho \"$@\" > \"$HOME/arguments\"\n"
	options := strings.Join(unattended, " ")
	for _, c := range []struct{ variable, program, script, address, want string }{
		{"GIT_SSH", "ssh", "", "ssh://me@[::1]:22/a b", options + " -p 22 -- me@::1 git-upload-pack '/a b'"},
		{"GIT_SSH_COMMAND", "wrapper", "", "hub:x", options + " -- hub git-upload-pack 'x'"},
		{"GIT_SSH_COMMAND", "tunnel", `[ "$1" != -G ] || exit 1`, "hub:x", "hub git-upload-pack 'x'"},
		{"GIT_SSH", "Plink.exe", "", "ssh://hub:22/x", "-batch -P 22 hub git-upload-pack '/x'"},
		{"core.sshCommand", "ssh", "", "hub:x", options + " -- hub git-upload-pack 'x'"},
	} {
		t.Run(c.variable+" "+c.program, func(t *testing.T) {
			home := gittest.Isolate(t)
			t.Setenv("GIT_SSH_COMMAND", "")
			program := gittest.WriteFile(t, filepath.Join(home, c.program), record+c.script+"\nprintf 0000\n")
			if c.variable == "core.sshCommand" {
				gittest.WriteFile(t, filepath.Join(home, ".gitconfig"), "[core]\nsshCommand = "+program)
			} else {
				t.Setenv(c.variable, program)
			}
			_, err := newClient(t, c.address, "").Tip(t.Context())
			require.NoError(t, err)
			arguments, err := os.ReadFile(filepath.Join(home, "arguments"))
			require.NoError(t, err)
			assert.Equal(t, c.want+"\n", string(arguments))
		})
	}
}

func TestSSHFailures(t *testing.T) {
	gittest.Need(t, "/bin/sh")
	home := gittest.Isolate(t)
	t.Setenv("GIT_SSH_VARIANT", "ssh")
	for script, want := range map[string]string{
		"echo 'ssh: Could not resolve hostname hub: Temporary failure' >&2; exit 255":   "cannot look up hub",
		"echo 'ssh: connect to host hub port 22: Network is unreachable' >&2; exit 255": "seems to be offline",
		"echo 'ssh: connect to host hub port 22: Connection timed out' >&2; exit 255":   "did not answer in time",
		"echo 'Connection closed by hub port 22' >&2; exit 255":                         "broke off",
		"echo 'ERROR: Repository not found.' >&2; exit 1":                               "has no repository",
		"echo 'ERROR: The key is read only.' >&2; exit 1":                               `the server says "ERROR: The key is read only."`,
		"echo 'sh: git-upload-pack: command not found' >&2; exit 127":                   "git is not installed on hub",
		"echo 'Welcome to the NAS'; cat":                                                "login scripts print nothing",
		"printf '0012ERR no entry!\\n'":                                                 `the server says "no entry!"`,
		"exit 0":                                                                        "did not answer as a git server",
		"/no/such/ssh":                                                                  "cannot run ssh",
	} {
		t.Setenv("GIT_SSH_COMMAND", script+" #")
		_, err := newClient(t, "hub:brain.git", "").Tip(t.Context())
		require.ErrorContains(t, err, want, script)
	}
	t.Setenv("GIT_SSH_COMMAND", "")
	t.Setenv("PATH", home)
	_, err := newClient(t, "hub:brain.git", "").Tip(t.Context())
	require.ErrorContains(t, err, "install the OpenSSH client")
}

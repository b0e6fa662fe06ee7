// Package gittest gives tests stock git and real servers on loopback: OpenSSH's sshd, and git http-backend over TLS.
// Each helper skips the test, saying why, on a machine that lacks what it needs.
package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Need returns the path of a program, or skips the test.
func Need(tb testing.TB, program string) string {
	tb.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		tb.Skipf("%s is not installed", program)
	}
	return path
}

// Isolate hides the user's git configuration, ssh-agents, proxies and tokens from the test and the programs it runs.
// It returns the new, empty home folder, whose path is short enough for sockets.
func Isolate(tb testing.TB) string {
	tb.Helper()
	home, err := os.MkdirTemp("", "home") //nolint:usetesting // TempDir's paths are too long for sockets
	require.NoError(tb, err)
	tb.Cleanup(func() { _ = os.RemoveAll(home) })
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		upper := strings.ToUpper(name)
		if strings.HasPrefix(upper, "GIT_") || strings.HasPrefix(upper, "SSH_") || strings.HasSuffix(upper, "_PROXY") ||
			upper == "SSL_CERT_FILE" || upper == "RELIC_SYNC_TOKEN" {
			tb.Setenv(name, "")
			require.NoError(tb, os.Unsetenv(name))
		}
	}
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR", "TMPDIR"} {
		tb.Setenv(name, home)
	}
	// ssh finds the real home folder whatever HOME says.
	Setenv(tb, []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_SSH_COMMAND=false"})
	return home
}

// Setenv sets NAME=VALUE entries for the length of the test.
func Setenv(tb testing.TB, entries []string) {
	tb.Helper()
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		tb.Setenv(name, value)
	}
}

// withoutUserConfig is the environment that keeps git from reading configuration outside a repository.
func withoutUserConfig() []string {
	return []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}
}

// Git runs stock git in dir, without the user's configuration, and returns its trimmed output.
func Git(tb testing.TB, dir string, arguments ...string) string {
	tb.Helper()
	command := exec.CommandContext(tb.Context(), Need(tb, "git"), arguments...)
	command.Dir = dir
	command.Env = append(append(os.Environ(), withoutUserConfig()...), "GIT_TERMINAL_PROMPT=0",
		"GIT_AUTHOR_NAME=git", "GIT_AUTHOR_EMAIL=git@test.invalid", "GIT_COMMITTER_NAME=git", "GIT_COMMITTER_EMAIL=git@test.invalid")
	var stderr strings.Builder
	command.Stderr = &stderr
	output, err := command.Output()
	require.NoError(tb, err, "git %s: %s", strings.Join(arguments, " "), &stderr)
	return strings.TrimSpace(string(output))
}

// Bare makes an empty bare repository at path, whose HEAD names branch, and returns path.
func Bare(tb testing.TB, path, branch string) string {
	tb.Helper()
	Git(tb, "", "init", "--quiet", "--bare", "--template=", "--initial-branch="+branch, path)
	return path
}

// Commit writes a file in a working copy, commits it and returns the commit's id.
func Commit(tb testing.TB, dir, name, text string) string {
	tb.Helper()
	WriteFile(tb, filepath.Join(dir, name), text)
	Git(tb, dir, "add", "--", name)
	Git(tb, dir, "commit", "--quiet", "--allow-empty", "--message", "Change "+name)
	return Git(tb, dir, "rev-parse", "HEAD")
}

// WriteFile writes a private file, executable if it starts with "#!", and returns its path.
func WriteFile(tb testing.TB, path, text string) string {
	tb.Helper()
	mode := os.FileMode(0o600)
	if strings.HasPrefix(text, "#!") {
		mode = 0o700
	}
	require.NoError(tb, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(tb, os.WriteFile(path, []byte(text), mode))
	return path
}

package transport

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestGitBashsSSHIsGivenAnAgentOrGivesWay(t *testing.T) {
	git, temp := t.TempDir(), t.TempDir()
	for _, name := range []string{"TMP", "USERPROFILE"} {
		t.Setenv(name, temp)
	}
	t.Setenv("SSH_AUTH_SOCK", "/tmp/stale")
	socket := filepath.ToSlash(filepath.Join(temp, "ssh-abc", "agent.7"))
	require.NoError(t, os.Mkdir(filepath.Dir(socket), 0o700))
	for _, file := range []string{socket, filepath.Join(git, "msys-2.0.dll")} {
		require.NoError(t, os.WriteFile(file, nil, 0o600))
	}
	const system = `C:\OpenSSH`
	stale := []string{"SSH_AUTH_SOCK=/tmp/stale"}
	for name, c := range map[string]struct {
		dir, called string
		withKeys    []string
		wantDir     string
		wantEnv     []string
	}{
		"Git's agent":          {git, "ssh", []string{git + socket, system}, git, []string{"SSH_AUTH_SOCK=" + socket}},
		"the agent of Windows": {git, "ssh", []string{system}, system, nil},
		"no agent":             {git, "ssh", nil, git, stale},
		"the user's choice":    {git, filepath.Join(git, "ssh.exe"), []string{system}, git, stale},
		"another ssh":          {temp, "ssh", []string{system}, temp, stale},
	} {
		ssh := &exec.Cmd{Path: filepath.Join(c.dir, "ssh.exe"), Args: []string{c.called}, Env: slices.Clone(stale)}
		chooseAgent(ssh, system, func(dir, socket string) bool { return slices.Contains(c.withKeys, dir+socket) })
		assert.Equal(t, filepath.Join(c.wantDir, "ssh.exe"), ssh.Path, name)
		assert.ElementsMatch(t, c.wantEnv, ssh.Env, name)
	}
}

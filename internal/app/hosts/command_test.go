package hosts

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCommandInARealShell(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in program is a shell script")
	}
	const odd = `it's "50%" $HOME; 记忆 \`
	binary := filepath.Join(t.TempDir(), odd)
	require.NoError(t, os.WriteFile(binary, []byte("#!/bin/sh\nprintf '%s|%s' \"$RELIC_SYNC_HOME\" \"$*\"; exit 2"), 0o755))
	line := gemini.command("linux", Program{binary, odd}, additions{})
	out, err := exec.Command("sh", "-c", line).Output()
	assert.Equal(t, odd+"|hook gemini", string(out))
	assert.EqualError(t, err, "exit status 1", "a crash")
	found, ours := gemini.program(line)
	assert.True(t, ours)
	assert.Equal(t, binary, found)

	unshelled := hermes.command("linux", Program{Binary: binary}, additions{})
	out, _ = exec.Command("sh", "-c", "exec "+unshelled).Output()
	assert.Equal(t, "|hook hermes", string(out))
	found, ours = hermes.program(unshelled)
	assert.True(t, ours)
	assert.Equal(t, binary, found)

	require.NoError(t, os.Remove(binary))
	assert.EqualError(t, exec.Command("sh", "-c", line).Run(), "exit status 1", "a program that has moved")
}

func TestCommandOnWindows(t *testing.T) {
	const binary = `C:\O'Neil\relic-sync.exe`
	assert.Equal(t, `'C:/O'\''Neil/relic-sync.exe' hook claude-code || exit 1`, claude.command("windows", Program{Binary: binary}, additions{}))
	line := gemini.command("windows", Program{binary, `D:\my state`}, additions{})
	assert.Equal(t, `$env:RELIC_SYNC_HOME='D:/my state'; & 'C:/O''Neil/relic-sync.exe' hook gemini; exit 0`, line)
	found, _ := gemini.program(line)
	assert.Equal(t, "C:/O'Neil/relic-sync.exe", found)
}

func TestOnlyOurCommandsAreOurs(t *testing.T) {
	for command, want := range map[string]bool{
		`relic-sync hook gemini`: true, `"/a b/relic-sync" --brain ~/b hook gemini`: true,
		`other hook gemini`: false, `/relic-sync/other hook gemini`: false, `relic-sync hook claude-code`: false,
		`relic-sync sync`: false, `mine && relic-sync hook gemini`: false,
	} {
		_, ours := gemini.program(command)
		assert.Equal(t, want, ours, command)
	}
}

func TestACommandKeepsWhatTheUserAdded(t *testing.T) {
	for _, c := range []struct {
		host            Host
		goos, old, want string
	}{
		{gemini, "linux", `relic-sync --brain '/a b' hook gemini`, `/new/relic-sync --brain '/a b' hook gemini || exit 1`},
		{gemini, "linux", `/old/rs hook gemini --brain=~/b || exit 1 # relic-sync`, `/new/relic-sync hook gemini --brain=~/b || exit 1`},
		{gemini, "linux", `RELIC_SYNC_HOME=/old RELIC_SYNC_BRAIN=/b relic-sync hook gemini || true`, `RELIC_SYNC_BRAIN=/b /new/relic-sync hook gemini || true`},
		{gemini, "windows", `$env:A='b'; & 'relic-sync' hook gemini --brain b; exit 0`, `$env:A='b'; & '/new/relic-sync' hook gemini --brain b; exit 0`},
		{hermes, "linux", `env A=b relic-sync hook hermes`, `env RELIC_SYNC_HOME='' A=b /new/relic-sync hook hermes`},
	} {
		for _, line := range []string{c.old, c.want} {
			assert.Equal(t, c.want, c.host.command(c.goos, Program{Binary: "/new/relic-sync"}, additionsIn(line)))
		}
	}
}

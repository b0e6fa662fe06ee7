package hosts

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/store/state"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var claude, gemini = All[0], All[1]

func newHome(t *testing.T) state.Home { return state.Home{System: disk.OS, Path: t.TempDir()} }

func save(t *testing.T, path, text string) {
	require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
}

func plan(t *testing.T, settings, command string) Change {
	change, err := claude.Plan(settings, command)
	require.NoError(t, err)
	return change
}

func TestApplyFollowsALinkAndKeepsTheMode(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	dir := t.TempDir()
	link, target := filepath.Join(dir, "settings.json"), filepath.Join(dir, "dotfiles", "claude.json")
	require.NoError(t, os.Symlink("dotfiles/claude.json", link))
	for i, mode := range []fs.FileMode{0o600, 0o666} {
		change := plan(t, link, []string{"relic-sync hook claude-code", ""}[i])
		require.NoError(t, change.Apply(newHome(t)))
		info, err := os.Stat(target)
		require.NoError(t, err)
		assert.Equal(t, mode, info.Mode())
		assert.EqualValues(t, len(change.New), info.Size())
		require.NoError(t, os.Chmod(target, 0o666))
	}
}

func TestApplyKeepsAChangeMadeWhileItAsked(t *testing.T) {
	settings := filepath.Join(t.TempDir(), "settings.json")
	change := plan(t, settings, "c")
	save(t, settings, `{"a":1}`)
	assert.ErrorContains(t, change.Apply(newHome(t)), "another program")
	assert.Equal(t, `{"a":1}`, string(plan(t, settings, "").Old))
}

func TestInspect(t *testing.T) {
	settings := filepath.Join(t.TempDir(), "settings.json")
	const command = "relic-sync hook claude-code"
	moved := claude.Command(runtime.GOOS, filepath.Join(t.TempDir(), "relic-sync"), "")
	for text, want := range map[string]string{
		rewritten(t, claude, "", command):                         "",
		"// mine\n" + rewritten(t, claude, "", command):           "",
		rewritten(t, claude, "", moved):                           "has moved or is gone",
		rewritten(t, claude, `{"disableAllHooks":true}`, command): "turns all hooks off",
		"{}": "hook is gone",
		"{":  "line 1, column 2",
	} {
		if save(t, settings, text); want == "" {
			assert.NoError(t, claude.Inspect(settings))
		} else {
			assert.ErrorContains(t, claude.Inspect(settings), want)
		}
	}
}

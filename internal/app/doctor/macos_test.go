package doctor

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/relic-sync/relic-sync/internal/platform/autostart"
	"github.com/relic-sync/relic-sync/internal/store/state"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWhatMacOSKeepsFromAServiceIsNamed(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("these are the paths of macOS")
	}
	home := t.TempDir()
	t.Setenv("HOME", home)
	require.NoError(t, os.MkdirAll(filepath.Join(home, "Documents", "brain"), 0o700))
	require.NoError(t, os.Symlink("Documents/brain", filepath.Join(home, "linked")))
	e := &exam{
		store:     state.Store{Brain: filepath.Join(home, "linked"), Path: filepath.Join(home, "Documents2")},
		config:    state.Config{Remotes: []state.Remote{{URL: "/Volumes/Stick/brain.git"}, {URL: "git@example.com:Documents/brain.git"}}},
		installed: true, installation: autostart.Installation{Binary: "/my bin/relic-sync"},
	}
	e.checkConsent()
	e.checkGatekeeper(func(string) bool { return false })
	require.Len(t, e.report, 2)
	assert.Contains(t, e.report[0].Text, "linked is in ~/Documents")
	assert.Contains(t, e.report[1].Text, "removable or network volume")
	assert.Contains(t, e.report[1].Fix, "after each upgrade")

	e.checkGatekeeper(func(string) bool { return true })
	assert.Regexp(t, `xattr -d com.apple.quarantine ['"]/my bin/relic-sync['"]$`, e.report[2].Fix)
}

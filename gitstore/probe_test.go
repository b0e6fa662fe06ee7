package gitstore

import (
	"path/filepath"
	"testing"

	"github.com/relic-sync/relic-sync/internal/dev/gittest"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestProbeOfAFolder(t *testing.T) {
	dir := t.TempDir()
	hub := RemoteConfig{URL: filepath.Join(dir, "hub.git")}
	_, err := Probe(t.Context(), disk.OS, hub)
	assert.ErrorContains(t, err, "connect its disk")
	assert.NoDirExists(t, hub.URL)

	gittest.Bare(t, hub.URL, "main")
	public, err := Probe(t.Context(), disk.OS, hub)
	require.NoError(t, err)
	assert.False(t, public)

	gittest.Git(t, dir, "init")
	_, err = Probe(t.Context(), disk.OS, RemoteConfig{URL: dir})
	assert.ErrorContains(t, err, "is checked out")
}

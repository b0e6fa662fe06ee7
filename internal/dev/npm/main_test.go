package main

import (
	"encoding/json"
	"os"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachProgramGetsAPackageThatTheMainOneNames(t *testing.T) {
	t.Chdir(t.TempDir())
	require.ErrorContains(t, layOut(), "Run goreleaser first")
	require.NoError(t, os.CopyFS(".", fstest.MapFS{
		"LICENSE": {}, "README.md": {}, "dist/l": {Data: []byte("for Linux")}, "dist/w": {Data: []byte("for Windows")},
		"dist/metadata.json": {Data: []byte(`{"version": "1.2.3"}`)},
		"dist/artifacts.json": {Data: []byte(`[{"type": "Archive", "path": "dist/a.zip"},
			{"type": "Binary", "name": "relic-sync", "path": "dist/l", "goos": "linux", "goarch": "arm64"},
			{"type": "Binary", "name": "relic-sync.exe", "path": "dist/w", "goos": "windows", "goarch": "amd64"}]`)},
	}))
	require.NoError(t, layOut())
	file := func(name string) []byte {
		data, err := os.ReadFile("dist/npm/" + name)
		require.NoError(t, err)
		return data
	}
	var main, windows manifest
	require.NoError(t, json.Unmarshal(file("relic-sync/package.json"), &main))
	require.NoError(t, json.Unmarshal(file("win32-x64/package.json"), &windows))
	assert.Equal(t, map[string]string{"@relic-sync/linux-arm64": "1.2.3", "@relic-sync/win32-x64": "1.2.3"}, main.OptionalDependencies)
	assert.Equal(t, launcher, file("relic-sync/"+main.Bin["relic-sync"]))
	assert.Equal(t, []string{"win32", "x64"}, append(windows.OS, windows.CPU...))
	assert.Equal(t, "for Windows", string(file("win32-x64/bin/relic-sync.exe")))
	assert.Equal(t, "for Linux", string(file("linux-arm64/bin/relic-sync")))
}

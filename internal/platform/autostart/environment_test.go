package autostart

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/dev/wine"
	"github.com/stretchr/testify/require"
)

func TestOnlyHarmlessVariablesAreCarried(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("variable names ignore case on Windows")
	}
	for _, name := range slices.Concat(pathVariables, plainVariables, secretVariables) {
		t.Setenv(name, "")
	}
	work := t.TempDir()
	t.Chdir(work)
	t.Setenv("PATH", "/usr/bin:.::node_modules/.bin:/bin")
	t.Setenv("SSL_CERT_FILE", "ca.pem")
	t.Setenv("HTTPS_PROXY", "http://wren:hunter2@proxy.example:3128")
	t.Setenv("http_proxy", "http://proxy.example:3128")
	t.Setenv("RELIC_SYNC_TOKEN", "hunter2")
	t.Setenv("RELIC_SYNC_HOME", "relative")

	carried, withheld := carriedEnvironment("/state")
	require.Equal(t, map[string]string{
		"RELIC_SYNC_HOME": "/state",
		"PATH":            "/usr/bin:/bin",
		"SSL_CERT_FILE":   filepath.Join(work, "ca.pem"),
		"http_proxy":      "http://proxy.example:3128",
	}, carried)
	require.Equal(t, []string{"HTTPS_PROXY", "RELIC_SYNC_TOKEN"}, withheld)
}

func TestGoRunBinariesAreRecognised(t *testing.T) {
	for path, vanishes := range map[string]bool{
		"/tmp/go-build2871/b001/exe/relic-sync":                       true,
		"/any/cache/ab/" + strings.Repeat("ab", 32) + "-d/relic-sync": true,
		"/home/wren/go/bin/relic-sync":                                false,
		"/home/wren/go-builds/b1/relic-sync":                          false,
	} {
		require.Equal(t, vanishes, goRunPath.MatchString(path), path)
	}
}

func TestLinkIsPreferredOnlyIfItLeadsToThisProgram(t *testing.T) {
	wine.Lacks(t, "symbolic links")
	dir := t.TempDir()
	binary, other, link := filepath.Join(dir, "v1.exe"), filepath.Join(dir, "v2.exe"), filepath.Join(dir, "link.exe")
	require.NoError(t, os.WriteFile(binary, nil, 0o700))
	require.NoError(t, os.WriteFile(other, nil, 0o700))
	if err := os.Symlink(binary, link); err != nil {
		t.Skip("this user cannot make symbolic links:", err)
	}
	t.Setenv("PATH", dir)
	require.Equal(t, link, preferLink("link.exe", binary))
	require.Equal(t, binary, preferLink(other, binary))
	require.Equal(t, binary, preferLink("no such program", binary))
}

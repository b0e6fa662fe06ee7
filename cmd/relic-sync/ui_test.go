package main

import (
	"bufio"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestUIPrintsALinkThatWorksOnce(t *testing.T) {
	t.Setenv("RELIC_SYNC_HOME", t.TempDir())
	folder := filepath.Join(t.TempDir(), "notes")
	said, err := exec.Command("relic-sync", "--brain", folder, "ui", "--no-open").CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(said), "relic-sync init")
	require.NoError(t, exec.Command("relic-sync", "init", folder).Run())

	ui := exec.Command("relic-sync", "ui", "--no-open")
	output, err := ui.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, ui.Start())
	t.Cleanup(func() { _, _ = ui.Process.Kill(), ui.Wait() })
	link, err := bufio.NewReader(output).ReadString('\n')
	require.NoError(t, err)
	require.Regexp(t, `^http://127\.0\.0\.1:\d+/\S+\n$`, link)

	for _, want := range []string{folder, "This link has been used"} {
		jar, err := cookiejar.New(nil)
		require.NoError(t, err)
		response, err := (&http.Client{Jar: jar}).Get(strings.TrimSpace(link))
		require.NoError(t, err)
		body, err := io.ReadAll(response.Body)
		response.Body.Close()
		require.NoError(t, err)
		assert.Contains(t, string(body), want)
	}
}

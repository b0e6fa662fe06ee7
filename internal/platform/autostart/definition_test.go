package autostart

import (
	"encoding/xml"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func awkward() Installation {
	return Installation{
		Name:   "relic-sync-0123456789ab",
		Binary: "/home/wren/my 100% tools/relic-sync",
		Brain:  "/home/wren/大脑 %h $HOME \\ \"a\" 'b' <&> {{Name}}\nExecStartPre=/bin/false",
		Environment: map[string]string{
			"RELIC_SYNC_HOME": "/home/wren/50% $tate",
			"PATH":            "/usr/bin:/bin",
		},
	}
}

func requireGolden(t *testing.T, name, got string) {
	path := filepath.Join("testdata", name)
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(got), 0o644))
	}
	want, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, string(want), got)
}

func TestSystemdUnit(t *testing.T) { requireGolden(t, "unit.service", systemdUnit(awkward())) }

func TestSystemdRunsAProgramWhosePathItRefusesThroughTheShell(t *testing.T) {
	require.Equal(t, `"/bin/sh" "-c" "exec \"$$0\" \"$$@\"" "/home/o'neil/relic-sync" "--brain" "/gbk\xc4\xd4" "run"`,
		execStart(Installation{Binary: "/home/o'neil/relic-sync", Brain: "/gbk\xc4\xd4"}))
}

func TestLaunchdPlist(t *testing.T) {
	in := awkward()
	plist := launchdPlist(in)
	requireGolden(t, "agent.plist", plist)
	var parsed struct {
		Arguments []string `xml:"dict>array>string"`
	}
	require.NoError(t, xml.Unmarshal([]byte(plist), &parsed))
	require.Equal(t, []string{in.Binary, "--brain", in.Brain, "run"}, parsed.Arguments)
}

func TestLogonTask(t *testing.T) {
	in := Installation{Binary: `C:\R&D 100%\relic-sync.exe`, Brain: `C:\Users\雯\my brain`}
	task := taskXML(in, `C:\Users\雯\AppData\Local\relic-sync\brains\0123456789ab`, `LAPTOP\雯`)
	requireGolden(t, "task.xml", task)
	var parsed struct {
		Arguments string `xml:"Actions>Exec>Arguments"`
	}
	require.NoError(t, xml.Unmarshal([]byte(strings.Replace(task, "UTF-16", "UTF-8", 1)), &parsed))
	require.Contains(t, parsed.Arguments, `"`+in.Binary+`" service supervise "C:\Users\雯\`)
}

func TestPathsThatADefinitionWouldChangeAreRefused(t *testing.T) {
	t.Setenv("TEAM", "x")
	task := func(binary string) error { return logonTask{Paths{}, Installation{Binary: binary}}.check() }
	require.ErrorContains(t, task(`C:\5% of %TEAM%\relic-sync.exe`), "%TEAM%")
	require.NoError(t, task(`C:\5% of 10%\%TEAM`))

	require.NoError(t, checkXML(awkward()))
	require.NoError(t, checkXML(Installation{Brain: "/a\ufffd"}))
	require.ErrorContains(t, checkXML(Installation{Brain: "/a\x01"}), "rename it")
}

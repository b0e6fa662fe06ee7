package autostart

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/kardianos/service"
	"github.com/stretchr/testify/require"
)

// detected is one of the library's init systems, taken to be this machine's.
type detected struct{ service.System }

func (detected) Detect() bool { return true }

func pretendSystemd(t *testing.T) {
	systems := service.AvailableSystems()
	t.Cleanup(func() { service.ChooseSystem(systems...) })
	for _, system := range systems {
		if system.String() == "linux-systemd" {
			service.ChooseSystem(detected{system})
		}
	}
}

// fakeSystemd gives the test a home, and a systemctl script that only notes its verb.
func fakeSystemd(t *testing.T) (paths Paths, in Installation, script string) {
	pretendSystemd(t)
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("PATH", home)
	script = filepath.Join(home, "systemctl")
	require.NoError(t, os.WriteFile(script, []byte("#!/bin/sh\necho \"$1\" >> \"$0.log\"\n"), 0o700))
	paths, in = Paths{State: home}, awkward()
	in.Kind = SystemdUnit
	var err error
	in.Definition, err = definitionPath(paths, in)
	require.NoError(t, err)
	return paths, in, script
}

func TestUnitIsWrittenAsRenderedAndReplacedOnASecondInstall(t *testing.T) {
	paths, in, script := fakeSystemd(t)
	require.NoError(t, Install(paths, in))
	require.NoError(t, os.Remove(script+".log"))
	in.Binary = "/upgraded/relic-sync"
	require.NoError(t, Install(paths, in))

	unit, err := os.ReadFile(in.Definition)
	require.NoError(t, err)
	require.Equal(t, systemdUnit(in), string(unit))
	calls, err := os.ReadFile(script + ".log")
	require.NoError(t, err)
	require.Regexp(t, `(?s)stop\n.*enable\ndaemon-reload\n.*start\n$`, string(calls))
	require.NoError(t, Uninstall(paths))
	require.NoFileExists(t, in.Definition)
}

func TestNothingIsClaimedWhileSystemdDoesNotAnswer(t *testing.T) {
	paths, in, script := fakeSystemd(t)
	require.NoError(t, Install(paths, in))
	require.NoError(t, os.WriteFile(script, []byte("#!/bin/sh\necho Failed to connect to bus >&2; exit 1\n"), 0o700))
	for _, err := range []error{Install(paths, in), Stop(paths), Uninstall(paths)} {
		require.ErrorContains(t, err, "Failed to connect to bus")
	}
	_, installed := Inspect(paths)
	require.True(t, installed)
}

func TestWithoutSystemdInstallPointsToRunAndUninstallCleansUp(t *testing.T) {
	paths, in, _ := fakeSystemd(t)
	require.NoError(t, Install(paths, in))
	service.ChooseSystem()
	require.ErrorContains(t, Install(paths, in), "relic-sync run")
	require.NoError(t, Uninstall(paths))
	require.NoFileExists(t, in.Definition)
}

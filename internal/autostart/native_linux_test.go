package autostart

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/kardianos/service"
	"github.com/stretchr/testify/require"

	"github.com/relic-sync/relic-sync/internal/disk"
	"github.com/relic-sync/relic-sync/internal/state"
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
func fakeSystemd(t *testing.T) (store state.Store, in Installation, script string) {
	pretendSystemd(t)
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("PATH", home)
	script = filepath.Join(home, "systemctl")
	require.NoError(t, os.WriteFile(script, []byte("#!/bin/sh\necho \"$1\" >> \"$0.log\"\n"), 0o700))
	store, in = state.Store{System: disk.OS, Path: home}, awkward()
	in.Kind = SystemdUnit
	var err error
	in.Definition, err = definitionPath(store, in)
	require.NoError(t, err)
	return store, in, script
}

func TestUnitIsWrittenAsRenderedAndReplacedOnASecondInstall(t *testing.T) {
	store, in, script := fakeSystemd(t)
	require.NoError(t, Install(store, in))
	require.NoError(t, os.Remove(script+".log"))
	in.Binary = "/upgraded/relic-sync"
	require.NoError(t, Install(store, in))

	unit, err := os.ReadFile(in.Definition)
	require.NoError(t, err)
	require.Equal(t, systemdUnit(in), string(unit))
	calls, err := os.ReadFile(script + ".log")
	require.NoError(t, err)
	require.Regexp(t, `(?s)stop\n.*enable\ndaemon-reload\n.*start\n$`, string(calls))
	require.NoError(t, Uninstall(store))
	require.NoFileExists(t, in.Definition)
}

func TestNothingIsClaimedWhileSystemdDoesNotAnswer(t *testing.T) {
	store, in, script := fakeSystemd(t)
	require.NoError(t, Install(store, in))
	require.NoError(t, os.WriteFile(script, []byte("#!/bin/sh\necho Failed to connect to bus >&2; exit 1\n"), 0o700))
	for _, err := range []error{Install(store, in), Stop(store), Uninstall(store)} {
		require.ErrorContains(t, err, "Failed to connect to bus")
	}
	_, installed := Inspect(store)
	require.True(t, installed)
}

func TestWithoutSystemdInstallPointsToRunAndUninstallCleansUp(t *testing.T) {
	store, in, _ := fakeSystemd(t)
	require.NoError(t, Install(store, in))
	service.ChooseSystem()
	require.ErrorContains(t, Install(store, in), "relic-sync run")
	require.NoError(t, Uninstall(store))
	require.NoFileExists(t, in.Definition)
}

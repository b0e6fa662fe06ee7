package autostart

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// fakeOS records what is asked of it, and fails at one step.
type fakeOS struct {
	steps  []string
	failAt string
}

type fakeManager struct {
	*fakeOS
	Installation
}

func (m fakeManager) do(step string) error {
	m.steps = append(m.steps, step+" "+m.Name)
	if step == m.failAt {
		return errors.New("refused")
	}
	return nil
}

func (m fakeManager) check() error { return m.do("check") }
func (m fakeManager) start() error { return m.do("start") }
func (m fakeManager) stop() error  { return m.do("stop") }

func (m fakeManager) install() error {
	return errors.Join(os.WriteFile(m.Definition, nil, 0o600), m.do("install"))
}

func (m fakeManager) uninstall() error {
	return errors.Join(removeFile(m.Definition), m.do("uninstall"))
}

func useFakeOS(t *testing.T) (*fakeOS, Paths, Installation) {
	system, original := &fakeOS{}, managerFor
	managerFor = func(_ Paths, in Installation) manager { return fakeManager{system, in} }
	t.Cleanup(func() { managerFor = original })
	paths := Paths{State: t.TempDir(), Brain: t.TempDir()}
	binary := filepath.Join(t.TempDir(), "relic-sync")
	require.NoError(t, os.WriteFile(binary, nil, 0o700))
	return system, paths, Installation{Kind: LogonTask, Name: "a", Definition: binary + ".xml", Binary: binary, Brain: paths.Brain}
}

func TestLifeCycle(t *testing.T) {
	system, paths, in := useFakeOS(t)
	require.NoError(t, paths.write("history", []byte("kept")))
	require.NoError(t, Install(paths, in))
	found, installed := Inspect(paths)
	require.True(t, installed)
	require.Equal(t, in, found)
	require.Empty(t, found.Problem(paths.Brain))

	require.NoError(t, Stop(paths))
	require.NoError(t, Start(paths))
	require.NoError(t, Uninstall(paths))
	require.Equal(t, []string{"check a", "uninstall a", "install a", "start a", "stop a", "start a", "uninstall a"}, system.steps)
	for _, action := range []func(Paths) error{Start, Stop, Uninstall} {
		require.ErrorIs(t, action(paths), ErrNotInstalled)
	}
	require.FileExists(t, filepath.Join(paths.State, "history"))
}

func TestAnotherKindReplacesTheOld(t *testing.T) {
	system, paths, in := useFakeOS(t)
	require.NoError(t, Install(paths, in))
	in.Kind, in.Name, system.steps = WindowsService, "b", nil
	require.NoError(t, Install(paths, in))
	require.Equal(t, []string{"check b", "uninstall a", "uninstall b", "install b", "start b"}, system.steps)
}

func TestFailedInstallLeavesTheOldServiceOrNone(t *testing.T) {
	system, paths, in := useFakeOS(t)
	require.NoError(t, Install(paths, in))
	system.failAt = "check"
	require.ErrorContains(t, Install(paths, in), "refused")
	_, installed := Inspect(paths)
	require.True(t, installed)

	system.failAt = "install"
	require.EqualError(t, Install(paths, in), "cannot install the logon task a: refused")
	_, installed = Inspect(paths)
	require.False(t, installed)
	require.NoFileExists(t, in.Definition)
}

func TestInspectNoticesWhatChangedBehindItsBack(t *testing.T) {
	_, paths, in := useFakeOS(t)
	require.NoError(t, Install(paths, in))
	require.Contains(t, in.Problem(filepath.Join(paths.Brain, "moved")), "when the brain was at")
	require.NoError(t, os.Remove(in.Binary))
	require.ErrorContains(t, Start(paths), "has moved or is gone")
	require.NoError(t, os.Remove(in.Definition))
	_, installed := Inspect(paths)
	require.False(t, installed)
	require.NoError(t, Uninstall(paths))
}

func TestKindForEachOS(t *testing.T) {
	for goos, want := range map[string]Kind{"linux": SystemdUnit, "darwin": LaunchAgent, "windows": LogonTask} {
		kind, err := kindFor(goos, false)
		require.NoError(t, err)
		require.Equal(t, want, kind)
	}
	kind, err := kindFor("windows", true)
	require.NoError(t, err)
	require.Equal(t, WindowsService, kind)
	_, err = kindFor("linux", true)
	require.ErrorContains(t, err, "Windows only")
}

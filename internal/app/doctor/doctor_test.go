package doctor

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/relic-sync/relic-sync/internal/dev/gittest"
	"github.com/relic-sync/relic-sync/internal/engine"
	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/engine/remotes"
	"github.com/relic-sync/relic-sync/internal/platform/autostart"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/store/state"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// patient is a brain in the folder "brain" of root.
type patient struct {
	t     *testing.T
	root  string
	home  state.Home
	store state.Store
}

func save(t *testing.T, path, text string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
}

func newPatient(t *testing.T) *patient {
	gittest.Isolate(t)
	t.Setenv("CLAUDE_CONFIG_DIR", "")
	t.Setenv("GEMINI_CLI_HOME", "")
	p := &patient{t: t, root: t.TempDir(), home: state.Home{System: disk.OS, Path: t.TempDir()}}
	for _, name := range []string{"MEMORY.md", "SOUL.template.md", "SKILLS/README.md", "SKILLS/bake/SKILL.md", "ARCHIVE/index.md"} {
		save(t, filepath.Join(p.root, "brain", name), "# "+name+"\n")
	}
	var err error
	p.store, err = p.home.FindOrCreate(filepath.Join(p.root, "brain"))
	require.NoError(t, err)
	p.do(control.Request{Op: control.Init, Setup: engine.Setup{Profile: "relic"}})
	return p
}

func (p *patient) do(request control.Request) {
	require.NoError(p.t, control.Do(p.t.Context(), p.store, request, control.Observer{}))
}

// setRemote names a remote without trying it.
func (p *patient) setRemote(url string) {
	config, err := p.store.Config()
	require.NoError(p.t, err)
	config.Remotes = []state.Remote{{Name: "origin", URL: url}}
	require.NoError(p.t, p.store.SaveConfig(config))
}

// install records a service without telling the OS.
func (p *patient) install(binary string, environment map[string]string) {
	record, err := json.Marshal(autostart.Installation{Binary: binary, Brain: p.store.Brain, Environment: environment})
	require.NoError(p.t, err)
	require.NoError(p.t, p.store.Write("autostart.json", record))
}

// expect examines the brain, and wants a finding of this level for each pattern.
func (p *patient) expect(level Level, patterns ...string) Report {
	p.t.Helper()
	report, err := Examine(p.t.Context(), p.store, &Probes{}, nil)
	require.NoError(p.t, err)
	var text string
	for _, finding := range report {
		if finding.Level == level {
			text += finding.Text + " / " + finding.Fix + "\n"
		}
	}
	for _, pattern := range patterns {
		assert.Regexp(p.t, pattern, text, "%v", report)
	}
	return report
}

func TestAdviceStopsNothing(t *testing.T) {
	p := newPatient(t)
	p.do(control.Request{Op: control.AddRemote, Connection: remotes.Connection{Name: "usb", URL: filepath.Join(t.TempDir(), "hub.git")}})
	save(t, filepath.Join(p.store.Brain, "keys.md"), "ghp_"+"R8kq2Lw7Zp4Xn1Vb6Tc9Yd3Hf5Jm0Gs8Ae2U\n")
	p.do(control.Request{Op: control.Capture})
	save(t, filepath.Join(p.root, ".stfolder", "marker"), "")
	previous := watchLimitFile
	defer func() { watchLimitFile = previous }()
	watchLimitFile = filepath.Join(p.root, "limit")
	save(t, watchLimitFile, "6\n")

	report := p.expect(Advice, "not running", "Syncthing", "4 folders .* 6 inotify.*sysctl", "keys.md line 1.*secrets redact")
	assert.Zero(t, report.Count(Exposure))
}

func TestServiceFaults(t *testing.T) {
	p := newPatient(t)
	p.install(filepath.Join(p.root, "gone"), nil)
	p.expect(Fault, "has moved or is gone")
	p.install(os.Args[0], nil)
	p.expect(Fault, "installed but not running.*service start")
}

func TestStateFolderThatOthersCanRead(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	p := newPatient(t)
	require.NoError(t, os.Chmod(p.store.Path, 0o755))
	p.expect(Exposure, "other users.*chmod 700")
}

func TestEnclosingRepository(t *testing.T) {
	p := newPatient(t)
	gittest.Git(t, p.root, "init")
	gittest.Git(t, p.root, "add", "brain/MEMORY.md", "brain/SOUL.template.md")
	p.expect(Exposure, "tracks private files.*: MEMORY.md / ", "does not ignore.*: SKILLS/bake/SKILL.md / add the line /brain/ to .*exclude")

	gittest.Git(t, p.root, "rm", "--cached", "brain/MEMORY.md")
	save(t, filepath.Join(p.root, ".git", "info", "exclude"), "/brain/\n")
	p.expect(Sound, "no other git repository")
}

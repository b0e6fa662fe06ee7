package wine

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/internal/dev/isolate"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The packages that have Windows code. That of cmd/relic-sync is run by twoLaptops.
var (
	packages = []string{
		"./watcher", "./gitstore/internal/transport", "./internal/app/hosts", "./internal/store/state",
		"./internal/platform/autostart", "./internal/platform/disk", "./internal/platform/logfile", "./internal/platform/notify",
	}
	// Most tests of these use no part of the system, or are slow under Wine.
	partly = []string{"./internal/engine/control", "./internal/store/folder"}
)

const partTests = "RealDisk|Shar|ThePort"

// oldDelete has os.RemoveAll, with which tests tidy up, do without the POSIX delete that Wine lacks.
const oldDelete = `package %s

import _ "unsafe"

//go:linkname deleteatFallback internal/syscall/windows.TestDeleteatFallback
var deleteatFallback bool

func init() { deleteatFallback = true }
`

func TestUnderWine(t *testing.T) {
	if os.Getenv(variable) == "" {
		t.Skip("set " + variable + "=1 to run the Windows build")
	}
	isolate.Run(t, func() {
		p := newPrefix(t)
		t.Run("packages", func(t *testing.T) { t.Parallel(); packageTests(t, p, packages, ".") })
		t.Run("parts", func(t *testing.T) { t.Parallel(); packageTests(t, p, partly, partTests) })
		t.Run("laptops", func(t *testing.T) { t.Parallel(); twoLaptops(t, p) })
	})
}

func packageTests(t *testing.T, p prefix, packages []string, run string) {
	scratch, added := t.TempDir(), map[string]string{}
	for _, dir := range packages {
		name := filepath.Base(dir)
		added[dir+"/wine_test.go"] = filepath.Join(scratch, name+".go")
		write(t, filepath.Join(scratch, name+".go"), fmt.Sprintf(oldDelete, name))
	}
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": added})
	require.NoError(t, err)
	write(t, filepath.Join(scratch, "overlay.json"), string(overlay))
	t.Log(output(t, goFor("windows", slices.Concat([]string{
		"test", "-short", "-run=" + run, "-count=1", "-timeout=4m", "-vet=off", "-ldflags=-s -checklinkname=0", "-overlay", filepath.Join(scratch, "overlay.json"),
		"-exec", "env -i '" + strings.Join(p.env, "' '") + "' wine",
	}, packages)...)))
}

// twoLaptops has the Windows service sync with a Linux laptop through a folder that both see.
func twoLaptops(t *testing.T, p prefix) {
	bin := t.TempDir()
	for _, system := range []string{"windows", "linux"} {
		output(t, goFor(system, "build", "-ldflags=-s", "-o", bin, "./cmd/relic-sync"))
	}
	windows := func(arguments ...string) *exec.Cmd {
		return p.command("wine", append([]string{filepath.Join(bin, "relic-sync.exe"), "--brain", `C:\Zoë's brain`}, arguments...)...)
	}
	there, here := p.onC("Zoë's brain"), filepath.Join(t.TempDir(), "brain")
	linux := func(arguments ...string) string {
		return output(t, p.command(filepath.Join(bin, "relic-sync"), append([]string{"--brain", here}, arguments...)...))
	}
	await := func(path, text string, meanwhile func()) {
		t.Helper()
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
			meanwhile()
			if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(text)) {
				return
			}
			require.True(t, time.Now().Before(deadline), "%s never got %q", path, text)
		}
	}
	linux("init", "--remote", p.onC("hub.git"))
	output(t, windows("init", "--remote", `C:\hub.git`))
	service := windows("run")
	var log bytes.Buffer
	service.Stdout, service.Stderr, service.WaitDelay = &log, &log, time.Second
	require.NoError(t, service.Start())
	defer func() {
		_ = service.Process.Kill()
		_ = service.Wait()
		t.Log(log.String())
	}()

	memory := filepath.Join(there, "MEMORY.md")
	before, err := os.ReadFile(memory)
	require.NoError(t, err)
	write(t, memory, string(before)+"- Likes rye bread [Me] | Importance: low\r\n")
	await(filepath.Join(here, "MEMORY.md"), "Likes rye bread", func() { linux("sync") })

	write(t, memory, "oops\r\n")
	await(memory, "Likes rye bread", func() {})
	assert.Contains(t, output(t, windows("rejected")), "MEMORY.md")
	write(t, filepath.Join(there, "PROJECTS", "plan.md"), "A draft.\n")
	assert.Contains(t, output(t, windows("sync")), "In sync")

	write(t, p.onC("plan.md"), "Edited through cmd.exe.\n")
	edit := windows("edit", "PROJECTS/plan.md", "--yes")
	edit.Env = append(slices.Clone(edit.Env), `EDITOR=copy /y C:\plan.md`)
	output(t, edit)
	await(filepath.Join(there, "PROJECTS", "plan.md"), "cmd.exe", func() {})

	write(t, filepath.Join(here, "PROJECTS", "boat.md"), "Sand, then varnish.\n")
	write(t, filepath.Join(here, "PROJECTS", "10:30.md"), "No name for Windows.\n")
	linux("sync")
	await(filepath.Join(there, "PROJECTS", "boat.md"), "varnish", func() {})
	assert.NotContains(t, output(t, windows("sync")), "In sync")
	status, _ := windows("status").CombinedOutput()
	assert.Contains(t, string(status), "cannot hold that name")
	linux("sync")
	assert.FileExists(t, filepath.Join(here, "PROJECTS", "10:30.md"))
}

func write(t *testing.T, path, text string) {
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}

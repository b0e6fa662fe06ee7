// Package autostart has the OS start the service at login and keep it running.
package autostart

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"

	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// recordName is the file in the state folder that says what was installed.
const recordName = "autostart.json"

// ErrNotInstalled is returned where there is no service.
var ErrNotInstalled = errors.New("the service is not installed; run: relic-sync service install")

// Kind is a way to have the OS run the service.
type Kind string

// The kinds, named as the user is told of them.
const (
	SystemdUnit    Kind = "systemd user unit"
	LaunchAgent    Kind = "LaunchAgent"
	LogonTask      Kind = "logon task"
	WindowsService Kind = "Windows service"
)

// Paths says which service is meant: the laptop's, which has no Brain, or one that an earlier release installed for a brain.
type Paths struct {
	// ID is the state id, Brain the brain's folder, and State the state folder.
	ID, Brain, State string
}

func (p Paths) name() string { return "relic-sync-" + p.ID }

func (p Paths) write(name string, data []byte) error {
	return disk.WritePrivate(disk.OS, p.State, name, data)
}

// Installation is what the OS is told to run.
type Installation struct {
	Kind Kind `json:"kind"`
	// Name is the service's name to the OS.
	Name string `json:"name"`
	// Definition is the unit, plist or task file; a Windows service has none.
	Definition string `json:"definition,omitempty"`
	Binary     string `json:"binary"`
	// Build tells the binary from another at the same path.
	Build string `json:"build,omitempty"`
	// Brain is "" for the service that runs them all.
	Brain string `json:"brain"`
	// Environment is what the service gets on top of the OS's own variables.
	Environment map[string]string `json:"environment"`
	// Withheld names the variables that were left out because they may hold credentials.
	Withheld []string `json:"withheld,omitempty"`
}

// manager is the part of the OS that runs one installation.
type manager interface {
	// check fails if install is bound to, so that a working installation is not removed for nothing.
	check() error
	install() error
	// uninstall and stop succeed when there is nothing to do, and start when the service runs already.
	uninstall() error
	start() error
	stop() error
}

// managerFor is replaced in tests.
var managerFor = func(paths Paths, in Installation) manager {
	if in.Kind == LogonTask {
		return logonTask{paths, in}
	}
	return native{in}
}

// Plan describes a service that runs this binary for all brains of the home in paths.State. It may copy the Program,
// and changes nothing else. system asks for a Windows service.
func Plan(paths Paths, system bool) (Installation, error) {
	in := Installation{Name: paths.name()}
	in.Environment, in.Withheld = carriedEnvironment(paths.State)
	var err error
	if in.Kind, err = kindFor(runtime.GOOS, system); err != nil {
		return in, err
	}
	if in.Definition, err = definitionPath(paths, in); err != nil {
		return in, err
	}
	program, err := ThisProgram(paths.State)
	if system {
		program.Path = program.source // What runs as LocalSystem must not be in a folder that the user can write.
	}
	if in.Binary = program.Path; err == nil {
		err = program.Keep()
	}
	if err == nil {
		in.Build, err = build(in.Binary)
	}
	return in, err
}

// Same reports whether installing one in place of the other would change nothing.
func (in Installation) Same(other Installation) bool {
	return in.Kind == other.Kind && in.Definition == other.Definition && in.Binary == other.Binary && in.Build == other.Build &&
		maps.Equal(in.Environment, other.Environment)
}

// DropIns lists the files with which the user has amended a systemd unit.
func (in Installation) DropIns() (files []string) {
	entries, _ := os.ReadDir(in.DropInDir())
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".conf" {
			files = append(files, filepath.Join(in.DropInDir(), entry.Name()))
		}
	}
	return files
}

// DropInDir is where systemd looks for amendments to the unit.
func (in Installation) DropInDir() string { return in.Definition + ".d" }

func kindFor(goos string, system bool) (Kind, error) {
	switch {
	case goos == "windows" && system:
		return WindowsService, nil
	case system:
		return "", errors.New("--system is for Windows only; leave it out to install the service for your user")
	case goos == "windows":
		return LogonTask, nil
	case goos == "darwin":
		return LaunchAgent, nil
	default:
		return SystemdUnit, nil
	}
}

// definitionPath must agree with where kardianos/service writes.
func definitionPath(paths Paths, in Installation) (string, error) {
	home, err := os.UserHomeDir()
	switch in.Kind {
	case SystemdUnit:
		return filepath.Join(home, ".config", "systemd", "user", in.Name+".service"), err
	case LaunchAgent:
		return filepath.Join(home, "Library", "LaunchAgents", in.Name+".plist"), err
	case LogonTask:
		return filepath.Join(paths.State, taskFile), nil
	default:
		return "", nil
	}
}

// Install replaces the service, if there is one, and starts the new one.
func Install(paths Paths, in Installation) error {
	next := managerFor(paths, in)
	if err := next.check(); err != nil {
		return err
	}
	anyName := Paths{State: paths.State}
	if old, recorded := readRecord(anyName); recorded && (old.Name == in.Name && old.Kind != in.Kind || old.Name != in.Name && old.isOrphan()) {
		if err := Uninstall(anyName); err != nil {
			return err
		}
	}
	if err := next.uninstall(); err != nil {
		return in.failed("replace", err)
	}
	// The record comes first: the logon task reads it, and Uninstall finds a half-made service by it.
	record, err := json.MarshalIndent(in, "", "  ")
	if err == nil {
		err = paths.write(recordName, record)
	}
	if err == nil {
		err = next.install()
	}
	if err != nil {
		_ = Uninstall(paths) // The first error is the one to tell.
		return in.failed("install", err)
	}
	return in.failed("start", next.start())
}

// isOrphan tells the service of a home that was moved, record and all, from that of one that was copied.
func (in Installation) isOrphan() bool {
	_, recorded := readRecord(Paths{State: in.Environment[homeVariable]})
	return !recorded
}

// Uninstall stops the service and removes it from the OS. The brain and its history stay.
func Uninstall(paths Paths) error {
	in, recorded := readRecord(paths)
	if !recorded {
		return ErrNotInstalled
	}
	if err := managerFor(paths, in).uninstall(); err != nil {
		return in.failed("remove", err)
	}
	return removeFile(filepath.Join(paths.State, recordName))
}

// Start starts the installed service. The OS may report success for one that then fails.
func Start(paths Paths) error {
	in, installed := Inspect(paths)
	if !installed {
		return ErrNotInstalled
	}
	if problem := in.Problem(paths.Brain); problem != "" {
		return errors.New(problem)
	}
	return in.failed("start", managerFor(paths, in).start())
}

// Stop stops the installed service until Start or the next login.
func Stop(paths Paths) error {
	in, installed := Inspect(paths)
	if !installed {
		return ErrNotInstalled
	}
	return in.failed("stop", managerFor(paths, in).stop())
}

// Inspect tells what is installed. It only reads files.
func Inspect(paths Paths) (in Installation, installed bool) {
	in, recorded := readRecord(paths)
	if !recorded {
		return Installation{}, false
	}
	if _, err := os.Stat(in.Definition); in.Definition != "" && err != nil {
		return Installation{}, false
	}
	return in, true
}

// Problem says why the installation cannot serve the brain now at this path, with the cure; "" if it can.
func (in Installation) Problem(brain string) string {
	const cure = "run: relic-sync service install"
	if _, err := os.Stat(in.Binary); err != nil {
		return fmt.Sprintf("the service's program %q has moved or is gone; %s", in.Binary, cure)
	}
	if relative, inside := disk.Relative(in.Brain, brain); in.Brain != "" && brain != "" && (!inside || relative != "") {
		return fmt.Sprintf("the service was installed when the brain was at %q; %s", in.Brain, cure)
	}
	return ""
}

func (in Installation) arguments() []string {
	if in.Brain == "" {
		return []string{"run", "--all"}
	}
	return []string{"--brain", in.Brain, "run"}
}

// serves says what the service is for.
func (in Installation) serves() string {
	return cmp.Or(in.Brain, "the brains of "+in.Environment[homeVariable])
}

func (in Installation) description() string { return "relic-sync for " + in.serves() }

func (in Installation) failed(verb string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot %s the %s %s: %w", verb, in.Kind, in.Name, err)
}

func readRecord(paths Paths) (in Installation, recorded bool) {
	data, err := disk.ReadIn(disk.OS, paths.State, recordName)
	recorded = err == nil && json.Unmarshal(data, &in) == nil
	// A home that was copied has the record of the original's service for all brains.
	return in, recorded && (paths.ID == "" || paths.Brain != "" || in.Name == paths.name())
}

func removeFile(path string) error { return disk.IgnoreMissing(os.Remove(path)) }

package hosts

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/relic-sync/relic-sync/internal/model/jsondoc"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// hostsDir, in the state home, has a file for each connected host, with the path of its settings.
const hostsDir = "hosts"

// Change is a planned edit of a host's settings.
type Change struct {
	Path     string
	Old, New []byte

	host    Host
	removes bool
}

// Plan works out the settings with a hook that runs command, or with no hook of ours if command is "".
func (h Host) Plan(settings, command string) (Change, error) {
	change := Change{Path: settings, host: h, removes: command == ""}
	var err error
	if change.Old, err = os.ReadFile(settings); disk.IgnoreMissing(err) != nil {
		return change, fmt.Errorf("cannot read the settings of %s: %w; check that file and its permissions", h.Title, err)
	}
	if change.New, err = h.rewrite(change.Old, command); err != nil {
		return change, fmt.Errorf("%s: %w; the file is untouched, so correct it and try again", settings, err)
	}
	return change, nil
}

// IsEmpty reports whether the settings are as they should be already.
func (c Change) IsEmpty() bool { return bytes.Equal(c.Old, c.New) }

// Apply writes the settings, and notes whether the host is connected so that a hook that goes missing is noticed.
func (c Change) Apply(home state.Home) error {
	if !c.IsEmpty() {
		if err := c.write(); err != nil {
			return fmt.Errorf("cannot change %s: %w", c.Path, err)
		}
	}
	if c.removes {
		return disk.IgnoreMissing(os.Remove(c.host.record(home)))
	}
	return writeFile(c.host.record(home), []byte(c.Path))
}

func (c Change) write() error {
	if now, _ := os.ReadFile(c.Path); !bytes.Equal(now, c.Old) {
		return errors.New("another program has just changed it; try again")
	}
	if err := writeFile(c.Path, c.New); err != nil {
		return fmt.Errorf("%w; check that its folder can be written, and that the disk has room", err)
	}
	return nil
}

// writeFile durably replaces the file that path leads to, and keeps its mode. A new file is private.
func writeFile(path string, data []byte) error {
	path = disk.Resolve(path)
	if target, err := os.Readlink(path); err == nil {
		path = disk.Resolve(Locate(filepath.Dir(path), target)) // The link's file is yet to be made.
	}
	mode := fs.FileMode(0o600)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	dir, err := disk.MakeDir(disk.OS, filepath.Dir(path), 0o700)
	if err != nil {
		return err
	}
	defer dir.Close()
	if err := disk.WriteFile(dir, filepath.Base(path), data, mode); err != nil {
		return err
	}
	_ = os.Chmod(path, mode) // The umask may have narrowed it. Some disks have no modes.
	return nil
}

func (h Host) record(home state.Home) string { return filepath.Join(home.Path, hostsDir, h.Name) }

// Connected returns the host's settings file, and whether it has our hook or was given it.
func (h Host) Connected(home state.Home) (settings string, connected bool) {
	if recorded, err := os.ReadFile(h.record(home)); err == nil {
		return string(recorded), true
	}
	settings, _ = h.SettingsPath()
	data, _ := os.ReadFile(settings)
	parsed, _ := parseSettings(data)
	_, connected = h.programAt(parsed, h.WriteEvent)
	return settings, connected
}

// Inspect says why the hook in these settings would not run, with the cure.
func (h Host) Inspect(settings string) error {
	cure := "run: relic-sync connect " + h.Name
	data, err := os.ReadFile(settings)
	if disk.IgnoreMissing(err) != nil {
		return fmt.Errorf("%w; check that file and its permissions", err)
	}
	parsed, err := parseSettings(data)
	if err != nil {
		// Such settings may still serve: Gemini CLI allows comments.
		if bytes.Contains(data, []byte(" hook "+h.Name)) && errors.Is(err, errComment) {
			return nil
		}
		return fmt.Errorf("%s: %w; correct it, then %s", settings, err, cure)
	}
	for _, event := range h.events() {
		binary, found := h.programAt(parsed, event)
		if !found {
			return fmt.Errorf("the %s hook is gone from %s; %s (or add --remove, if that was meant)", event, settings, cure)
		}
		if _, err := exec.LookPath(binary); err != nil && filepath.IsAbs(binary) {
			return fmt.Errorf("the hook's program %s has moved or is gone; %s", binary, cure)
		}
	}
	if enabled := parsed.Get("hooksConfig", "enabled"); parsed.Get("disableAllHooks").IsTrue() || enabled.Is(jsondoc.Bool) && !enabled.IsTrue() {
		return fmt.Errorf("%s turns all hooks off; remove its disableAllHooks or hooksConfig.enabled setting", settings)
	}
	return nil
}

package autostart

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"sync"

	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// movingPath matches a folder that an upgrade, of this program or of Node, leaves for another.
var movingPath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`/node_modules/|^/nix/store/|\d+\.\d+[^/]*/`) })

// Program is this program, as the service and the hooks are to name it.
type Program struct {
	// Path is where it is, or else a copy in the state home, if an upgrade would move it.
	Path   string
	source string
}

// ThisProgram writes nothing.
func ThisProgram(home string) (Program, error) {
	source, err := LastingBinary()
	program := Program{source, source}
	if movingPath().MatchString(filepath.ToSlash(source)) {
		program.Path = filepath.Join(home, "bin", "relic-sync")
		if runtime.GOOS == "windows" {
			program.Path += ".exe"
		}
	}
	return program, err
}

// FollowUpgrade renews the copy, if there is one. A failure leaves the old one at work.
func FollowUpgrade(home string) {
	if _, err := os.Stat(filepath.Join(home, "bin")); err != nil {
		return
	}
	if program, err := ThisProgram(home); err == nil {
		_ = program.Keep()
	}
}

// build tells one build from another, and is the same for the copy.
func build(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	return fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano()), nil
}

// Keep makes or renews the copy, if Path is one.
func (p Program) Keep() error {
	own, err := build(p.source)
	if kept, _ := build(p.Path); err != nil || kept == own {
		return err
	}
	if err := p.copy(); err != nil {
		return fmt.Errorf("cannot keep a copy of this program at %s: %w", p.Path, err)
	}
	return nil
}

func (p Program) copy() error {
	info, err := os.Stat(p.source)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(p.source)
	if err != nil {
		return err
	}
	dir, err := disk.MakeDir(disk.OS, filepath.Dir(p.Path), 0o700)
	if err != nil {
		return err
	}
	defer dir.Close()
	next, retired := p.Path+".new", p.Path+".old"
	if err := disk.WriteFile(dir, filepath.Base(next), data, 0o700); err != nil {
		return err
	}
	if err := os.Chtimes(next, info.ModTime(), info.ModTime()); err != nil {
		return err
	}
	_ = os.Remove(retired)
	// Windows renames a program that runs, but does not replace it.
	if os.Rename(next, p.Path) == nil {
		return nil
	}
	if err := os.Rename(p.Path, retired); err != nil {
		return err
	}
	return os.Rename(next, p.Path)
}

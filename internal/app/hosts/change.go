package hosts

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/conf"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// Change is a planned edit of one of a host's files.
type Change struct {
	Path     string
	Old, New []byte
	// IsPlugin is set if the whole file is ours.
	IsPlugin bool
	// Err says why the file cannot be changed, and what to do.
	Err error

	edit func(old []byte) ([]byte, error)
	// byHand is what the user can do in our place.
	byHand string
}

// IsEmpty reports whether the file is as it should be already.
func (c Change) IsEmpty() bool { return c.Err == nil && bytes.Equal(c.Old, c.New) }

// planned works the change out from the file as it is now.
func (c Change) planned() Change {
	var err error
	if c.Old, err = os.ReadFile(c.Path); disk.IgnoreMissing(err) != nil {
		c.Err = fmt.Errorf("%w; check that file and its permissions", err)
	} else if c.New, err = c.edit(c.Old); err != nil {
		c.Err = fmt.Errorf("%s: %w; the file is untouched, so correct it and try again%s", c.Path, err, c.byHand)
	}
	return c
}

// Apply makes the edit anew, since a host that runs may have saved the file in the meantime.
func (c Change) Apply() (err error) {
	if c.Err != nil || c.IsEmpty() {
		return c.Err
	}
	if c = c.planned(); c.Err != nil || c.IsEmpty() {
		return c.Err
	}
	if info, _ := os.Lstat(c.Path); c.New != nil || info == nil || !info.Mode().IsRegular() {
		err = writeFile(c.Path, c.New)
	} else if err = os.Remove(c.Path); c.IsPlugin && filepath.Base(filepath.Dir(c.Path)) == ourName {
		_ = os.Remove(filepath.Dir(c.Path)) // It goes with its last file.
	}
	if err != nil {
		return fmt.Errorf("cannot change %s: %w; check that its folder can be written, and that the disk has room%s", c.Path, err, c.byHand)
	}
	return nil
}

// settingsChange makes an edit in a file of settings.
func settingsChange(path string, format conf.Format, edit func(*conf.Doc)) Change {
	change := Change{Path: path, edit: func(old []byte) ([]byte, error) {
		doc, err := conf.Parse(format, old)
		if err != nil {
			return nil, err
		}
		edit(doc)
		return doc.Bytes()
	}}
	if lines, _ := change.edit(nil); len(lines) > 0 {
		change.byHand = ", or merge this into it yourself:\n" + strings.TrimSpace(string(lines))
	} else {
		change.byHand = ", or take what names relic-sync out of it yourself"
	}
	return change.planned()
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

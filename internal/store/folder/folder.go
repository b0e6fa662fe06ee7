// Package folder reads and changes the brain folder without losing a write that races with it.
package folder

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// Away is the problem of a folder that is missing, or is not the one with our marker.
func Away(path string) brain.Problem {
	return brain.NewProblem(brain.FolderAway, path,
		path+": the brain folder is missing or is not this brain, so syncing is paused and nothing is taken as deleted",
		"If its disk is unplugged, plug it in; if it was lost, run: relic-sync restore")
}

const (
	markerPath    = brain.OwnDir + "/id"
	gitignorePath = brain.OwnDir + "/.gitignore"
	noticesPath   = brain.OwnDir + "/NOTICES.md"
	stagingPath   = brain.OwnDir + "/staging"

	// The marker is executable and the .gitignore is not, so that a reader can tell whether the disk keeps that bit.
	markerPerm    = 0o700
	gitignorePerm = 0o600
)

// Options configure a Folder.
type Options struct {
	System disk.System
	// Path is absolute; ID is what the marker must hold.
	Path, ID string
	// State is the state folder, where the stat cache is kept.
	State disk.Dir
	Now   func() time.Time
}

// Folder is a brain folder. One goroutine at a time uses it. Every call finds the folder by its path afresh and checks
// the marker, failing with brain.FolderAway; a Scan checks again before it reports a deletion.
type Folder struct {
	options  Options
	maxFiles int
	cache    *statCache
	// staging is nil until it has been read from the disk, and whenever it may be out of date.
	staging *staging
	found   map[string]Found
	// databases has the versions in history that turned out to be databases.
	databases  map[brain.ID]bool
	isUnmarked bool
}

// New does not touch the folder, and writes nothing. Nor does Scan, so readers may use both without the lock.
func New(options Options) *Folder {
	if options.Now == nil {
		options.Now = time.Now
	}
	return &Folder{options: options, maxFiles: brain.MaxFiles, databases: map[brain.ID]bool{}}
}

// Unmarked reads whatever folder is at f's place, marker or not. It is only for previews: nothing may be written through it.
func (f *Folder) Unmarked() *Folder {
	unmarked := New(f.options)
	unmarked.isUnmarked = true
	return unmarked
}

// MarkerID returns the id in the marker of the folder at path, or brain.FolderAway.
func MarkerID(system disk.System, path string) (string, error) {
	dir, id, err := openMarked(system, path)
	if err != nil {
		return "", err
	}
	return id, dir.Close()
}

func openMarked(system disk.System, path string) (disk.Dir, string, error) {
	dir, err := system.OpenDir(path)
	if err != nil {
		return nil, "", awayIfMissing(path, err)
	}
	marker, err := disk.ReadFile(dir, markerPath)
	id := string(bytes.TrimSpace(marker))
	if err == nil && id == "" {
		err = fs.ErrNotExist
	}
	if err != nil {
		dir.Close()
		return nil, "", awayIfMissing(path, err)
	}
	return dir, id, nil
}

// awayIfMissing keeps a folder that merely cannot be read from being taken for one that needs rebuilding.
func awayIfMissing(path string, err error) error {
	if isGone(err) {
		return Away(path)
	}
	return fmt.Errorf("cannot read the brain folder: %w", err)
}

func (f *Folder) openDir() (disk.Dir, error) {
	if f.isUnmarked {
		dir, err := f.options.System.OpenDir(f.options.Path)
		if err != nil {
			return nil, awayIfMissing(f.options.Path, err)
		}
		return dir, nil
	}
	dir, id, err := openMarked(f.options.System, f.options.Path)
	if err == nil && id != f.options.ID {
		dir.Close()
		err = awayIfMissing(f.options.Path, fs.ErrNotExist)
	}
	if err != nil {
		f.staging = nil
		return nil, err
	}
	return dir, nil
}

// Check only checks the marker.
func (f *Folder) Check() error {
	dir, err := f.openDir()
	if err != nil {
		return err
	}
	return dir.Close()
}

// volume is the open brain folder, and what its disk is like.
type volume struct {
	disk.Dir
	ignoresCase, keepsExecutable bool
}

// open finds out what the disk is like from our own two files, with no write. It ignores case if the marker is also
// found in capitals, and keeps the executable bit if the marker has it and .gitignore does not, as they were made.
func (f *Folder) open() (volume, error) {
	dir, err := f.openDir()
	if err != nil {
		return volume{}, err
	}
	if f.cache == nil {
		f.cache = loadCache(f.options.State)
	}
	if f.isUnmarked {
		return volume{Dir: dir}, nil
	}
	marker, markerErr := dir.Lstat(markerPath)
	gitignore, gitignoreErr := dir.Lstat(gitignorePath)
	_, upperErr := dir.Lstat(brain.OwnDir + strings.ToUpper(markerPath[len(brain.OwnDir):]))
	for _, err := range []error{markerErr, disk.IgnoreMissing(gitignoreErr), disk.IgnoreMissing(upperErr)} {
		if err != nil {
			dir.Close()
			return volume{}, awayIfMissing(f.options.Path, err)
		}
	}
	return volume{
		Dir:             dir,
		ignoresCase:     upperErr == nil,
		keepsExecutable: gitignoreErr == nil && isExecutable(marker.Mode) && !isExecutable(gitignore.Mode),
	}, nil
}

func isExecutable(mode fs.FileMode) bool { return mode&0o100 != 0 }

// version describes a file on this disk. Where the disk has no executable bit, it has that of like.
func (v volume) version(id brain.ID, mode fs.FileMode, like brain.File) brain.File {
	if v.keepsExecutable {
		return brain.File{ID: id, Executable: isExecutable(mode)}
	}
	return brain.File{ID: id, Executable: like.Executable}
}

// Mark durably makes the folder (0700 if new) and .relic-sync/ with its .gitignore and, last, the marker.
func (f *Folder) Mark() error {
	f.staging = nil
	dir, err := disk.MakeDir(f.options.System, f.options.Path, 0o700)
	if err != nil {
		return err
	}
	defer dir.Close()
	if err := disk.MkdirAll(dir, brain.OwnDir, 0o700); err != nil {
		return err
	}
	if err := writeOwnFiles(dir); err != nil {
		return err
	}
	// An interrupted Mark may have made the folder and not synced it.
	if err := dir.Sync("."); err != nil {
		return err
	}
	return disk.WriteFile(dir, markerPath, []byte(f.options.ID+"\n"), markerPerm)
}

// writeOwnFiles remakes what is missing from .relic-sync, but never that folder itself.
func writeOwnFiles(dir disk.Dir) error {
	if _, err := dir.Lstat(gitignorePath); errors.Is(err, fs.ErrNotExist) {
		if err := disk.WriteFile(dir, gitignorePath, []byte("*\n"), gitignorePerm); err != nil {
			return err
		}
	}
	info, err := dir.Lstat(stagingPath)
	if err == nil && info.Mode.IsDir() {
		return nil
	}
	if err == nil {
		err = moveBeside(dir, stagingPath, stagingPath)
	}
	if disk.IgnoreMissing(err) != nil {
		return err
	}
	if err := dir.Mkdir(stagingPath, 0o700); err != nil {
		return err
	}
	return dir.Sync(brain.OwnDir)
}

// WriteNotices replaces .relic-sync/NOTICES.md if its text differs.
func (f *Folder) WriteNotices(text []byte) error {
	dir, err := f.openDir()
	if err != nil {
		return err
	}
	defer dir.Close()
	if old, err := disk.ReadFile(dir, noticesPath); err == nil && bytes.Equal(old, text) {
		return nil
	}
	return disk.WriteCache(dir, noticesPath, text, 0o600)
}

// RemoveNotices removes .relic-sync/NOTICES.md.
func (f *Folder) RemoveNotices() error {
	dir, err := f.openDir()
	if err != nil {
		return err
	}
	defer dir.Close()
	return errors.Join(disk.IgnoreMissing(dir.Remove(noticesPath)), dir.Sync(brain.OwnDir))
}

// Sync makes the user's own writes durable, in one batch, at the latest with the next sync in the state folder.
// A file that has gone or cannot be synced is no error.
func (f *Folder) Sync(changes []brain.Change) error {
	v, err := f.open()
	if err != nil {
		return err
	}
	defer v.Close()
	finder, unsynced := newFinder(v, f.cache), nameSet{}
	for _, change := range changes {
		if at, err := finder.find(change.Path); err == nil && at.isFile() {
			unsynced.addWritten(v.Dir, at.name)
		} else if err == nil {
			unsynced.addWithFolders(parentOf(at.name))
		}
	}
	_ = syncPresent(func(names ...string) error { return disk.OrderBefore(f.options.State, v.Dir, names...) }, unsynced.sorted())
	return nil
}

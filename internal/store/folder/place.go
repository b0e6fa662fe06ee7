package folder

import (
	"errors"
	"io/fs"
	"slices"
	"syscall"
	"time"

	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// carryOut changes the brain for one prepared task; s is nil if it has no file to displace.
// It fails only if it cannot tell how a swap ended.
func (a *apply) carryOut(t *task, s *slot) error {
	started := a.owner.options.Now()
	if s != nil {
		t.err = a.displace(t, s)
		if t.err != nil && !errors.Is(t.err, errStale) {
			if err := s.resolveSwap(a); err != nil {
				return err
			}
		}
		switch {
		case s.suffix == oldSuffix:
			t.err = nil
		case s.suffix == asideSuffix, errors.Is(t.err, disk.ErrNotRegular):
			t.err = errStale
		case errors.Is(t.err, fs.ErrNotExist):
			t.err = a.vanished(t)
		}
	} else {
		t.err = a.putNew(t)
	}
	if t.done = t.err == nil; t.done && t.New.Exists() {
		a.remember(t, started)
	}
	return nil
}

// remember spares the next scan from reading what we have just written.
func (a *apply) remember(t *task, started time.Time) {
	if info, err := a.Lstat(t.at.name); err == nil && info.Inode == t.staged.Inode {
		// Our own rename has just moved the change time, but any write since would show in the modification time.
		steady := info.Size == t.staged.Size && info.ModTime == t.staged.ModTime && isPast(info.ModTime, started)
		a.cache.record(t.Path, info, t.New.ID, t.New.ID, steady)
	}
}

// displace looks once more, since staging takes a while. What slips in after that is caught in the displaced file.
func (a *apply) displace(t *task, s *slot) error {
	info, err := a.Lstat(t.at.name)
	if err != nil {
		return err
	}
	if stamp(info, t.Old.ID) != stamp(t.at.info, t.Old.ID) && !a.Force[t.Path] {
		return errStale
	}
	if err := checkReadable(info); err != nil {
		return err
	}
	if t.New.Exists() {
		err = a.Swap(staged(t.slot, newSuffix), t.at.name, staged(t.slot, oldSuffix))
	} else {
		err = a.RenameNew(t.at.name, staged(t.slot, oldSuffix))
	}
	if err == nil {
		s.suffix = oldSuffix
	}
	return err
}

// vanished ends a task whose file, or staging itself, went away at the last moment.
func (a *apply) vanished(t *task) error {
	a.finder = newFinder(a.volume, a.cache)
	at, err := a.find(t.Path)
	switch {
	case err != nil:
		return err
	case at.exists:
		return errStale
	case !t.New.Exists():
		return nil
	case !a.Force[t.Path]:
		return errStale
	}
	t.at = at
	return a.putNew(t)
}

// putNew gives a staged file a name that is free.
func (a *apply) putNew(t *task) error {
	err := a.moveIn(t)
	if errors.Is(err, fs.ErrNotExist) { // a folder has gone since we saw it
		a.finder = newFinder(a.volume, a.cache)
		err = a.moveIn(t)
	}
	if errors.Is(err, errNameRefused) {
		return errBadName
	}
	if !errors.Is(err, fs.ErrExist) && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// Something raced with us, or this very batch has written a lookalike.
	if at, _ := a.find(t.Path); at.lookalike != "" {
		return sameNameError(at.lookalike)
	}
	return errStale
}

// moveIn leaves no new folder behind if it fails.
func (a *apply) moveIn(t *task) error {
	var made []string
	err := a.makeFolder(parentOf(t.Path), &made)
	if err == nil {
		t.at.name = join(a.folders[parentOf(t.Path)].name, baseOf(t.at.name))
		err = a.moveSpecialAside(t.at)
	}
	if err == nil {
		from := staged(t.slot, newSuffix)
		err = a.blameName(a.RenameNew(from, t.at.name), from, parentOf(t.at.name))
	}
	if err != nil {
		for _, path := range slices.Backward(made) {
			_ = removeEmpty(a, a.folders[path].name, false)
			delete(a.folders, path)
		}
	}
	return err
}

var errNameRefused = errors.New("the name was refused")

// blameName marks the failure to make a name when all that it needs is there. Drivers of FAT and of shares answer an
// illegal name with "no such file" or "invalid argument".
func (a *apply) blameName(err error, needs ...string) error {
	if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.EINVAL) {
		return err
	}
	for _, name := range needs {
		if _, missing := a.Lstat(name); missing != nil {
			return err
		}
	}
	return errors.Join(err, errNameRefused)
}

// makeFolder makes a folder and those above it, and lists the paths that were missing.
func (a *apply) makeFolder(path string, made *[]string) error {
	if a.folders[path].isFolder() {
		return nil
	}
	if err := a.makeFolder(parentOf(path), made); err != nil {
		return err
	}
	at, err := a.find(path)
	switch {
	case err != nil:
		return err
	case at.lookalike != "":
		return sameNameError(at.lookalike)
	case at.isFile():
		return errFileThere
	case !at.isFolder():
		if err := a.moveSpecialAside(at); err != nil {
			return err
		}
		if err := a.Mkdir(at.name, fs.ModePerm); err != nil {
			return a.blameName(err, parentOf(at.name))
		}
		*made = append(*made, path)
	}
	a.folders[path] = folderAt(at.name)
	return nil
}

// moveSpecialAside frees a name that a link, FIFO or device has.
func (a *apply) moveSpecialAside(at place) error {
	if !at.exists {
		return nil
	}
	info, err := a.Lstat(at.name)
	if err != nil || info.Mode.IsRegular() || info.Mode.IsDir() {
		return disk.IgnoreMissing(err)
	}
	return moveBeside(a, at.name, at.name)
}

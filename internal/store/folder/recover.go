package folder

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// Recover is for the lock's holder, at start and after a failed Apply or brain.FolderAway. It finishes or clears half-done swaps,
// resumes watching displaced files, and returns the replacements and removals that staging shows took place, oldest first.
func (f *Folder) Recover() ([]brain.Change, error) {
	f.staging = nil
	v, err := f.openToWrite()
	if err != nil {
		return nil, err
	}
	defer v.Close()
	if !v.keepsExecutable { // a copy or a sweeping chmod may have changed the modes that open goes by
		_, _ = v.Chmod(markerPath, markerPerm), v.Chmod(gitignorePath, gitignorePerm)
	}
	var changes []brain.Change
	for _, b := range f.staging.batches {
		for _, s := range b.Slots {
			if s.suffix == oldSuffix {
				changes = append(changes, brain.Change{Path: s.Path, Old: s.Old, New: s.New})
			}
		}
	}
	return changes, disk.SweepTemp(v, brain.OwnDir)
}

// openToWrite is open for the lock's holder: it also puts staging in order.
func (f *Folder) openToWrite() (volume, error) {
	v, err := f.open()
	if err != nil {
		return v, err
	}
	// On a full disk this fails, and so will any write, each with a problem of its own.
	_ = writeOwnFiles(v)
	if f.staging == nil {
		if f.staging, err = f.loadStaging(v); err != nil {
			v.Close()
			return volume{}, fmt.Errorf("cannot put %s in order: %w", stagingPath, err)
		}
	}
	return v, nil
}

func (f *Folder) loadStaging(dir disk.Dir) (*staging, error) {
	names, err := dir.Names(stagingPath)
	if disk.IgnoreMissing(err) != nil {
		return nil, err
	} else if len(names) == 0 {
		return &staging{}, nil
	}
	loaded, unsynced := &staging{}, nameSet{stagingPath: true}
	for _, name := range names {
		if name, isJournal := strings.CutSuffix(name, journalSuffix); isJournal {
			b, err := f.loadBatch(dir, name, names, unsynced)
			if err != nil {
				return nil, err
			}
			order, _ := strconv.ParseInt(name[:min(len(name), 16)], 16, 64)
			loaded.batches, loaded.latest = append(loaded.batches, b), max(loaded.latest, order)
		}
	}
	// What a killed process did may not be durable yet, and our caller is about to rely on it.
	if err := unsynced.sync(dir); err != nil {
		return nil, err
	}
	for _, name := range names {
		if strings.HasSuffix(name, newSuffix) || strings.HasSuffix(name, pruningSuffix) {
			err = errors.Join(err, disk.IgnoreMissing(dir.Remove(staged(name, ""))))
		}
	}
	if err = errors.Join(err, loaded.dropFinished(dir)); err != nil {
		return nil, err
	}
	return loaded, nil
}

func (f *Folder) loadBatch(dir disk.Dir, name string, present []string, unsynced nameSet) (*batch, error) {
	has := func(name string) bool {
		_, found := slices.BinarySearch(present, name)
		return found
	}
	b, err := f.readJournal(dir, name)
	if err != nil {
		return nil, err
	}
	var removed []string
	for _, s := range b.Slots {
		switch {
		case has(s.ID + asideSuffix):
			s.suffix = asideSuffix
		case has(s.ID + oldSuffix):
			if err := s.resolveSwap(dir); err != nil {
				return nil, err
			}
			unsynced.addWithFolders(parentOf(s.Name))
			removed = append(removed, s.Name)
		}
	}
	if has(name + pruningSuffix) {
		prune(dir, removed, b.Keep)
	}
	return b, nil
}

// resolveSwap works out how far an interrupted swap got, finishes or clears it, and sets the suffix.
func (s *slot) resolveSwap(dir disk.Dir) error {
	oldName := staged(s.ID, oldSuffix)
	old, err := dir.Lstat(oldName)
	if err != nil {
		return disk.IgnoreMissing(err)
	}
	if ours, err := s.isOurs(dir, old); err != nil {
		return err
	} else if ours {
		return dir.Remove(oldName)
	}
	if _, err := dir.Lstat(staged(s.ID, newSuffix)); err == nil {
		return s.finishHalfSwap(dir, old)
	} else if disk.IgnoreMissing(err) != nil {
		return err
	}
	s.suffix = oldSuffix
	return nil
}

// isOurs reports whether SLOT.old is the staged file. Bytes come first, as inode numbers may not survive a remount.
func (s *slot) isOurs(dir disk.Dir, old disk.Info) (bool, error) {
	if same, err := s.holdsNew(dir, staged(s.ID, oldSuffix), old); err != nil || !same || old.Inode == s.Inode {
		return same, err
	}
	target, err := dir.Lstat(s.Name)
	if err != nil {
		return true, disk.IgnoreMissing(err)
	}
	swapped, err := s.holdsNew(dir, s.Name, target)
	return !swapped && target.Inode != s.Inode, err
}

func (s *slot) holdsNew(dir disk.Dir, name string, info disk.Info) (bool, error) {
	if !s.New.Exists() || !info.Mode.IsRegular() || info.Size != s.Size {
		return false, nil
	}
	data, _, err := read(dir, name)
	return brain.BlobID(data) == s.New.ID, err
}

// finishHalfSwap deals with an old file that was linked or moved into staging while the new one is still there.
func (s *slot) finishHalfSwap(dir disk.Dir, old disk.Info) error {
	oldName := staged(s.ID, oldSuffix)
	if target, err := dir.Lstat(s.Name); err == nil && target.Inode == old.Inode && old.Inode != 0 {
		return dir.Remove(oldName)
	} else if disk.IgnoreMissing(err) != nil {
		return err
	}
	if dir.RenameNew(staged(s.ID, newSuffix), s.Name) == nil {
		s.suffix = oldSuffix
		return nil
	}
	if err := dir.RenameNew(oldName, staged(s.ID, asideSuffix)); err != nil {
		return err
	}
	s.suffix = asideSuffix
	return dir.Sync(stagingPath) // before SLOT.new goes, which would make it look like a finished swap
}

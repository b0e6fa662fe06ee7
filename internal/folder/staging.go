package folder

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/internal/brain"
	"github.com/relic-sync/relic-sync/internal/disk"
)

// Each pass of Apply is a batch, and each of its files has a slot, BATCH-N. Staging holds
//
//	BATCH.journal  what the batch replaces and removes; durable, with every SLOT.new, before anything moves
//	BATCH.pruning  present until the folders that the batch empties have gone
//	SLOT.new       our own bytes, always
//	SLOT.old       a displaced file or, in the middle of a swap, our own bytes (see disk.SwapWith)
//	SLOT.aside     a displaced file whose replacement never got in
const (
	journalSuffix = ".journal"
	pruningSuffix = ".pruning"
	newSuffix     = ".new"
	oldSuffix     = ".old"
	asideSuffix   = ".aside"
)

// staging is what is being watched, oldest first.
type staging struct {
	batches []*batch
	latest  int64
}

type batch struct {
	name string
	// Started is in nanoseconds since 1970.
	Started int64    `json:"started"`
	Keep    []string `json:"keep,omitempty"`
	Slots   []*slot  `json:"slots"`
}

// slot is one replacement or removal.
type slot struct {
	ID   string     `json:"slot"`
	Path string     `json:"path"`
	Name string     `json:"name"`
	Old  brain.File `json:"old,omitzero"`
	New  brain.File `json:"new,omitzero"`
	// Size and Inode are those of the staged file.
	Size  int64  `json:"size,omitempty"`
	Inode uint64 `json:"inode,omitempty"`

	// suffix is that of the displaced file, or empty while there is none.
	suffix string
	// The displaced file last looked like seen and held holds; steady says whether the one proves the other.
	seen       disk.Info
	holds      brain.ID
	steady     bool
	quietSince time.Time
}

func staged(id, suffix string) string { return stagingPath + "/" + id + suffix }

// newBatch gives it a name that sorts after the others, even if the clock went back, and is never used again.
func (s *staging) newBatch(now time.Time) *batch {
	s.latest = max(s.latest+1, now.UnixNano())
	return &batch{name: fmt.Sprintf("%016x%08x", s.latest, rand.Uint32()), Started: now.UnixNano()}
}

func (b *batch) slotID(index int) string { return b.name + "-" + strconv.Itoa(index) }

// journalLabel ties a journal to its brain, so that a copy of the folder does not replay the original's.
func (f *Folder) journalLabel() string { return "relic-sync journal 1 " + f.options.ID }

func (f *Folder) writeJournal(dir disk.Dir, b *batch) error {
	data, err := json.Marshal(b)
	if err == nil {
		_, err = create(dir, staged(b.name, journalSuffix), seal(f.journalLabel(), data), 0o600)
	}
	return err
}

// readJournal returns a batch with no slots if the journal is torn: then nothing had moved yet.
func (f *Folder) readJournal(dir disk.Dir, name string) (*batch, error) {
	sealed, err := disk.ReadFile(dir, staged(name, journalSuffix))
	if err != nil && !isGone(err) {
		return nil, err
	}
	b := &batch{name: name}
	if data, intact := unseal(f.journalLabel(), sealed); !intact || json.Unmarshal(data, b) != nil {
		return &batch{name: name}, nil
	}
	return b, nil
}

// Recover is for the lock's holder, at start and after a failed Apply or ErrAway. It finishes or clears half-done swaps,
// resumes watching displaced files, and returns the replacements and removals that staging shows took place, oldest first.
func (f *Folder) Recover() ([]brain.Change, error) {
	f.staging = nil
	v, err := f.openToWrite()
	if err != nil {
		return nil, err
	}
	defer v.Close()
	if !v.keepsExecutable { // a copy or a sweeping chmod may have spoiled the test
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
	_ = furnish(v)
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
	if err != nil || len(names) == 0 {
		return nilOnError(&staging{}, disk.IgnoreMissing(err))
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
	return nilOnError(loaded, errors.Join(err, loaded.dropFinished(dir)))
}

func nilOnError(s *staging, err error) (*staging, error) {
	if err != nil {
		return nil, err
	}
	return s, nil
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
			if err := s.settle(dir); err != nil {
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

// settle works out how far an interrupted swap got, finishes or clears it, and sets the suffix.
func (s *slot) settle(dir disk.Dir) error {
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
		return s.settleUnfinished(dir, old)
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

// settleUnfinished deals with an old file that was linked or moved into staging while the new one is still there.
func (s *slot) settleUnfinished(dir disk.Dir, old disk.Info) error {
	oldName := staged(s.ID, oldSuffix)
	if target, err := dir.Lstat(s.Name); err == nil && target.Inode == old.Inode {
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

// dropFinished forgets the slots with no displaced file, and removes the journals that leaves empty.
// The files must be durably gone by now, or a power cut could bring one back without its journal.
func (s *staging) dropFinished(dir disk.Dir) (err error) {
	s.batches = slices.DeleteFunc(s.batches, func(b *batch) bool {
		if b.Slots = slices.DeleteFunc(b.Slots, func(s *slot) bool { return s.suffix == "" }); len(b.Slots) > 0 {
			return false
		}
		removeErr := disk.IgnoreMissing(dir.Remove(staged(b.name, journalSuffix)))
		err = errors.Join(err, removeErr)
		return removeErr == nil
	})
	return err
}

// prune removes the folders that removing these files has emptied, deepest first.
func prune(dir disk.Dir, removed, keep []string) {
	folders := nameSet{top: true}
	for _, name := range removed {
		folders.addWithFolders(parentOf(name))
	}
	occupied := map[string]bool{top: true}
	for _, name := range slices.Backward(folders.sorted()) {
		if occupied[name] || slices.Contains(keep, name) || disk.IgnoreMissing(removeEmpty(dir, name, false)) != nil {
			occupied[parentOf(name)] = true
		}
	}
}

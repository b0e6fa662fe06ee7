package folder

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync/atomic"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// ApplyRequest says what to write.
type ApplyRequest struct {
	// Changes have the file that the folder is known to hold as Old.
	Changes []brain.Change
	// Force names the paths to replace even if they have changed since; the displaced bytes become a LateWrite.
	Force map[string]bool
	// Keep lists top-level folders that always exist; they are made if missing, even with no Changes.
	Keep []string
	// Blobs is read from several goroutines.
	Blobs    brain.Blobs
	Progress brain.Progress
}

// Applied is the outcome of Apply: each change is in exactly one list.
type Applied struct {
	// Done are durably in the folder.
	Done []string
	// Stale paths no longer held Old, and were left alone: scan them.
	Stale []string
	// Problems could not be written: a name this disk cannot hold, no room, no permission.
	Problems []brain.Problem
}

var errStale = errors.New("the file has changed")

// apply is one call of Apply.
type apply struct {
	ApplyRequest
	*finder
	owner    *Folder
	unsynced nameSet
	// occupied has the names in the way that turned out not to be empty folders.
	occupied nameSet
	// leftovers are the files in staging to remove at the end.
	leftovers []string
	// movedPerms has the permission bits of the removed files, for those that turn up under a new path.
	movedPerms map[brain.ID]fs.FileMode
	prepared   atomic.Int64
}

// task is one change on its way into the folder.
type task struct {
	brain.Change
	slot string
	at   place
	// perm is zero for the default.
	perm   fs.FileMode
	staged disk.Info
	// A task is over once it is done or has an error, which may be errStale.
	done bool
	err  error
}

func (t *task) over() bool { return t.done || t.err != nil }

// Apply removes, then writes. A replaced or removed file is moved into staging, never unlinked, and watched by LateWrites.
// A file keeps its permission bits (those last seen in an accepted version, if the write being undone changed them or
// deleted the file) and its spelling on disk. Emptied folders go. A link or FIFO at the path of a file to write, or of
// one of its folders, is moved to a free name beside it.
func (f *Folder) Apply(request ApplyRequest) (Applied, error) {
	v, err := f.openToWrite()
	if err != nil {
		return Applied{}, err
	}
	defer v.Close()
	a := &apply{
		ApplyRequest: request, finder: newFinder(v, f.cache), owner: f,
		unsynced: nameSet{}, occupied: nameSet{}, movedPerms: map[brain.ID]fs.FileMode{},
	}
	var removals, writes []task
	for _, change := range request.Changes {
		if change.New.Exists() {
			writes = append(writes, task{Change: change})
		} else {
			removals = append(removals, task{Change: change})
		}
	}
	if err := a.run(removals, writes); err != nil {
		f.staging = nil
		return Applied{}, fmt.Errorf("cannot update the brain folder: %w", err)
	}
	applied := outcome(removals, writes)
	if len(applied.Done) < len(request.Changes) {
		if err := f.Check(); err != nil {
			return Applied{}, err
		}
	}
	return applied, nil
}

func (a *apply) run(removals, writes []task) error {
	if err := a.pass(removals); err != nil {
		return err
	}
	var removed []string
	for _, t := range removals {
		if t.done {
			removed = append(removed, t.at.name)
			a.movedPerms[t.Old.ID] = t.perm
		}
	}
	prune(a, removed, a.Keep)
	a.finder = newFinder(a.volume, a.cache)
	if err := a.pass(writes); err != nil {
		return err
	}
	for _, name := range a.Keep {
		if at, err := a.folder(name); err == nil && !at.exists && at.lookalike == "" && a.Mkdir(at.name, fs.ModePerm) == nil {
			a.unsynced.addWithFolders(top)
		}
	}
	if err := a.unsynced.sync(a); err != nil {
		return err
	}
	a.removeLeftovers()
	return nil
}

// removeLeftovers leaves what it cannot remove to the next reading of staging.
func (a *apply) removeLeftovers() {
	var err error
	for _, name := range a.leftovers {
		err = cmp.Or(err, disk.IgnoreMissing(a.Remove(name)))
	}
	if cmp.Or(err, a.owner.staging.dropFinished(a)) != nil {
		a.owner.staging = nil
	}
}

// pass carries out tasks that are all removals or all writes. It fails only if it cannot tell how a swap ended.
func (a *apply) pass(tasks []task) error {
	if len(tasks) == 0 {
		return nil
	}
	b := a.owner.staging.newBatch(a.owner.options.Now())
	for i := range tasks {
		tasks[i].slot = b.slotID(i)
		tasks[i].err = a.locate(&tasks[i])
	}
	inParallel(tasks, func(t *task) {
		if !t.over() {
			t.err = a.prepare(t)
		}
		a.Progress.Report("writing files", int(a.prepared.Add(1)), len(a.Changes))
	})
	slots, notDurable := a.makeDurable(b, tasks)
	for i := range tasks {
		t := &tasks[i]
		if !t.over() && notDurable != nil {
			t.err = notDurable
		} else if !t.over() {
			if err := a.carryOut(t, slots[t.slot]); err != nil {
				return err
			}
		}
		a.noteLeftovers(t)
	}
	return nil
}

// makeDurable makes the staged files and the journal durable, in one round.
func (a *apply) makeDurable(b *batch, tasks []task) (map[string]*slot, error) {
	var names []string
	slots := map[string]*slot{}
	for _, t := range tasks {
		if !t.over() && t.New.Exists() {
			names = append(names, staged(t.slot, newSuffix))
		}
		if !t.over() && t.at.isFile() {
			slots[t.slot] = &slot{
				ID: t.slot, Path: t.Path, Name: t.at.name, Old: t.Old, New: t.New, Size: t.staged.Size, Inode: t.staged.Inode,
			}
			b.Slots = append(b.Slots, slots[t.slot])
		}
	}
	if len(slots) == 0 {
		return nil, a.Sync(names...)
	}
	b.Keep = a.Keep
	a.owner.staging.batches = append(a.owner.staging.batches, b)
	a.unsynced[stagingPath] = true
	err := a.owner.writeJournal(a, b)
	if err == nil && !tasks[0].New.Exists() {
		a.leftovers = append(a.leftovers, staged(b.name, pruningSuffix))
		_, err = create(a, staged(b.name, pruningSuffix), nil, 0o600)
	}
	if err != nil {
		return nil, err
	}
	return slots, a.Sync(append(names, staged(b.name, journalSuffix), stagingPath)...)
}

// noteLeftovers notes what a task leaves to sync or remove.
func (a *apply) noteLeftovers(t *task) {
	wasStaged := t.staged.Name != ""
	switch {
	case !t.done && wasStaged:
		a.leftovers = append(a.leftovers, staged(t.slot, newSuffix))
	case t.done && t.New.Exists() && !wasStaged: // it was there already, but perhaps not durably
		a.unsynced.addWritten(a.Dir, t.at.name)
	case t.done:
		a.unsynced.addWithFolders(parentOf(t.at.name))
	}
}

func outcome(removals, writes []task) (applied Applied) {
	sortInto := func(tasks []task, action string) {
		for _, t := range tasks {
			switch {
			case t.done:
				applied.Done = append(applied.Done, t.Path)
			case errors.Is(t.err, errStale):
				applied.Stale = append(applied.Stale, t.Path)
			default:
				applied.Problems = append(applied.Problems, problem(t.Path, action, t.err))
			}
		}
	}
	sortInto(removals, "removed")
	sortInto(writes, "written")
	slices.Sort(applied.Done)
	slices.Sort(applied.Stale)
	slices.SortFunc(applied.Problems, func(a, b brain.Problem) int { return cmp.Compare(a.Path, b.Path) })
	return applied
}

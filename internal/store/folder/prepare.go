package folder

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// locate finds a task's place, and ends the task if there is no file to compare and none to write.
func (a *apply) locate(t *task) (err error) {
	if err := checkPath(t.Path); err != nil {
		return err
	}
	if t.at, err = a.find(t.Path); err != nil {
		return err
	}
	t.perm = cmp.Or(a.cache.permFor(t.Path, t.at), a.movedPerms[t.New.ID])
	switch {
	case t.at.isFile():
		return checkReadable(t.at.info)
	case !t.New.Exists():
		t.done = true
		if t.at.lookalike != "" {
			t.at.name = top // the lookalike's folders are not ours to prune
		}
		return nil
	case t.Old.Exists() && !a.Force[t.Path]:
		return errStale
	}
	return a.clearEmptyFolder(t)
}

// clearEmptyFolder removes a folder that has the file's name, or is a lookalike, if there is nothing in it.
func (a *apply) clearEmptyFolder(t *task) (err error) {
	inTheWay, refusal := t.at.name, errFolderThere
	if t.at.lookalike != "" {
		inTheWay, refusal = t.at.lookalike, sameNameError(t.at.lookalike)
	} else if !t.at.isFolder() {
		return nil
	}
	if a.occupied[inTheWay] || slices.Contains(a.Keep, inTheWay) || removeEmpty(a, inTheWay, true) != nil {
		a.occupied[inTheWay] = true
		return refusal
	}
	a.finder = newFinder(a.volume, a.cache)
	if t.at, err = a.find(t.Path); err == nil && (t.at.exists || t.at.lookalike != "") {
		return errStale
	}
	return err
}

// prepare checks the file that is there and stages the new one. It runs on several goroutines.
func (a *apply) prepare(t *task) error {
	if t.at.isFile() {
		switch id, err := a.identify(t); {
		case errors.Is(err, fs.ErrNotExist) && a.Force[t.Path]:
			t.at, t.done = place{name: t.at.name}, !t.New.Exists()
		case isGone(err):
			return errStale
		case err != nil:
			return err
		case a.version(id, t.at.info.Mode, t.New) == t.New:
			t.done = true
			return nil
		case a.version(id, t.at.info.Mode, t.Old) != t.Old && !a.Force[t.Path]:
			return errStale
		case id == t.New.ID:
			err := a.Chmod(t.at.name, withExecutable(t.perm, t.New.Executable))
			t.done = err == nil
			return err
		}
	}
	if !t.New.Exists() {
		return nil
	}
	return a.stage(t)
}

func (a *apply) identify(t *task) (brain.ID, error) {
	for _, id := range [...]brain.ID{t.Old.ID, t.New.ID} {
		if a.cache.holds(t.Path, t.at.info, id) {
			return id, nil
		}
	}
	data, info, err := read(a, t.at.name)
	t.at.info = info
	return brain.BlobID(data), err
}

func (a *apply) stage(t *task) error {
	data, err := a.Blobs.ReadBlob(t.New.ID)
	if err != nil {
		return brain.NewProblem(brain.Damaged, "", "its contents cannot be read from history ("+err.Error()+")", "run `relic-sync doctor`")
	}
	if len(data) > brain.MaxFileSize {
		return errTooLarge
	}
	name := staged(t.slot, newSuffix)
	perm := withExecutable(cmp.Or(t.perm, 0o666), t.New.Executable)
	t.staged, err = create(a, name, data, perm)
	t.staged.Name = name
	if err != nil || t.perm == 0 || t.staged.Mode == perm {
		return err
	}
	// The umask took some bits away, or the disk has none to speak of.
	if err := a.Chmod(name, perm); a.keepsExecutable && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

// withExecutable lets those who may read the file run it, or nobody.
func withExecutable(perm fs.FileMode, executable bool) fs.FileMode {
	switch {
	case executable == isExecutable(perm):
		return perm
	case executable:
		return perm | perm&0o444>>2
	}
	return perm &^ 0o111
}

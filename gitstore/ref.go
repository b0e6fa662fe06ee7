package gitstore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/relic-sync/relic-sync/gitstore/internal/odb"
	"github.com/relic-sync/relic-sync/gitstore/internal/refs"
	"github.com/relic-sync/relic-sync/internal/brain"
	"github.com/relic-sync/relic-sync/internal/disk"
)

// bornFile says that Branch has been set, which tells a lost branch from a new repository.
const bornFile = "relic-born"

// Ref returns the zero ID for a ref that does not exist. A Branch that has vanished is ErrDamaged.
func (r *Repo) Ref(name string) (brain.ID, error) {
	id, err := r.refs.Read(name)
	if err == nil && id.IsZero() && name == Branch && r.dir.Exists(bornFile) {
		// Another process may have set it since.
		if id, err = r.refs.Read(name); err == nil && id.IsZero() {
			err = fmt.Errorf("%s: %w", name, odb.ErrMissing)
		}
	}
	return id, damaged(err)
}

// SetRef durably moves a ref from old to next, by git's lock protocol. A zero next deletes it.
func (r *Repo) SetRef(name string, old, next brain.ID) error {
	var err error
	if next.IsZero() {
		err = r.deleteRef(name, old)
	} else if err = r.moveRef(name, old, next); err == nil {
		err = r.refs.Sync(name)
	}
	if err == nil && name == Branch && old.IsZero() && !next.IsZero() {
		err = r.markBorn()
	}
	if err != nil {
		return fmt.Errorf("cannot set %s in %s: %w", name, r.path, damaged(err))
	}
	r.learnGenerations(next)
	return nil
}

func (r *Repo) deleteRef(name string, old brain.ID) error {
	if name == Branch {
		if current, err := r.refs.Read(name); err == nil && current == old {
			if err := errors.Join(disk.IgnoreMissing(r.dir.Remove(bornFile)), r.dir.Sync(".")); err != nil {
				return err
			}
		}
	}
	return r.refs.Delete(context.Background(), name, old)
}

// moveRef leaves the ref whole whatever happens, but until it is synced a power cut may put it back at old.
func (r *Repo) moveRef(name string, old, next brain.ID) error {
	value, found := r.takePrepared(next)
	if !found || !r.dir.Exists(value.File) {
		var err error
		if value, err = r.refs.Prepare(next); err != nil {
			return err
		}
		if err := r.dir.Sync(value.File); err != nil {
			r.dir.Discard(value.File)
			return err
		}
	}
	return r.refs.Move(context.Background(), name, old, value)
}

// markBorn needs no sync: the branch is durable already, and Recover makes up for a lost mark.
func (r *Repo) markBorn() error {
	file, err := r.dir.NewFile(bornFile)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return file.Close()
}

// prepare writes the values that refs are about to take, and returns their files for Flush to sync with the
// objects. That saves each SetRef a round.
func (r *Repo) prepare(commits []brain.ID) (files []string, err error) {
	const most = 4
	r.discardPrepared()
	var values []refs.Value
	for _, id := range commits {
		if err == nil && len(values) < most && r.stage.Has(id) {
			var value refs.Value
			if value, err = r.refs.Prepare(id); err == nil {
				values, files = append(values, value), append(files, value.File)
			}
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.prepared = values
	return files, err
}

func (r *Repo) takePrepared(id brain.ID) (refs.Value, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	at := slices.IndexFunc(r.prepared, func(value refs.Value) bool { return value.ID == id })
	// While the commit is still staged, its Flush has not finished syncing.
	if at < 0 || r.stage.Has(id) {
		return refs.Value{}, false
	}
	value := r.prepared[at]
	r.prepared = slices.Delete(r.prepared, at, at+1)
	return value, true
}

func (r *Repo) discardPrepared() {
	r.mu.Lock()
	values := r.prepared
	r.prepared = nil
	r.mu.Unlock()
	for _, value := range values {
		r.dir.Discard(value.File)
	}
}

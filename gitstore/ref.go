package gitstore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/relic-sync/relic-sync/gitstore/internal/odb"
	"github.com/relic-sync/relic-sync/gitstore/internal/refs"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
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
		if err := r.dir.Order(value.File); err != nil {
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

// maxPrepared bounds the values that one Flush writes ahead, and those kept from earlier ones.
const maxPrepared = 4

// withPrepared writes the values that refs are about to take, for store to sync with the commits' objects.
// That saves each move of a ref a round of syncs.
func (r *Repo) withPrepared(commits []brain.ID, store func(files []string) error) error {
	var values []refs.Value
	var files []string
	for _, id := range commits {
		if id.IsZero() || len(values) == maxPrepared {
			continue
		}
		value, err := r.refs.Prepare(id)
		if err != nil {
			r.dir.Discard(files...)
			return err
		}
		values, files = append(values, value), append(files, value.File)
	}
	if err := store(files); err != nil {
		r.dir.Discard(files...)
		return err
	}
	r.keepPrepared(values, maxPrepared)
	return nil
}

// keepPrepared remembers values, and forgets all but the last older of those that it had.
func (r *Repo) keepPrepared(values []refs.Value, older int) {
	r.mu.Lock()
	unused := r.prepared[:max(0, len(r.prepared)-older)]
	r.prepared = slices.Concat(r.prepared[len(unused):], values)
	r.mu.Unlock()
	for _, value := range unused {
		r.dir.Discard(value.File)
	}
}

func (r *Repo) takePrepared(id brain.ID) (refs.Value, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	at := slices.IndexFunc(r.prepared, func(value refs.Value) bool { return value.ID == id })
	if at < 0 {
		return refs.Value{}, false
	}
	value := r.prepared[at]
	r.prepared = slices.Delete(r.prepared, at, at+1)
	return value, true
}

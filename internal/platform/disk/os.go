package disk

import (
	"io/fs"
	"path/filepath"

	"golang.org/x/sync/errgroup"
)

// OS is the real filesystem.
var OS System = osSystem{}

type osSystem struct{}

func (osSystem) OpenDir(path string) (Dir, error) {
	if !filepath.IsAbs(path) {
		return nil, &fs.PathError{Op: "open", Path: path, Err: fs.ErrInvalid}
	}
	return openDir(path)
}

func (d *osDir) InUse(name string) bool { return d.Use(name) == Open }

// fail names the file by its whole path, since the message may reach the user.
func (d *osDir) fail(op, name string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: filepath.Join(d.path, name), Err: classify(err)}
}

// kindError has the system's message, and also matches one of the errors that Dir promises.
type kindError struct{ cause, kind error }

func (e kindError) Error() string   { return e.cause.Error() }
func (e kindError) Unwrap() []error { return []error{e.cause, e.kind} }

// syncEach overlaps the syncs, so that a journalling filesystem can serve them with one commit.
func (d *osDir) syncEach(names []string) error {
	if len(names) == 1 {
		return d.syncOne(names[0])
	}
	var group errgroup.Group
	const syncsAtOnce = 16
	group.SetLimit(syncsAtOnce)
	for _, name := range names {
		group.Go(func() error { return d.syncOne(name) })
	}
	return group.Wait()
}

// describe leaves out the names that have gone since they were listed.
func describe(names []string, lstat func(base string) (Info, error)) ([]Info, error) {
	infos := make([]Info, 0, len(names))
	for _, base := range names {
		if info, err := lstat(base); err == nil {
			infos = append(infos, info)
		} else if IgnoreMissing(err) != nil {
			return nil, err
		}
	}
	return infos, nil
}

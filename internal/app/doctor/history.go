package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

func (e *exam) checkHistory(ctx context.Context, progress brain.Progress) {
	switch err := e.verify(ctx, progress); {
	case err == nil:
		e.add(History, Sound, "every commit and file in it is whole", "")
	case errors.Is(err, fs.ErrPermission):
		e.add(History, Fault, err.Error(), "make "+e.store.Path+" and all in it yours again, as with chown -R, and do not run relic-sync with sudo")
	case errors.Is(err, gitstore.ErrDamaged):
		e.add(History, Damage, history.Advise(err).Error(), "")
	default:
		e.add(History, Fault, "it cannot be read: "+err.Error(), "check the disk that holds "+e.store.Path)
	}
	if err := tryWriting(e.store.Path); err != nil {
		e.add(History, Fault, fmt.Sprintf("nothing can be saved in %s (%v)", e.store.Path, err),
			"free some space on that disk, or make the folder writable; syncing then goes on by itself")
	}
}

// verify leaves the view open if all is sound.
func (e *exam) verify(ctx context.Context, progress brain.Progress) error {
	view, err := history.OpenView(e.store)
	if err != nil {
		return err
	}
	var files []string
	if err = view.Repo.Verify(ctx, progress); err == nil {
		files, err = diary.Files(view.Files(), "")
	}
	if err != nil {
		return errors.Join(err, view.Close())
	}
	e.view, e.files = view, files
	return nil
}

func tryWriting(dir string) error {
	file, err := os.CreateTemp(dir, "doctor-*.tmp")
	if err == nil {
		defer os.Remove(file.Name())
		defer file.Close()
		_, err = file.Write(make([]byte, 64<<10))
	}
	return errors.Unwrap(err) // The temp file's name would only confuse.
}

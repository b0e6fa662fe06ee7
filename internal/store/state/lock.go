package state

import (
	"fmt"
	"path/filepath"

	"github.com/gofrs/flock"
)

// TryLock takes the brain's lock, which the system frees when the process ends.
// It returns a nil unlock if another process has it.
func (s Store) TryLock() (unlock func(), err error) {
	lock := flock.New(filepath.Join(s.Path, "lock"), flock.SetPermissions(privateFile))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", lock.Path(), err)
	}
	if !locked {
		return nil, nil
	}
	return func() { _ = lock.Unlock() }, nil
}

package state

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/pelletier/go-toml/v2"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

const (
	setupName     = "setup.toml"
	setupLockPoll = 50 * time.Millisecond
)

// Setup is what the owner has chosen for all the memory on this laptop. It is zero until setup has run.
type Setup struct {
	Format int      `toml:"format"`
	Skip   []string `toml:"skip" comment:"The names of memory that stays off the remote; * stands for any text."`
	Hosts  []string `toml:"hosts" comment:"The folders in which new memory is taken up."`
	// Remote has no URL if there is none. Each brain has its own copy of it, and of its credentials.
	Remote Remote `toml:"remote,omitempty"`
}

// IsDone reports whether setup has run.
func (s Setup) IsDone() bool { return s.Format > 0 }

// Files has the home's own files, such as the credentials of the Setup's remote.
func (h Home) Files() Store { return Store{System: h.System, Path: h.Path} }

// SetupPath is the path of setup.toml.
func (h Home) SetupPath() string { return filepath.Join(h.Path, setupName) }

// Setup reads setup.toml.
func (h Home) Setup() (setup Setup, err error) {
	data, err := h.Files().Read(setupName)
	if errors.Is(err, fs.ErrNotExist) {
		return setup, nil
	} else if err != nil {
		return setup, err
	}
	if err := decode(h.SetupPath(), data, &setup, &setup.Format); err != nil {
		return Setup{}, err
	}
	if setup.Format == 0 || setup.Remote.URL != "" && CheckRemoteName(setup.Remote.Name) != nil {
		return Setup{}, badFile(h.SetupPath(), "it lacks its format, or its remote's name", "put back the line format = 1, or name = 'origin'")
	}
	return setup, nil
}

// SaveSetup durably writes setup.toml. Only the holder of LockSetup calls it.
func (h Home) SaveSetup(setup Setup) error {
	setup.Format = formatVersion
	data, err := toml.Marshal(setup)
	if err != nil {
		return err
	}
	return h.Files().Write(setupName, data)
}

// LockSetup waits until nobody else takes up memory, so that one folder does not get two state folders.
func (h Home) LockSetup(ctx context.Context) (unlock func(), err error) {
	dir, err := disk.MakeDir(h.System, h.Path, privateDir)
	if err != nil {
		return nil, unwritable(h.Path, err)
	}
	defer dir.Close()
	lock := flock.New(filepath.Join(h.Path, "setup.lock"), flock.SetPermissions(privateFile))
	if _, err := lock.TryLockContext(ctx, setupLockPoll); err != nil {
		return nil, err
	}
	return func() { _ = lock.Unlock() }, nil
}

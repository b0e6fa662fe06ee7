// Package state keeps what relic-sync knows of each brain, outside the brain and private to the user.
package state

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/store/folder"
)

const (
	privateDir  fs.FileMode = 0o700
	privateFile fs.FileMode = 0o600
	brainsDir               = "brains"
)

// Home holds one state folder for each brain on this machine.
type Home struct {
	System disk.System
	Path   string
}

// DefaultHome is $RELIC_SYNC_HOME, or relic-sync's place in the user's data folder.
func DefaultHome() (Home, error) { return HomeAt("") }

// HomeAt is the home in this folder, or the default one for "".
func HomeAt(path string) (Home, error) {
	if path = cmp.Or(path, os.Getenv("RELIC_SYNC_HOME")); path == "" {
		data, err := userDataDir()
		if err != nil {
			return Home{}, brain.NewProblem(brain.BadState, "", "cannot find a folder for the history: "+err.Error(), "set RELIC_SYNC_HOME to one")
		}
		path = filepath.Join(data, "relic-sync")
	}
	path, err := filepath.Abs(path)
	return Home{System: disk.OS, Path: path}, err
}

func userDataDir() (string, error) {
	switch runtime.GOOS {
	case "windows":
		return os.UserCacheDir() // %LocalAppData%, which does not roam.
	case "darwin":
		return os.UserConfigDir()
	}
	if data := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(data) {
		return data, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share"), err
}

// Brains lists the brains set up here and not left. One whose config cannot be read is returned in broken, and hides no other.
func (h Home) Brains() (stores []Store, broken error) {
	stores, broken = h.All()
	return slices.DeleteFunc(stores, Store.IsLeft), broken
}

// All is Brains with those that were left.
func (h Home) All() (stores []Store, broken error) {
	folders, broken := h.StateFolders()
	for _, store := range folders {
		config, err := store.Config()
		if err == nil {
			store.Brain = config.Brain
			stores = append(stores, store)
		} else if !errors.Is(err, fs.ErrNotExist) {
			broken = errors.Join(broken, err)
		}
	}
	return stores, broken
}

// Home returns the home that holds this state folder.
func (s Store) Home() Home { return Home{System: s.System, Path: filepath.Dir(filepath.Dir(s.Path))} }

// CheckFolder fails with brain.FolderAway unless the brain folder is in its place, and is marked as this brain.
func (s Store) CheckFolder() error {
	return folder.New(folder.Options{System: s.System, Path: s.Brain, ID: s.ID}).Check()
}

// Siblings lists the other brains of this machine whose config can be read.
func (s Store) Siblings() []Store {
	stores, _ := s.Home().Brains()
	return slices.DeleteFunc(stores, func(other Store) bool { return other.ID == s.ID })
}

func (h Home) store(id string) Store {
	return Store{System: h.System, ID: id, Path: filepath.Join(h.Path, brainsDir, id)}
}

// Find returns the state of the brain at the absolute path, which may have moved there or be gone from there.
// It may have been left.
func (h Home) Find(path string) (Store, error) {
	stores, broken := h.All()
	marker, _ := folder.MarkerID(h.System, path)
	for _, store := range stores {
		if store.ID != marker {
			continue
		}
		if disk.SamePath(store.Brain, path) {
			return store, nil
		}
		// While the original is in its place, this is a copy of it and needs a state of its own.
		if store.CheckFolder() != nil {
			store.Brain = path
			return store, nil
		}
	}
	for _, store := range stores {
		if disk.SamePath(store.Brain, path) {
			return store, nil
		}
	}
	// A state that cannot be read is never a fresh start.
	if marker != "" && broken != nil {
		if _, err := h.store(marker).Config(); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return Store{}, err
		}
	}
	return Store{}, NotSetUp(path)
}

// MovedFrom returns the state of the brain that was at path, if it has left nothing there.
func (h Home) MovedFrom(path string) (store Store, found bool) {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return Store{}, false
	}
	stores, _ := h.All()
	for _, store := range stores {
		if config, err := store.Config(); err == nil && config.MovedFrom == path {
			return store, true
		}
	}
	return Store{}, false
}

// FindOrCreate returns the state of the brain at path, making it if there is none.
func (h Home) FindOrCreate(path string) (Store, error) {
	store, err := h.Find(path)
	if errors.Is(err, brain.NotSetUp) {
		if store, found := h.withLostConfig(path); found {
			return store, store.SaveConfig(Config{Brain: path, Machine: hostName(), Notifications: true, Adopted: true})
		}
		return h.create(path)
	}
	return store, err
}

// withLostConfig returns the state that the brain's marker names, if it has a history but no config.
func (h Home) withLostConfig(path string) (store Store, found bool) {
	marker, _ := folder.MarkerID(h.System, path)
	if id, err := hex.DecodeString(marker); err != nil || len(id) == 0 {
		return Store{}, false
	}
	store = h.store(marker)
	store.Brain = path
	_, configErr := store.Config()
	_, historyErr := store.Read(RepositoryName + "/HEAD")
	return store, errors.Is(configErr, fs.ErrNotExist) && historyErr == nil
}

// NotSetUp is the error for a folder that init has not adopted.
func NotSetUp(path string) error {
	return brain.NewProblem(brain.NotSetUp, path, path+" is not set up on this machine", "run: relic-sync init "+path)
}

// Enclosing returns the state of the brain that holds the absolute path: one that was left only if no other does.
func (h Home) Enclosing(path string) (left Store, found bool) {
	for _, start := range []string{path, disk.Resolve(path)} {
		for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if _, err := folder.MarkerID(h.System, dir); err != nil {
				continue
			}
			if store, err := h.Find(dir); err == nil && !store.IsLeft() {
				return store, true
			} else if err == nil && !found {
				left, found = store, true
			}
		}
	}
	return left, found
}

func (h Home) create(path string) (Store, error) {
	if err := h.CheckPlace(path); err != nil {
		return Store{}, err
	}
	id := make([]byte, 6)
	_, _ = rand.Read(id) // It never fails.
	store := h.store(hex.EncodeToString(id))
	store.Brain = path
	dir, err := disk.MakeDir(h.System, store.Path, privateDir)
	if err != nil {
		return Store{}, unwritable(store.Path, err)
	}
	defer dir.Close()
	return store, store.SaveConfig(Config{Brain: path, Machine: hostName(), Notifications: true})
}

func unwritable(path string, err error) error {
	return brain.NewProblem(brain.BadState, path, "cannot make the state folder: "+err.Error(), "set RELIC_SYNC_HOME to a folder you can write")
}

// RemoveIfUnused deletes the state folder that a refused init leaves: one with no commit and no remote.
func (s Store) RemoveIfUnused() error {
	if config, err := s.Config(); err != nil || config.Adopted || len(config.Remotes) > 0 {
		return err
	}
	dir, err := s.System.OpenDir(filepath.Dir(s.Path))
	if err != nil {
		return err
	}
	defer dir.Close()
	return disk.RemoveAll(dir, s.ID)
}

// CheckPlace refuses a path at which no new brain may be.
func (h Home) CheckPlace(path string) error {
	refuse := func(why string) error {
		return brain.Refuse(path, path+" "+why, "give the brain a folder of its own, such as ~/relic/brain")
	}
	if real := disk.Resolve(path); real == filepath.Dir(real) {
		return refuse("is a whole disk, not a brain")
	}
	if home, err := os.UserHomeDir(); err == nil && disk.Holds(path, home) {
		return refuse("holds all of your home folder, not just a brain")
	}
	if disk.Holds(path, h.Path) || disk.Holds(filepath.Join(h.Path, brainsDir), path) {
		return brain.Refuse(path, fmt.Sprintf("the history (%s) must be kept apart from the brain (%s)", h.Path, path),
			"set RELIC_SYNC_HOME to another folder")
	}
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return refuse("is a file")
	}
	return nil
}

func hostName() string {
	if name, err := os.Hostname(); err == nil && name != "" {
		return name
	}
	return "laptop"
}

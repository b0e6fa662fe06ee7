package state

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/autostart"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// RepositoryName is the repository's folder within a Store.
const RepositoryName = "history.git"

const keysDir = "keys"

// Store is one brain's state folder.
type Store struct {
	System disk.System
	// ID names the folder, and is the text of the brain's marker.
	ID, Path string
	// Brain is the absolute path of the brain folder.
	Brain string
}

// Repository is the path of the brain's git repository.
func (s Store) Repository() string { return filepath.Join(s.Path, RepositoryName) }

// LogPath is the path of the service's log.
func (s Store) LogPath() string { return filepath.Join(s.Path, "service.log") }

// Read returns a file of the state folder.
func (s Store) Read(name string) ([]byte, error) { return disk.ReadIn(s.System, s.Path, name) }

// Write durably replaces a file of the state folder.
func (s Store) Write(name string, data []byte) error {
	return disk.WritePrivate(s.System, s.Path, name, data)
}

// Paths names the brain to the OS's service manager.
func (s Store) Paths() autostart.Paths {
	return autostart.Paths{ID: s.ID, Brain: s.Brain, State: s.Path}
}

// Token returns the HTTPS token kept for a remote, or "".
func (s Store) Token(remote string) (string, error) {
	token, err := s.Read("tokens/" + remote)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(token), err
}

// SaveToken keeps a remote's token; "" forgets it.
func (s Store) SaveToken(remote, token string) error {
	if old, err := s.Token(remote); err == nil && old == token {
		return nil
	}
	return s.Write("tokens/"+remote, []byte(token))
}

// Key returns the age identity of a remote, or "" if it is not encrypted.
func (s Store) Key(remote Remote) (string, error) {
	if !remote.Encrypted() {
		return "", nil
	}
	key, err := s.Read(remote.Key)
	if err != nil || len(key) == 0 {
		file := filepath.Join(s.Path, remote.Key)
		return "", brain.NewProblem(brain.BadState, file, "the key of the remote "+remote.Name+" cannot be read from "+file, "add the remote again with --key-file")
	}
	return strings.TrimSpace(string(key)), nil
}

// SaveKey keeps an age identity and returns its name, for Remote.Key. No key ever replaces another.
func (s Store) SaveKey(key string) (string, error) {
	sum := sha256.Sum256([]byte(key))
	name := keysDir + "/" + hex.EncodeToString(sum[:8]) + ".txt"
	return name, s.Write(name, []byte(key+"\n"))
}

// LatestKey returns the age identity that was saved last, or "" if the brain never had one on this machine.
func (s Store) LatestKey() (string, error) {
	dir, err := s.System.OpenDir(filepath.Join(s.Path, keysDir))
	if err != nil {
		return "", disk.IgnoreMissing(err)
	}
	defer dir.Close()
	keys, err := dir.ReadDir(".")
	keys = slices.DeleteFunc(keys, func(key disk.Info) bool { return path.Ext(key.Name) != ".txt" })
	if err != nil || len(keys) == 0 {
		return "", err
	}
	latest := slices.MaxFunc(keys, func(a, b disk.Info) int { return cmp.Compare(a.ModTime, b.ModTime) })
	key, err := disk.ReadFile(dir, latest.Name)
	return strings.TrimSpace(string(key)), err
}

// Credentials returns a remote's token and key.
func (s Store) Credentials(remote Remote) (token, key string, err error) {
	if token, err = s.Token(remote.Name); err != nil {
		return "", "", err
	}
	key, err = s.Key(remote)
	return token, key, err
}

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

// CloneFolder is where git's includeIf takes a clone of the remote to be. A shared remote is the laptop's, so it has none.
func (s Store) CloneFolder(remote Remote) string {
	if remote.Brain != "" {
		return ""
	}
	return s.Brain
}

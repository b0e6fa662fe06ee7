package state

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"

	"github.com/relic-sync/relic-sync/internal/platform/autostart"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// Service is the state of the one service for all brains: its lock, socket, log and installation, kept in the home itself.
// Its ID differs from that of any other home.
func (h Home) Service() Store {
	sum := sha256.Sum256([]byte(disk.Resolve(h.Path)))
	return Store{System: h.System, ID: "all-" + hex.EncodeToString(sum[:4]), Path: h.Path}
}

// StateFolders lists the state folders without reading them, so their Brain is not set.
func (h Home) StateFolders() (stores []Store, err error) {
	dir, err := h.System.OpenDir(filepath.Join(h.Path, brainsDir))
	if err != nil {
		return nil, disk.IgnoreMissing(err)
	}
	defer dir.Close()
	entries, err := dir.ReadDir(".")
	for _, entry := range entries {
		if entry.Mode.IsDir() {
			stores = append(stores, h.store(entry.Name))
		}
	}
	return stores, err
}

// Label names the brain among others: by its folder, or by its state folder while that is not known.
func (s Store) Label() string { return cmp.Or(s.Brain, s.Path) }

// MakeBrainsDir returns the folder of the state folders, making it if there is none.
func (h Home) MakeBrainsDir() (string, error) {
	path := filepath.Join(h.Path, brainsDir)
	dir, err := disk.MakeDir(h.System, path, privateDir)
	if err != nil {
		return "", err
	}
	return path, dir.Close()
}

// Installation returns what has the OS serve the brain: a service of its own, from an earlier release, or else the laptop's.
func (s Store) Installation() (in autostart.Installation, installed bool) {
	if in, installed = autostart.Inspect(s.Paths()); installed {
		return in, true
	} else if s.Exemption() == Uninstalled {
		return in, false
	}
	return autostart.Inspect(s.Home().Service().Paths())
}

// IsSettingsFile reports whether a file of a state folder says if and where its brain is to be served.
func IsSettingsFile(name string) bool {
	return name == configName || name == dutyName || name == exemptionName
}

package gitstore

import (
	"bytes"
	"fmt"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/index"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"golang.org/x/text/unicode/norm"
)

// TrackedPaths returns the paths in the index of someone else's working copy, given its .git folder. It only reads.
func TrackedPaths(gitDir string) (map[string]bool, error) {
	entries, err := readIndex(disk.OS, gitDir)
	if entries == nil {
		return nil, err
	}
	tracked := make(map[string]bool, len(entries))
	for _, entry := range entries {
		tracked[entry.Name] = true
	}
	return tracked, nil
}

// ReadIndex is TrackedPaths with the version of each file, and with the paths in NFC, as a brain has them.
// A link or submodule is no file to a brain, and has the zero ID.
func ReadIndex(system disk.System, gitDir string) (map[string]brain.ID, error) {
	entries, err := readIndex(system, gitDir)
	if len(entries) == 0 {
		return nil, err
	}
	versions := make(map[string]brain.ID, len(entries))
	for _, entry := range entries {
		var version brain.ID
		if entry.Mode != filemode.Symlink && entry.Mode != filemode.Submodule {
			version = brain.ID(entry.Hash)
		}
		versions[norm.NFC.String(entry.Name)] = version
	}
	return versions, err
}

func readIndex(system disk.System, gitDir string) ([]*index.Entry, error) {
	data, err := disk.ReadIn(system, gitDir, "index")
	if err != nil {
		return nil, disk.IgnoreMissing(err)
	}
	var decoded index.Index
	if err := index.NewDecoder(bytes.NewReader(data)).Decode(&decoded); err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", filepath.Join(gitDir, "index"), err)
	}
	return decoded.Entries, nil
}

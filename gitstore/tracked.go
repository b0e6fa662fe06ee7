package gitstore

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing/format/index"

	"github.com/relic-sync/relic-sync/internal/disk"
)

// TrackedPaths returns the paths in the index of someone else's working copy, given its .git folder. It only reads.
func TrackedPaths(gitDir string) (map[string]bool, error) {
	file, err := os.Open(filepath.Join(gitDir, "index"))
	if err != nil {
		return nil, disk.IgnoreMissing(err)
	}
	defer file.Close()
	var decoded index.Index
	if err := index.NewDecoder(bufio.NewReader(file)).Decode(&decoded); err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", file.Name(), err)
	}
	tracked := make(map[string]bool, len(decoded.Entries))
	for _, entry := range decoded.Entries {
		tracked[entry.Name] = true
	}
	return tracked, nil
}

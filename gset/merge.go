package gset

import (
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
)

// Merge merges two versions of the file at path under the named profile ("relic", "acrs", "soul", "openclaw",
// "generic", "hermes" or "claude-code"). A nil version is a missing file, and base is nil if the two have no common version.
// It returns what to write, by path: the merge, and a copy of any version that could not be united with it.
// It fails only for an unknown profile.
func Merge(profileName, path string, base, earlier, later []byte) (map[string][]byte, error) {
	rules, err := profile.Named(profileName)
	if err != nil {
		return nil, err
	}
	var blobs brain.MemoryBlobs
	store := func(data []byte) brain.File {
		if data == nil {
			return brain.File{}
		}
		id, _ := blobs.PutBlob(data) // Memory does not fail.
		return brain.File{ID: id}
	}
	old := store(base)
	side := func(data []byte) Side {
		file := store(data)
		s := Side{Tree: brain.MapTree{path: file}}
		if file != old {
			s.Changes = []brain.Change{{Path: path, Old: old, New: file}}
		}
		return s
	}
	edits, err := MergeTrees(rules, &blobs, side(earlier), side(later))
	if err != nil {
		return nil, err
	}
	if _, edited := edits[path]; !edited {
		edits[path] = store(earlier)
	}
	files := map[string][]byte{}
	for name, file := range edits {
		if file.Exists() {
			files[name], _ = blobs.ReadBlob(file.ID)
		}
	}
	return files, nil
}

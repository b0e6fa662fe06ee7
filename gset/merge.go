package gset

import (
	"bytes"
	"maps"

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
	memory := brain.Access{Blobs: &brain.MemoryBlobs{}}
	side := func(data []byte) Side {
		change := brain.Change{Path: path, Old: memory.PutFile(base), New: memory.PutFile(data)}
		return Side{Tree: brain.MapTree{path: change.New}, Changes: choose(change.Old == change.New, nil, []brain.Change{change})}
	}
	edits, err := MergeTrees(rules, memory.Blobs, side(earlier), side(later))
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{path: bytes.Clone(earlier)}
	for name, file := range edits {
		files[name] = memory.Read(file.ID)
	}
	maps.DeleteFunc(files, func(_ string, data []byte) bool { return data == nil })
	return files, nil
}

// The arguments of MergeTrees, Rebase and validate.Judge. A gitstore.Repo also supplies Blobs, trees and changes.
type (
	Rules       = profile.Rules     // which rule guards which path
	ID          = brain.ID          // the git id of a file's contents
	File        = brain.File        // one version of a file; the zero File is none
	Change      = brain.Change      // the Old and New version at a Path
	Blobs       = brain.Blobs       // contents by ID
	MemoryBlobs = brain.MemoryBlobs // Blobs in memory; the zero value is ready
	Tree        = brain.Tree        // files by path
	MapTree     = brain.MapTree     // a small Tree in memory
)

// NamedRules returns the rules of a profile, such as "relic", with no overrides.
func NamedRules(profileName string) (*Rules, error) { return profile.Named(profileName) }

// ParseRules reads the .relic-sync/rules.toml of a brain's commit, which has the owner's overrides too.
func ParseRules(data []byte) (*Rules, error) { return profile.Parse(data) }

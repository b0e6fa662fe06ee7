package gset

import (
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
)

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

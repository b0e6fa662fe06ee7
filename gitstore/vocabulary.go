package gitstore

import (
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// The names that a program outside this module needs in order to call the package.
type (
	// ID is a git object id. The zero ID stands for no object, and for the empty tree.
	ID = brain.ID
	// File is one version of a file. The zero File means that there is none.
	File = brain.File
	// Edits maps paths to their new versions; the zero File removes a path.
	Edits = brain.Edits
)

// OS is the real filesystem, for Init and Open.
var OS = disk.OS

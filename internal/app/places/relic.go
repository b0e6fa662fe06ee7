package places

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/profile"
)

// RelicName is that of a laptop's first Relic brain, wherever it is. Any other folder is named by its path.
const RelicName = "relic"

// Relic is the place of the first Relic brain.
func Relic(folder string) Place { return Place{Folder: folder, name: RelicName} }

// Other is the place of any other folder that is no host's.
func Other(folder string) Place {
	return Place{Folder: folder, name: OtherName(folder)}
}

// OtherName is the name of Other.
func OtherName(folder string) string { return nameOf("folder", FromHome(folder)) }

// UsualRelic is where Relic's own instructions put the brain.
func UsualRelic() (string, error) {
	home, err := os.UserHomeDir()
	return filepath.Join(home, "relic", "brain"), err
}

// FindRelics looks where Relic brains usually are, and in the current folder. It searches no further, since the copy
// in a backup must not be taken for a second brain.
func FindRelics() []string {
	var folders []string
	if home, err := os.UserHomeDir(); err == nil {
		for _, below := range []string{"relic/brain", "Relic/brain", "brain"} {
			folders = append(folders, filepath.Join(home, below))
		}
	}
	if here, err := os.Getwd(); err == nil {
		folders = append(folders, here, filepath.Join(here, "brain"))
	}
	return slices.DeleteFunc(folders, func(folder string) bool { return !IsRelic(folder) })
}

// IsRelic reports whether the folder holds a Relic brain or its like, even a blank one.
func IsRelic(folder string) bool {
	entries, _ := os.ReadDir(folder)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	kind, _ := profile.Detect(folder, names)
	// A repository that only describes an agent has a SOUL.md too.
	isWhole := hasAny(folder, ".relic-version", "MEMORY.template.md", "persona.md") || hasAny(folder, "SOUL.md") && hasAny(folder, "MEMORY.md")
	return isWhole && NameFor(kind) == RelicName
}

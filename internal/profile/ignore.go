package profile

import (
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/brain"
)

// defaultIgnores spells out ignoredByDefault for people; a test holds the two together.
var defaultIgnores = []string{
	".git", brain.OwnDir, "node_modules", "__pycache__", ".venv", ".DS_Store", "Thumbs.db", "desktop.ini",
	"._*", "*:Zone.Identifier", "*.icloud",
	"*.sw?", "*~", ".#*", "#*#", "4913", "*.tmp", "*.tmp.*", "*.part", "*.crdownload",
}

func ignoredByDefault(name string) bool {
	switch name {
	case ".git", brain.OwnDir, "node_modules", "__pycache__", ".venv", ".DS_Store", "Thumbs.db", "desktop.ini", "4913":
		return true
	}
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
		switch ext := name[dot:]; {
		case ext == ".tmp", ext == ".part", ext == ".crdownload", ext == ".icloud":
			return true
		case len(ext) == len(".swp") && strings.HasPrefix(ext, ".sw"):
			return true
		}
	}
	return strings.HasPrefix(name, "._") || strings.HasPrefix(name, ".#") ||
		strings.HasSuffix(name, "~") || strings.HasSuffix(name, ":Zone.Identifier") ||
		len(name) > 1 && name[0] == '#' && name[len(name)-1] == '#' ||
		strings.Contains(name, ".tmp.")
}

// Ignored reports whether a default or owner's pattern hides the file or folder at path, or a folder above it.
func (r *Rules) Ignored(path string) bool {
	end := -1
	for name := range strings.SplitSeq(path, "/") {
		end += 1 + len(name)
		if ignoredByDefault(name) {
			return true
		}
		for _, matches := range r.ignores {
			if matches(path[:end]) {
				return true
			}
		}
	}
	return false
}

// IgnorePatterns lists the default patterns and the owner's.
func (r *Rules) IgnorePatterns() (defaults, owner []string) {
	return slices.Clone(defaultIgnores), slices.Clone(r.settings.Ignore)
}

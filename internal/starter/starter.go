// Package starter is the brain that an empty folder begins with. Every line of it is a placeholder,
// so it may be filled in or replaced freely, and gives way to a real brain that it is joined with.
package starter

import (
	_ "embed"
)

var (
	//go:embed brain/SOUL.md
	soul []byte
	//go:embed brain/USER.md
	user []byte
	//go:embed brain/MEMORY.md
	memory []byte
)

// Files returns the starter's files by path.
func Files() map[string][]byte {
	return map[string][]byte{"SOUL.md": soul, "USER.md": user, "MEMORY.md": memory}
}

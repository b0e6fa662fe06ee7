package diary

import (
	"github.com/relic-sync/relic-sync/internal/brain"
	"github.com/relic-sync/relic-sync/internal/plain"
)

// Name is what a reader is shown for a path of a commit.
func Name(path string) string {
	if path == brain.RulesPath {
		return "the rules"
	}
	return plain.Line(path)
}

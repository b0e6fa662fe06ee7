package app

import (
	"fmt"

	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// The kinds of problem that only this package finds. Match them with errors.Is.
const (
	// Misuse is an argument that is wrong whatever the brain holds.
	Misuse brain.ProblemKind = "misuse"
	// NoBrain and SeveralBrains mean that none was named, and that there is no only one to take.
	NoBrain       brain.ProblemKind = "no brain"
	SeveralBrains brain.ProblemKind = "several brains"
	// UnknownPath is a path that no commit has.
	UnknownPath brain.ProblemKind = "unknown path"
)

func misuse(format string, args ...any) error {
	return brain.NewProblem(Misuse, "", fmt.Sprintf(format, args...), "")
}

package gitstore

import (
	"context"

	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// link is one way of reaching a remote's branch: a path, the network, or encryption over either.
type link interface {
	// fetch returns the branch's tip, zero if there is none, after storing durably in local the objects it lacks.
	// The history of each commit in complete is whole in local.
	fetch(ctx context.Context, local *Repo, complete []brain.ID, progress brain.Progress) (brain.ID, error)
	// push sends what next has beyond old and moves the branch, or fails with ErrMoved if it is not at old.
	push(ctx context.Context, local *Repo, old, next brain.ID, progress brain.Progress) error
}

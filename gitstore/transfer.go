package gitstore

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/relic-sync/relic-sync/gitstore/internal/odb"
	"github.com/relic-sync/relic-sync/gitstore/internal/pack"
	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// Limits on what a history may hold; docs/storage.md lists them.
const (
	// limitParsed is for a commit or a tree.
	limitParsed = 64 << 20
	limitDepth  = 2048
	limitName   = 4095
)

var limitTransfer = pack.Limits{Objects: 4_000_000, ObjectSize: 4 << 30, Packed: 32 << 30, Unpacked: 1 << 40}

var errUnusablePack = errors.New("what the remote sent is unusable")

// writePack streams a pack of what next has beyond old, or all of it if old is unknown here.
// A thin pack has changed files as deltas on the versions that old reaches.
func (r *Repo) writePack(ctx context.Context, w io.Writer, old, next brain.ID, thin bool, progress brain.Progress) error {
	db := r.objects.Bulk()
	list, err := r.objectsBeyond(ctx, db, []brain.ID{next}, r.known(nonZero(old)))
	if err != nil {
		return damaged(err)
	}
	job := odb.Copy{Items: list.items, Step: "Sending", Progress: progress}
	if thin {
		job.Bases = list.replaced
	}
	return damaged(db.Export(ctx, w, job))
}

func (r *Repo) known(commits []brain.ID) []brain.ID {
	return slices.DeleteFunc(slices.Clone(commits), func(id brain.ID) bool { return !r.hasObject(id) })
}

// readPack durably stores a pack. It reads up to the pack's checksum, and does not wait for more.
func (r *Repo) readPack(ctx context.Context, source io.Reader, progress brain.Progress) error {
	err := r.stored.Receive(ctx, source, limitTransfer, progress)
	if odb.IsDamage(err) {
		return fmt.Errorf("%w (%s); try again, and check the remote with `git fsck` if it goes on", errUnusablePack, err.Error())
	}
	return overLimit(err)
}

func overLimit(err error) error {
	if errors.Is(err, pack.ErrTooLarge) {
		return fmt.Errorf("the remote holds more than relic-sync accepts (%w); take that out of its history, or use a new remote", err)
	}
	return err
}

// incompleteError is a remote's failure to supply its own history. It is not damage here.
type incompleteError struct{ cause error }

func (e incompleteError) Error() string {
	return fmt.Sprintf("the remote's history is incomplete (%v); sync from a laptop that has all of it, or use a new remote", e.cause)
}

func remoteFault(err error) error {
	if odb.IsDamage(err) {
		return incompleteError{err}
	}
	return overLimit(err)
}

// checkComplete makes sure that all that tip has beyond complete is stored here, whole and durably.
func (r *Repo) checkComplete(ctx context.Context, tip brain.ID, complete []brain.ID) error {
	db := r.stored.Bulk()
	list, err := r.objectsBeyond(ctx, db, []brain.ID{tip}, complete)
	if err == nil {
		err = db.MakeDurable(ctx, list.items)
	}
	return remoteFault(err)
}

// hasObject does not prove that the object is sound, nor that what it refers to is here.
func (r *Repo) hasObject(id brain.ID) bool {
	_, err := r.stored.Size(id)
	return err == nil
}

// completeTips lists the commits whose history is known to be whole here: the branch and the remotes' tips.
func (r *Repo) completeTips() ([]brain.ID, error) {
	names, err := r.refs.Names(trackingRefs)
	if err != nil {
		return nil, err
	}
	tips := []brain.ID{}
	for _, name := range append([]string{Branch}, names...) {
		// Without one of them, a fetch only brings more.
		if tip, err := r.refs.Read(name); err == nil && !tip.IsZero() && !slices.Contains(tips, tip) {
			tips = append(tips, tip)
		}
	}
	return tips, nil
}

// haves picks commits to tell a server about: the complete ones, their nearest ancestors, and then every eighth.
func (r *Repo) haves(complete []brain.ID) ([]brain.ID, error) {
	const step, maxDistance = 8, 128
	graph := r.newGraph(context.Background(), r.stored)
	haves := r.known(complete)
	for _, id := range slices.Clone(haves) {
		for distance := 1; distance <= maxDistance; distance++ {
			node, err := graph.load(id)
			if err != nil {
				return nil, damaged(err)
			}
			if len(node.parents) == 0 {
				break
			}
			if id = node.parents[0]; (distance < step || distance%step == 0) && !slices.Contains(haves, id) {
				haves = append(haves, id)
			}
		}
	}
	return haves, nil
}

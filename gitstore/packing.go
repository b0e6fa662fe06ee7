package gitstore

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/relic-sync/relic-sync/gitstore/internal/odb"
	"github.com/relic-sync/relic-sync/gitstore/internal/pack"
	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// Pack packs the repository if that is due, and is cheap and writes nothing if not. It never drops an object.
func (r *Repo) Pack(ctx context.Context) error {
	r.packing.Lock()
	defer r.packing.Unlock()
	if _, err := r.packDue(ctx, r.stored); err != nil {
		return fmt.Errorf("cannot pack %s: %w", r.path, damaged(err))
	}
	return nil
}

// packDue packs one batch of db, which is this repository's or a remote's.
func (r *Repo) packDue(ctx context.Context, db *odb.DB) (packed bool, err error) {
	batch, err := db.DueBatch()
	if err != nil || batch == nil {
		return false, err
	}
	db = db.Bulk()
	items, err := r.classify(ctx, db, batch.IDs)
	if err != nil {
		return false, err
	}
	return true, db.Repack(ctx, batch, items)
}

// classify makes an item of each of the sorted ids. It finds out from the commits among them which objects are
// versions of one file; where damage hides that, the pack is only larger.
func (r *Repo) classify(ctx context.Context, db *odb.DB, ids []brain.ID) ([]odb.Item, error) {
	kinds := make([]pack.Kind, len(ids))
	graph := r.newGraph(ctx, db)
	var commits []*graphNode
	for i, id := range ids {
		kind, err := db.Kind(id)
		if err = cmp.Or(ctx.Err(), err); err != nil && !odb.IsDamage(err) {
			return nil, err
		}
		if err == nil {
			kinds[i] = kind
		}
		if kinds[i] != pack.Commit {
			continue
		}
		if node, err := graph.load(id); err == nil {
			_, _ = graph.place(id)
			commits = append(commits, node)
		}
	}
	slices.SortFunc(commits, compareAge)
	walk := newObjectWalk(ctx, db)
	walk.wanted = func(item odb.Item) bool {
		at, found := slices.BinarySearchFunc(ids, item.ID, brain.ID.Compare)
		return found && kinds[at] == item.Kind
	}
	for i := range commits {
		_ = walk.addCommits(graph, commits[i:i+1])
	}
	for _, item := range walk.items {
		at, _ := slices.BinarySearchFunc(ids, item.ID, brain.ID.Compare)
		kinds[at] = 0
	}
	for i, kind := range kinds {
		if kind != 0 {
			walk.items = append(walk.items, odb.Item{ID: ids[i], Kind: kind, Lineage: lineageNone})
		}
	}
	return walk.items, ctx.Err()
}

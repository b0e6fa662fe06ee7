package gitstore

import (
	"context"
	"errors"
	"fmt"

	"github.com/relic-sync/relic-sync/gitstore/internal/gitdir"
	"github.com/relic-sync/relic-sync/gitstore/internal/odb"
	"github.com/relic-sync/relic-sync/gitstore/internal/pack"
	"github.com/relic-sync/relic-sync/gitstore/internal/refs"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// Recover is for the holder of the brain's lock, at start: it sweeps stale locks and temp files, and verifies
// the branch's tip commit and root tree. A missing or empty branch where there was one is ErrDamaged.
func (r *Repo) Recover() error {
	err := errors.Join(r.refs.SweepLocks(), r.dir.Sweep(func(disk.Info) bool { return true }), disk.SweepTemp(r.dir, "."))
	if err != nil {
		return fmt.Errorf("cannot tidy the repository %s: %w", r.path, err)
	}
	tip, err := r.Ref(Branch)
	if err != nil {
		return err
	}
	// A killed process may have moved a ref without syncing it, and nothing may come to depend on that.
	if err := r.refs.SyncAll(); err != nil || tip.IsZero() {
		return err
	}
	if err := r.checkTip(r.stored, tip); err != nil {
		return damaged(err)
	}
	r.learnGenerations(tip)
	if r.dir.Exists(bornFile) {
		return nil
	}
	return r.markBorn()
}

// checkTip verifies a commit and its root tree.
func (r *Repo) checkTip(db *odb.DB, tip brain.ID) error {
	commit, err := r.readCommit(db, tip)
	if err != nil || commit.Tree.IsZero() {
		return err
	}
	return db.CheckOne(odb.Item{ID: commit.Tree, Kind: pack.Tree})
}

// Verify reads every object that a ref reaches and checks it against its id.
func (r *Repo) Verify(ctx context.Context, progress brain.Progress) error {
	if head, err := disk.ReadFile(r.dir, "HEAD"); disk.IgnoreMissing(err) != nil {
		return err
	} else if string(head) != headText {
		return damaged(fmt.Errorf("HEAD: %w", refs.ErrUnreadable))
	}
	names, err := r.refs.Names("refs")
	if err != nil {
		return err
	}
	// A database of its own has no cached bytes, and no open pack that has since been deleted.
	db := odb.Open(r.dir).Bulk()
	defer db.Close()
	var tips []brain.ID
	for _, name := range append(names, Branch) {
		id, err := r.Ref(name)
		if err != nil {
			return err
		}
		// Someone's annotated tag is no part of the history.
		if kind, err := db.Kind(id); err != nil || kind == pack.Commit || name == Branch {
			tips = append(tips, id)
		}
	}
	list, err := r.objectsBeyond(ctx, db, tips, nil)
	if err == nil {
		err = db.Check(ctx, list.items, progress)
	}
	return damaged(err)
}

// Salvage copies from a damaged repository whatever is sound, and returns its refs: zero for each whose history is
// not complete here. It sets no ref.
func (r *Repo) Salvage(ctx context.Context, damagedPath string) (map[string]brain.ID, error) {
	opened, err := r.system.OpenDir(damagedPath)
	if err != nil {
		return nil, fmt.Errorf("cannot open the damaged repository %s: %w", damagedPath, err)
	}
	defer opened.Close()
	dir := gitdir.Dir{Dir: opened, Mode: gitdir.Private}
	if err := r.salvageObjects(ctx, dir); err != nil {
		return nil, fmt.Errorf("cannot salvage %s: %w", damagedPath, err)
	}
	old := refs.Store{Dir: dir}
	names, err := old.Names("refs")
	if err != nil {
		return nil, fmt.Errorf("cannot salvage %s: %w", damagedPath, err)
	}
	tips := map[string]brain.ID{}
	var whole []brain.ID
	for _, name := range names {
		tips[name] = brain.ID{}
		tip, err := old.Read(name)
		if err != nil || tip.IsZero() {
			continue
		}
		if err := r.checkComplete(ctx, tip, whole); err == nil {
			tips[name], whole = tip, append(whole, tip)
		} else if !errors.As(err, new(incompleteError)) {
			return nil, err
		}
	}
	return tips, nil
}

func (r *Repo) salvageObjects(ctx context.Context, dir gitdir.Dir) error {
	source := odb.Open(dir).Bulk()
	defer source.Close()
	if err := r.stored.AdoptUnindexed(ctx, source, limitTransfer); err != nil {
		return err
	}
	ids, err := source.IDs(0, 255)
	if err != nil {
		return err
	}
	items, err := r.classify(ctx, source, ids)
	if err != nil || len(items) == 0 {
		return err
	}
	return r.stored.Import(ctx, source, odb.Copy{Items: items, SkipDamaged: true})
}

package odb

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/relic-sync/relic-sync/gitstore/internal/pack"
	"github.com/relic-sync/relic-sync/internal/model/brain"
)

const (
	// Loose objects may take the space of the packs divided by looseShare, within these bounds.
	looseShare    = 8
	minLooseSpace = 512 << 10
	maxLooseSpace = 16 << 20
	maxPacks      = 12
	// A pack is merged unless it has growth times the objects of all that is smaller.
	growth = 3
	// maxBatch bounds the objects of one merge, and so its memory.
	maxBatch = 200_000
)

// Batch is a set of loose objects and packs that are due to become one pack.
type Batch struct {
	// IDs is sorted.
	IDs   []brain.ID
	loose []looseFile
	packs []*packFile
	// own is set instead of all else, for large files' own packs.
	own []*packFile
}

// DueBatch returns nil if packing is not due. It looks at the disk only if enough was written since it last did.
func (db *DB) DueBatch() (*Batch, error) {
	if db.roomLeft.Load() > 0 {
		return nil, nil
	}
	loose, err := db.listLoose(0, 255)
	if err != nil {
		return nil, err
	}
	packs, err := db.refresh()
	if err != nil {
		return nil, err
	}
	var packed, used int64
	var usual, own []*packFile
	for _, file := range *packs {
		if packed += file.size; file.isOwn() {
			own = append(own, file)
		} else {
			usual = append(usual, file)
		}
	}
	for _, file := range loose {
		used += footprint(file.size)
	}
	roomLeft := min(max(packed/looseShare, minLooseSpace), maxLooseSpace) - used
	batch := &Batch{loose: loose[:min(len(loose), maxBatch)]}
	if roomLeft <= 0 || len(usual) > maxPacks {
		batch.packs = db.packsToMerge(usual, len(batch.loose))
	}
	if roomLeft > 0 && len(batch.packs) < 2 {
		if own = db.ownPacksToMerge(own); len(own) > 0 {
			return &Batch{own: own}, nil
		}
		db.roomLeft.Store(roomLeft)
		return nil, nil
	}
	batch.IDs = collectIDs(batch.loose, batch.packs, 0, 255)
	return batch, nil
}

// packsToMerge picks the smallest packs, so that the sizes of what remains grow geometrically.
func (s *store) packsToMerge(packs []*packFile, objects int) []*packFile {
	packs = slices.DeleteFunc(packs, func(p *packFile) bool { return !s.mayRemove(p) })
	counts := make([]int, len(packs))
	for i, file := range packs {
		counts[i] = file.index.Count()
	}
	return packs[:howManyToMerge(counts, objects)]
}

func (s *store) mayRemove(p *packFile) bool {
	return !s.dir.Exists(p.name+".keep") && !s.dir.Exists(p.name+".promisor") && !s.dir.Exists(p.name+".mtimes")
}

// howManyToMerge takes the packs' object counts in rising order.
func howManyToMerge(counts []int, objects int) (take int) {
	for i, count := range counts {
		if objects+count > maxBatch {
			break
		}
		if count < growth*objects {
			take = i + 1
		}
		objects += count
	}
	return take
}

// Repack writes the batch's items as one pack, syncs it, reads it back, and only then removes what it replaces.
// What it cannot read stays where it is.
func (db *DB) Repack(ctx context.Context, batch *Batch, items []Item) error {
	if batch.own != nil {
		return db.mergeOwn(ctx, batch.own)
	}
	pending, err := db.NewPack()
	if err != nil {
		return err
	}
	defer pending.Abandon()
	e := &exporter{Copy: Copy{Items: items, SkipDamaged: true}, source: db, writer: pending.Writer, effort: pack.Small}
	if err := e.writeAll(ctx, 1); err != nil {
		return err
	}
	if len(pending.Entries()) > 0 {
		if err := pending.commitVerified(ctx, db.cache); err != nil {
			return err
		}
	}
	return db.retire(batch, pending)
}

func (p *Pending) commitVerified(ctx context.Context, cache *pack.Cache) error {
	written := slices.Clone(p.Entries())
	return p.commitChecked(func(file *packFile) error {
		for _, entry := range written {
			if err := errors.Join(ctx.Err(), file.verify(entry.ID, cache)); err != nil {
				return err
			}
		}
		return nil
	})
}

func (p *Pending) commitChecked(check func(*packFile) error) error {
	if err := p.finish(nil); err != nil {
		return err
	}
	file, err := p.store.openPack(p.temps[0], p.temps[1])
	if err != nil {
		return err
	}
	err = check(file)
	file.release()
	if err != nil {
		return fmt.Errorf("reading back a new pack: %w", err)
	}
	return p.install()
}

func (p *packFile) verify(id brain.ID, cache *pack.Cache) error {
	return p.find(id, func(c copyOf) error { return streamChecked(c, id, cache, pack.Drain) })
}

// retire removes the files of the batch whose objects are all in the new pack.
func (s *store) retire(batch *Batch, written *Pending) error {
	entries := written.Entries()
	left := func(id brain.ID) bool {
		_, found := slices.BinarySearchFunc(entries, id, func(e pack.Entry, id brain.ID) int { return e.ID.Compare(id) })
		return !found
	}
	var names []string
	for _, file := range batch.packs {
		if written.outranks(file) && !slices.ContainsFunc(file.index.IDs(0, 255), left) {
			// git refuses a multi-pack index that names a missing pack.
			names = append(names, packDir+"/multi-pack-index", file.name+".pack", file.name+".idx", file.name+".bitmap", file.name+".rev")
		}
	}
	var folders []string
	for _, file := range batch.loose {
		if name := looseName(file.id); !left(file.id) {
			names, folders = append(names, name), append(folders, path.Dir(name))
		}
	}
	for _, name := range names {
		if err := s.dir.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	s.dir.Discard(slices.Compact(folders)...) // those that are empty now
	if _, err := s.refresh(); err != nil {
		return err
	}
	if slices.ContainsFunc(batch.IDs, left) && s.stillHolds(batch, written) {
		s.roomLeft.Store(minLooseSpace)
		return pack.Corruptf("%d objects are unreadable, and were left as they are", len(batch.IDs)-len(entries))
	}
	return nil
}

// stillHolds reports whether a file of a retired batch remains. If none does, git gc pruned what could not be read.
func (s *store) stillHolds(batch *Batch, written *Pending) bool {
	return slices.ContainsFunc(batch.loose, func(file looseFile) bool { return s.dir.Exists(looseName(file.id)) }) ||
		slices.ContainsFunc(batch.packs, func(file *packFile) bool { return file.name != written.name && s.dir.Exists(file.name+".pack") })
}

package odb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/relic-sync/relic-sync/gitstore/internal/pack"
	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// A large file's versions have a pack of their own. The next version costs a copy of that pack, as it is compressed,
// with one more delta. Such packs are merged only with each other, and by copying too, so no version is built again.
const (
	// maxOwnVersions bounds the entries that a save copies.
	maxOwnVersions = 512
	// activePacks of them, the last written, are not merged.
	activePacks = 4
	// maxOwnPacks is the most that one write of many objects makes.
	maxOwnPacks = 8
	// mergeUnit is how many bytes of them weigh as much as one object does in other packs.
	mergeUnit = 16 << 10
)

// storeLarge durably stores each lineage that e has set aside in a pack of its own.
func (db *DB) storeLarge(ctx context.Context, e *exporter) error {
	for _, versions := range e.large {
		if err := db.storeSeries(ctx, e, versions); err != nil {
			return err
		}
	}
	return nil
}

// startFor picks the stored version that first's pack is to go on from, if any, and tells first's size. That is
// first itself if its file was only moved, copied or put back.
func (db *DB) startFor(e *exporter, first Item) (start brain.ID, size int64) {
	if db.CheckOne(first) == nil {
		size, _ = db.Size(first.ID)
		return first.ID, size
	}
	// A refused write has no earlier version at its path, but was just compared with one.
	base := cmp.Or(e.Bases[first.Lineage], db.recent.likelyBase())
	if made, _ := e.source.makeDelta(base, first); made.delta != nil && base != first.ID {
		return made.base, made.size
	}
	return brain.ID{}, 0
}

func (db *DB) storeSeries(ctx context.Context, e *exporter, versions []Item) error {
	var own ownPack
	s := db.store
	if start, size := db.startFor(e, versions[len(versions)-1]); !start.IsZero() {
		// Whatever keeps that from being copied, a whole version does without it.
		_ = s.find(start, func(c copyOf) (err error) {
			own, err = s.resume(c, start, size, e.KeepPacks)
			return err
		})
	}
	if own.Pending == nil {
		pending, err := s.NewPack()
		if err != nil {
			return err
		}
		own = ownPack{Pending: pending, series: pack.NewSeries(pending.Writer, brain.ID{})}
	}
	defer own.Abandon()
	e.writer = own.Writer
	if err := e.writeSeries(ctx, own.series, versions); err != nil || len(own.Entries()) == 0 {
		return err
	}
	if err := own.commitCopy(); err != nil {
		return err
	}
	_ = s.retire(&Batch{packs: own.replaces}, own.Pending) // what stays is merged later
	return nil
}

// ownPack is one that is being written.
type ownPack struct {
	*Pending
	series   *pack.Series
	replaces []*packFile
}

// resume starts a pack with a copy of base. It takes in all of base's pack, if that costs less than compressing a
// version of this size would.
func (s *store) resume(c copyOf, base brain.ID, size int64, keepPacks bool) (own ownPack, err error) {
	packed, isPacked := c.(packedCopy)
	if !isPacked {
		return own, ErrMissing
	}
	file := packed.file
	source, err := file.source()
	if err != nil {
		return own, err
	}
	if own.Pending, err = s.NewPack(); err != nil {
		return own, err
	}
	if file.hasRoom() && file.size <= 2*size && !keepPacks && s.mayRemove(file) {
		own.replaces, err = []*packFile{file}, own.CopyAll(source)
	}
	if err == nil {
		own.series, err = pack.ResumeSeries(own.Writer, source, base)
	}
	if err != nil {
		own.Abandon()
		return ownPack{}, err
	}
	return own, nil
}

func (p *packFile) source() (pack.Source, error) { return pack.NewSource(p.data, p.size, p.index) }

// hasRoom reports whether it is a large file's own pack, and can take more versions.
func (p *packFile) hasRoom() bool { return p.index.Count() < maxOwnVersions && p.isOwn() }

// commitCopy reads the pack back before it is put in place, since it may replace others.
func (p *Pending) commitCopy() error {
	size := p.Size() + pack.ChecksumSize
	return p.commitChecked(func(file *packFile) error {
		file.size = size
		return file.check()
	})
}

func (p *packFile) check() error {
	source, err := p.source()
	if err != nil {
		return err
	}
	return source.Check()
}

// ownPacksToMerge picks the smallest of those that are not being added to, so that the rest grow geometrically.
func (s *store) ownPacksToMerge(packs []*packFile) []*packFile {
	slices.SortStableFunc(packs, func(a, b *packFile) int { return cmp.Compare(b.modified, a.modified) })
	var idle []*packFile
	active := 0
	for _, file := range packs {
		if file.hasRoom() && active < activePacks {
			active++
		} else if s.mayRemove(file) && !file.damaged.Load() {
			idle = append(idle, file)
		}
	}
	slices.SortFunc(idle, comparePacks)
	weights := make([]int, len(idle))
	for i, file := range idle {
		weights[i] = int(file.size/mergeUnit) + 1
	}
	return idle[:howManyToMerge(weights, 0)]
}

// comparePacks is an order that every laptop agrees on.
func comparePacks(a, b *packFile) int {
	return cmp.Or(cmp.Compare(a.size, b.size), cmp.Compare(a.name, b.name))
}

// outranks reports whether p, which is in place, may replace a pack whose objects it has. Of two sound own packs with the
// same objects only the later may go, or two laptops could each remove the one that the other keeps.
func (p *Pending) outranks(file *packFile) bool {
	if !file.isOwn() || file.damaged.Load() || len(p.Entries()) > file.index.Count() {
		return p.name != file.name
	}
	return comparePacks(&packFile{name: p.name, size: p.Size() + pack.ChecksumSize}, file) < 0
}

// mergeOwn merges the packs that can be copied, and rebuilds the others.
func (db *DB) mergeOwn(ctx context.Context, packs []*packFile) error {
	pending, err := db.NewPack()
	if err != nil {
		return err
	}
	defer pending.Abandon()
	var damage error
	merged := &Batch{}
	for _, file := range packs {
		source, err := file.source()
		if err == nil {
			err = source.Check()
		}
		if IsDamage(err) {
			file.damaged.Store(true)
			if err := db.rebuild(ctx, file); err != nil {
				damage = fmt.Errorf("%s: %w", file.name, err)
			}
			continue
		}
		if err = cmp.Or(err, ctx.Err()); err == nil {
			err = pending.CopyAll(source)
		}
		if err != nil && !db.dir.Exists(file.name+".pack") {
			return nil // a save or another process has replaced it meanwhile
		} else if err != nil {
			return err
		}
		merged.packs = append(merged.packs, file)
	}
	if len(merged.packs) < 2 {
		return damage
	}
	if err := pending.commitCopy(); err != nil {
		return err
	}
	return errors.Join(db.retire(merged, pending), damage)
}

// rebuild replaces a pack by its objects' sound copies, wherever those are. If one has none, the pack stays as it is.
func (db *DB) rebuild(ctx context.Context, file *packFile) error {
	source, err := file.source()
	if err != nil {
		return err
	}
	var items []Item
	for _, entry := range source.Entries() {
		items = append(items, Item{ID: entry.ID})
	}
	if err := db.Check(ctx, items, nil); err != nil {
		return err
	}
	return db.Repack(ctx, &Batch{IDs: file.index.IDs(0, 255), packs: []*packFile{file}}, items)
}

package odb

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/relic-sync/relic-sync/gitstore/internal/pack"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/fault"
)

// Item is an object to check or to copy. Lists of items run from oldest to newest.
type Item struct {
	ID brain.ID
	// Kind is what the object's referrer takes it for; zero accepts any.
	Kind pack.Kind
	// Lineage is a number that the versions of one file or folder share. They make good deltas of each other.
	Lineage uint32
}

func (item Item) checkKind(kind pack.Kind) error {
	if item.Kind != 0 && kind != item.Kind {
		return pack.Corruptf("it is a %s where a %s belongs", kind, item.Kind)
	}
	return nil
}

func (item Item) checkHeader(c copyOf) error {
	kind, err := c.Kind()
	return cmp.Or(err, item.checkKind(kind))
}

// checkStream is a pack.Consumer that keeps nothing.
func (item Item) checkStream(kind pack.Kind, size int64, data io.Reader) error {
	return cmp.Or(pack.Drain(kind, size, data), item.checkKind(kind))
}

// lineages splits items by kind and lineage, each newest first: the order in which their deltas are stored.
func lineages(items []Item) [][]Item {
	sorted := slices.Clone(items)
	slices.Reverse(sorted)
	key := func(item Item) int64 { return int64(item.Kind)<<32 | int64(item.Lineage) }
	slices.SortStableFunc(sorted, func(a, b Item) int { return cmp.Compare(key(a), key(b)) })
	var groups [][]Item
	for start, end := 0, 1; start < len(sorted); end++ {
		if end == len(sorted) || key(sorted[end]) != key(sorted[start]) {
			groups, start = append(groups, sorted[start:end]), end
		}
	}
	return groups
}

// eachLineage runs work on several cores if there is much of it, and otherwise in a fixed order.
func eachLineage(ctx context.Context, items []Item, cores int, work func(context.Context, []Item) error) error {
	groups := lineages(items)
	if len(items) >= minParallelItems {
		return fault.Spread(ctx, min(cores, runtime.GOMAXPROCS(0)), len(groups), func(ctx context.Context, i int) error { return work(ctx, groups[i]) })
	}
	for _, versions := range groups {
		if err := work(ctx, versions); err != nil {
			return err
		}
	}
	return nil
}

const (
	// A job that someone waits for uses up to foregroundCores.
	foregroundCores = 4
	// minParallelItems is how many items make it worth starting more than one.
	minParallelItems = 500
)

// Check reads each item and checks it against its id and kind.
func (db *DB) Check(ctx context.Context, items []Item, progress brain.Progress) error {
	var done atomic.Int64
	return eachLineage(ctx, items, foregroundCores, func(ctx context.Context, versions []Item) error {
		for _, item := range versions {
			if err := errors.Join(ctx.Err(), db.CheckOne(item)); err != nil {
				return err
			}
			progress.Report("Verifying", int(done.Add(1)), len(items))
		}
		return nil
	})
}

// Damaged returns the items that fail Check.
func (db *DB) Damaged(ctx context.Context, items []Item) ([]Item, error) {
	var damaged []Item
	err := eachLineage(ctx, items, 1, func(ctx context.Context, versions []Item) error {
		for _, item := range versions {
			if err := cmp.Or(ctx.Err(), db.CheckOne(item)); IsDamage(err) {
				damaged = append(damaged, item)
			} else if err != nil {
				return err
			}
		}
		return nil
	})
	slices.Reverse(damaged)
	return damaged, err
}

// CheckOne is Check for one item.
func (db *DB) CheckOne(item Item) error {
	return db.find(item.ID, func(c copyOf) error { return streamChecked(c, item.ID, db.cache, item.checkStream) })
}

// MakeDurable makes sure that items which merely look present, perhaps left by a crash, are whole and durable.
// A pack gets its name only after it was synced, so only loose objects are read.
func (db *DB) MakeDurable(ctx context.Context, items []Item) error {
	if _, err := db.refresh(); err != nil {
		return err
	}
	unsynced := map[string]bool{}
	for _, item := range items {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := db.find(item.ID, func(c copyOf) error { return db.checkAndList(c, item, unsynced) }); err != nil {
			return err
		}
	}
	if len(unsynced) == 0 {
		return nil
	}
	names := []string{objectsDir}
	for name := range unsynced {
		names = append(names, name, path.Dir(name))
	}
	return db.syncPlaces(names)
}

// checkAndList checks one copy for MakeDurable, and adds its file to unsynced unless this process has synced it.
func (db *DB) checkAndList(c copyOf, item Item, unsynced map[string]bool) error {
	if packed, isPacked := c.(packedCopy); isPacked {
		if !packed.file.durable.Load() {
			unsynced[packed.file.name+".idx"] = true
		}
		return item.checkHeader(c)
	}
	if err := streamChecked(c, item.ID, db.cache, item.checkStream); err != nil {
		return err
	}
	if recent := db.durable.Load(); recent == nil || !slices.Contains(*recent, item.ID) {
		unsynced[looseName(item.ID)] = true
	}
	return nil
}

// Present checks by their headers that the items are there.
func (db *DB) Present(items []Item) error {
	for _, item := range items {
		if err := db.find(item.ID, item.checkHeader); err != nil {
			return err
		}
	}
	return nil
}

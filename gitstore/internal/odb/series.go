package odb

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/relic-sync/relic-sync/gitstore/internal/pack"
	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// writeLarge adds the lineages that were set aside, one at a time, so that it holds only two versions.
func (e *exporter) writeLarge(ctx context.Context) error {
	for _, versions := range e.large {
		if err := e.writeSeries(ctx, pack.NewSeries(e.writer, e.thinBase(versions[len(versions)-1])), versions); err != nil {
			return err
		}
	}
	return nil
}

// writeSeries takes the versions newest first, as any lineage.
func (e *exporter) writeSeries(ctx context.Context, series *pack.Series, versions []Item) error {
	for _, item := range slices.Backward(versions) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := e.finish(e.writeVersion(series, item)); err != nil {
			return err
		}
	}
	return nil
}

func (e *exporter) writeVersion(series *pack.Series, item Item) error {
	if series.Has(item.ID) {
		return nil
	}
	made, err := e.source.makeDelta(series.Last, item)
	if err != nil {
		return err
	}
	if made.delta != nil {
		if added, err := series.AddDelta(item.ID, made.delta); added || err != nil {
			return errors.Join(err, e.count(made.size, e.writer.Size()))
		}
	}
	offset, err := e.writeWhole(item)
	if err == nil {
		series.Restart(item.ID, offset)
	}
	return err
}

// makeDelta makes none if that is not worthwhile, if the base is unreadable, or if either is too large to hold.
func (db *DB) makeDelta(base brain.ID, item Item) (deltaOn, error) {
	if base.IsZero() {
		return deltaOn{}, nil
	}
	deltas := db.recent.use().deltas
	if made, found := deltas.Get(item.ID); found && made.base == base {
		return made, nil
	}
	access := pack.Access{Cache: db.cache, Limit: maxInMemory}
	old, _ := db.read(Item{ID: base, Kind: item.Kind}, access)
	if old.Data == nil {
		return deltaOn{}, nil
	}
	object, err := db.read(item, access)
	if errors.Is(err, pack.ErrTooLarge) {
		return deltaOn{}, nil
	} else if err != nil {
		return deltaOn{}, err
	}
	made := deltaOn{base: base, size: int64(len(object.Data))}
	// The delta may become the only copy, and is not read back, so it is tried here.
	if delta := worthwhileDelta(old.Data, object.Data); old.Kind == object.Kind && pack.Builds(delta, old.Data, object.Data) {
		made.delta = delta
	}
	deltas.Put(item.ID, made, cap(made.delta))
	return made, nil
}

// writeWhole holds no more than the source must. It checks first, because what it has written it cannot take back.
func (e *exporter) writeWhole(item Item) (offset int64, err error) {
	check := func(kind pack.Kind, size int64, data io.Reader) error {
		if err := e.count(size, e.writer.Size()); err != nil {
			return err
		}
		return item.checkStream(kind, size, data)
	}
	add := func(kind pack.Kind, size int64, data io.Reader) (err error) {
		offset, err = e.writer.AddStream(item.ID, kind, size, data)
		return err
	}
	err = e.source.find(item.ID, func(c copyOf) (err error) {
		if packed, isPacked := c.(packedCopy); isPacked {
			c = packed.Stored
		}
		if stored, isPacked := c.(pack.Stored); isPacked {
			if offset, err = e.writer.AddStored(item.ID, stored, checked(item.ID, check)); offset != 0 || err != nil {
				return err
			}
		}
		if c, err = e.source.quickest(c, item.ID); err != nil {
			return err
		}
		if err := streamChecked(c, item.ID, e.source.cache, check); err != nil {
			return err
		}
		return streamChecked(c, item.ID, e.source.cache, add)
	})
	return offset, err
}

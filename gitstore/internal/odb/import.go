package odb

import (
	"context"
	"errors"

	"github.com/relic-sync/relic-sync/gitstore/internal/pack"
)

// Import durably stores the items of source, each checked against its id, and syncs the files named by also.
func (db *DB) Import(ctx context.Context, source *DB, job Copy, also ...string) error {
	if objects, large, few := source.readFew(job.Items); few {
		e := &exporter{Copy: job, source: source, large: lineages(large)}
		if err := db.alone().storeLarge(ctx, e); err != nil {
			return err
		}
		return db.WriteLoose(objects, also...)
	}
	pending, err := db.NewPack()
	if err != nil {
		return err
	}
	defer pending.Abandon()
	return pending.fill(ctx, source, job, also)
}

// fill adds the job's items and commits.
func (p *Pending) fill(ctx context.Context, source *DB, job Copy, also []string) error {
	e := &exporter{Copy: job, source: source, writer: p.Writer, effort: pack.Fast}
	err := eachLineage(ctx, job.Items, foregroundCores, e.writeLineage)
	if err == nil && len(e.large) <= maxOwnPacks {
		err = p.store.alone().storeLarge(ctx, e)
	} else if err == nil {
		err = e.writeLarge(ctx)
	}
	if err != nil {
		return err
	}
	if len(p.Entries()) == 0 {
		return p.store.dir.Sync(also...)
	}
	return p.Commit(also...)
}

// readFew returns the small items and names the large ones, if they are few and the small ones sound.
func (db *DB) readFew(items []Item) (objects []Loose, large []Item, few bool) {
	if len(items) > MaxLoose {
		return nil, nil, false
	}
	room := maxLooseBytes
	for _, item := range items {
		object, err := db.read(item, pack.Access{Cache: db.cache, Limit: pack.Large})
		if errors.Is(err, pack.ErrTooLarge) {
			large = append(large, item)
			continue
		}
		if room -= len(object.Data); err != nil || room < 0 {
			return nil, nil, false
		}
		objects = append(objects, Loose{item.ID, object})
	}
	return objects, large, true
}

package odb

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/relic-sync/relic-sync/gitstore/internal/pack"
	"github.com/relic-sync/relic-sync/internal/model/brain"
)

const (
	// maxInMemory is the largest object that copying holds whole; a larger one is streamed.
	maxInMemory = 64 << 20
	// Only one worker at a time holds objects over largeObject, and only one of them as a base.
	largeObject = 4 << 20
	// fanOut is how many versions at each level of deltas lie between two of the next level.
	fanOut = 16
	// About one version in thinRun is sent whole, or a series of thin packs would make a chain with no end.
	thinRun = 64
)

// Copy says how to copy items out of a database.
type Copy struct {
	Items []Item
	// Thin names, by lineage, versions that the receiver has and that are not among the items, to build deltas on.
	Thin map[uint32]brain.ID
	// Limits, if set, bound what is read.
	Limits *pack.Limits
	// SkipDamaged leaves out what is missing or corrupt instead of failing.
	SkipDamaged bool
	Step        string
	Progress    brain.Progress
}

// exporter writes items to a pack. It makes every delta afresh, on a base that the job names, so nothing else can leak.
type exporter struct {
	Copy
	source      *DB
	writer      *pack.Writer
	effort      pack.Effort
	large       sync.Mutex
	done, bytes atomic.Int64
}

// Export writes the items to w as a pack.
func (db *DB) Export(ctx context.Context, w io.Writer, job Copy) error {
	return pack.WriteStream(w, len(job.Items), func(writer *pack.Writer) error {
		return db.exportTo(ctx, writer, job)
	})
}

func (db *DB) exportTo(ctx context.Context, writer *pack.Writer, job Copy) error {
	e := &exporter{Copy: job, source: db, writer: writer, effort: pack.Fast}
	return eachLineage(ctx, job.Items, foregroundCores, e.writeLineage)
}

// Import durably stores the items of source, each checked against its id, and syncs the files named by also.
func (db *DB) Import(ctx context.Context, source *DB, job Copy, also ...string) error {
	if objects, small := source.readFew(job.Items); small {
		return db.WriteLoose(objects, also...)
	}
	pending, err := db.NewPack()
	if err != nil {
		return err
	}
	defer pending.Abandon()
	if err := source.exportTo(ctx, pending.Writer, job); err != nil {
		return err
	}
	if len(pending.Entries()) == 0 {
		return db.dir.Sync(also...)
	}
	return pending.Commit(also...)
}

// readFew returns the items if they are few, small and sound.
func (db *DB) readFew(items []Item) ([]Loose, bool) {
	if len(items) > MaxLoose {
		return nil, false
	}
	objects, room := make([]Loose, len(items)), int64(maxLooseBytes)
	for i, item := range items {
		object, err := db.read(item, pack.Access{Cache: db.cache, Limit: room})
		if err != nil {
			return nil, false
		}
		objects[i], room = Loose{item.ID, object}, room-int64(len(object.Data))
	}
	return objects, true
}

// deltaBases picks the base of each version, numbered from the newest. Version 5 builds on 4, but 32 on 16 and
// 512 on 256: chains stay short, yet only the newest version is stored whole.
type deltaBases struct {
	// latest has, for each level, the last version whose number is a multiple of fanOut to that power.
	latest [4]writtenVersion
	count  int
}

type writtenVersion struct {
	data   []byte
	offset int64
}

// level is that of the next version.
func (b *deltaBases) level() int {
	level := 0
	for n := b.count; level < len(b.latest)-1 && n%fanOut == 0; n /= fanOut {
		level++
	}
	return level
}

func (b *deltaBases) add(version writtenVersion, whole bool) {
	if whole {
		b.count = 0
	} else if len(version.data) > largeObject {
		return
	}
	for level := range b.level() + 1 {
		b.latest[level] = version
	}
	b.count++
}

func (e *exporter) writeLineage(ctx context.Context, versions []Item) error {
	var bases deltaBases
	limit := int64(largeObject)
	mayBeDelta := len(versions) > 1 || !e.Thin[versions[0].Lineage].IsZero()
	for _, item := range versions {
		if err := ctx.Err(); err != nil {
			return err
		}
		err := e.write(item, &bases, limit)
		if errors.Is(err, errOverMemory) && limit < maxInMemory && mayBeDelta {
			e.large.Lock()
			defer e.large.Unlock()
			limit = maxInMemory
			err = e.write(item, &bases, limit)
		}
		if errors.Is(err, errOverMemory) {
			err = e.writeStream(item)
		}
		if err != nil && (!e.SkipDamaged || !IsDamage(err)) {
			return err
		}
		e.Progress.Report(e.Step, int(e.done.Add(1)), len(e.Items))
	}
	return nil
}

var errOverMemory = errors.New("too large to hold")

func (e *exporter) write(item Item, bases *deltaBases, limit int64) error {
	object, err := e.source.read(item, pack.Access{Cache: e.source.cache, Limit: limit, KeepDeflated: true})
	if errors.Is(err, pack.ErrTooLarge) {
		return errOverMemory
	} else if err != nil {
		return err
	}
	version := writtenVersion{data: object.Data}
	base := bases.latest[bases.level()]
	delta := worthwhileDelta(base.data, object.Data)
	switch {
	case delta != nil:
		version.offset, err = e.writer.AddDelta(item.ID, base.offset, delta, e.effort)
	case bases.count == 0:
		version.offset, err = e.writeNewest(item, object, limit)
	default:
		version.offset, err = e.writer.Add(item.ID, object, e.effort)
	}
	if err != nil {
		return err
	}
	bases.add(version, delta == nil)
	return e.count(int64(len(object.Data)), version.offset)
}

// worthwhileDelta is nil unless it saves a third of the target's size.
func worthwhileDelta(base, target []byte) []byte {
	if len(base) == 0 {
		return nil
	}
	return pack.MakeDelta(base, target, len(target)*2/3)
}

func (e *exporter) writeNewest(item Item, object pack.Object, limit int64) (int64, error) {
	if id, thin := e.Thin[item.Lineage]; thin && item.ID[0]%thinRun != 0 {
		base, _ := e.source.read(Item{ID: id, Kind: item.Kind}, pack.Access{Cache: e.source.cache, Limit: limit}) // else whole
		if delta := worthwhileDelta(base.Data, object.Data); delta != nil {
			return e.writer.AddThin(item.ID, id, delta, e.effort)
		}
	}
	return e.writer.Add(item.ID, object, e.effort)
}

func (e *exporter) count(size, packed int64) error {
	if e.Limits == nil {
		return nil
	}
	return errors.Join(pack.CheckSize(size, e.Limits.ObjectSize), e.Limits.CheckTotal(packed, e.bytes.Add(size)))
}

// writeStream reads the object twice, because what it has written it cannot take back.
func (e *exporter) writeStream(item Item) error {
	return e.source.find(item.ID, func(c copyOf) error {
		err := streamChecked(c, item.ID, e.source.cache, func(kind pack.Kind, size int64, data io.Reader) error {
			if err := e.count(size, e.writer.Size()); err != nil {
				return err
			}
			return item.checkStream(kind, size, data)
		})
		if err != nil {
			return err
		}
		return streamChecked(c, item.ID, e.source.cache, func(kind pack.Kind, size int64, data io.Reader) error {
			return e.writer.AddStream(item.ID, kind, size, data)
		})
	})
}

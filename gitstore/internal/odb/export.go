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
	// fanOut is how many versions at each level of deltas lie between two of the next level.
	fanOut = 16
	// About one version in thinRun is sent whole, or a series of thin packs would make a chain with no end.
	thinRun = 64
)

// Copy says how to copy items out of a database.
type Copy struct {
	Items []Item
	// Bases names, by lineage, versions that the receiver has and that are not among the items, to build deltas on.
	Bases map[uint32]brain.ID
	// KeepPacks forbids replacing a pack of the receiver's.
	KeepPacks bool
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
	source *DB
	writer *pack.Writer
	effort pack.Effort
	// thin lets the pack leave out the Bases.
	thin        bool
	done, bytes atomic.Int64

	mu sync.Mutex
	// large has what was set aside of each lineage, from its newest large version back.
	large [][]Item
}

// Export writes the items to w as a pack, which is thin if the job has Bases.
func (db *DB) Export(ctx context.Context, w io.Writer, job Copy) error {
	return pack.WriteStream(w, len(job.Items), func(writer *pack.Writer) error {
		e := &exporter{Copy: job, source: db, writer: writer, effort: pack.Fast, thin: true}
		return e.writeAll(ctx, foregroundCores)
	})
}

func (e *exporter) writeAll(ctx context.Context, cores int) error {
	if err := eachLineage(ctx, e.Items, cores, e.writeLineage); err != nil {
		return err
	}
	return e.writeLarge(ctx)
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
	}
	for level := range b.level() + 1 {
		b.latest[level] = version
	}
	b.count++
}

func (e *exporter) writeLineage(ctx context.Context, versions []Item) error {
	var bases deltaBases
	for i, item := range versions {
		if err := ctx.Err(); err != nil {
			return err
		}
		object, err := e.source.read(item, pack.Access{Cache: e.source.cache, Limit: pack.Large, KeepDeflated: true})
		if errors.Is(err, pack.ErrTooLarge) {
			e.mu.Lock()
			defer e.mu.Unlock()
			e.large = append(e.large, versions[i:])
			return nil
		} else if err == nil {
			err = e.write(item, object, &bases)
		}
		if err := e.finish(err); err != nil {
			return err
		}
	}
	return nil
}

// finish takes the outcome of one item.
func (e *exporter) finish(err error) error {
	if err != nil && (!e.SkipDamaged || !IsDamage(err)) {
		return err
	}
	e.Progress.Report(e.Step, int(e.done.Add(1)), len(e.Items))
	return nil
}

func (e *exporter) write(item Item, object pack.Object, bases *deltaBases) (err error) {
	version := writtenVersion{data: object.Data}
	base := bases.latest[bases.level()]
	delta := worthwhileDelta(base.data, object.Data)
	switch {
	case delta != nil:
		version.offset, err = e.writer.AddDelta(item.ID, base.offset, delta, e.effort)
	case bases.count == 0:
		version.offset, err = e.writeNewest(item, object)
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

// thinBase is zero if the first version of a lineage to be written is to be whole.
func (e *exporter) thinBase(first Item) brain.ID {
	if !e.thin || first.ID[0]%thinRun == 0 {
		return brain.ID{}
	}
	return e.Bases[first.Lineage]
}

func (e *exporter) writeNewest(item Item, object pack.Object) (int64, error) {
	if id := e.thinBase(item); !id.IsZero() {
		base, _ := e.source.read(Item{ID: id, Kind: item.Kind}, pack.Access{Cache: e.source.cache, Limit: pack.Large}) // else whole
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

package odb

import (
	"context"
	"errors"
	"io"
	"runtime"
	"strings"

	"github.com/relic-sync/relic-sync/gitstore/internal/gitdir"
	"github.com/relic-sync/relic-sync/gitstore/internal/pack"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// Pending is a pack that is being written under a temp name.
type Pending struct {
	*pack.Writer
	store *store
	file  disk.File
	temps []string // the pack's, then the index's
	name  string   // known once it is finished
}

// NewPack starts a pack. The caller ends with Abandon, also after Commit.
func (s *store) NewPack() (*Pending, error) {
	p := &Pending{store: s, temps: []string{gitdir.TempName(packDir)}}
	err := s.dir.InFolder(packDir, func() (err error) {
		p.file, err = s.dir.NewFile(p.temps[0])
		return err
	})
	if err != nil {
		return nil, err
	}
	p.Writer = pack.NewWriter(p.file)
	return p, nil
}

// Abandon removes whatever Commit has not put in place.
func (p *Pending) Abandon() {
	_ = p.file.Close() // its contents are synced, or no longer matter
	p.store.dir.Discard(p.temps...)
}

// Commit puts the pack in place durably, and syncs the files named by also.
func (p *Pending) Commit(also ...string) error {
	if err := p.finish(also); err != nil {
		return err
	}
	return p.install()
}

func (p *Pending) finish(also []string) error {
	checksum, err := p.Finish(p.file)
	if err != nil {
		return err
	}
	p.name = packDir + "/pack-" + checksum.String()
	p.temps = append(p.temps, gitdir.TempName(packDir))
	index, err := p.store.dir.NewFile(p.temps[1])
	if err != nil {
		return err
	}
	if err := errors.Join(pack.WriteIndex(index, p.Entries(), checksum), index.Close()); err != nil {
		return err
	}
	return p.store.dir.Sync(append(also[:len(also):len(also)], p.temps...)...)
}

func (p *Pending) install() error {
	s := p.store
	// Readers know a pack by its index, so that comes last.
	for i, extension := range []string{".pack", ".idx"} {
		if err := s.dir.Rename(p.temps[i], p.name+extension); err != nil {
			return err
		}
	}
	p.temps = nil
	if err := s.dir.Sync(packDir, objectsDir); err != nil {
		return err
	}
	s.roomLeft.Store(0)
	packs, err := s.refresh()
	for _, file := range packs.all() {
		if file.name == p.name {
			file.durable.Store(true)
		}
	}
	return err
}

// Receive durably stores the pack that source yields. One that is small, or cannot stay as it is, is imported.
func (db *DB) Receive(ctx context.Context, source io.Reader, limits pack.Limits, progress brain.Progress) error {
	pending, err := db.NewPack()
	if err != nil {
		return err
	}
	defer pending.Abandon()
	receiver := pack.Receiver{
		Writer: pending.Writer, File: pending.file, Limits: limits, Progress: progress,
		Cache: db.bulkCache(), Cores: min(foregroundCores, runtime.GOMAXPROCS(0)),
		Outside: func(id brain.ID) (pack.Object, bool, error) {
			object, err := db.read(Item{ID: id}, pack.Access{Cache: db.cache, Limit: maxInMemory})
			if IsDamage(err) {
				return pack.Object{}, false, nil
			}
			return object, true, err
		},
	}
	reader, err := receiver.Receive(ctx, source)
	if err != nil || len(pending.Entries()) == 0 {
		return err
	}
	if len(pending.Entries()) <= MaxLoose || !receiver.CanComplete() {
		return db.importReceived(ctx, reader, receiver.Families)
	}
	if err := receiver.Complete(); err != nil {
		return err
	}
	return pending.Commit()
}

// importReceived takes each family of deltas for the versions of one file.
func (db *DB) importReceived(ctx context.Context, reader *pack.Reader, families []pack.Family) error {
	from, job := received{reader, map[brain.ID]int64{}}, Copy{Bases: map[uint32]brain.ID{}}
	for i, family := range families {
		job.Bases[uint32(i)] = family.Outside
		for _, entry := range family.Members {
			if from.offsets[entry.ID] == 0 {
				from.offsets[entry.ID] = entry.Offset
				job.Items = append(job.Items, Item{ID: entry.ID, Lineage: uint32(i)})
			}
		}
	}
	return db.Import(ctx, &DB{db.store, append([]source{from}, db.sources...), db.bulkCache(), db.recent}, job)
}

// received is a pack that has no index.
type received struct {
	reader  *pack.Reader
	offsets map[brain.ID]int64
}

func (r received) find(id brain.ID, try func(copyOf) error) error {
	if r.offsets[id] == 0 {
		return ErrMissing
	}
	return try(pack.Stored{Pack: r.reader, Offset: r.offsets[id]})
}

// AdoptUnindexed stores the sound packs of other whose index is lost or unreadable.
func (db *DB) AdoptUnindexed(ctx context.Context, other *DB, limits pack.Limits) error {
	entries, err := other.dir.List(packDir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		base, isPack := strings.CutSuffix(packDir+"/"+entry.Name, ".pack")
		if !isPack {
			continue
		}
		if index, err := other.readIndex(base + ".idx"); err == nil && index.Intact {
			continue
		}
		file, err := other.dir.Open(base + ".pack")
		if err != nil {
			continue
		}
		if err := errors.Join(db.Receive(ctx, file, limits, nil), file.Close()); err != nil && !IsDamage(err) {
			return err
		}
	}
	return nil
}

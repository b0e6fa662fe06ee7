package odb

import (
	"bytes"
	"context"
	"slices"
	"sync"

	"github.com/relic-sync/relic-sync/gitstore/internal/pack"
	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// Past these sizes, staged objects spill from memory to a pack. Trees get more room: they are read again, and often superseded.
const (
	blobRoom = 2 << 20
	treeRoom = 8 << 20
	// A large object that spills is compressed whole, only to be stored as a delta.
	largeRoom = 16 << 20
	// stagedOverhead counts against the room for each object.
	stagedOverhead = 256
)

// Stage holds new objects, which its view can read, until it is known which of them to store.
// One goroutine drives it, though Put and reads may come from many.
type Stage struct {
	// View reads the staged objects and the stored ones.
	View *DB

	mu    sync.RWMutex
	draft *draft
}

// draft is what was staged since the last Store or Discard.
type draft struct {
	memory map[brain.ID]pack.Object
	// These are the weights in memory.
	large, blobs, others int
	// spill is the pack for what does not fit in memory.
	spill *Pending
	// spilled gives offsets in spill.
	spilled map[brain.ID]int64
}

// NewStage makes an empty stage over db.
func NewStage(db *DB) *Stage {
	s := &Stage{}
	s.View = &DB{db.store, append([]source{s}, db.sources...), db.cache, db.recent}
	return s
}

// Put stages an object. It hashes and compresses outside the lock.
func (s *Stage) Put(object pack.Object) (brain.ID, error) {
	id := object.ID()
	d, err := s.admit(id, object)
	if d == nil {
		return id, err
	}
	offset, err := d.spill.Add(id, object, pack.Fast)
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(d.memory, id)
	if err != nil {
		return brain.ID{}, err
	}
	d.spilled[id] = offset
	return id, nil
}

// admit holds the object in memory, and returns the draft if the caller must now move it to the spill.
func (s *Stage) admit(id brain.ID, object pack.Object) (_ *draft, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.draft == nil {
		s.draft = &draft{memory: map[brain.ID]pack.Object{}, spilled: map[brain.ID]int64{}}
	}
	d := s.draft
	if d.has(id) {
		return nil, nil
	}
	held, room, weight := &d.others, treeRoom, len(object.Data)+stagedOverhead
	if len(object.Data) > pack.Large {
		held, room = &d.large, largeRoom
	} else if object.Kind == pack.Blob {
		held, room = &d.blobs, blobRoom
	}
	fits := *held+weight <= room || *held == 0
	if !fits && d.spill == nil {
		if d.spill, err = s.View.NewPack(); err != nil {
			return nil, err
		}
	}
	d.memory[id] = object
	if fits {
		*held += weight
		return nil, nil
	}
	return d, nil
}

func (d *draft) has(id brain.ID) bool {
	_, found := d.memory[id]
	return found || d.spilled[id] != 0
}

// Has reports whether an object is staged.
func (s *Stage) Has(id brain.ID) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.draft != nil && s.draft.has(id)
}

// InMemory returns a staged object's bytes, or nil if that would take reading them.
func (s *Stage) InMemory(id brain.ID) []byte {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.draft == nil {
		return nil
	}
	return s.draft.memory[id].Data
}

func (s *Stage) find(id brain.ID, try func(copyOf) error) error {
	s.mu.RLock()
	d := s.draft
	if d == nil || !d.has(id) {
		s.mu.RUnlock()
		return ErrMissing
	}
	object, offset := d.memory[id], d.spilled[id]
	s.mu.RUnlock()
	if offset == 0 {
		return try(memoryCopy{object})
	}
	err := d.spill.Flush()
	if err == nil {
		err = try(pack.Stored{Pack: pack.NewReader(d.spill.file, nil), Offset: offset})
	}
	if err != nil && !s.Has(id) {
		return ErrMissing // the spill was closed meanwhile
	}
	return err
}

// Store durably stores the items, which are staged, and syncs the files named by also. bases is as in Copy.
func (s *Stage) Store(items []Item, bases map[uint32]brain.ID, also ...string) error {
	s.mu.RLock()
	d := s.draft
	s.mu.RUnlock()
	// Only afterwards, or a huge one would push out the version that its delta needs.
	defer func() {
		for _, item := range items {
			s.View.recent.keep(item.ID, pack.Object{Kind: item.Kind, Data: s.InMemory(item.ID)})
		}
	}()
	held := slices.DeleteFunc(slices.Clone(items), func(item Item) bool { return d.spilled[item.ID] != 0 })
	if d.spill == nil || len(items) <= MaxLoose || len(items)-len(held) != len(d.spilled) {
		return s.View.Import(context.Background(), s.View, Copy{Items: items, Bases: bases}, also...)
	}
	return d.spill.fill(context.Background(), s.View, Copy{Items: held, Bases: bases}, also)
}

// Discard forgets all that is staged.
func (s *Stage) Discard() {
	s.mu.Lock()
	d := s.draft
	s.draft = nil
	s.mu.Unlock()
	if d != nil && d.spill != nil {
		d.spill.Abandon()
	}
}

type memoryCopy struct{ object pack.Object }

func (c memoryCopy) Kind() (pack.Kind, error) { return c.object.Kind, nil }
func (c memoryCopy) Size() (int64, error)     { return int64(len(c.object.Data)), nil }

func (c memoryCopy) Read(access pack.Access) (pack.Object, error) {
	return c.object, pack.CheckSize(int64(len(c.object.Data)), access.Limit)
}

func (c memoryCopy) Stream(_ *pack.Cache, use pack.Consumer) error {
	return use(c.object.Kind, int64(len(c.object.Data)), bytes.NewReader(c.object.Data))
}

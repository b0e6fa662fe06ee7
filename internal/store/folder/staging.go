package folder

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// Each pass of Apply is a batch, and each of its files has a slot, BATCH-N. Staging holds
//
//	BATCH.journal  what the batch replaces and removes; durable, with every SLOT.new, before anything moves
//	BATCH.pruning  present until the folders that the batch empties have gone
//	SLOT.new       our own bytes, always
//	SLOT.old       a displaced file or, in the middle of a swap, our own bytes (see disk.SwapWith)
//	SLOT.aside     a displaced file whose replacement never got in
const (
	journalSuffix = ".journal"
	pruningSuffix = ".pruning"
	newSuffix     = ".new"
	oldSuffix     = ".old"
	asideSuffix   = ".aside"
)

// staging is what is being watched, oldest first.
type staging struct {
	batches []*batch
	latest  int64
}

type batch struct {
	name string
	// Started is in nanoseconds since 1970.
	Started int64    `json:"started"`
	Keep    []string `json:"keep,omitempty"`
	Slots   []*slot  `json:"slots"`
}

// slot is one replacement or removal.
type slot struct {
	ID   string     `json:"slot"`
	Path string     `json:"path"`
	Name string     `json:"name"`
	Old  brain.File `json:"old,omitzero"`
	New  brain.File `json:"new,omitzero"`
	// Size and Inode are those of the staged file.
	Size  int64  `json:"size,omitempty"`
	Inode uint64 `json:"inode,omitempty"`

	// suffix is that of the displaced file, or empty while there is none.
	suffix string
	// The displaced file last looked like seen and held holds; steady says whether the one proves the other.
	seen       disk.Info
	holds      brain.ID
	steady     bool
	quietSince time.Time
	isOpen     bool
}

func staged(id, suffix string) string { return stagingPath + "/" + id + suffix }

// newBatch gives it a name that sorts after the others, even if the clock went back, and is never used again.
func (s *staging) newBatch(now time.Time) *batch {
	s.latest = max(s.latest+1, now.UnixNano())
	return &batch{name: fmt.Sprintf("%016x%08x", s.latest, rand.Uint32()), Started: now.UnixNano()}
}

// slots yields those that have a displaced file.
func (s *staging) slots() iter.Seq[*slot] {
	return func(yield func(*slot) bool) {
		for _, b := range s.batches {
			for _, slot := range b.Slots {
				if slot.suffix != "" && !yield(slot) {
					return
				}
			}
		}
	}
}

func (b *batch) slotID(index int) string { return b.name + "-" + strconv.Itoa(index) }

// journalLabel ties a journal to its brain, so that a copy of the folder does not replay the original's.
func (f *Folder) journalLabel() string { return "relic-sync journal 1 " + f.options.ID }

func (f *Folder) writeJournal(dir disk.Dir, b *batch) error {
	data, err := json.Marshal(b)
	if err == nil {
		_, err = create(dir, staged(b.name, journalSuffix), withChecksum(f.journalLabel(), data), 0o600)
	}
	return err
}

// readJournal returns a batch with no slots if the journal is torn: then nothing had moved yet.
func (f *Folder) readJournal(dir disk.Dir, name string) (*batch, error) {
	stored, err := disk.ReadFile(dir, staged(name, journalSuffix))
	if err != nil && !isGone(err) {
		return nil, err
	}
	b := &batch{name: name}
	if data, intact := withoutChecksum(f.journalLabel(), stored); !intact || json.Unmarshal(data, b) != nil {
		return &batch{name: name}, nil
	}
	return b, nil
}

// dropFinished forgets the slots with no displaced file, and removes the journals that leaves empty.
// The files must be durably gone by now, or a power cut could bring one back without its journal.
func (s *staging) dropFinished(dir disk.Dir) (err error) {
	s.batches = slices.DeleteFunc(s.batches, func(b *batch) bool {
		if b.Slots = slices.DeleteFunc(b.Slots, func(s *slot) bool { return s.suffix == "" }); len(b.Slots) > 0 {
			return false
		}
		removeErr := disk.IgnoreMissing(dir.Remove(staged(b.name, journalSuffix)))
		err = errors.Join(err, removeErr)
		return removeErr == nil
	})
	return err
}

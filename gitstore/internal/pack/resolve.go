package pack

import (
	"cmp"
	"context"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/fault"
)

// maxShared is the largest object that is resolved beside others. The rest take turns.
const maxShared = 4 << 20

// resolve gives each entry its id.
func (r *Receiver) resolve(ctx context.Context) error {
	if err := r.Writer.Flush(); err != nil {
		return err
	}
	if err := r.resolveWhole(ctx); err != nil {
		return err
	}
	for _, id := range slices.SortedFunc(maps.Keys(r.onID), brain.ID.Compare) {
		if err := r.resolveOutside(ctx, id); err != nil {
			return err
		}
	}
	waiting := len(r.Writer.entries)
	for _, family := range r.Families {
		waiting -= len(family.Members)
	}
	if waiting > 0 {
		return Corruptf("the pack lacks the bases of %d deltas", waiting)
	}
	return nil
}

// resolveWhole takes the families of the pack's whole entries, on several cores.
func (r *Receiver) resolveWhole(ctx context.Context) error {
	r.Families = make([]Family, len(r.whole))
	var turn sync.Mutex
	return fault.Spread(ctx, r.Cores, len(r.whole), func(ctx context.Context, i int) error {
		root, err := r.reader.entry(r.Writer.entries[r.whole[i]].Offset)
		if err != nil {
			return err
		}
		if root.Length > maxShared {
			turn.Lock()
			defer turn.Unlock()
		}
		r.Families[i].Members, err = r.resolveFrom(ctx, []int{r.whole[i]}, true)
		return err
	})
}

func (r *Receiver) resolveOutside(ctx context.Context, id brain.ID) error {
	deltas := r.onID[id]
	if deltas == nil {
		return nil
	}
	base, found, err := r.Outside(id)
	if err != nil || !found {
		return err
	}
	delete(r.onID, id)
	family := Family{Outside: id, IsLarge: len(base.Data) > Large}
	family.Members, err = r.resolveFrom(ctx, deltas, false)
	r.Families = append(r.Families, family)
	return err
}

func (r *Receiver) needOutside(id brain.ID) (Object, error) {
	base, found, err := r.Outside(id)
	if err == nil && !found {
		err = Corruptf("the base of a delta is gone")
	}
	return base, err
}

// resolveFrom takes the entries at todo and all that builds on them, depth first, so that each base is likely to be cached.
func (r *Receiver) resolveFrom(ctx context.Context, todo []int, isWhole bool) (members []Entry, err error) {
	for ; len(todo) > 0; isWhole = false {
		entry := &r.Writer.entries[todo[len(todo)-1]]
		if err := cmp.Or(ctx.Err(), r.identify(entry, isWhole)); err != nil {
			return nil, err
		}
		members, todo = append(members, *entry), append(todo[:len(todo)-1], r.takeDeltas(*entry)...)
	}
	return members, nil
}

// identify reads an entry back from the copy, since go-git's scanner passes some streams that nothing else can read.
func (r *Receiver) identify(entry *Entry, isWhole bool) error {
	return Stored{r.reader, entry.Offset}.Stream(r.Cache, func(kind Kind, size int64, data io.Reader) (err error) {
		if !isWhole {
			if err := r.count(size); err != nil {
				return err
			}
		}
		entry.ID, err = Identify(kind, size, data, Drain)
		return err
	})
}

func (r *Receiver) takeDeltas(base Entry) []int {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.onID[base.ID] != nil {
		r.bases[base.ID] = base.Offset
	}
	deltas := slices.Concat(r.onID[base.ID], r.onOffset[base.Offset])
	delete(r.onID, base.ID)
	delete(r.onOffset, base.Offset)
	return deltas
}

// CanComplete is false if that would store a Large base a second time, or if an object would be in the pack twice:
// an index of such a pack could send deltas round in a circle.
func (r *Receiver) CanComplete() bool {
	ids := make([]brain.ID, 0, len(r.Writer.entries))
	for _, entry := range r.Writer.entries {
		ids = append(ids, entry.ID)
	}
	for _, family := range r.Families {
		if family.IsLarge {
			return false
		} else if !family.Outside.IsZero() {
			ids = append(ids, family.Outside)
		}
	}
	slices.SortFunc(ids, brain.ID.Compare)
	count := len(ids)
	return len(slices.Compact(ids)) == count
}

// Complete adds the bases that a thin pack left out.
func (r *Receiver) Complete() error {
	for _, family := range r.Families {
		if family.Outside.IsZero() {
			continue
		}
		base, err := r.needOutside(family.Outside)
		if err == nil {
			_, err = r.Writer.Add(family.Outside, base, Fast)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

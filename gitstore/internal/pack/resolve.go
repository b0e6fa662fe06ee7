package pack

import (
	"cmp"
	"context"
	"io"
	"maps"
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// resolve gives each entry its id.
func (r *Receiver) resolve(ctx context.Context) error {
	if err := r.Writer.Flush(); err != nil {
		return err
	}
	for _, at := range r.whole {
		if err := r.resolveFrom(ctx, at); err != nil {
			return err
		}
	}
	for _, id := range slices.SortedFunc(maps.Keys(r.onID), brain.ID.Compare) {
		if err := r.resolveOutside(ctx, id); err != nil {
			return err
		}
	}
	if waiting := len(r.Writer.entries) - len(r.resolved); waiting > 0 {
		return Corruptf("the pack lacks the bases of %d deltas", waiting)
	}
	return nil
}

func (r *Receiver) resolveOutside(ctx context.Context, id brain.ID) error {
	if r.onID[id] == nil {
		return nil
	}
	object, found, err := r.Outside(id)
	if err != nil || !found {
		return err
	}
	if _, err := r.Writer.Add(id, object, Fast); err != nil {
		return err
	}
	if err := r.Writer.Flush(); err != nil {
		return err
	}
	return r.resolveFrom(ctx, len(r.Writer.entries)-1)
}

// resolveFrom takes a whole entry and then all that builds on it, depth first, so that each base is likely to be cached.
func (r *Receiver) resolveFrom(ctx context.Context, whole int) error {
	for todo := []resolution{{whole, whole}}; len(todo) > 0; {
		next := todo[len(todo)-1]
		if err := cmp.Or(ctx.Err(), r.identify(next)); err != nil {
			return err
		}
		r.resolved = append(r.resolved, next)
		todo = r.takeDeltas(todo[:len(todo)-1], next.entry)
	}
	return nil
}

// identify reads an entry back from the copy, since go-git's scanner passes some streams that nothing else can read.
func (r *Receiver) identify(next resolution) error {
	entry := &r.Writer.entries[next.entry]
	return Stored{r.reader, entry.Offset}.Stream(r.Cache, func(kind Kind, size int64, data io.Reader) (err error) {
		if next.base != next.entry {
			if err := r.count(size); err != nil {
				return err
			}
		}
		entry.ID, err = Identify(kind, size, data, Drain)
		return err
	})
}

func (r *Receiver) takeDeltas(todo []resolution, at int) []resolution {
	base := r.Writer.entries[at]
	if r.onID[base.ID] != nil {
		r.bases[base.ID] = base.Offset
	}
	for _, delta := range slices.Concat(r.onID[base.ID], r.onOffset[base.Offset]) {
		todo = append(todo, resolution{delta, at})
	}
	delete(r.onID, base.ID)
	delete(r.onOffset, base.Offset)
	return todo
}

// HasDuplicates reports whether an object came twice. An index of such a pack could send deltas round in a circle.
func (r *Receiver) HasDuplicates() bool {
	ids := make([]brain.ID, len(r.Writer.entries))
	for i, entry := range r.Writer.entries {
		ids[i] = entry.ID
	}
	slices.SortFunc(ids, brain.ID.Compare)
	return len(slices.Compact(ids)) < len(ids)
}

// CopyDistinct adds each object once to w, as it was compressed.
func (r *Receiver) CopyDistinct(w *Writer) error {
	entries, offsets := r.Writer.entries, map[brain.ID]int64{}
	for _, next := range r.resolved {
		id, end := entries[next.entry].ID, r.Writer.out.offset
		if offsets[id] != 0 {
			continue
		}
		if next.entry+1 < len(entries) {
			end = entries[next.entry+1].Offset
		}
		stored, err := r.reader.entry(entries[next.entry].Offset)
		if err != nil {
			return err
		}
		if stored.Type.IsDelta() {
			stored.Type, stored.OffsetReference = offsetDelta, offsets[entries[next.base].ID]
		}
		offsets[id], err = w.add(id, stored.entryHeader, func() error {
			_, err := io.CopyN(&w.out, r.reader.stream(stored), end-stored.stream)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

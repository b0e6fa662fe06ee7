package pack

import (
	"context"
	"io"
	"maps"
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// resolve gives each delta its id.
func (r *Receiver) resolve(ctx context.Context) error {
	if err := r.Writer.Flush(); err != nil {
		return err
	}
	var whole []int
	for at, entry := range r.Writer.entries {
		if !entry.ID.IsZero() {
			whole = append(whole, at)
		}
	}
	for _, at := range whole {
		if err := r.resolveOn(ctx, at); err != nil {
			return err
		}
	}
	for _, id := range slices.SortedFunc(maps.Keys(r.onID), brain.ID.Compare) {
		if err := r.resolveOutside(ctx, id); err != nil {
			return err
		}
	}
	if r.waiting > 0 {
		return Corruptf("the pack lacks the bases of %d deltas", r.waiting)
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
	return r.resolveOn(ctx, len(r.Writer.entries)-1)
}

// resolveOn builds all that rests on a whole entry, depth first, so that each delta's base is likely to be cached.
func (r *Receiver) resolveOn(ctx context.Context, whole int) error {
	r.resolved = append(r.resolved, resolution{whole, whole})
	for todo := r.takeDeltas(nil, whole); len(todo) > 0; r.waiting-- {
		if err := ctx.Err(); err != nil {
			return err
		}
		next := todo[len(todo)-1]
		entry := &r.Writer.entries[next.entry]
		object, err := r.reader.Read(entry.Offset, Access{Cache: r.Cache, Limit: r.Limits.ObjectSize})
		if err != nil {
			return err
		}
		if err := r.count(int64(len(object.Data))); err != nil {
			return err
		}
		entry.ID, r.resolved = object.ID(), append(r.resolved, next)
		todo = r.takeDeltas(todo[:len(todo)-1], next.entry)
	}
	return nil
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
		if stored.kind == idDelta {
			stored.kind = offsetDelta
		}
		offsets[id], err = w.add(id, stored.entryHeader, offsets[entries[next.base].ID], func() error {
			_, err := io.CopyN(&w.out, io.NewSectionReader(r.File, stored.stream, end), end-stored.stream)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

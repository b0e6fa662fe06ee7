package intake

import (
	"bytes"
	"maps"
	"slices"

	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// mostKeptBytes bounds the memory in which the writes that wait are kept.
const mostKeptBytes = 2 * brain.MaxFileSize

// mostQueued bounds the writes to one file that wait to be judged in turn.
const mostQueued = 12

// keepWaiting keeps the bytes of the writes that wait, in case others replace them.
func (in *Intake) keepWaiting(waiting settling) {
	room := mostKeptBytes
	for _, key := range slices.Sorted(maps.Keys(waiting)) {
		w := waiting[key]
		if w.data == nil && room > 0 {
			w.data, _ = in.History.ReadBlob(w.Written.ID) // It is only a spare copy.
		}
		room -= len(w.data)
		waiting[key] = w
	}
}

// shareBytes lets a waiting write that was read again keep the new bytes, so that a large file is not held twice.
func (in *Intake) shareBytes(writes []write, waiting settling) {
	for _, again := range writes {
		if w := waiting[again.key]; w.data != nil && w.Written == again.Written {
			if data, err := in.History.ReadBlob(w.Written.ID); err == nil {
				w.data = data
				waiting[again.key] = w
			}
		}
	}
}

// stage is what a file held at one moment.
type stage struct {
	data   []byte
	isOpen bool
	// mayBeEarly is set if it was seen about a swap, and so may be older than the late write that was judged before it.
	mayBeEarly bool
}

// withSuperseded puts a write that the file no longer holds in the place of what it holds now, since it came first.
// Such a write was waiting, or glimpsed; any after it stay in glimpsed. Half of a later write is returned as a fragment.
func (in *Intake) withSuperseded(writes []write, waiting settling, glimpsed map[string][]stage) (all []write, fragments []history.Rejection, err error) {
	in.shareBytes(writes, waiting)
	earlier := map[string][]stage{}
	for key, w := range waiting {
		if w.data != nil {
			earlier[key] = []stage{{data: w.data, isOpen: w.IsOpen}}
		}
	}
	for path, stages := range glimpsed {
		earlier[path] = append(earlier[path], stages...)
	}
	clear(glimpsed)
	if len(earlier) == 0 {
		return writes, nil, nil
	}
	byKey := make(map[string]write, len(writes))
	for _, w := range writes {
		byKey[w.key] = w
	}
	for _, key := range slices.Sorted(maps.Keys(earlier)) {
		now, isChanged := byKey[key]
		if !isChanged {
			known, err := in.History.Tree(in.At.Folder).File(key)
			if err != nil {
				return nil, nil, err
			}
			now = write{Write: amend.Write{Path: key, Seen: known, Written: known}, key: key, ours: known}
		}
		// Bytes that were seen with the file closed are a finished write, whoever has opened it since.
		if now.IsOpen && slices.ContainsFunc(earlier[key], func(s stage) bool { return !s.isOpen && brain.BlobID(s.data) == now.Written.ID }) {
			now.IsOpen = false
			byKey[key] = now
		}
		finished, torn, err := in.sortStages(now, earlier[key])
		if err != nil {
			return nil, nil, err
		}
		// One that adds no line is left to the next write. It may be older than a late write that was made from it.
		for len(finished) > 0 && !in.addsLines(now.Path, finished[0].data) {
			finished, torn = finished[1:], append(torn, finished[0])
		}
		// A file that is rewritten faster than it can be committed has its latest stages kept, but not judged.
		if len(finished) > mostQueued {
			finished, torn = finished[:mostQueued], append(torn, finished[mostQueued:]...)
		}
		for _, part := range torn {
			fragment := history.Rejection{Path: now.Path, Held: true}
			if fragment.Refused.ID, err = in.History.PutBlob(part.data); err != nil {
				return nil, nil, err
			}
			fragments = append(fragments, fragment)
		}
		if len(finished) == 0 {
			continue
		}
		w := write{Write: now.Write, key: key, ours: now.ours, isSuperseded: true}
		w.mayBeEarly, w.WasSwappedOut = finished[0].mayBeEarly, finished[0].mayBeEarly && !isChanged
		w.Written.Executable = w.Seen.Executable
		if w.Written.ID, err = in.History.PutBlob(finished[0].data); err != nil {
			return nil, nil, err
		}
		if w.Written.ID == waiting[key].Written.ID {
			w.Found = waiting[key].Found
		}
		byKey[key] = w
		// What the file holds now must wait too, and may be gone by its turn.
		if last, err := in.History.ReadBlob(now.Written.ID); err == nil && last != nil && !now.IsOpen {
			finished = append(finished, stage{data: last})
		}
		if len(finished) > 1 && glimpsed != nil {
			glimpsed[key] = finished[1:]
		}
	}
	return sortedByPath(byKey), fragments, nil
}

// addsLines reports whether data has a line that the current version lacks. In doubt it does.
func (in *Intake) addsLines(path string, data []byte) bool {
	wanted, err := in.Wanted()
	if err != nil {
		return true
	}
	current, err := brain.ReadPath(wanted, in.History, path)
	return err != nil || len(markdown.Missing(markdown.LinesOf(current), markdown.LinesOf(data))) > 0
}

// sortStages returns those of the stages before a write that were writes of their own, and those that were torn.
// It leaves out what the next stage only adds to.
func (in *Intake) sortStages(now write, stages []stage) (finished, torn []stage, err error) {
	if !now.Seen.Exists() && !now.Written.Exists() {
		return nil, nil, nil // a temp file
	}
	last, err := in.History.ReadBlob(now.Written.ID)
	if err != nil || !slices.ContainsFunc(stages, func(s stage) bool { return !bytes.Equal(s.data, last) }) {
		return nil, nil, nil //nolint:nilerr // Judging the write reports it.
	}
	locals, err := in.Locals([]brain.Change{{Path: now.Path, Old: now.Seen, New: now.Written}})
	if err != nil || len(locals) > 0 {
		return nil, nil, err
	}
	known, _ := in.History.ReadBlob(now.Seen.ID) // The guard copes without it.
	whole := []stage{{data: known}}
	stages = append(slices.Clip(stages), stage{data: last, isOpen: now.IsOpen})
	stages = slices.CompactFunc(stages, func(a, b stage) bool { return bytes.Equal(a.data, b.data) })
	for i, s := range stages[:len(stages)-1] {
		before, next := whole[len(whole)-1].data, stages[i+1].data
		// What a torn file held before may not have been seen, but it has the size and the end of the finished one.
		endsAsNext := s.isOpen && len(s.data) == len(next) && bytes.HasSuffix(bytes.TrimSpace(next), lastLine(s.data))
		switch {
		case bytes.Equal(s.data, before):
		case !bytes.HasPrefix(next, s.data) && (isOnTheWay(before, s.data, next) || endsAsNext):
			torn = append(torn, s)
		default:
			whole = append(whole, s)
		}
	}
	whole = append(whole[1:], stages[len(stages)-1])
	for i, s := range whole[:len(whole)-1] {
		// What is added by a writer who is still at it may be torn.
		if next := whole[i+1]; !bytes.HasPrefix(next.data, s.data) || next.isOpen && !s.isOpen && len(s.data) > 0 {
			finished = append(finished, s)
		}
	}
	return finished, torn, nil
}

package intake

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// mostKeptBytes bounds the memory in which the writes that wait are kept.
const mostKeptBytes = 2 * brain.MaxFileSize

// keepWaiting keeps the bytes of the writes that wait, in case others replace them.
func (in *Intake) keepWaiting(waiting settling) {
	room := mostKeptBytes
	for _, key := range slices.Sorted(maps.Keys(waiting)) {
		w := waiting[key]
		if w.data == nil && room > 0 {
			w.data, _ = in.History.ReadBlob(w.Written.ID) // It was only a spare copy.
		}
		room -= len(w.data)
		waiting[key] = w
	}
}

// withSuperseded puts each waiting write that the file no longer holds in the place of what it holds now, since it came
// first. One that was only a stage of the later write is no write of its own, and is returned as a fragment.
func (in *Intake) withSuperseded(writes []write, waiting settling) (all []write, fragments []history.Rejection, err error) {
	if len(waiting) == 0 {
		return writes, nil, nil
	}
	byKey := make(map[string]write, len(writes))
	for _, w := range writes {
		byKey[w.key] = w
	}
	for _, key := range slices.Sorted(maps.Keys(waiting)) {
		earlier := waiting[key]
		later, found := byKey[key]
		if !found {
			later = earlier.write
			later.Written = later.Seen
		}
		if earlier.data == nil || later.Written.ID == earlier.Written.ID || later.Seen != earlier.Seen || !later.Seen.Exists() && !later.Written.Exists() {
			continue
		}
		locals, err := in.Locals([]brain.Change{{Path: earlier.Path, Old: earlier.Seen, New: later.Written}})
		if err != nil {
			return nil, nil, err
		}
		versions, unreadable := brain.ReadAll(in.History, later.Seen, later.Written)
		if len(locals) > 0 || unreadable == nil && bytes.HasPrefix(versions[1], earlier.data) {
			continue
		}
		if _, err := in.History.PutBlob(earlier.data); err != nil {
			return nil, nil, err
		}
		if unreadable == nil && isOnTheWay(versions[0], earlier.data, versions[1]) {
			fragments = append(fragments, history.Rejection{Path: earlier.Path, Refused: earlier.Written, Held: true})
			continue
		}
		earlier.isSuperseded = true
		byKey[key] = earlier.write
	}
	return slices.SortedFunc(maps.Values(byKey), func(a, b write) int { return strings.Compare(a.Path, b.Path) }), fragments, nil
}

package intake

import (
	"bytes"
	"maps"
	"slices"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
)

// overtakeWindow is how long after a swap a save may still be of a copy that was read just before it.
const overtakeWindow = 2 * time.Second

// swap is a replacement that we made in the folder a moment ago.
type swap struct {
	brain.Change
	at time.Time
}

func (in *Intake) rememberSwaps(changes []brain.Change) {
	now := in.Now()
	expired := func(s swap) bool { return now.Sub(s.at) > overtakeWindow }
	maps.DeleteFunc(in.swaps, func(_ string, swaps []swap) bool { return expired(swaps[len(swaps)-1]) })
	for _, change := range changes {
		if change.Old.Exists() && change.New.Exists() {
			earlier := in.swaps[change.Path]
			in.swaps[change.Path] = append(earlier[max(0, len(earlier)-replacedVersions):], swap{change, now})
		}
	}
}

// findOvertaken corrects what the writer saw, for a save that read a file, added to it and wrote it back while we
// swapped it. Such a save is no violation, and takes nothing away: the race was ours.
func (in *Intake) findOvertaken(w *write) error {
	swaps := slices.DeleteFunc(slices.Clone(in.swaps[w.Path]), func(s swap) bool {
		return in.Now().Sub(s.at) > overtakeWindow || s.Old == w.Seen
	})
	stepsBack := slices.ContainsFunc(swaps, func(s swap) bool { return s.Old.ID == w.Written.ID })
	if len(swaps) == 0 || stepsBack || !w.Seen.Exists() || !w.Written.Exists() {
		return nil
	}
	// The writer saw the longest of the versions that it only added to.
	longest, err := in.sizeIfAddedTo(w.Seen, *w)
	if err != nil {
		return err
	}
	for _, s := range swaps {
		size, err := in.sizeIfAddedTo(s.Old, *w)
		if err != nil {
			return err
		}
		if size <= longest {
			continue
		}
		if plausible, err := in.mayHaveRead(s, *w); err != nil {
			return err
		} else if plausible {
			longest, w.Seen, w.origin = size, s.Old, s.Old
		}
	}
	return nil
}

// sizeIfAddedTo returns 0 unless the write only adds to the version.
func (in *Intake) sizeIfAddedTo(version brain.File, w write) (int64, error) {
	size, unreadable := in.History.BlobSize(version.ID)
	if unreadable != nil {
		return 0, nil //nolint:nilerr // It was in no commit, and git gc has dropped it.
	}
	verdict, err := in.alone(w.Path, version, w.Written, false)
	if err != nil || !verdict.OnlyAdds {
		return 0, err
	}
	return size, nil
}

// mayHaveRead is strict about a version that was put back, since a second bad write often contains a first.
func (in *Intake) mayHaveRead(s swap, w write) (bool, error) {
	rejection, refused, err := in.refusal(w.Path, s.Old)
	if err != nil {
		return false, err
	}
	versions, err := brain.ReadAll(in.History, s.Old, s.New, w.Seen, w.Written)
	if err != nil {
		return false, err
	}
	old, good, current, written := versions[0], versions[1], versions[2], versions[3]
	if !refused {
		return !rewordsArrival(old, current, written), nil
	}
	isEdit := keepsMostOf(good, old) && !bytes.HasPrefix(good, old)
	return takesAppends(rejection.Rule) && isEdit && len(rejection.Copies) == 0 && bytes.HasPrefix(written, old), nil
}

// rewordsArrival reports whether written has a rewording in place of a line that current added to old, so that its
// writer must have seen current. A line that is also like an old one is only the next of a series.
func rewordsArrival(old, current, written []byte) bool {
	before, now, after := keysOf(old), keysOf(current), keysOf(written)
	arrived := markdown.NewRewordings(without(now, before, after))
	reworded := slices.DeleteFunc(without(after, before, now), func(key string) bool { return !arrived.Has(key) })
	if len(reworded) == 0 {
		return false
	}
	series := markdown.NewRewordings(before)
	return !slices.ContainsFunc(reworded, series.Has)
}

func keysOf(text []byte) (keys []string) {
	for _, line := range markdown.Parse(text).Lines {
		if line.Bookkeeping == markdown.None {
			keys = append(keys, line.Key)
		}
	}
	return keys
}

func without(keys []string, others ...[]string) []string {
	known := map[string]bool{}
	for _, key := range slices.Concat(others...) {
		known[key] = true
	}
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return known[key] })
}

package replica

import (
	"maps"
	"slices"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
)

const (
	// lateWritePoll is how often displaced files are looked at.
	lateWritePoll = 200 * time.Millisecond
	// unwrittenRetry is how long a file that could not be written is left alone.
	unwrittenRetry = 5 * time.Second
	// applyPasses bounds how often one round chases a file that keeps changing.
	applyPasses = 3
)

// wholeBrain is the scan root that stands for every path.
var wholeBrain = []string{""}

// pace is whether writes are given time to finish before they are judged.
type pace bool

const (
	patient   pace = true
	immediate pace = false
)

// Notice judges the writes at or below these paths ("" is the whole brain) that have come to rest.
func (r *Replica) Notice(paths []string) error {
	return r.guardStep(func() error { return r.round(paths, patient, nil) })
}

// Capture judges and commits all that is on disk now, and puts back what is refused.
func (r *Replica) Capture(progress brain.Progress) error {
	return r.guardStep(func() error {
		r.holdsChanged = true
		return r.round(wholeBrain, immediate, progress)
	})
}

// NextDue returns when Notice has work even if no event comes; it is zero if it has none.
func (r *Replica) NextDue() time.Time {
	r.writer.Lock()
	defer r.writer.Unlock()
	var times []time.Time
	for _, waiting := range []settling{r.unsettled, r.unsettledLate} {
		for _, write := range waiting {
			times = append(times, write.due)
		}
	}
	if r.watchingSlots {
		times = append(times, r.now().Add(lateWritePoll))
	}
	if len(r.unwritten) > 0 {
		times = append(times, r.retryAt)
	}
	if len(times) == 0 {
		return time.Time{}
	}
	return slices.MinFunc(times, time.Time.Compare)
}

// round brings history and folder into step: first what was written here, then what the folder lacks.
func (r *Replica) round(roots []string, pace pace, progress brain.Progress) error {
	if err := r.takeWrites(roots, pace, progress); err != nil {
		return err
	}
	return r.settleFolder(pace, progress)
}

func (r *Replica) takeWrites(roots []string, pace pace, progress brain.Progress) error {
	if r.scanAll || slices.Contains(roots, "") {
		roots, r.unwritten = wholeBrain, nil
	} else {
		roots = slices.AppendSeq(slices.Clone(roots), maps.Keys(r.unsettled))
	}
	if err := r.absorbLateWrites(pace); err != nil {
		return err
	}
	if err := r.capture(roots, pace, progress); err != nil {
		return err
	}
	r.scanAll = false
	return nil
}

// settleFolder writes what the folder lacks. A file that changed meanwhile is captured first; if it then changes
// again it is swapped anyway, and what that displaces is merged in, so that a busy writer cannot hold back a merge.
func (r *Replica) settleFolder(pace pace, progress brain.Progress) error {
	force := map[string]bool{}
	for range applyPasses {
		if err := r.releaseHolds(); err != nil {
			return err
		}
		stale, err := r.apply(force, progress)
		if err != nil {
			return err
		}
		head := r.at.Head
		if err := r.absorbLateWrites(pace); err != nil {
			return err
		}
		if len(stale) == 0 && r.at.Head == head {
			return r.writeNotices()
		}
		for _, path := range stale {
			force[path] = true
		}
		if err := r.capture(slices.AppendSeq(stale, maps.Keys(r.unsettled)), pace, nil); err != nil {
			return err
		}
	}
	r.watchingSlots = true // Brings the next round soon.
	return r.writeNotices()
}

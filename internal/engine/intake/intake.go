// Package intake takes in what was written to the folder: which writes have finished, which version each writer saw,
// and the verdict. It commits nothing.
package intake

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/engine/notebook"
	"github.com/relic-sync/relic-sync/internal/engine/position"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/folder"
)

// Pace is whether writes are given time to finish before they are judged.
type Pace bool

// The paces.
const (
	Patient   Pace = true
	Immediate Pace = false
)

// Intake owns the writes that wait. Only the writer uses it.
type Intake struct {
	Judge
	notebook *notebook.Notebook
	// waiting has the writes to the folder by path, and waitingLate those to displaced files by slot.
	waiting, waitingLate settling
	// swaps has the latest replacements, by path.
	swaps map[string][]swap
	// hasDisplaced is set while there may be displaced files, which can still get late writes.
	hasDisplaced bool
}

// New returns an Intake that is ready after Reset.
func New(reader *position.Reader, notes *notebook.Notebook) *Intake {
	return &Intake{Judge: Judge{Reader: reader, beforeSync: notes.BeforeSync()}, notebook: notes, swaps: map[string][]swap{}}
}

// Reset forgets what a failure may have made untrue.
func (in *Intake) Reset() {
	in.waiting, in.waitingLate, in.recent, in.hasDisplaced = settling{}, settling{}, nil, true
}

// Waiting lists the paths whose writes have not settled.
func (in *Intake) Waiting() []string { return slices.Collect(maps.Keys(in.waiting)) }

// Due lists the times at which something needs another look, even if no event comes.
func (in *Intake) Due() (times []time.Time) {
	for _, waiting := range []settling{in.waiting, in.waitingLate} {
		for _, write := range waiting {
			times = append(times, write.due)
		}
	}
	if in.hasDisplaced {
		times = append(times, in.Now().Add(lateWritePoll))
	}
	return times
}

// Take looks at these roots and at the waiting paths, and returns the verdicts on the writes that have finished.
// The paths in later have finished too, but are to be committed apart: they wait for the next Take.
func (in *Intake) Take(roots []string, pace Pace, progress brain.Progress) (cases []Case, later []string, err error) {
	if !slices.Contains(roots, "") {
		roots = slices.Concat(roots, in.Waiting())
	}
	if len(roots) == 0 {
		return nil, nil, nil
	}
	changes, problems, err := in.Scan(roots, progress)
	// A file that fails to be read once may be where a deleted one has moved to.
	isDeletion := func(change brain.Change) bool { return !change.New.Exists() }
	if err == nil && len(problems) > 0 && slices.ContainsFunc(changes, isDeletion) {
		changes, problems, err = in.Scan(roots, progress)
	}
	if err != nil {
		return nil, nil, err
	}
	in.notebook.SetScanned(roots, problems)
	waited := in.waiting
	if cases, err = in.finished(writesIn(changes), pace, &in.waiting); err != nil {
		return nil, nil, err
	}
	if len(in.waiting) == 0 {
		in.recent = nil
	}
	cases, later, err = in.setLossesApart(cases)
	for _, path := range later {
		in.waiting[path] = waited[path] // So they need not rest again.
	}
	return cases, later, err
}

// finished judges the writes and returns those to deal with now. The others stay in waiting.
func (in *Intake) finished(writes []write, pace Pace, waiting *settling) ([]Case, error) {
	for i := range writes {
		if err := in.findOvertaken(&writes[i]); err != nil {
			return nil, err
		}
	}
	cases, err := in.judge(writes)
	if err == nil {
		err = in.trackBadWrites(cases, *waiting)
	}
	if err == nil && pace == Patient {
		cases, err = in.rested(cases, waiting)
	} else {
		*waiting = settling{}
	}
	if err != nil {
		return nil, err
	}
	return in.cutAppends(cases)
}

// lateWritePoll is how often displaced files are looked at.
const lateWritePoll = 200 * time.Millisecond

// TakeLate judges what reached files after they were swapped out, oldest first. It calls commit with each batch of
// verdicts, and with the position's next Absorbed.
func (in *Intake) TakeLate(pace Pace, commit func(cases []Case, absorbed map[string]brain.ID) error) error {
	for pass := 0; in.hasDisplaced; pass++ {
		late, slots, err := in.Folder.LateWrites(in.At.Absorbed, in.History)
		if err != nil {
			return err
		}
		in.hasDisplaced = len(slots) > 0
		absorbed := map[string]brain.ID{}
		for _, slot := range slots {
			if id, found := in.At.Absorbed[slot]; found {
				absorbed[slot] = id
			}
		}
		writes := in.oldestPerPath(late)
		cases, err := in.finished(writes, pace, &in.waitingLate)
		if err != nil || len(cases) == 0 && len(absorbed) == len(in.At.Absorbed) {
			return err
		}
		for _, c := range cases {
			absorbed[c.key] = c.Written.ID
			// This, rather than what we meant to displace, is what a reader last saw there.
			in.rememberSwaps([]brain.Change{{Path: c.Path, Old: c.Written, New: c.Verdict.Result}})
		}
		if err := commit(cases, absorbed); err != nil {
			return err
		}
		if tookAll := len(late) == len(writes); tookAll || len(cases) == 0 || pass > len(slots) {
			break
		}
	}
	return nil
}

// Applied is told which changes the folder was asked to make, and which it made. Any of them may have displaced a file.
func (in *Intake) Applied(asked, made []brain.Change) {
	in.hasDisplaced = in.hasDisplaced || len(asked) > 0
	in.rememberSwaps(made)
}

func (in *Intake) oldestPerPath(late []folder.LateWrite) []write {
	byPath := map[string]write{}
	for _, l := range slices.Backward(late) {
		seen := l.Seen
		if id, found := in.At.Absorbed[l.Slot]; found {
			seen.ID = id
		}
		byPath[l.Path] = write{amend.Write{Path: l.Path, Seen: seen, Written: l.Written}, l.Slot, l.Seen}
	}
	return slices.SortedFunc(maps.Values(byPath), func(a, b write) int { return strings.Compare(a.Path, b.Path) })
}

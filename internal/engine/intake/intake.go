// Package intake takes in what was written to the folder: which writes have finished, which version each writer saw,
// and the verdict. It commits nothing.
package intake

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/relic-sync/relic-sync/gitstore"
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
	Glimpses *Glimpses
	notebook *notebook.Notebook
	// waiting has the writes to the folder by path, and waitingLate those to displaced files by slot.
	waiting, waitingLate settling
	// swapped says when the versions that left the folder a moment ago did so.
	swapped map[brain.ID]time.Time
	// aside has what was seen of the files that were just swapped, by path and old version.
	aside map[brain.Change][]stage
	// hasDisplaced is set while there may be displaced files, which can still get late writes.
	hasDisplaced bool
	// unread has the paths that could not be read. No event says when another program lets go of one.
	unread []string
}

// New returns an Intake that is ready after Reset.
func New(reader *position.Reader, notes *notebook.Notebook) *Intake {
	return &Intake{
		Judge: Judge{Reader: reader, notes: notes.Shared()}, notebook: notes, swapped: map[brain.ID]time.Time{},
		Glimpses: &Glimpses{folder: reader.Folder, byPath: map[string][]stage{}},
	}
}

// Reset forgets what a failure may have made untrue.
func (in *Intake) Reset() {
	in.waiting, in.waitingLate, in.recent, in.hasDisplaced = settling{}, settling{}, nil, true
	in.aside = map[brain.Change][]stage{}
	in.Glimpses.remove(in.Glimpses.paths()...)
}

// Unfinished reports whether the file at path must be left alone, since it has a write that has not settled.
// Whole lines added by a program that keeps the file open are no reason: it may never close it.
func (in *Intake) Unfinished(path string) bool {
	write, found := in.waiting[path]
	return found && !write.yields
}

// IsWaiting reports whether any write has not settled.
func (in *Intake) IsWaiting() bool { return len(in.waiting) > 0 }

// NextVerdict returns when the first waiting write is due, or the first that is about to be refused. It is zero if none waits.
func (in *Intake) NextVerdict(onlyRefused bool) (next time.Time) {
	for _, write := range in.waiting {
		if (write.isRefused || !onlyRefused) && (next.IsZero() || write.due.Before(next)) {
			next = write.due
		}
	}
	return next
}

// Due lists the times at which something needs another look, even if no event comes.
func (in *Intake) Due() (times []time.Time) {
	for _, waiting := range []settling{in.waiting, in.waitingLate} {
		for _, write := range waiting {
			times = append(times, write.due)
		}
	}
	if in.hasDisplaced {
		times = append(times, in.Now().Add(in.Folder.NextLook()))
	}
	if len(in.unread) > 0 {
		times = append(times, in.Now().Add(failedRetry))
	}
	return times
}

// Take looks at these roots and at the waiting paths, and returns the verdicts on the writes that have finished.
func (in *Intake) Take(roots []string, pace Pace, progress brain.Progress) (Batch, error) {
	glimpsed := in.Glimpses.paths()
	if !slices.Contains(roots, "") {
		roots = slices.AppendSeq(slices.Concat(roots, glimpsed, in.unread), maps.Keys(in.waiting))
	}
	if len(roots) == 0 {
		return Batch{}, nil
	}
	changes, problems, err := in.Scan(roots, progress)
	// A file that fails to be read once may be where a deleted one has moved to.
	isDeletion := func(change brain.Change) bool { return !change.New.Exists() }
	if err == nil && len(problems) > 0 && slices.ContainsFunc(changes, isDeletion) {
		changes, problems, err = in.Scan(roots, progress)
	}
	if err != nil {
		return Batch{}, err
	}
	in.unread = nil
	for _, problem := range problems {
		if problem.Kind == brain.Inaccessible && problem.Path != "." {
			in.unread = append(in.unread, problem.Path)
		}
	}
	for _, change := range changes {
		glimpsed = append(glimpsed, change.Path)
	}
	waited, stages := in.waiting, in.Glimpses.remove(glimpsed...)
	b, failed, err := in.finished(in.writesIn(changes), stages, pace, &in.waiting)
	if err != nil {
		return Batch{}, err
	}
	for path, rest := range stages {
		in.Glimpses.putBack(path, rest)
	}
	in.notebook.SetScanned(roots, append(problems, failed...))
	if b.Cases, b.Later, err = in.setLossesApart(b.Cases); err != nil {
		return Batch{}, err
	}
	for _, path := range b.Later {
		in.waiting[path] = waited[path] // So they need not rest again.
	}
	for _, c := range b.Cases {
		if c.isSuperseded || c.isCut {
			in.waiting[c.key] = waitingWrite{first: in.Now(), due: in.Now()}
		}
		if c.isSuperseded {
			b.Later = append(b.Later, c.Path)
		}
	}
	in.record(&b)
	return b, nil
}

// finished judges the writes and returns those to deal with now, and the problems of those that cannot be judged.
// All others stay in waiting.
func (in *Intake) finished(writes []write, glimpsed map[string][]stage, pace Pace, waiting *settling) (b Batch, problems []brain.Problem, err error) {
	if writes, b.Records, err = in.withSuperseded(writes, *waiting, glimpsed); err != nil {
		return b, nil, err
	}
	for i := range writes {
		isStreamed := pace == Patient && !writes[i].isSuperseded && writes[i].mayGoOn()
		if err := in.findShape(&writes[i], isStreamed); err != nil {
			return b, nil, err
		}
	}
	cases, failed, err := in.judgeApart(writes)
	if err == nil {
		err = in.trackBadWrites(cases, *waiting)
	}
	if err == nil {
		cases, err = in.rested(cases, pace, waiting)
	}
	if err != nil {
		return b, nil, err
	}
	for _, f := range failed {
		(*waiting)[f.key] = waitingWrite{write: f.write, first: in.Now(), due: in.Now().Add(failedRetry)}
		problems = append(problems, brain.NewProblem(brain.Inaccessible, f.Path,
			"its latest change cannot be checked ("+f.err.Error()+"), so it stays as it is and is not synced", "it will be tried again"))
	}
	in.keepWaiting(*waiting)
	b.Cases, err = in.cutAppends(cases)
	return b, problems, err
}

// failedRetry is how long a write that could not be read or judged is left alone.
const failedRetry = 5 * time.Second

type failedWrite struct {
	write
	err error
}

// judgeApart is judge, but leaves out the writes that cannot be judged, so that they hold up no other.
func (in *Intake) judgeApart(writes []write) (cases []Case, failed []failedWrite, err error) {
	if cases, err = in.judge(writes); err == nil || errors.Is(err, gitstore.ErrDamaged) {
		return cases, nil, err
	}
	var sound []write
	for _, w := range writes {
		in.recent = nil
		if _, err := in.judge([]write{w}); err != nil {
			failed = append(failed, failedWrite{w, err})
		} else {
			sound = append(sound, w)
		}
	}
	if len(failed) == 0 {
		return nil, nil, err
	}
	in.recent = nil
	cases, err = in.judge(sound)
	return cases, failed, err
}

// TakeLate judges what reached files after they were swapped out, oldest first. It calls commit with each batch of
// verdicts, and with the position's next Absorbed.
func (in *Intake) TakeLate(pace Pace, commit func(b Batch, absorbed map[string]brain.ID) error) error {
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
		in.returnAside(late)
		b, problems, err := in.finished(writes, nil, pace, &in.waitingLate)
		if err != nil {
			return err
		}
		in.notebook.SetLate(problems)
		if b.IsEmpty() && len(absorbed) == len(in.At.Absorbed) {
			return nil
		}
		tookAll := len(late) == len(writes)
		for _, c := range b.Cases {
			absorbed[c.key] = c.Written.ID
			tookAll = tookAll && !c.isSuperseded
			// This, rather than what we meant to displace, is what a reader last saw there.
			in.swapped[c.Written.ID] = in.Now()
		}
		in.record(&b)
		if err := commit(b, absorbed); err != nil {
			return err
		}
		if tookAll || len(b.Cases) == 0 || pass > len(slots) {
			break
		}
	}
	return nil
}

func (in *Intake) oldestPerPath(late []folder.LateWrite) []write {
	byPath := map[string]write{}
	for _, l := range slices.Backward(late) {
		seen := l.Seen
		if id, found := in.At.Absorbed[l.Slot]; found {
			seen.ID = id
		}
		byPath[l.Path] = write{Write: amend.Write{Path: l.Path, Seen: seen, Written: l.Written}, key: l.Slot, ours: l.Seen, Found: folder.Found{IsOpen: l.IsOpen}}
	}
	return sortedByPath(byPath)
}

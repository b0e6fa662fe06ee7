package replica

import (
	"slices"

	"github.com/relic-sync/relic-sync/internal/engine/event"
	"github.com/relic-sync/relic-sync/internal/engine/intake"
	"github.com/relic-sync/relic-sync/internal/engine/notebook"
	"github.com/relic-sync/relic-sync/internal/engine/position"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// applyPasses bounds how often one round chases a file that keeps changing, and capturePasses its commits of one.
const applyPasses, capturePasses = 3, 16

// Writer is what can be done during a Step. It puts the parts to work in order; each part owns its own state.
type Writer struct {
	*position.Keeper
	Settings *state.Settings

	notebook *notebook.Notebook
	intake   *intake.Intake
	holds    holds
	applier  applier
	paused   *versions
	notices  notices
	tell     announcer
	// fullScanDue is set until the whole folder has been compared after a start or a failure.
	fullScanDue bool
}

func newWriter(keeper *position.Keeper, settings *state.Settings, events *event.Bus, notes *notebook.Notebook) *Writer {
	in := intake.New(keeper.Reader, notes)
	paused := &versions{Reader: keeper.Reader, settings: settings, notebook: notes, glimpses: in.Glimpses}
	return &Writer{
		Keeper: keeper, Settings: settings, notebook: notes, intake: in, paused: paused,
		holds:   holds{Keeper: keeper, settings: settings, judge: &in.Judge, events: events},
		applier: applier{Keeper: keeper, intake: in, notebook: notes, paused: paused},
		tell:    announcer{keeper.Reader, events, notes},
	}
}

func (w *Writer) reset() {
	w.intake.Reset()
	w.holds.reviewSoon()
	w.applier.retryNow()
	w.notices, w.fullScanDue = notices{}, true
}

// round brings history and folder into step: first what was written here, then what the folder lacks.
func (w *Writer) round(roots []string, pace intake.Pace, progress brain.Progress) error {
	if err := w.takeWrites(roots, pace, progress); err != nil {
		return err
	}
	return w.updateFolder(pace, progress)
}

func (w *Writer) takeWrites(roots []string, pace intake.Pace, progress brain.Progress) error {
	if w.fullScanDue || slices.Contains(roots, "") {
		roots = position.WholeBrain
		w.applier.retryNow()
	}
	if err := w.takeLateWrites(pace); err != nil {
		return err
	}
	if err := w.capture(roots, pace, progress); err != nil {
		return err
	}
	w.fullScanDue = false
	return nil
}

func (w *Writer) takeLateWrites(pace intake.Pace) error {
	return w.intake.TakeLate(pace, func(batch intake.Batch, absorbed map[string]brain.ID) error {
		d := draftOf(batch)
		d.absorbed = absorbed
		return w.commit(d)
	})
}

// capture commits the verdicts on the finished writes at these roots, and at the paths that were waiting.
// What a busy writer adds beyond capturePasses waits for the next round.
func (w *Writer) capture(roots []string, pace intake.Pace, progress brain.Progress) error {
	if w.paused.isOn() {
		return w.paused.keep(roots, progress)
	}
	for range capturePasses {
		batch, err := w.intake.Take(roots, pace, progress)
		if err != nil || batch.IsEmpty() {
			return err
		}
		d := draftOf(batch)
		var upToDate []brain.Change
		for _, c := range batch.Cases {
			if c.WasSwappedOut {
				continue
			}
			change := brain.Change{Path: c.Path, Old: c.Seen, New: c.Written}
			if d.found = append(d.found, change); c.Seen == c.Current {
				upToDate = append(upToDate, change)
			}
		}
		w.notebook.Written(upToDate)
		// A commit drops what else was staged, so what was left for later is read again. And what a .gitignore
		// no longer hides shows only once that is committed.
		roots = slices.Concat(batch.Later, position.Gitignores(d.found))
		if err := w.commit(d); err != nil || len(roots) == 0 {
			return err
		}
	}
	return nil
}

// updateFolder writes what the folder lacks. A file that changed meanwhile is captured first; if it then changes
// again it is swapped anyway, and what that displaces is merged in, so that a busy writer cannot hold back a merge.
func (w *Writer) updateFolder(pace intake.Pace, progress brain.Progress) error {
	force := map[string]bool{}
	w.applier.unfinished = true
	for range applyPasses {
		if err := w.holds.release(w.commit); err != nil {
			return err
		}
		changed, err := w.applier.apply(force, progress)
		if err != nil {
			return err
		}
		head := w.At.Head
		if err := w.takeLateWrites(pace); err != nil {
			return err
		}
		if len(changed) == 0 && w.At.Head == head {
			w.applier.unfinished = false
			break
		}
		for _, path := range changed {
			force[path] = !w.paused.isOn()
		}
		if err := w.capture(changed, pace, nil); err != nil {
			return err
		}
	}
	if w.paused.isOn() {
		// The branch may have moved under the pause.
		if err := w.paused.store(nil); err != nil {
			return err
		}
	}
	return w.notices.write(w.Reader, w.holds.secrets, w.paused.duty().PausedUntil)
}

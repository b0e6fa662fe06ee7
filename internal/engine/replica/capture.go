package replica

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/folder"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"golang.org/x/text/unicode/norm"
)

// scan lists how the folder differs, at these roots, from what it is known to hold.
func (r *Replica) scan(roots []string, blobs brain.Blobs, progress brain.Progress) ([]brain.Change, []brain.Problem, error) {
	scope, err := r.scope(blobs)
	if err != nil {
		return nil, nil, err
	}
	return r.folder.Scan(folder.ScanRequest{Scope: scope, Known: r.history.Tree(r.at.Folder), Roots: roots, Progress: progress})
}

// capture judges what was written at these roots, which include every unsettled path, and commits what it accepts.
func (r *Replica) capture(roots []string, pace pace, progress brain.Progress) error {
	if len(roots) == 0 {
		return nil
	}
	changes, problems, err := r.scan(roots, r.history, progress)
	// A file that fails to be read once may be where a deleted one has moved to.
	isDeletion := func(change brain.Change) bool { return !change.New.Exists() }
	if err == nil && len(problems) > 0 && slices.ContainsFunc(changes, isDeletion) {
		changes, problems, err = r.scan(roots, r.history, progress)
	}
	if err != nil {
		return err
	}
	r.setProblems(r.board.unscanned, below(roots), problems)
	waited := r.unsettled
	cases, err := r.conclude(writesIn(changes), pace, &r.unsettled)
	if len(r.unsettled) == 0 {
		defer func() { r.recent = nil }()
	}
	if err != nil || len(cases) == 0 {
		return err
	}
	cases, losses, err := r.setLossesApart(cases)
	if err != nil {
		return err
	}
	draft := draftOf(cases)
	var informed []brain.Change
	for _, c := range cases {
		change := brain.Change{Path: c.Path, Old: c.Seen, New: c.Written}
		if draft.found = append(draft.found, change); c.Seen == c.current {
			informed = append(informed, change)
		}
	}
	r.noteWritten(informed)
	// A commit drops what else was staged, so the losses are read again. They have rested already.
	for _, path := range losses {
		r.unsettled[path] = waited[path]
	}
	// What a .gitignore no longer hides shows only once that is committed.
	again := slices.Concat(losses, gitignores(draft.found))
	if err := r.commit(draft); err != nil || len(again) == 0 {
		return err
	}
	return r.capture(slices.AppendSeq(again, maps.Keys(r.unsettled)), pace, progress)
}

func writesIn(changes []brain.Change) []write {
	writes := make([]write, len(changes))
	for i, change := range changes {
		writes[i] = write{amend.Write{Path: change.Path, Seen: change.Old, Written: change.New}, change.Path, change.Old}
	}
	return writes
}

// below returns a test for lying at or below one of the roots.
func below(roots []string) func(string) bool {
	set := make(map[string]bool, len(roots))
	for _, root := range roots {
		set[norm.NFC.String(root)] = true
	}
	return func(name string) bool {
		for name = norm.NFC.String(name); !set[name] && strings.Contains(name, "/"); {
			name = path.Dir(name)
		}
		return set[name] || set[""]
	}
}

// draftOf gathers what the verdicts ask for.
func draftOf(cases []judged) draft {
	d := draft{edits: brain.Edits{}, verdicts: map[string]judged{}, byCheckout: map[string]bool{}}
	for _, c := range cases {
		if c.verdict.Result != c.current {
			d.edits[c.Path] = c.verdict.Result
		}
		d.verdicts[c.Path], d.byCheckout[c.Path] = c, c.byCheckout
		if c.verdict.Rejected {
			d.rejections = append(d.rejections, history.NewRejection(c.verdict, c.Seen, c.Written))
		}
	}
	for _, c := range cases {
		maps.Copy(d.edits, c.verdict.Copies)
	}
	return d
}

// absorbLateWrites merges in what reached a file after it was swapped out, oldest first.
func (r *Replica) absorbLateWrites(pace pace) error {
	for pass := 0; r.watchingSlots; pass++ {
		late, slots, err := r.folder.LateWrites(r.at.Absorbed, r.history)
		if err != nil {
			return err
		}
		r.watchingSlots = len(slots) > 0
		absorbed := map[string]brain.ID{}
		for _, slot := range slots {
			if id, found := r.at.Absorbed[slot]; found {
				absorbed[slot] = id
			}
		}
		writes := r.oldestPerPath(late)
		cases, err := r.conclude(writes, pace, &r.unsettledLate)
		if err != nil || len(cases) == 0 && len(absorbed) == len(r.at.Absorbed) {
			return err
		}
		draft := draftOf(cases)
		draft.absorbed = absorbed
		for _, c := range cases {
			absorbed[c.key] = c.Written.ID
			// This, rather than what we meant to displace, is what a reader last saw there.
			r.rememberSwaps([]brain.Change{{Path: c.Path, Old: c.Written, New: c.verdict.Result}})
		}
		if err := r.commit(draft); err != nil {
			return err
		}
		if len(cases) == 0 || len(late) == len(writes) || pass > len(slots) {
			break
		}
	}
	return nil
}

func (r *Replica) oldestPerPath(late []folder.LateWrite) []write {
	byPath := map[string]write{}
	for _, l := range slices.Backward(late) {
		seen := l.Seen
		if id, found := r.at.Absorbed[l.Slot]; found {
			seen.ID = id
		}
		byPath[l.Path] = write{amend.Write{Path: l.Path, Seen: seen, Written: l.Written}, l.Slot, l.Seen}
	}
	return slices.SortedFunc(maps.Values(byPath), func(a, b write) int { return strings.Compare(a.Path, b.Path) })
}

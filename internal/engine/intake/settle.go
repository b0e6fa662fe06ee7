package intake

import (
	"bytes"
	"path"
	"slices"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// How long a write must rest before it is dealt with, and how long one that never rests may wait.
const (
	editQuiet   = 250 * time.Millisecond
	editMaxWait = 1250 * time.Millisecond
	// An editor that truncates or renames before it writes looks like a violation until it has finished.
	violationQuiet   = 750 * time.Millisecond
	violationMaxWait = 10 * time.Second
	// A program that has the file open may be about to write more, or may keep it open all day. Closing it is no event.
	openMaxWait = time.Second
	openPoll    = time.Millisecond
	// A line that is streamed is left out of history until it ends, or its writer has plainly stopped.
	lineQuiet = time.Second
	// dependentMaxWait is for a write whose verdict depends on another that never rests.
	dependentMaxWait = 2 * violationMaxWait
)

// waitingWrite is a write that may not be finished.
type waitingWrite struct {
	write
	// data has its bytes, if there was room.
	data             []byte
	first, last, due time.Time
	bad              badWrite
	// yields is set if the file may be swapped meanwhile.
	yields bool
	// isRefused is set if it will be put back unless its writer goes on.
	isRefused bool
}

// settling has the waiting writes by key.
type settling map[string]waitingWrite

// split returns the cases that have rested long enough, and what is left waiting.
func (s settling) split(cases []Case, pace Pace, now time.Time) (ready []Case, waiting settling) {
	waiting = settling{}
	for _, c := range cases {
		write, known := s[c.key]
		if !known {
			write.first = now
		}
		if !known || write.Written != c.Written {
			write.last, write.data = now, nil
		}
		write.write, write.due, write.bad = c.write, due(c, write, now), c.bad
		write.yields, write.isRefused = c.Verdict.OnlyAdds && c.shape == shape{}, c.Verdict.Rejected
		waiting[c.key] = write
	}
	waiting.restDeletionsTogether(cases, now)
	waiting.restPairsTogether(cases)
	for _, c := range cases {
		isHalfWritten := c.isTorn && c.IsOpen
		if !waiting[c.key].due.After(now) || c.isSuperseded || pace == Immediate && !isHalfWritten {
			ready = append(ready, c)
		}
	}
	return ready, waiting
}

// patience returns how long the write must rest, and how long it may wait if it never does.
func patience(c Case) (quiet, maxWait time.Duration) {
	isRescued := !c.Verdict.Stale.IsZero() && c.Verdict.Result != c.Current && c.Verdict.NotKeptCount == 0
	switch {
	case c.isTorn, c.Verdict.Rejected && !isRescued, !c.Written.Exists(), len(c.Verdict.Copies) > 0:
		return violationQuiet, violationMaxWait
	case c.isMidLine && c.mayGoOn():
		return lineQuiet, violationMaxWait
	case c.Verdict.OnlyAdds || c.isWholeEdit || c.isVoid || c.Finishes || isRescued && takesAppends(c.Verdict.Rule):
		return 0, openMaxWait
	}
	return editQuiet, editMaxWait
}

// due returns when the write is dealt with, or looked at again if a program has the file open.
func due(c Case, write waitingWrite, now time.Time) time.Time {
	quiet, maxWait := patience(c)
	due := write.last.Add(quiet)
	if poll := now.Add(max(openPoll, now.Sub(write.first)/2)); c.IsOpen && (!c.isMidLine || c.isTorn) && due.Before(poll) {
		due = poll
	}
	if limit := write.first.Add(maxWait); limit.Before(due) {
		return limit
	}
	return due
}

// restDeletionsTogether makes deletions rest together: files put back under a long rm -r make it fail, and only all of them
// together show a mass deletion.
func (s settling) restDeletionsTogether(cases []Case, now time.Time) {
	deletions := slices.DeleteFunc(slices.Clone(cases), func(c Case) bool { return c.Written.Exists() || c.Verdict.MovedTo != "" })
	var last time.Time
	for _, c := range deletions {
		if s[c.key].last.After(last) {
			last = s[c.key].last
		}
	}
	for _, c := range deletions {
		write := s[c.key]
		write.last = last
		write.due = due(c, write, now)
		s[c.key] = write
	}
}

// restPairsTogether gives one due time to the writes that make sense only together: the ends of a move, and a file and
// the folder that takes its name.
func (s settling) restPairsTogether(cases []Case) {
	var pairs [][2]string
	for _, c := range cases {
		if _, found := s[c.Verdict.MovedTo]; found {
			pairs = append(pairs, [2]string{c.key, c.Verdict.MovedTo})
		}
		for dir := path.Dir(c.key); dir != "."; dir = path.Dir(dir) {
			if _, found := s[dir]; found {
				pairs = append(pairs, [2]string{c.key, dir})
			}
		}
	}
	for changed := true; changed; {
		changed = false
		for _, pair := range pairs {
			a, b := s[pair[0]], s[pair[1]]
			if a.due.Before(b.due) {
				a.due, changed = b.due, true
			} else if b.due.Before(a.due) {
				b.due, changed = a.due, true
			}
			s[pair[0]], s[pair[1]] = a, b
		}
	}
}

// findWholeEdits marks the edits that need no rest once their file is closed, where the OS says when that is.
// What may be only the start of a rewrite, as after the first of "echo a > f; echo b >> f", still rests.
func (in *Intake) findWholeEdits(cases []Case) error {
	for i, c := range cases {
		if !c.IsClosed && !c.IsOpen || c.Verdict.OnlyAdds || c.Verdict.Result != c.Written || !c.Current.Exists() || !c.Written.Exists() {
			continue
		}
		versions, err := brain.ReadAll(in.History, c.Current, c.Written)
		if err != nil {
			return err
		}
		cases[i].isWholeEdit = !mayBeUnfinished(versions[0], versions[1])
	}
	return nil
}

// mayBeUnfinished reports whether written lacks most of old, or stops short of its end.
func mayBeUnfinished(old, written []byte) bool {
	newline := []byte("\n")
	hasFewerLines := bytes.Count(written, newline) < bytes.Count(old, newline)
	return !keepsMostOf(old, written) || bytes.HasPrefix(old, written) || hasFewerLines && !bytes.Equal(lastLine(old), lastLine(written))
}

// rested returns the cases that need wait no longer, and leaves the others in waiting.
func (in *Intake) rested(cases []Case, pace Pace, waiting *settling) ([]Case, error) {
	if pace == Patient {
		if err := in.findWholeEdits(cases); err != nil {
			return nil, err
		}
	}
	now := in.Now()
	ready, all := waiting.split(cases, pace, now)
	*waiting = all
	// A verdict may rest on a write that must still wait, as a consolidation does on its archive. Then it waits too.
	for dropped := len(ready) < len(cases); dropped && len(ready) > 0; {
		alone, err := in.judge(writesOf(ready))
		if err != nil {
			return nil, err
		}
		var same []Case
		for i, c := range alone {
			write := all[c.key]
			unchanged := c.Verdict.Rejected == ready[i].Verdict.Rejected && c.Verdict.Result == ready[i].Verdict.Result
			if c.bad = write.bad; unchanged || c.isSuperseded || now.Sub(write.first) > dependentMaxWait {
				same = append(same, c)
			} else {
				write.due = now.Add(editQuiet)
				all[c.key] = write
			}
		}
		dropped, ready = len(same) < len(ready), same
	}
	for _, c := range ready {
		delete(all, c.key)
	}
	return ready, nil
}

func writesOf(cases []Case) []write {
	writes := make([]write, len(cases))
	for i, c := range cases {
		writes[i] = c.write
	}
	return writes
}

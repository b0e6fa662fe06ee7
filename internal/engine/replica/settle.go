package replica

import (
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
)

// waitingWrite is a write that may not be finished.
type waitingWrite struct {
	written          brain.File
	first, last, due time.Time
	spoiling         spoiling
}

// settling has the waiting writes by key.
type settling map[string]waitingWrite

// sift returns the cases that have rested long enough, and what is left waiting.
func (s settling) sift(cases []judged, now time.Time) (ready []judged, waiting settling) {
	waiting = settling{}
	for _, c := range cases {
		write, known := s[c.key]
		if !known {
			write.first = now
		}
		if !known || write.written != c.Written {
			write.written, write.last = c.Written, now
		}
		write.due, write.spoiling = due(c, write), c.spoiling
		waiting[c.key] = write
	}
	waiting.outlastRemoval(cases)
	waiting.tie(cases)
	for _, c := range cases {
		if !waiting[c.key].due.After(now) {
			ready = append(ready, c)
		}
	}
	return ready, waiting
}

func due(c judged, write waitingWrite) time.Time {
	quiet, maxWait := editQuiet, editMaxWait
	switch {
	case c.verdict.Rejected || !c.Written.Exists() || len(c.verdict.Copies) > 0:
		quiet, maxWait = violationQuiet, violationMaxWait
	case c.verdict.OnlyAdds || c.proposed == c.current:
		return write.last
	}
	if rested, limit := write.last.Add(quiet), write.first.Add(maxWait); rested.Before(limit) {
		return rested
	}
	return write.first.Add(maxWait)
}

// outlastRemoval makes deletions rest together: files put back under a long rm -r make it fail, and only all of them
// together show a mass deletion.
func (s settling) outlastRemoval(cases []judged) {
	deletions := slices.DeleteFunc(slices.Clone(cases), func(c judged) bool { return c.Written.Exists() || c.verdict.MovedTo != "" })
	var last time.Time
	for _, c := range deletions {
		if s[c.key].last.After(last) {
			last = s[c.key].last
		}
	}
	for _, c := range deletions {
		write := s[c.key]
		write.last = last
		write.due = due(c, write)
		s[c.key] = write
	}
}

// tie gives one due time to the writes that make sense only together: the ends of a move, and a file and
// the folder that takes its name.
func (s settling) tie(cases []judged) {
	var pairs [][2]string
	for _, c := range cases {
		if _, found := s[c.verdict.MovedTo]; found {
			pairs = append(pairs, [2]string{c.key, c.verdict.MovedTo})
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

// conclude judges the writes and returns those to deal with now. The others stay in waiting.
func (r *Replica) conclude(writes []write, pace pace, waiting *settling) ([]judged, error) {
	for i := range writes {
		if err := r.findOvertaken(&writes[i]); err != nil {
			return nil, err
		}
	}
	cases, err := r.judge(writes)
	if err == nil {
		err = r.trackSpoiling(cases, *waiting)
	}
	if err == nil && pace == patient {
		cases, err = r.rested(cases, waiting)
	} else {
		*waiting = settling{}
	}
	if err != nil {
		return nil, err
	}
	return r.cutAppends(cases)
}

func (r *Replica) rested(cases []judged, waiting *settling) ([]judged, error) {
	now := r.now()
	ready, all := waiting.sift(cases, now)
	*waiting = all
	// A verdict may rest on a write that must still wait, as a consolidation does on its archive. Then it waits too.
	for dropped := len(ready) < len(cases); dropped && len(ready) > 0; {
		alone, err := r.judge(writesOf(ready))
		if err != nil {
			return nil, err
		}
		var same []judged
		for i, c := range alone {
			write := all[c.key]
			unchanged := c.verdict.Rejected == ready[i].verdict.Rejected && c.verdict.Result == ready[i].verdict.Result
			if c.spoiling = write.spoiling; unchanged || now.Sub(write.first) > 2*violationMaxWait {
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

func writesOf(cases []judged) []write {
	writes := make([]write, len(cases))
	for i, c := range cases {
		writes[i] = c.write
	}
	return writes
}

package watcher

import (
	"cmp"
	"container/heap"
	"time"
)

// renameGap is the longest time between the two events of a rename.
const renameGap = 100 * time.Millisecond

// change is one event on a path.
type change struct {
	path               string
	movedAway, created bool
	at                 time.Time
}

// group is paths that are reported together: one path, or the ends of renames.
type group struct {
	paths       []string
	first, last time.Time
	quiet       time.Duration
	wakeAt      time.Time // its place in the queue; never after it is due
}

// settler holds each path back until it has rested.
type settler struct {
	firstQuiet, quiet, maxWait time.Duration
	// busy has the paths that were reported since the last lull, and reportedAt is when the latest was.
	busy       map[string]bool
	reportedAt time.Time
	groups     map[string]*group
	queue      groupQueue
	previous   change
}

func newSettler(options Options) *settler {
	quiet := cmp.Or(options.Quiet, defaultQuiet)
	return &settler{
		firstQuiet: min(cmp.Or(options.FirstQuiet, quiet), quiet), quiet: quiet, maxWait: max(quiet, cmp.Or(options.MaxWait, defaultMaxWait)),
		groups: map[string]*group{},
	}
}

// note records a change. A rename shows as two neighbouring events, in an order that depends on the OS.
func (s *settler) note(c change) {
	touched := s.touch(c.path, c.at)
	previous := s.previous
	s.previous = c
	opposite := previous.movedAway && c.created || previous.created && c.movedAway
	if opposite && c.at.Sub(previous.at) < renameGap {
		s.join(touched, s.touch(previous.path, c.at))
		s.previous.created = false
	}
}

func (s *settler) touch(name string, now time.Time) *group {
	g := s.groups[name]
	if g == nil {
		g = &group{paths: []string{name}, first: now, quiet: s.firstQuiet}
		if s.forgetAfterLull(now); s.busy[name] {
			g.quiet = s.quiet
		}
		g.wakeAt = now.Add(g.quiet)
		s.groups[name] = g
		heap.Push(&s.queue, g)
	}
	g.last = now
	return g
}

func (s *settler) forgetAfterLull(now time.Time) {
	if s.busy == nil || len(s.busy) > 0 && now.Sub(s.reportedAt) > s.quiet {
		s.busy = map[string]bool{}
	}
}

// join moves the smaller group into the larger, and leaves it in the queue empty.
func (s *settler) join(into, from *group) {
	if into == from {
		return
	}
	if len(into.paths) < len(from.paths) {
		into, from = from, into
	}
	for _, name := range from.paths {
		s.groups[name] = into
	}
	into.paths, from.paths = append(into.paths, from.paths...), nil
	into.first, into.quiet = earliest(into.first, from.first), max(into.quiet, from.quiet)
}

// next is when settled should be called, or zero when nothing waits.
func (s *settler) next() time.Time {
	if len(s.queue) == 0 {
		return time.Time{}
	}
	return s.queue[0].wakeAt
}

// settled removes and returns the paths that have rested, or waited as long as they may.
func (s *settler) settled(now time.Time) (paths []string) {
	s.forgetAfterLull(now)
	for reached(s.next(), now) {
		g := s.queue[0]
		if due := earliest(g.last.Add(g.quiet), g.first.Add(s.maxWait)); due.After(now) {
			g.wakeAt = due
			heap.Fix(&s.queue, 0)
			continue
		}
		heap.Pop(&s.queue)
		for _, name := range g.paths {
			delete(s.groups, name)
			s.busy[name], s.reportedAt = true, now
		}
		paths = append(paths, g.paths...)
	}
	return paths
}

// groupQueue is a heap with the earliest wakeAt on top.
type groupQueue []*group

func (q groupQueue) Len() int           { return len(q) }
func (q groupQueue) Less(i, j int) bool { return q[i].wakeAt.Before(q[j].wakeAt) }
func (q groupQueue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *groupQueue) Push(g any)        { *q = append(*q, g.(*group)) }

func (q *groupQueue) Pop() any {
	last := len(*q) - 1
	g := (*q)[last]
	(*q)[last], *q = nil, (*q)[:last]
	return g
}

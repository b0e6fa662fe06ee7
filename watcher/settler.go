package watcher

import (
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
	wakeAt      time.Time // its place in the queue; never after it is due
}

// settler holds each path back until it has rested.
type settler struct {
	quiet, maxWait time.Duration
	groups         map[string]*group
	queue          groupQueue
	previous       change
}

func newSettler(quiet, maxWait time.Duration) *settler {
	return &settler{quiet: quiet, maxWait: max(quiet, maxWait), groups: map[string]*group{}}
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
		g = &group{paths: []string{name}, first: now, wakeAt: now.Add(s.quiet)}
		s.groups[name] = g
		heap.Push(&s.queue, g)
	}
	g.last = now
	return g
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
	into.first = earliest(into.first, from.first)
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
	for reached(s.next(), now) {
		g := s.queue[0]
		if due := earliest(g.last.Add(s.quiet), g.first.Add(s.maxWait)); due.After(now) {
			g.wakeAt = due
			heap.Fix(&s.queue, 0)
			continue
		}
		heap.Pop(&s.queue)
		for _, name := range g.paths {
			delete(s.groups, name)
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

package watcher

import (
	"context"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	// checkEvery paces the look at the root and the clock, the only work an idle watcher does.
	checkEvery = 5 * time.Second
	// sleepSlack is how late a check may come before the machine is taken to have slept.
	sleepSlack = 3 * time.Second
	// rescanEvery paces the safety net under the events.
	rescanEvery = 5 * time.Minute
	// repairDelay lets a burst of trouble share one repair.
	repairDelay = 100 * time.Millisecond
)

// loop is a Watcher's state. One goroutine owns it, and sleeps until the earliest of its deadlines.
type loop struct {
	watcher  *Watcher
	settled  func(paths []string)
	touched  func(path string)
	wall     func() time.Time
	coverage *coverage
	settler  *settler
	outbox   outbox
	pace     pollPace

	lastCheck time.Time // by the wall clock
	// A zero deadline is not set.
	checkAt, rescanAt, repairAt, pollAt time.Time
}

func (l *loop) start() {
	l.rebuild()
	l.lastCheck, l.checkAt = l.wall(), nextCheck()
}

// nextCheck is the same moment for all watchers, so that the process wakes once for them.
func nextCheck() time.Time {
	now := time.Now()
	return now.Add(checkEvery - now.Sub(now.Truncate(checkEvery)))
}

func (l *loop) run(ctx context.Context) {
	defer close(l.watcher.batches)
	defer l.coverage.close()
	timer := time.NewTimer(checkEvery)
	defer timer.Stop()
	for {
		timer.Reset(time.Until(earliest(l.settler.next(), l.checkAt, l.rescanAt, l.repairAt, l.pollAt)))
		var batches chan<- Batch
		if !l.outbox.empty() {
			batches = l.watcher.batches
		}
		select {
		case <-ctx.Done():
			return
		case <-l.coverage.inbox.ready:
			l.readEvents()
		case <-timer.C:
			l.readEvents()
			l.doWhatIsDue()
		case batches <- l.outbox.batch:
			l.delivered()
		}
	}
}

func (l *loop) readEvents() {
	events, lost := l.coverage.inbox.take()
	if lost {
		l.coverage.needsRebuild = true
	}
	now := time.Now()
	for _, event := range events {
		if name, matters := l.coverage.follow(event); matters {
			l.settler.note(change{name, event.Has(fsnotify.Rename), event.Has(fsnotify.Create), now})
			if l.touched != nil {
				l.touched(name)
			}
		}
	}
	if l.coverage.needsRepair() && l.repairAt.IsZero() {
		l.repairAt = time.Now().Add(repairDelay)
	}
	l.publishPolling()
}

func (l *loop) doWhatIsDue() {
	now := time.Now()
	paths := l.settler.settled(now)
	if l.settled != nil && len(paths) > 0 {
		l.settled(paths)
	}
	l.outbox.add(paths)
	if reached(l.checkAt, now) {
		l.checkClock()
		l.repair()
		l.lastCheck, l.checkAt = l.wall(), nextCheck()
	}
	if reached(l.rescanAt, now) {
		l.coverage.refresh()
		l.rescanAt, l.outbox.batch.Rescan = now.Add(rescanEvery), true
		l.repair()
	}
	if reached(l.repairAt, now) {
		l.repair()
	}
	if reached(l.pollAt, now) {
		l.pollAt = time.Time{}
		l.pace.offered = now
		l.outbox.batch.Rescan = true
	}
}

// checkClock notices sleep: the wall clock runs on while timers, which follow the monotonic one, do not fire.
func (l *loop) checkClock() {
	if l.wall().Sub(l.lastCheck) > checkEvery+sleepSlack {
		l.outbox.batch.Woke = true
		l.coverage.needsRebuild = true
	}
}

func (l *loop) repair() {
	l.repairAt = time.Time{}
	for _, name := range l.coverage.repair() {
		l.settler.note(change{path: name, at: time.Now()})
	}
	if l.coverage.needsRebuild {
		// The watches go in before the scan is asked for, so that nothing falls between the two.
		l.rebuild()
		l.outbox.batch.Rescan = true
	}
	l.publishPolling()
}

func (l *loop) rebuild() {
	l.coverage.rebuild()
	l.rescanAt = time.Now().Add(rescanEvery)
	l.publishPolling()
}

func (l *loop) delivered() {
	if l.outbox.batch.Rescan {
		l.pace.accepted(time.Now())
		l.pollAt = time.Time{}
	}
	l.outbox = outbox{}
	l.publishPolling()
}

// publishPolling starts or stops polling to match the coverage, and says why.
func (l *loop) publishPolling() {
	reason := l.coverage.pollingReason
	l.watcher.polling.Store(&reason)
	switch {
	case reason == "":
		l.pollAt = time.Time{}
	case l.pollAt.IsZero() && !l.outbox.batch.Rescan:
		l.pollAt = time.Now().Add(l.pace.interval(l.coverage.entries))
	}
}

func reached(deadline, now time.Time) bool { return !deadline.IsZero() && !deadline.After(now) }

func earliest(deadlines ...time.Time) (first time.Time) {
	for _, deadline := range deadlines {
		if first.IsZero() || reached(deadline, first) {
			first = deadline
		}
	}
	return first
}

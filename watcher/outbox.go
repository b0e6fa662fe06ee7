package watcher

import "time"

// maxPaths bounds what waits for a busy receiver; past it, a Rescan says the same in less.
const maxPaths = 1 << 16

// outbox is the batch on offer, which grows until the receiver takes it.
type outbox struct {
	batch Batch
	held  map[string]bool
}

func (o *outbox) empty() bool { return len(o.batch.Paths) == 0 && !o.batch.Rescan }

func (o *outbox) add(paths []string) {
	if o.held == nil {
		o.held = map[string]bool{}
	}
	for _, name := range paths {
		if !o.held[name] {
			o.held[name] = true
			o.batch.Paths = append(o.batch.Paths, name)
		}
	}
	if len(o.held) > maxPaths {
		o.held, o.batch.Paths, o.batch.Rescan = nil, nil, true
	}
}

const (
	fastestPoll = 2 * time.Second
	slowestPoll = time.Minute
	// restPerEntry is about ten times a warm stat, which holds polling to a tenth of a core.
	restPerEntry = 70 * time.Microsecond
)

// pollPace spaces the polls by the size of the folder, and further when the receiver is still busy at the next one.
type pollPace struct {
	offered   time.Time
	extraWait time.Duration
}

func (p *pollPace) accepted(now time.Time) {
	if !p.offered.IsZero() {
		const keptPercent, waitPerBusyTime = 75, 4
		p.extraWait = min(p.extraWait*keptPercent/100+waitPerBusyTime*now.Sub(p.offered), slowestPoll)
		p.offered = time.Time{}
	}
}

func (p *pollPace) interval(entries int) time.Duration {
	return min(max(fastestPoll, time.Duration(entries)*restPerEntry)+p.extraWait, slowestPoll)
}

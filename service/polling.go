package service

import (
	"sync/atomic"
	"time"
)

const (
	pollInterval = 15 * time.Second
	// A network remote sends no events, so it is polled quickly for a while after a change, when the next is likely.
	// GitHub allows a repository 15 reads a second.
	quickPollInterval, quickPollTime = 1500 * time.Millisecond, 3 * time.Minute
	// refusalMemory is how long a failure of the remote slows the quick polls.
	refusalMemory = time.Hour
)

// lastChange is when the brain last changed, here or by a sync, since the service started.
type lastChange struct{ at atomic.Pointer[time.Time] }

func (c *lastChange) note() { c.at.Store(new(time.Now())) }

func (c *lastChange) isRecent() bool {
	at := c.at.Load()
	return at != nil && time.Since(*at) < quickPollTime
}

// pollPace spaces the polls of one network remote.
type pollPace struct {
	changed *lastChange
	// slowdowns counts the times that the remote began to fail under quick polls, as a firewall that limits SSH
	// connections makes it. Each doubles the interval.
	slowdowns int
	slowedAt  time.Time
}

func (p *pollPace) interval() time.Duration {
	if time.Since(p.slowedAt) > refusalMemory {
		p.slowdowns = 0
	}
	if !p.changed.isRecent() {
		return pollInterval
	}
	return min(quickPollInterval<<p.slowdowns, pollInterval)
}

func (p *pollPace) beganToFail() {
	if p.interval() < pollInterval {
		p.slowdowns, p.slowedAt = p.slowdowns+1, time.Now()
	}
}

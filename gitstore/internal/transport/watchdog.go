package transport

import (
	"sync"
	"time"
)

// watchdog calls expire when it has been armed for too long. It is armed only while we wait for the server,
// so neither a long transfer nor slow work on this side counts as silence.
type watchdog struct {
	mutex sync.Mutex
	limit time.Duration
	timer *time.Timer
}

func newWatchdog(limit time.Duration, expire func()) *watchdog {
	timer := time.AfterFunc(time.Hour, expire)
	timer.Stop()
	return &watchdog{limit: limit, timer: timer}
}

func (w *watchdog) setLimit(limit time.Duration) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.limit = limit
}

func (w *watchdog) arm() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.timer.Reset(w.limit)
}

func (w *watchdog) disarm() { w.timer.Stop() }

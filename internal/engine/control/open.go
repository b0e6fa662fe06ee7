package control

import (
	"time"

	"github.com/relic-sync/relic-sync/internal/engine"
	"github.com/relic-sync/relic-sync/internal/engine/event"
	"github.com/relic-sync/relic-sync/internal/platform/logfile"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// OpenEngine opens the brain for the holder of its lock, with its events going to the log.
func OpenEngine(store state.Store) (*engine.Engine, error) {
	opened, err := engine.Open(store, time.Now)
	if err == nil {
		opened.Events.Subscribe(func(e event.Event) { Log(store, e) })
	}
	return opened, err
}

// Log is for the holder of the lock. A log that cannot be written is no reason to stop guarding.
func Log(store state.Store, e event.Event) {
	if e.Text != "" {
		_ = logfile.Append(store.LogPath(), e.Stamped(time.Now().Format(time.DateTime))+"\n")
	}
}

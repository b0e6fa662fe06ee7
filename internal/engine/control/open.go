package control

import (
	"fmt"
	"time"

	"github.com/relic-sync/relic-sync/internal/engine"
	"github.com/relic-sync/relic-sync/internal/engine/event"
	"github.com/relic-sync/relic-sync/internal/platform/logfile"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// OpenEngine opens the brain for the holder of its lock, with its events going to the log.
func OpenEngine(store state.Store) (r *engine.Engine, closeEngine func() error, err error) {
	if r, err = engine.Open(store, time.Now); err != nil {
		return nil, nil, err
	}
	log, err := logfile.Open(store.LogPath())
	if err != nil {
		return r, r.Close, nil //nolint:nilerr // A log that cannot be written is no reason to stop guarding.
	}
	r.Events.Subscribe(func(e event.Event) {
		if e.Text != "" {
			fmt.Fprintln(log, e.Stamped(time.Now().Format(time.DateTime)))
		}
	})
	return r, func() error {
		defer log.Close()
		return r.Close()
	}, nil
}

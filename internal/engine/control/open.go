package control

import (
	"fmt"
	"time"

	"github.com/relic-sync/relic-sync/internal/engine/replica"
	"github.com/relic-sync/relic-sync/internal/platform/logfile"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// OpenReplica opens the brain for the holder of its lock, with its events going to the log.
func OpenReplica(store state.Store) (r *replica.Replica, closeReplica func() error, err error) {
	if r, err = replica.Open(store, time.Now); err != nil {
		return nil, nil, err
	}
	log, err := logfile.Open(store.LogPath())
	if err != nil {
		return r, r.Close, nil //nolint:nilerr // A log that cannot be written is no reason to stop guarding.
	}
	r.Subscribe(func(event replica.Event) {
		if event.Text != "" {
			fmt.Fprintln(log, event.Stamped(time.Now().Format(time.DateTime)))
		}
	})
	return r, func() error {
		defer log.Close()
		return r.Close()
	}, nil
}

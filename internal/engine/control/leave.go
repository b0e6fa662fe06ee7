package control

import (
	"context"
	"errors"

	"github.com/relic-sync/relic-sync/internal/engine/event"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/folder"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// Leave marks the brain as left, upon which a running service ends. It needs neither the history nor the folder.
func Leave(ctx context.Context, store state.Store, observer Observer) error {
	return alone(ctx, store, leave, observer, func() error {
		duty, err := store.Duty()
		if err != nil {
			return err
		}
		if !duty.Left {
			duty.Left, duty.Returning = true, false
			if err := store.SaveDuty(duty); err != nil {
				return err
			}
			Log(store, event.New(event.Note, "the owner has left the brain"))
		}
		err = folder.New(folder.Options{System: store.System, Path: store.Brain, ID: store.ID}).RemoveNotices()
		if err != nil && !errors.Is(err, brain.FolderAway) {
			observer.Tell(event.New(event.Warning, "the notices for agents could not be removed: "+err.Error()))
		}
		return nil
	})
}

// takeUp runs init on a brain that was left. It no longer counts as left even if the history turns out to be damaged,
// so that it can be repaired; but a request that is refused changes nothing.
func takeUp(store state.Store, init func() error) error {
	left, err := store.Duty()
	if err != nil {
		return err
	}
	returning := left
	returning.Left, returning.Returning = false, true
	if err := store.SaveDuty(returning); err != nil {
		return err
	}
	if err = init(); errors.Is(err, brain.BadRequest) {
		if duty, _ := store.Duty(); duty.Returning {
			return errors.Join(err, store.SaveDuty(left))
		}
	}
	return err
}

// Interrupt returns once no process works on the brain. A service then looks again at whether it is to serve it.
func Interrupt(ctx context.Context, store state.Store) error {
	return alone(ctx, store, release, Observer{}, func() error { return nil })
}

// Package service is the long-running loop: it watches a brain, guards and commits it, keeps it in step with its
// remotes, and does the work of the other commands while it runs.
package service

import (
	"context"
	"io"
	"path/filepath"

	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/engine/event"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// Options configure Run and RunAll.
type Options struct {
	// Brain is the brain folder, for Run. One that is not set up is adopted, and an empty or missing one gets a starter brain.
	Brain string
	// Output gets a line, for people to read, for each commit, rejection and problem. It may be nil.
	Output io.Writer
	// Home is where the brain's state folder, with its history, is kept. By default it is $RELIC_SYNC_HOME, or else
	// relic-sync's place in the user's data folder. Commands find the brain only if they use the same one.
	Home string
}

// Run serves the brain until ctx ends or its owner leaves it, and then returns nil.
// It fails only if it cannot start: being offline, a full disk or a missing folder is reported, and waited out.
func Run(ctx context.Context, options Options) error {
	store, err := findBrain(options)
	if err == nil {
		err = store.RefuseLeft()
	}
	if err != nil {
		return err
	}
	p := newProcess(options.Output, false)
	defer p.close()
	for ctx.Err() == nil {
		unlock, err := lockAsService(ctx, store, store.Brain)
		if unlock == nil {
			return err
		}
		if left := store.RefuseLeft(); left != nil {
			unlock()
			p.print(store, event.New(event.Note, left.Error()))
			return nil
		}
		end := p.runSession(ctx, store)
		if end.err != nil {
			control.Log(store, event.New(event.Problem, end.err.Error())) // Some service managers throw standard error away.
		}
		end.release(unlock)
		if end.err != nil {
			return end.err
		}
		store.Brain = end.await(ctx)
	}
	return nil
}

// lockAsService waits for a command to finish, but not for another service. If ctx ends first, it returns nothing.
func lockAsService(ctx context.Context, store state.Store, what string) (unlock func(), err error) {
	unlock, err = control.AwaitLock(ctx, store, func() (bool, error) {
		return control.Answers(store), brain.NewProblem(brain.ServiceFault, store.Brain, "relic-sync is already running for "+what, "see: relic-sync status")
	})
	if ctx.Err() != nil {
		err = nil
	}
	return unlock, err
}

func findBrain(options Options) (state.Store, error) {
	path, err := filepath.Abs(options.Brain)
	if err != nil {
		return state.Store{}, err
	}
	home, err := state.HomeAt(options.Home)
	if err != nil {
		return state.Store{}, err
	}
	if store, moved := home.MovedFrom(path); moved {
		return store, nil
	}
	return home.FindOrCreate(path)
}

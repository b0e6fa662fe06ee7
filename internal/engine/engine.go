// Package engine puts a replica and its remotes together, and does the work that needs both:
// setting a brain up, joining a remote's brain, and repairing the history.
package engine

import (
	"context"
	"sync"
	"time"

	"github.com/relic-sync/relic-sync/internal/engine/remotes"
	"github.com/relic-sync/relic-sync/internal/engine/replica"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// Engine is one brain's replica with its remotes. Its caller holds the brain's lock. It is safe for concurrent use.
type Engine struct {
	*replica.Replica
	*remotes.Remotes
	// settingUp lets one change to the set of remotes run at a time.
	settingUp sync.Mutex
}

// Open opens the brain's history, making it if the brain is new. It does not touch the folder.
func Open(store state.Store, now func() time.Time) (*Engine, error) {
	r, err := replica.Open(store, now)
	if err != nil {
		return nil, err
	}
	return &Engine{Replica: r, Remotes: remotes.New(r)}, nil
}

// Setup is what init asks for. Empty fields keep what the brain has.
type Setup struct {
	Machine string              `json:"machine,omitempty"`
	Profile string              `json:"profile,omitempty"`
	Remote  *remotes.Connection `json:"remote,omitempty"`
	// Found is set if the profile comes from where the folder was found, not from the owner.
	Found bool `json:"found,omitempty"`
	// Patterns go to the end of the rules' ignore list.
	Patterns []string `json:"patterns,omitempty"`
	// Agreed are the changes, made while the brain was left, that the owner keeps whatever the guard would say.
	Agreed brain.Edits `json:"agreed,omitempty"`
}

// Init adopts the folder, or rebuilds it if it is lost, joins the remote, and syncs. It is safe to repeat.
func (e *Engine) Init(ctx context.Context, setup Setup, progress brain.Progress) error {
	e.settingUp.Lock()
	defer e.settingUp.Unlock()
	if setup.Profile != "" {
		if _, err := profile.Named(setup.Profile); err != nil {
			return err
		}
	}
	if err := e.Load(); err != nil {
		return err
	}
	config, j := e.Config(), &joiner{Replica: e.Replica, setup: setup, progress: progress}
	if err := j.refuseOverlap(); err != nil {
		return err
	}
	if config.Adopted {
		if err := e.Step(j.adoptAgain); err != nil {
			return err
		}
		if err := e.TakeUp(setup.Agreed, progress); err != nil {
			return err
		}
	} else if setup.Remote == nil && len(config.Remotes) > 0 {
		// An earlier init was cut off.
		j.setup.Remote = &remotes.Connection{Name: config.Remotes[0].Name, URL: config.Remotes[0].URL}
	}
	if connection := j.setup.Remote; connection != nil {
		for _, remote := range config.Remotes {
			if remote.URL == connection.URL && connection.Brain == "" {
				connection.Name = remote.Name
			}
		}
		if err := e.Connect(ctx, *connection, j, progress); err != nil {
			return err
		}
	} else if err := e.Step(j.adopt); err != nil || !config.Adopted {
		return err
	}
	return e.Sync(ctx, progress)
}

// AddRemote joins a remote and syncs.
func (e *Engine) AddRemote(ctx context.Context, connection remotes.Connection, progress brain.Progress) error {
	e.settingUp.Lock()
	defer e.settingUp.Unlock()
	if err := e.Capture(progress); err != nil {
		return err
	}
	if err := e.Connect(ctx, connection, &joiner{Replica: e.Replica, setup: Setup{Remote: &connection}, progress: progress}, progress); err != nil {
		return err
	}
	return e.Exchange(ctx, connection.Name, remotes.Poll, progress)
}

// RemoveRemote stops syncing with a remote.
func (e *Engine) RemoveRemote(ctx context.Context, name string) error {
	e.settingUp.Lock()
	defer e.settingUp.Unlock()
	return e.Disconnect(ctx, name)
}

// WithholdVersions lets a remote go on without the versions of files that it refused.
func (e *Engine) WithholdVersions(ctx context.Context, remote string, paths []string, progress brain.Progress) error {
	e.settingUp.Lock()
	defer e.settingUp.Unlock()
	return e.Withhold(ctx, remote, paths, progress)
}

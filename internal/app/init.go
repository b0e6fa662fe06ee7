package app

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/relic-sync/relic-sync/internal/engine"
	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// Setup says how to adopt a folder. Empty fields keep what the brain has, or take what is detected.
type Setup struct {
	// Folder is an absolute path, which need not exist.
	Folder, Machine, Profile string
	Patterns
	Remote *Connection
	// agreed is set by the plan of PlanTakeUp.
	agreed brain.Edits
	// found is set by Adopt, for which withdraw means to take the brain off the shared remote instead.
	found, withdraw bool
}

func (s Setup) forWriter() (engine.Setup, error) {
	lines, err := s.lines(s.Folder)
	return engine.Setup{Machine: s.Machine, Profile: s.Profile, Remote: s.Remote, Patterns: lines, Agreed: s.agreed, Found: s.found}, err
}

// Outlook is a folder's profile, and which of its files sync and which do not.
type Outlook struct {
	engine.Outlook
	// NewRemote is set if the remote is a path at which one would be made.
	NewRemote bool
}

// Foresee says what Init would make of the folder. It contacts no remote, and changes nothing.
func (l Laptop) Foresee(setup Setup) (Outlook, error) {
	request, err := setup.forWriter()
	if err != nil {
		return Outlook{}, err
	}
	outlook, err := engine.Foresee(l.home, setup.Folder, request)
	return Outlook{outlook, setup.Remote != nil && filepath.IsAbs(setup.Remote.URL) && isMissing(setup.Remote.URL)}, history.Advise(err)
}

// Init adopts the folder, joins the remote and syncs. It is safe to repeat, and asks its questions as AddRemote does.
func (l Laptop) Init(ctx context.Context, setup Setup) (Brain, error) {
	request, err := setup.forWriter()
	if err != nil {
		return Brain{}, err
	}
	store, err := l.home.FindOrCreate(setup.Folder)
	if err != nil {
		return Brain{}, err
	}
	b := l.brain(store)
	op := control.Init
	if setup.Remote != nil && setup.Remote.Brain != "" {
		op = control.InitShared
	}
	if err := b.do(ctx, control.Request{Op: op, Setup: request}); err != nil {
		return Brain{}, errors.Join(explainMissingParent(setup.Remote, err), store.RemoveIfUnused())
	}
	return b, nil
}

func isMissing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

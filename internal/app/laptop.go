// Package app is the one front door: all that can be asked of a brain or done to it, as data. It never prints or asks.
// The command line, the hooks and any other front end only put its answers into their own form.
//
// A Laptop finds its brains. A Brain answers questions, and gives each change by the owner as a Plan to show and then
// Apply. Agents get an AgentLaptop and an AgentBrain, which have no such changes. None of these holds anything open.
package app

import (
	"errors"
	"os"
	"strings"

	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/engine/event"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/platform/autostart"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

type (
	// Observer is told what happens while a piece of work goes on.
	Observer = control.Observer
	// Event is something that happened to a brain.
	Event = event.Event
)

// The kinds of Event that need attention.
const (
	RejectedEvent = event.Rejected
	HeldEvent     = event.Held
	ConflictEvent = event.Conflict
	ProblemEvent  = event.Problem
	WarningEvent  = event.Warning
)

// Options are what a front end decides once, for all its calls.
type Options struct {
	// Brain is the folder of the brain to work on, as it was typed. If it is "", the brain is looked for.
	Brain string
	// FromCurrentFolder has a relative path tried from the current folder before the top of the brain, as in a shell.
	FromCurrentFolder bool
	// Observe, if set, is called when a piece of work begins, and done when it ends.
	Observe func() (observer Observer, done func())
}

// Laptop is this machine, with all its brains.
type Laptop struct {
	home    state.Home
	options Options
}

// Open finds where this user's brains are recorded.
func Open(options Options) (Laptop, error) {
	if options.Observe == nil {
		options.Observe = unobserved
	}
	home, err := state.DefaultHome()
	if err == nil {
		autostart.FollowUpgrade(home.Path)
	}
	return Laptop{home, options}, err
}

func unobserved() (Observer, func()) { return Observer{}, func() {} }

// NamedFolder returns Options.Brain as an absolute path, or "".
func (l Laptop) NamedFolder() (string, error) {
	if l.options.Brain == "" {
		return "", nil
	}
	return LocalPath(l.options.Brain)
}

// Brain returns the named brain, else the one that holds the current folder, else the only one.
// One that was left is a problem of the kind brain.Left.
func (l Laptop) Brain() (Brain, error) {
	b, err := l.BrainEvenIfLeft()
	if err == nil {
		err = b.store.RefuseLeft()
	}
	return b, err
}

// BrainEvenIfLeft is Brain for leaving one or taking it up.
func (l Laptop) BrainEvenIfLeft() (Brain, error) {
	here, _ := os.Getwd() // A folder that was deleted is in no brain.
	stores, err := l.candidates(here)
	if err == nil && len(stores) == 0 {
		stores, err = l.home.All()
	}
	switch {
	case err != nil:
		return Brain{}, err
	case len(stores) == 0:
		return Brain{}, brain.NewProblem(NoBrain, "", "no brain is set up on this machine", "start with: relic-sync setup, or relic-sync init FOLDER")
	case len(stores) == 1:
		return l.brain(stores[0]), nil
	}
	var choices strings.Builder
	if stores[0].IsLeft() {
		for _, store := range stores {
			choices.WriteString("\n  relic-sync init " + plain.Quote(store.Brain))
		}
		return Brain{}, brain.NewProblem(NoBrain, "", "every brain on this machine was left", "take one up again with"+choices.String())
	}
	for _, store := range stores {
		choices.WriteString("\n  --brain " + store.Brain)
	}
	return Brain{}, brain.NewProblem(SeveralBrains, "", "several brains are set up here", "choose one with"+choices.String())
}

// candidates returns the named brain, else the one that holds dir, else all that can be read.
func (l Laptop) candidates(dir string) ([]state.Store, error) {
	named, err := l.NamedFolder()
	if err != nil {
		return nil, err
	}
	if named != "" {
		store, err := l.home.Find(named)
		if err != nil {
			return nil, err
		}
		return []state.Store{store}, nil
	}
	if store, found := l.home.Enclosing(dir); found {
		return []state.Store{store}, nil
	}
	return l.home.Brains()
}

func (l Laptop) brain(store state.Store) Brain { return Brain{store, l.options} }

// Folder returns the folder to adopt or serve, which need not be set up: the typed one or, if that is "", the Brain's.
func (l Laptop) Folder(typed string) (string, error) {
	if typed != "" {
		return LocalPath(typed)
	}
	if named, err := l.NamedFolder(); named != "" || err != nil {
		return named, err
	}
	b, err := l.BrainEvenIfLeft()
	if errors.Is(err, NoBrain) {
		return "", brain.NewProblem(Misuse, "", "name the brain folder, such as ./brain", "it need not exist yet")
	}
	return b.Folder(), err
}

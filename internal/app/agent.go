package app

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// AgentLaptop is the Laptop as a front end for agents sees it.
type AgentLaptop interface {
	CheckEdits(edits []FileEdit) (WriteCheck, error)
	Brief(ctx context.Context, session Session) (string, error)
	AfterTool(ctx context.Context, session Session, files []string) string
	AfterTurn(ctx context.Context, session Session) string
	AgentBrains(name string) ([]AgentBrain, error)
	AgentBrain(name string) (AgentBrain, error)
}

// AgentBrain is what an agent may ask of a Brain. Nothing in it overrules the guard, or shows a local file or a credential.
// Its errors are fit for an agent too.
type AgentBrain struct{ brain Brain }

// Folder is the brain's absolute path.
func (a AgentBrain) Folder() string { return a.brain.Folder() }

// AgentBrains returns the brain whose folder has this path or name, or for "" all that an agent may use.
func (l Laptop) AgentBrains(name string) ([]AgentBrain, error) {
	all, err := l.guarded()
	if len(all) == 0 && err != nil {
		return nil, forAgent(err)
	} else if len(all) == 0 {
		return nil, agentFault("no brain is set up on this machine; its owner has to do that first")
	}
	typed, _ := Absolute(name) // With no home folder, it matches none.
	var brains, named []AgentBrain
	for _, b := range all {
		isNamed := name == filepath.Base(b.Folder()) || disk.SamePath(typed, b.Folder())
		if brains = append(brains, AgentBrain{b}); isNamed || name == "" {
			named = append(named, AgentBrain{b})
		}
	}
	if len(named) == 0 {
		return nil, chooseAmong("there is no such brain", brains)
	}
	return named, nil
}

// AgentBrain returns the brain of that name or, for "", the only one, the one that holds the current folder, or the only
// one that follows a protocol such as Relic's.
func (l Laptop) AgentBrain(name string) (AgentBrain, error) {
	brains, err := l.AgentBrains(name)
	if err != nil {
		return AgentBrain{}, err
	}
	chosen := brains
	if len(brains) > 1 && name == "" {
		here, _ := os.Getwd() // A folder that was deleted is in no brain.
		if b, found := l.holding(here); found {
			return AgentBrain{b}, nil
		}
		chosen = slices.DeleteFunc(slices.Clone(brains), func(a AgentBrain) bool {
			rules, err := a.brain.Rules()
			return err != nil || rules.Curates()
		})
	}
	if len(chosen) != 1 {
		return AgentBrain{}, chooseAmong("there are several brains", brains)
	}
	return chosen[0], nil
}

func chooseAmong(cause string, brains []AgentBrain) error {
	folders := make([]string, len(brains))
	for i, a := range brains {
		folders[i] = plain.Line(a.Folder())
	}
	slices.Sort(folders)
	return agentFault(cause + "; give one of these as the brain:\n" + strings.Join(folders, "\n"))
}

func (l Laptop) holding(path string) (Brain, bool) {
	store, found := l.home.Enclosing(path)
	return l.brain(store), found && !store.IsLeft()
}

// agentFault is an error that was worded for an agent.
type agentFault string

func (f agentFault) Error() string { return string(f) }

// forAgent keeps the cause of an error, and drops its cure, which is the owner's to apply.
func forAgent(err error) error {
	if _, isFit := errors.AsType[agentFault](err); isFit || err == nil {
		return err
	}
	cause, _, _ := strings.Cut(brain.ProblemOf(err).Cause, "relic-sync ")
	return agentFault(plain.Line(cause) + "; the brain's owner has to look into that")
}

// settle has the guard take in the folder, so that an agent reads what it has just written.
func (a AgentBrain) settle(ctx context.Context) {
	if a.brain.pausedUntil() == nil {
		_ = control.Settle(ctx, a.brain.store, nil) // The history can be read even so.
	}
}

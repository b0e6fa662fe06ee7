package app

import (
	"context"

	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// AgentLaptop is the Laptop as a front end for agents sees it.
type AgentLaptop interface {
	BrainHolding(file string) (AgentBrain, bool)
	SessionBrains(dir string) ([]AgentBrain, error)
}

// AgentBrain is what an agent may ask of a Brain. Nothing in it overrules the guard, or shows a key or a held credential.
type AgentBrain interface {
	Folder() string
	Status() (Status, error)
	Files(dir string) ([]string, error)
	Show(path, at string) (Contents, error)
	Log(query LogQuery, each func(diary.Revision) error) error
	Why(words string) ([]diary.Memory, error)
	CheckWrite(file string, edit func(old []byte) (next []byte, known bool)) (WriteCheck, error)
	Brief(ctx context.Context, host string) (string, error)
}

// BrainHolding returns the brain that a write to the absolute path would change, whichever brain is named.
func (l Laptop) BrainHolding(file string) (AgentBrain, bool) {
	store, found := l.home.Enclosing(disk.Resolve(file))
	return l.brain(store), found
}

// SessionBrains returns those that a session in dir is about: the named one, else the one that holds dir, else all.
// One that cannot be read is in the error, and hides no other.
func (l Laptop) SessionBrains(dir string) (brains []AgentBrain, err error) {
	stores, err := l.candidates(dir)
	for _, store := range stores {
		brains = append(brains, l.brain(store))
	}
	return brains, err
}

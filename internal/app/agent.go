package app

import (
	"context"

	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// AgentLaptop is the Laptop as a front end for agents sees it.
type AgentLaptop interface {
	BrainHolding(file string) (AgentBrain, bool)
	CheckEdits(edits []FileEdit) (WriteCheck, error)
	Brief(ctx context.Context, session Session) (string, error)
	AfterTool(ctx context.Context, session Session, files []string) string
	AfterTurn(ctx context.Context, session Session) string
}

// AgentBrain is what an agent may ask of a Brain. Nothing in it overrules the guard, or shows a key or a held credential.
type AgentBrain interface {
	Folder() string
	Status() (Status, error)
	Files(dir string) ([]string, error)
	Show(path, at string) (Contents, error)
	Log(query LogQuery, each func(diary.Revision) error) error
	Why(words string) ([]diary.Memory, error)
}

// BrainHolding returns the brain that a write to the absolute path would change, whichever brain is named.
func (l Laptop) BrainHolding(file string) (AgentBrain, bool) { return l.holding(disk.Resolve(file)) }

func (l Laptop) holding(path string) (Brain, bool) {
	store, found := l.home.Enclosing(path)
	return l.brain(store), found && !store.IsLeft()
}

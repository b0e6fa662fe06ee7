package app

import (
	"context"
	"errors"
	"time"

	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/memo"
	"github.com/relic-sync/relic-sync/internal/model/plain"
)

// rememberTime is how long Remember waits for another command. Hosts give up on a tool after a minute.
const rememberTime = 30 * time.Second

// Remembered is where a note is.
type Remembered struct {
	Path string
	// WasKnown is set if the file said this already, and IsHeld if it is held back for some credential in it.
	WasKnown, IsHeld bool
}

// Remember adds the note, and returns once it is committed.
func (a AgentBrain) Remember(ctx context.Context, note memo.Note) (Remembered, error) {
	if until := a.brain.pausedUntil(); until != nil {
		return Remembered{}, agentFault("the owner is working on this brain, which is paused until " +
			until.UTC().Format("2006-01-02 15:04 UTC") + "; try again after that")
	}
	note.Day = time.Now().Format(time.DateOnly)
	before, err := a.lookUp(ctx, note)
	if err != nil || before.WasKnown {
		return before, err
	}
	limited, cancel := context.WithTimeout(ctx, rememberTime)
	defer cancel()
	if err := control.Remember(limited, a.brain.store, note); errors.Is(err, context.DeadlineExceeded) {
		return before, agentFault("the brain is busy; try again, which adds nothing twice")
	} else if err != nil {
		return before, forAgent(refusalOf(err))
	}
	after, err := a.lookUp(ctx, note)
	after.WasKnown = false
	return after, err
}

// lookUp says where the note is, or would go.
func (a AgentBrain) lookUp(ctx context.Context, note memo.Note) (Remembered, error) {
	return readAsAgent(ctx, a, func(view agentView) (Remembered, error) {
		added, err := view.reader.Adding(note)
		_, isHeld := view.Held[added.Path]
		return Remembered{added.Path, len(added.Files) == 0, isHeld}, refusalOf(err)
	})
}

// refusalOf passes on whole what the writer refuses, since it words that for an agent.
func refusalOf(err error) error {
	if errors.Is(err, brain.BadRequest) {
		return agentFault(plain.Line(err.Error()))
	}
	return err
}

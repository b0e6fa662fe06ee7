package diary

import "slices"

// trace is a memory, with every step at which a file gained or lost it.
type trace struct {
	Memory
	// found counts the memories in the order they were first read.
	found               int
	additions, removals []*Step
}

// explain chooses the steps that say where the memory came from, and where it went.
func (t *trace) explain(history Outline) {
	if len(t.additions) == 0 {
		return
	}
	slices.SortStableFunc(t.additions, (*Step).compare)
	origin := t.origin(history)
	t.Added = origin
	for _, step := range t.additions {
		if t.isWrittenAgain(step, history) {
			t.Added, t.Earlier = step, origin
		}
	}
	for _, step := range t.removals {
		counts := len(t.Paths) == 0 || step.Path == t.Added.Path && !slices.Contains(t.Paths, step.Path)
		if counts && step.compare(t.Added) >= 0 && (t.Removed == nil || step.compare(t.Removed) > 0) {
			t.Removed = step
		}
	}
}

// origin is the earliest addition. Of those in one second, it is neither in an archive nor a joining laptop's copy.
func (t *trace) origin(history Outline) *Step {
	origin := t.additions[0]
	for _, step := range t.additions[1:] {
		if step.place == origin.place && origin.isInArchive() ||
			step.rank == origin.rank && origin.First && !step.First && !history.follows(step, origin) {
			origin = step
		}
	}
	return origin
}

// isWrittenAgain reports whether an addition came after the memory had been removed. A move does neither.
func (t *trace) isWrittenAgain(addition *Step, history Outline) bool {
	if addition.isInArchive() || hasCommitOf(t.removals, addition) {
		return false
	}
	return slices.ContainsFunc(t.removals, func(removal *Step) bool {
		return (removal.Path == t.Added.Path || removal.Path == addition.Path) && !hasCommitOf(t.additions, removal) &&
			removal.compare(t.Added) > 0 && history.follows(addition, removal)
	})
}

func hasCommitOf(steps []*Step, step *Step) bool {
	return slices.ContainsFunc(steps, func(other *Step) bool { return other.Commit == step.Commit })
}

// follows reports whether a step was made by a laptop that had the other.
func (o Outline) follows(step, other *Step) bool {
	return step.place > other.place && o.Reached(step.place)[other.place]
}

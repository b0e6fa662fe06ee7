package history

import (
	"slices"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// WithheldRefs keeps each branch head that Withhold replaced, under its id.
const WithheldRefs = "refs/relic/withheld/"

// Remade is a history in which the commits that a remote lacks leave some paths alone.
type Remade struct {
	// Head is zero if no commit is left.
	Head brain.ID
	// Replaced are the commits that it no longer has.
	Replaced []brain.ID
	// LeftOut are the changes that they made to those paths, oldest first.
	LeftOut []brain.Change
}

// Withhold stages the commits that head has beyond tip again, each with its time and message, but without its changes at
// or below the paths. Those before the first such change stay as they are.
func (h History) Withhold(head, tip brain.ID, paths []string) (Remade, error) {
	divergence, err := h.Compare(head, tip)
	if err != nil {
		return Remade{}, err
	}
	w := withholding{History: h, paths: paths, became: map[brain.ID]brain.ID{}}
	for _, id := range divergence.Ours {
		if w.became[id], err = w.remake(id); err != nil {
			return Remade{}, err
		}
		if w.became[id] != id {
			w.Replaced = append(w.Replaced, id)
		}
	}
	w.Head = w.successor(head)
	return w.Remade, nil
}

type withholding struct {
	History
	Remade
	paths []string
	// became has every unpushed commit that has been seen.
	became map[brain.ID]brain.ID
}

func (w *withholding) successor(id brain.ID) brain.ID {
	if next, unpushed := w.became[id]; unpushed {
		return next
	}
	return id
}

func (w *withholding) isChosen(change brain.Change) bool {
	return change.Path != brain.RulesPath && slices.ContainsFunc(w.paths, func(path string) bool { return brain.Within(change.Path, path) })
}

func (w *withholding) remake(id brain.ID) (brain.ID, error) {
	commit, err := w.ReadCommit(id)
	if err != nil {
		return id, err
	}
	own, err := w.Changes(commit)
	if err != nil {
		return id, err
	}
	// The paths stay as one parent has them. In a merge that is the remote's side, which is the newer.
	var parents []brain.ID
	var model brain.ID
	for _, parent := range commit.Parents {
		if _, unpushed := w.became[parent]; !unpushed || model.IsZero() {
			model = w.successor(parent)
		}
		parents = append(parents, Present(w.successor(parent))...)
	}
	touches := slices.ContainsFunc(own, w.isChosen)
	if !touches && slices.Equal(parents, commit.Parents) {
		return id, nil
	}
	modelTree, err := w.TreeOf(model)
	if err != nil {
		return id, err
	}
	back, err := w.Diff(commit.Tree, modelTree)
	if err != nil {
		return id, err
	}
	if commit.Tree, err = w.EditTree(commit.Tree, brain.EditsOf(slices.DeleteFunc(back, func(c brain.Change) bool { return !w.isChosen(c) }))); err != nil {
		return id, err
	}
	if touches {
		message := ParseMessage(commit.Message)
		for _, change := range own {
			if w.isChosen(change) {
				w.LeftOut = append(w.LeftOut, change)
			} else {
				// It was legal, though perhaps only together with what is left out, as one end of a move is.
				message.Approved = append(message.Approved, change.Path)
			}
		}
		commit.Message = message.String()
	}
	if len(parents) < 2 && commit.Tree == modelTree {
		return model, nil
	}
	return w.PutCommit(gitstore.Commit{Tree: commit.Tree, Parents: parents, Author: commit.Author, Time: commit.Time, Message: commit.Message})
}

package replica

import (
	"slices"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/platform/version"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// TakeRemade moves the branch to a history without some files' unpushed versions, and commits those files as they are now.
// So the branch's tree, and the folder, stay the same. The versions that no commit has any more go to the rejection log.
func (w *Writer) TakeRemade(remote string, remade history.Remade) error {
	tree, err := w.History.TreeOf(remade.Head)
	if err != nil {
		return err
	}
	changes, err := w.History.Diff(tree, w.At.Tree)
	if err != nil {
		return err
	}
	next := w.At
	if next.Head = remade.Head; len(changes) > 0 {
		message := history.Message{Machine: w.Settings.Get().Machine, Replica: w.Store.ID, Rules: profile.RulesVersion, Version: version.String()}
		for _, change := range changes {
			message.Approved = append(message.Approved, change.Path)
		}
		message.Subject = "Send the current version of " + plain.Some(message.Approved)
		next.Head, err = w.History.PutCommit(gitstore.Commit{
			Tree: w.At.Tree, Parents: history.Present(remade.Head), Author: message.Machine, Time: w.Now(), Message: message.String(),
		})
		if err != nil {
			return err
		}
	}
	records, err := w.recordsOfWithheld(remote, remade.LeftOut)
	if err != nil {
		return err
	}
	if next.Rejections, err = w.stageRejections(records); err != nil {
		return err
	}
	// An attempt that was cut off may have made the ref.
	kept := history.WithheldRefs + w.At.Head.String()
	old, err := w.History.Ref(kept)
	if err == nil && old.IsZero() {
		err = w.History.SetRef(kept, old, w.At.Head)
	}
	if err == nil {
		err = w.Save(next)
	}
	if err == nil {
		w.tell.rejections(records)
	}
	return err
}

// recordsOfWithheld keeps every version, and lists the last of each file that is not its current one.
func (w *Writer) recordsOfWithheld(remote string, changes []brain.Change) (records []history.Rejection, err error) {
	var access brain.Access
	listed := map[string]bool{}
	for _, change := range slices.Backward(changes) {
		current := access.File(w.History.Tree(w.At.Tree), change.Path)
		if change.New.Exists() && change.New != current {
			records = append(records, history.Rejection{
				Path: change.Path, Reason: "the owner withheld this version, which the remote " + remote + " refused",
				Before: change.Old, Refused: change.New, Result: current, Held: listed[change.Path],
			})
			listed[change.Path] = true
		}
	}
	slices.Reverse(records)
	return records, access.Err
}

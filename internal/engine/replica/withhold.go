package replica

import (
	"bytes"
	"slices"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/engine/event"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/platform/version"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// stageCurrent stages a commit on top of head, with the files as the branch has them now. A file that has become local
// stays as head has it.
func (w *Writer) stageCurrent(head brain.ID) (brain.ID, error) {
	tree, err := w.History.TreeOf(head)
	if err != nil {
		return head, err
	}
	changes, err := w.History.Diff(tree, w.At.Tree)
	if err != nil {
		return head, err
	}
	locals, err := w.Locals(changes)
	changes = slices.DeleteFunc(changes, func(change brain.Change) bool { return locals[change.Path] != "" && change.New.Exists() })
	if err != nil || len(changes) == 0 {
		return head, err
	}
	if tree, err = w.History.EditTree(tree, brain.EditsOf(changes)); err != nil {
		return head, err
	}
	message := history.Message{Machine: w.Settings.Get().Machine, Replica: w.Store.ID, Rules: profile.RulesVersion, Version: version.String()}
	for _, change := range changes {
		message.Approved = append(message.Approved, change.Path)
	}
	message.Subject = "Send the current version of " + plain.Some(message.Approved)
	return w.History.PutCommit(gitstore.Commit{
		Tree: tree, Parents: history.Present(head), Author: message.Machine, Time: w.Now(), Message: message.String(),
	})
}

// TakeRemade moves the branch to a history without some files' unpushed versions, and commits those files as they are now.
// The folder stays the same. The versions that no commit has any more go to the rejection log.
func (w *Writer) TakeRemade(remote string, remade history.Remade) (err error) {
	next := w.At
	if next.Head, err = w.stageCurrent(remade.Head); err != nil {
		return err
	}
	if next.Tree, err = w.History.TreeOf(next.Head); err != nil {
		return err
	}
	locals, err := w.History.Diff(w.At.Tree, next.Tree)
	if err != nil {
		return err
	}
	if next.Folder, err = w.History.EditTree(next.Folder, brain.EditsOf(locals)); err != nil {
		return err
	}
	records, err := w.recordsOfWithheld(remote, w.History.Tree(next.Tree), remade.LeftOut)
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
	if err == nil && len(records) > 0 {
		w.tell.events.Send(event.Note, "withheld "+plain.Count(len(records), "version", "versions")+", which this laptop keeps; see: relic-sync rejected")
	}
	return err
}

// recordsOfWithheld has each version that tree lacks, as a change to the one that the remote has.
// It leaves out those that the next version only adds to, so that a growing log is listed once.
func (w *Writer) recordsOfWithheld(remote string, tree brain.Tree, changes []brain.Change) (records []history.Rejection, err error) {
	access := brain.Access{Blobs: w.History}
	first, later := map[string]brain.File{}, map[string]brain.File{}
	for _, change := range slices.Backward(changes) {
		first[change.Path] = change.Old
	}
	for _, change := range slices.Backward(changes) {
		current, next := access.File(tree, change.Path), later[change.Path]
		if !change.New.Exists() || change.New == current {
			continue
		}
		later[change.Path] = change.New
		if !next.Exists() || !bytes.HasPrefix(access.Read(next.ID), access.Read(change.New.ID)) {
			records = append(records, history.Rejection{
				Path: change.Path, Reason: "the owner withheld this version from the remote " + remote,
				Before: first[change.Path], Refused: change.New, Result: current, Withheld: true,
			})
		}
	}
	slices.Reverse(records)
	return records, access.Err
}

package replica

import (
	"github.com/relic-sync/relic-sync/internal/engine/event"
	"github.com/relic-sync/relic-sync/internal/engine/reconcile"
)

// heal takes the files over the size limit out of the branch, before any write is judged against one.
// None was ever written to the folder, so only what the folder lacks is looked at.
func (w *Writer) heal() (err error) {
	next := w.At
	if next.Head, err = reconcile.Heal(w.History, w.Rules(), w.At.Folder, w.At.Head); err != nil || next.Head == w.At.Head {
		return err
	}
	if next.Tree, err = w.History.TreeOf(next.Head); err != nil {
		return err
	}
	if err := w.Save(next); err != nil {
		return err
	}
	w.tell.events.Send(event.Committed, next.Head.Short()+" Keep both versions of a file that a merge had made too large")
	return nil
}

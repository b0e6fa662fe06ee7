package position

import (
	"errors"
	"sync/atomic"
	"time"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/engine/event"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// Keeper is the Reader of the brain's one writer, and the only part that moves the position.
type Keeper struct {
	*Reader
	// RulesFile is the version that the rules were read from. A remote made by plain git has none.
	RulesFile brain.File

	settings *state.Settings
	events   *event.Bus
	// head is At.Head, for other goroutines.
	head atomic.Pointer[brain.ID]
	// record is the value of history.PositionRef.
	record brain.ID
}

// NewKeeper takes over the repository. It knows no position until Load.
func NewKeeper(store state.Store, repo history.History, settings *state.Settings, events *event.Bus, now func() time.Time) (*Keeper, error) {
	defaults, _ := profile.Named(profile.Generic) // It exists.
	reader, err := NewReader(&history.View{Store: store, Repo: repo, Rules: defaults}, now)
	k := &Keeper{Reader: reader, settings: settings, events: events}
	k.head.Store(&brain.ID{})
	return k, err
}

// Head returns the branch's commit. Any goroutine may call it.
func (k *Keeper) Head() brain.ID { return *k.head.Load() }

// Assume puts rules in force ahead of the first commit, which will carry them.
func (k *Keeper) Assume(rules *profile.Rules) { k.rules.Store(rules) }

// Save makes next the replica's position: durably, and all of it or none. The objects come first, then one ref.
// It forgets the staged objects that next does not reach.
func (k *Keeper) Save(next history.Position) error {
	moved := next.Head != k.At.Head
	var err error
	switch {
	case !next.InStep() || next.Rejections != k.At.Rejections || moved && !k.record.IsZero():
		err = k.saveRecord(next)
	case moved:
		if err = k.History.Flush(next.Head); err == nil {
			err = k.History.SetRef(gitstore.Branch, k.At.Head, next.Head)
		}
	}
	if err != nil {
		return err
	}
	k.At = next
	if err := k.followRecord(); err != nil {
		return err
	}
	return k.publish()
}

func (k *Keeper) saveRecord(next history.Position) error {
	record, err := k.History.PutPosition(next, k.Now())
	if err != nil || record == k.record {
		return err
	}
	// Naming the head has the branch's next value synced in the same round.
	values := []brain.ID{record}
	if next.Head != k.At.Head {
		values = append(values, next.Head)
	}
	if err := k.History.Flush(values...); err != nil {
		return err
	}
	if err := k.History.SetRef(history.PositionRef, k.record, record); err != nil {
		return err
	}
	k.record = record
	return nil
}

// followRecord brings the other refs to where the position record says, and drops it once they say it all.
func (k *Keeper) followRecord() error {
	if k.record.IsZero() {
		return nil
	}
	if err := k.moveRef(gitstore.Branch, k.At.Head); err != nil {
		return err
	}
	if err := k.moveRef(history.RejectionsRef, k.At.Rejections); err != nil {
		return err
	}
	if !k.At.InStep() {
		return nil
	}
	if err := k.History.SetRef(history.PositionRef, k.record, brain.ID{}); err != nil {
		return err
	}
	k.record = brain.ID{}
	return nil
}

func (k *Keeper) moveRef(name string, to brain.ID) error {
	from, err := k.History.Ref(name)
	if err != nil || from == to {
		return err
	}
	return k.History.SetRef(name, from, to)
}

// publish shows the new head to the remotes' goroutines, and takes up the rules that it carries.
func (k *Keeper) publish() error {
	if k.At.Head.IsZero() {
		return nil
	}
	if !k.settings.Get().Adopted {
		if err := k.settings.Change(func(config *state.Config) { config.Adopted = true }); err != nil {
			return err
		}
	}
	if head := k.At.Head; *k.head.Swap(&head) != head {
		k.events.Send(event.Advanced, "")
	}
	file, err := k.History.Tree(k.At.Tree).File(brain.RulesPath)
	if err != nil || file == k.RulesFile && file.Exists() {
		return err
	}
	rules, err := k.History.Rules(k.At.Tree)
	if err != nil {
		return err
	}
	k.rules.Store(rules)
	if k.RulesFile.Exists() {
		k.events.Send(event.RulesChanged, "")
	}
	k.RulesFile = file
	return nil
}

// NoteInFolder records that the folder now holds these versions.
func (k *Keeper) NoteInFolder(edits brain.Edits) (err error) {
	if len(edits) == 0 {
		return nil
	}
	next := k.At
	if next.Folder, err = k.History.EditTree(next.Folder, edits); err != nil {
		return err
	}
	return k.Save(next)
}

// Sweep removes the locks and temp files that a crash or a failed write left.
func (k *Keeper) Sweep() error {
	return errors.Join(k.History.Recover(), disk.SweepTemp(k.stateDir, "."))
}

// Load reads the position, and moves the refs that a crash left behind it.
func (k *Keeper) Load() (err error) {
	if k.record, err = k.History.Ref(history.PositionRef); err != nil {
		return err
	}
	if k.At, err = k.History.Position(); err != nil {
		return err
	}
	if k.At.Head.IsZero() && k.settings.Get().Adopted {
		return history.NoBranch(k.Store)
	}
	if err := k.followRecord(); err != nil {
		return err
	}
	return k.publish()
}

// Resume counts the swaps that took place before a crash as done.
func (k *Keeper) Resume() error {
	swapped, err := k.Folder.Recover()
	if err != nil || k.At.InStep() {
		return err
	}
	pending, err := k.Pending()
	if err != nil {
		return err
	}
	latest := map[string]brain.Change{}
	for _, change := range swapped {
		latest[change.Path] = change
	}
	var paths []string
	for _, change := range pending {
		if latest[change.Path] == change {
			paths = append(paths, change.Path)
		}
	}
	if len(paths) == 0 {
		return nil
	}
	// A file that still has the old version was not swapped: the record is of an earlier, equal swap.
	changed, _, err := k.Unsaved(paths)
	if err != nil {
		return err
	}
	done := brain.Edits{}
	for _, change := range changed {
		if swap, found := latest[change.Path]; found && swap.Old == change.Old {
			done[change.Path] = swap.New
		}
	}
	return k.NoteInFolder(done)
}

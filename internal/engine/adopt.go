package engine

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"

	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/engine/event"
	"github.com/relic-sync/relic-sync/internal/engine/reconcile"
	"github.com/relic-sync/relic-sync/internal/engine/replica"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// joiner sets a brain up, and joins it with a remote's if the setup names one.
type joiner struct {
	*replica.Replica
	setup    Setup
	progress brain.Progress
	// remote is zero until Recognize.
	remote remoteBrain
}

// adoptAgain changes the rules before anything is read, since they may be meant to keep a file out.
func (j *joiner) adoptAgain(w *replica.Writer) error {
	if err := j.refuseOtherBrain(w); err != nil {
		return err
	}
	if err := w.MarkIfLost(); err != nil {
		return err
	}
	return j.adopt(w)
}

// adopt gives the brain its machine name, its rules and, unless the remote is to fill it, a first commit.
func (j *joiner) adopt(w *replica.Writer) error {
	if machine := j.setup.Machine; machine != "" && machine != j.Config().Machine {
		if err := w.Settings.Change(func(config *state.Config) { config.Machine = machine }); err != nil {
			return err
		}
	}
	chosen, err := j.chooseProfile()
	if err != nil {
		return err
	}
	if w.At.Head.IsZero() || chosen.profile != w.Rules().Profile() {
		j.Events.Send(event.Note, fmt.Sprintf("the profile is %s: %s", chosen.profile, chosen.why))
	}
	if !w.At.Head.IsZero() {
		return editRules(w, chosen.profile, j.setup.Patterns)
	}
	rules, err := newRules(j.remote.rules, chosen.profile, j.setup.Patterns)
	if err != nil {
		return err
	}
	return w.FirstCommit(rules, j.remote.rules, j.progress)
}

// editRules commits the rules with this profile and these ignore patterns, unless the branch has just those.
func editRules(w *replica.Writer, name string, patterns []string) error {
	current, subject := w.Rules(), "Change which files sync"
	if name != current.Profile() || !w.RulesFile.Exists() {
		subject = "Guard the brain with the " + name + " profile"
	} else if len(patterns) == 0 {
		return nil
	}
	text, err := w.History.RulesText(w.At.Tree)
	if err != nil {
		return err
	}
	if text == nil {
		text = current.Encode()
	}
	edited, err := profile.Edit(text, name, patterns)
	if err != nil || bytes.Equal(edited, text) && w.RulesFile.Exists() {
		return err
	}
	amendment := amend.Amendment{Subject: subject}
	amendment.Writes = []amend.Write{{Path: brain.RulesPath, Seen: w.RulesFile, Written: amendment.Content(edited, false)}}
	return w.CommitAmendment(amendment)
}

// refuseOtherBrain keeps init from pouring another AI's folder, put in this brain's place, into this brain.
func (j *joiner) refuseOtherBrain(w *replica.Writer) error {
	if w.Folder.Check() == nil {
		return nil
	}
	differences, err := reconcile.Differences(j.Rules(), j.readFolder, reconcile.TreeReader(j.History, w.At.Tree))
	if err != nil || len(differences) == 0 {
		return err
	}
	return brain.Refuse(j.Store.Brain,
		fmt.Sprintf("%s holds another brain than the one that was set up there: its %s is %s, not %s", j.Store.Brain, differences[0].Field, differences[0].Ours, differences[0].Theirs),
		"Nothing was changed; move it to a folder of its own, or unite the two with: relic-sync restore")
}

// readFolder reads from the disk, because a folder that is not adopted yet has no history to read from.
func (j *joiner) readFolder(path string) ([]byte, error) {
	dir, err := j.Store.System.OpenDir(j.Store.Brain)
	if err != nil {
		return nil, disk.IgnoreMissing(err)
	}
	defer dir.Close()
	info, err := dir.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && (!info.Mode.IsRegular() || info.Size > brain.MaxFileSize) {
		return nil, nil
	}
	return disk.ReadFile(dir, path)
}

// Package snapshot finds the brain as it was at a commit or a time.
package snapshot

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/app/when"
	"github.com/relic-sync/relic-sync/internal/engine/reconcile"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// Snapshot is the brain at one moment.
type Snapshot struct {
	// Commit is the brain then, and Tree its tree.
	Commit, Tree brain.ID
	// Time is that of the newest change that it has.
	Time time.Time
	// Stored is Tree, unless the laptops had not yet merged what they held then. That merge is only staged in
	// the view, and the writer may lack the files in which it differs from Stored.
	Stored brain.ID
	// Label names the moment for a reader.
	Label string
}

// Find returns the brain as it was at a commit or a time. A period stands for its end, and "" for now, held changes included.
func Find(view *history.View, text string, now time.Time) (Snapshot, error) {
	if text == "" {
		head, err := view.Repo.ReadCommit(view.Head)
		return Snapshot{Commit: head.ID, Tree: view.Current, Time: head.Time, Stored: view.Current, Label: "now"}, err
	}
	if span, err := when.Parse(text, now); err == nil {
		return At(view, span.End, now)
	} else if commitName(text) == nil {
		return Snapshot{}, err
	}
	commit, err := Commit(view, text)
	return Snapshot{Commit: commit.ID, Tree: commit.Tree, Time: commit.Time, Stored: commit.Tree, Label: "commit " + commit.ID.Short()}, err
}

// At returns all that had been committed by then, on any laptop, united; or, for a time in a pause, what the folder held.
func At(view *history.View, then, now time.Time) (Snapshot, error) {
	label := then.Format(time.DateTime)
	view, err := view.During(then)
	if err != nil {
		return Snapshot{}, err
	}
	tips, began, err := tipsAt(view, then, now)
	if err != nil {
		return Snapshot{}, err
	}
	if len(tips) == 0 {
		return Snapshot{}, fmt.Errorf("there is no version as old as %s: the history begins at %s", label, began.In(now.Location()).Format(time.DateTime))
	}
	united := tips[0].ID
	for _, tip := range tips[1:] {
		outcome, err := reconcile.Unite(view.Repo, view.Rules, united, tip.ID, nil)
		if err != nil {
			return Snapshot{}, err
		}
		united = outcome.Head
	}
	commit, err := view.Repo.ReadCommit(united)
	return Snapshot{Commit: united, Tree: commit.Tree, Time: commit.Time, Stored: tips[0].Tree, Label: label}, err
}

// tipsAt returns the newest commits that existed by then, this laptop's first, and the time of the first commit.
// Clocks can be wrong: a commit dated 9:00 whose parent is dated 11:00 did not exist at 10:00. There are two exceptions.
// This laptop's own commit is not overruled by another laptop's date, and no commit by a date that is still to come.
func tipsAt(view *history.View, then, now time.Time) (tips []gitstore.Commit, began time.Time, err error) {
	if !then.Before(now) {
		head, err := view.Repo.ReadCommit(view.Head)
		return []gitstore.Commit{head}, began, err
	}
	outline, err := diary.ReadOutline(view, view.Head)
	if err != nil {
		return nil, began, err
	}
	existed, covered := existedAt(outline, view.Store.ID, then, now), make([]bool, len(outline))
	var own, others []gitstore.Commit
	for i, link := range slices.Backward(outline) {
		if len(link.Parents) == 0 && (began.IsZero() || link.Time().Before(began)) {
			began = link.Time()
		}
		for _, parent := range link.Parents {
			covered[parent] = covered[parent] || covered[i] || existed[i]
		}
		if !existed[i] || covered[i] {
			continue
		}
		tip, err := view.Repo.ReadCommit(link.Commit)
		if err != nil {
			return nil, began, err
		}
		if link.Replica == view.Store.ID {
			own = append(own, tip)
		} else {
			others = append(others, tip)
		}
	}
	// The outline's order depends on when this laptop received each commit.
	slices.SortFunc(others, func(a, b gitstore.Commit) int { return cmp.Or(b.Time.Compare(a.Time), a.ID.Compare(b.ID)) })
	return append(own, others...), began, nil
}

// existedAt says of each commit whether the laptop with this state id is to believe that it had been made by then.
func existedAt(outline diary.Outline, replica string, then, now time.Time) []bool {
	// afterOwn is set if this laptop made the commit or an ancestor after that time, afterAny if any laptop did.
	existed, afterOwn, afterAny := make([]bool, len(outline)), make([]bool, len(outline)), make([]bool, len(outline))
	for i, link := range outline {
		made, isOwn := link.Time(), link.Replica == replica
		afterAny[i] = made.After(then) && !made.After(now)
		afterOwn[i] = afterAny[i] && isOwn
		for _, parent := range link.Parents {
			afterOwn[i], afterAny[i] = afterOwn[i] || afterOwn[parent], afterAny[i] || afterAny[parent]
		}
		existed[i] = !made.After(then) && !afterOwn[i] && (isOwn || !afterAny[i])
	}
	return existed
}

// choicesListed is how many commits are offered for an ambiguous id.
const choicesListed = 10

var commitPattern = regexp.MustCompile(`^([0-9a-f]{2,40}|head)(\^*|~\d{0,6})$`)

// commitName splits text into an id and the steps back from it, or is nil.
func commitName(text string) []string {
	return commitPattern.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
}

// Commit finds a commit of the brain by the start of its id. ID~ and ID^ name the one before it, ID~3 the third.
func Commit(view *history.View, text string) (gitstore.Commit, error) {
	match := commitName(text)
	if match == nil {
		return gitstore.Commit{}, brain.Refuse("", fmt.Sprintf("%q is not a commit's id", text), "find the id with: relic-sync log")
	}
	commit, err := byPrefix(view, match[1])
	steps, notCounted := strconv.Atoi(strings.TrimPrefix(match[2], "~"))
	if notCounted != nil {
		steps = len(match[2])
	}
	for ; steps > 0 && err == nil; steps-- {
		if len(commit.Parents) == 0 {
			return commit, fmt.Errorf("%s is before the first commit, %s", text, commit.ID.Short())
		}
		commit, err = view.Repo.ReadCommit(commit.Parents[0])
	}
	return commit, err
}

func byPrefix(view *history.View, prefix string) (gitstore.Commit, error) {
	if prefix == "head" {
		return view.Repo.ReadCommit(view.Head)
	}
	ids, err := view.Repo.FindCommits(prefix)
	if err != nil {
		return gitstore.Commit{}, err
	}
	found, err := onBranch(view, ids)
	switch {
	case err != nil:
		return gitstore.Commit{}, err
	case len(found) == 0:
		return gitstore.Commit{}, brain.Refuse("", "this brain has no commit "+prefix, "find the id with: relic-sync log")
	case len(found) == 1:
		return found[0], nil
	}
	var choices strings.Builder
	for _, commit := range found[:min(len(found), choicesListed)] {
		fmt.Fprintf(&choices, "\n  %.12s  %s  %s", commit.ID, when.Format(commit.Time), history.ParseMessage(commit.Message).Subject)
	}
	return gitstore.Commit{}, brain.Refuse("", fmt.Sprintf("%s is ambiguous: %d commits start with it", prefix, len(found)),
		"type more of the id"+choices.String())
}

// onBranch leaves out the repository's other commits, such as those that keep refused writes. It takes a pause's versions.
func onBranch(view *history.View, ids []brain.ID) ([]gitstore.Commit, error) {
	found, err := ofBranch(view, ids)
	if err != nil || len(found) == len(ids) {
		return found, err
	}
	for commit, err := range view.PausedCommits() {
		if err != nil {
			return nil, err
		}
		if slices.Contains(ids, commit.ID) {
			found = append(found, commit)
		}
	}
	return found, nil
}

// ofBranch returns those of the commits that the branch has.
func ofBranch(view *history.View, ids []brain.ID) (found []gitstore.Commit, err error) {
	read := 0
	for commit, err := range view.Repo.Commits(view.Stands.Head) {
		if err != nil || len(found) == len(ids) {
			return found, err
		}
		if slices.Contains(ids, commit.ID) {
			found = append(found, commit)
		}
		if read++; read == diary.RecentCommits {
			break
		}
	}
	outline, err := diary.ReadOutline(view, view.Stands.Head)
	found = nil
	for i := len(outline) - 1; i >= 0 && err == nil; i-- {
		if slices.Contains(ids, outline[i].Commit) {
			var commit gitstore.Commit
			commit, err = view.Repo.ReadCommit(outline[i].Commit)
			found = append(found, commit)
		}
	}
	return found, err
}

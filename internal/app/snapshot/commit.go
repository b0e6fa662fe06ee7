package snapshot

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/app/when"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

var commitPattern = regexp.MustCompile(`^([0-9a-f]{2,40}|head)(\^*|~\d{0,6})$`)

// commitName splits text into an id and the steps back from it, or is nil.
func commitName(text string) []string {
	return commitPattern.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
}

// Commit finds a commit of the brain by the start of its id. ID~ and ID^ name the one before it, ID~3 the third.
func Commit(view *history.View, text string) (gitstore.Commit, error) {
	match := commitName(text)
	if match == nil {
		return gitstore.Commit{}, refuse(fmt.Sprintf("%q is not a commit's id", text), "find the id with: relic-sync log")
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
		return gitstore.Commit{}, refuse("this brain has no commit "+prefix, "find the id with: relic-sync log")
	case len(found) == 1:
		return found[0], nil
	}
	var choices strings.Builder
	for _, commit := range found[:min(len(found), 10)] {
		fmt.Fprintf(&choices, "\n  %.12s  %s  %s", commit.ID, when.Format(commit.Time), history.ParseMessage(commit.Message).Subject)
	}
	return gitstore.Commit{}, refuse(fmt.Sprintf("%s is ambiguous: %d commits start with it", prefix, len(found)),
		fmt.Sprintf("type more of the id%s", &choices))
}

// onBranch leaves out the repository's other commits, such as those that keep refused writes.
func onBranch(view *history.View, ids []brain.ID) ([]gitstore.Commit, error) {
	wanted := map[brain.ID]bool{}
	for _, id := range ids {
		wanted[id] = true
	}
	var found []gitstore.Commit
	for commit, err := range view.Repo.Commits(view.Head) {
		if err != nil || len(found) == len(wanted) {
			return found, err
		}
		if wanted[commit.ID] {
			found = append(found, commit)
		}
	}
	return found, nil
}

package history

import (
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/statement"
)

// Forgettings returns what those of the commits did by which the owner had something forgotten.
func (h History) Forgettings(commits []brain.ID) (forgettings []statement.Forgetting, err error) {
	for _, id := range commits {
		commit, err := h.ReadCommit(id)
		if err != nil {
			return nil, err
		}
		if !strings.Contains(commit.Message, forgotTrailer) {
			continue
		}
		if reach := ParseMessage(commit.Message).Forgot; reach != "" {
			changes, err := h.Changes(commit)
			if err != nil {
				return nil, err
			}
			forgettings = append(forgettings, statement.Forgetting{Reach: reach, Changes: changes})
		}
	}
	return forgettings, nil
}

// Forgettings returns all that the branch has.
func (v *View) Forgettings() ([]statement.Forgetting, error) {
	all, err := v.Repo.Compare(v.Stands.Head, brain.ID{})
	if err != nil {
		return nil, err
	}
	return v.Repo.Forgettings(all.Ours)
}

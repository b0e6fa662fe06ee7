package diary

import (
	"slices"
	"time"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// RecentCommits is how many commits to look through, for one that is mostly recent, before turning to the stored index.
const RecentCommits = 300

// Link is a commit's place in a history.
type Link struct {
	Commit brain.ID
	// Parents are indexes in the Outline.
	Parents []int
	Seconds int64
	// Replica is the state id of the laptop that made it, if one did.
	Replica string
}

// Time is the commit's.
func (l Link) Time() time.Time { return time.Unix(l.Seconds, 0).UTC() }

// Outline lists every commit of a history, parents first, so that the head is last.
type Outline []Link

// ReadOutline returns the outline of head. It reads only the commits that the stored index lacks.
func ReadOutline(view *history.View, head brain.ID) (Outline, error) {
	outline, _ := loadOutline(view.Store)
	ids, err := outline.lacks(view.Repo, head)
	if err != nil {
		return nil, err
	}
	at := outline.places()
	for _, id := range ids {
		commit, err := view.Repo.ReadCommit(id)
		if err != nil {
			return nil, err
		}
		outline.add(commit, at)
	}
	return outline, nil
}

func (o Outline) head() brain.ID {
	if len(o) == 0 {
		return brain.ID{}
	}
	return o[len(o)-1].Commit
}

// lacks lists the commits to add, parents first. It empties the outline of another history, as from before a repair.
func (o *Outline) lacks(repo history.History, head brain.ID) ([]brain.ID, error) {
	divergence, err := repo.Compare(head, o.head())
	if len(*o) > 0 && (err != nil || len(divergence.Theirs) > 0) {
		*o = nil
		return o.lacks(repo, head)
	}
	return divergence.Ours, err
}

// places returns the index of each commit.
func (o Outline) places() map[brain.ID]int {
	at := make(map[brain.ID]int, len(o))
	for i := range o {
		at[o[i].Commit] = i
	}
	return at
}

// add keeps the outline's places up.
func (o *Outline) add(commit gitstore.Commit, places map[brain.ID]int) {
	link := Link{Commit: commit.ID, Seconds: commit.Time.Unix(), Replica: history.ParseMessage(commit.Message).Replica}
	for _, parent := range commit.Parents {
		link.Parents = append(link.Parents, places[parent])
	}
	places[commit.ID], *o = len(*o), append(*o, link)
}

// Reached says of each commit whether it is the one at an index, or an ancestor of that.
func (o Outline) Reached(from int) []bool {
	reached := make([]bool, len(o))
	reached[from] = true
	for i, link := range slices.Backward(o) {
		for _, parent := range link.Parents {
			reached[parent] = reached[parent] || reached[i]
		}
	}
	return reached
}

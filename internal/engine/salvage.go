package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/engine/position"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

const (
	// tipsTried bounds the search for a lost branch, since each try reads the whole history.
	tipsTried = 3
	trialRef  = "refs/relic/trial"
)

// salvage fills the holes under the branch from the folder too, which may have the very file that was damaged.
func (r *repair) salvage(ctx context.Context, damaged string) (map[string]brain.ID, error) {
	sound, err := r.History.Salvage(ctx, damaged)
	if err != nil || !sound[gitstore.Branch].IsZero() {
		return sound, err
	}
	files, _, err := r.Scan(position.WholeBrain, nil)
	if errors.Is(err, brain.FolderAway) {
		return sound, nil
	} else if err != nil || len(files) == 0 {
		return sound, err
	}
	tree, err := r.History.EditTree(brain.ID{}, brain.EditsOf(files))
	if err != nil {
		return nil, err
	}
	// No ref will name this commit: it only makes Flush store the files.
	commit, err := r.History.PutCommit(gitstore.Commit{Tree: tree, Author: history.Author, Time: r.Now(), Message: "Keep the folder\n"})
	if err != nil {
		return nil, err
	}
	if err := r.History.Flush(commit); err != nil {
		return nil, err
	}
	return r.History.Salvage(ctx, damaged)
}

// lastOwnCommit stands in for a lost branch: the newest commit made here whose history is whole, or zero.
func (r *repair) lastOwnCommit(ctx context.Context) (brain.ID, error) {
	own, err := r.ownCommits()
	if err != nil {
		return brain.ID{}, err
	}
	for range min(tipsTried, len(own)) {
		tip := newestTip(own)
		if err := r.History.SetRef(trialRef, brain.ID{}, tip); err != nil {
			return brain.ID{}, err
		}
		fault := r.History.Verify(ctx, nil)
		if err := r.History.SetRef(trialRef, tip, brain.ID{}); err != nil {
			return brain.ID{}, err
		}
		if !errors.Is(fault, gitstore.ErrDamaged) {
			return tip, fault
		}
		delete(own, tip)
	}
	return brain.ID{}, nil
}

// ownCommits finds the stored commits that this replica put on its branch, reachable or not.
func (r *repair) ownCommits() (map[brain.ID]gitstore.Commit, error) {
	own := map[brain.ID]gitstore.Commit{}
	for first := range 256 {
		ids, err := r.History.FindCommits(fmt.Sprintf("%02x", first))
		if err != nil {
			return nil, err
		}
		for _, id := range ids {
			commit, err := r.History.ReadCommit(id)
			if err == nil && history.ParseMessage(commit.Message).Replica == r.Store.ID {
				own[id] = gitstore.Commit{Parents: commit.Parents, Time: commit.Time}
			}
		}
	}
	return own, nil
}

// newestTip returns the latest of the commits that are no other's parent.
func newestTip(commits map[brain.ID]gitstore.Commit) brain.ID {
	isParent := map[brain.ID]bool{}
	for _, commit := range commits {
		for _, parent := range commit.Parents {
			isParent[parent] = true
		}
	}
	tips := slices.DeleteFunc(slices.Collect(maps.Keys(commits)), func(id brain.ID) bool { return isParent[id] })
	return slices.MaxFunc(tips, func(a, b brain.ID) int { return commits[a].Time.Compare(commits[b].Time) })
}

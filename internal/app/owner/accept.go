package owner

import (
	"fmt"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// Accept makes the refused writes after all, and keeps what has changed since.
func Accept(view *history.View, rejections []history.Rejection) (amend.Amendment, error) {
	var amendment amend.Amendment
	var paths []string
	accepted := map[string]string{}
	for _, rejection := range rejections {
		if other, found := accepted[rejection.Path]; found && other != rejection.ID {
			return amendment, brain.Refuse(rejection.Path, fmt.Sprintf("%s and %s both change %s", other, rejection.ID, rejection.Path), "accept them one at a time")
		} else if found {
			continue
		}
		writes, err := acceptOne(view, rejection)
		if err != nil {
			return amendment, err
		}
		accepted[rejection.Path], paths = rejection.ID, append(paths, rejection.Path)
		amendment.Writes = append(amendment.Writes, writes...)
	}
	if len(amendment.Writes) == 0 {
		return amendment, Nothing("the brain already has that change.")
	}
	amendment.Subject = "Accept the rejected change to " + plain.Some(paths)
	return amendment, nil
}

func acceptOne(view *history.View, rejection history.Rejection) ([]amend.Write, error) {
	if rejection.Unusable {
		return nil, brain.Refuse(rejection.Path, fmt.Sprintf("%s cannot be accepted, since no brain can hold %s: %s", rejection.ID, rejection.Path, rejection.Reason),
			"put it right where it was made")
	}
	current, err := view.Files().File(rejection.Path)
	if err != nil {
		return nil, err
	}
	write := amend.Write{Path: rejection.Path, Written: rejection.Refused}
	if write.Seen, err = startingPoint(view.Repo, rejection); err != nil {
		return nil, err
	}
	if !write.Written.Exists() && current.Exists() && current != write.Seen {
		return nil, brain.Refuse(rejection.Path, rejection.Path+" has changed since its deletion was rejected", "to remove it as it is now, use relic-sync rm")
	}
	if done, err := isCarriedOut(view.Repo, write, current); err != nil || done {
		return nil, err
	}
	writes := []amend.Write{write}
	// A copy that the guard made of the write is of no more use, unless it has been added to.
	for _, path := range rejection.Copies {
		writes = append(writes, amend.Write{Path: path, Seen: rejection.Refused})
	}
	return slices.DeleteFunc(writes, func(w amend.Write) bool { return w.Seen == w.Written }), nil
}

// startingPoint is the version that the refused write is to replace. That is what the guard left, so that rescued
// lines are not added twice, unless that also has lines from elsewhere, which the writer never saw.
func startingPoint(blobs brain.Blobs, rejection history.Rejection) (brain.File, error) {
	if rejection.Result == rejection.Before {
		return rejection.Result, nil
	}
	versions, err := linesOf(blobs, rejection.Before, rejection.Refused, rejection.Result)
	if err != nil {
		return brain.File{}, err
	}
	known := map[string]bool{"": true}
	for _, line := range slices.Concat(versions[0], versions[1]) {
		known[text.Key(line)] = true
	}
	for _, line := range versions[2] {
		if key := text.Key(line); !known[key] && !markdown.IsHeader(key) && !strings.HasPrefix(key, "#") {
			return rejection.Before, nil
		}
	}
	return rejection.Result, nil
}

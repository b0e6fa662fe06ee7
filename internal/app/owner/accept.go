package owner

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/gset"
	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// Accept makes the refused writes after all, and keeps what has changed since. Those of one file are made in the order of
// their times. The amendment has no Writes if the brain has them already. Each that cannot be made is one of the refusals.
func Accept(view *history.View, rejections []history.Rejection) (amendment amend.Amendment, refusals []error, err error) {
	byPath := map[string][]history.Rejection{}
	for _, r := range slices.SortedStableFunc(slices.Values(rejections), func(a, b history.Rejection) int { return a.Time.Compare(b.Time) }) {
		if r.Unusable {
			refusals = append(refusals, brain.Refuse(r.Path, fmt.Sprintf("%s cannot be accepted, since no brain can hold %s: %s", r.ID, r.Path, r.Reason),
				"put it right where it was made"))
		} else if !slices.ContainsFunc(byPath[r.Path], func(other history.Rejection) bool { return other.ID == r.ID }) {
			byPath[r.Path] = append(byPath[r.Path], r)
		}
	}
	var paths []string
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		before := len(amendment.Writes)
		if err := acceptFile(view, &amendment, byPath[path]); errors.Is(err, brain.BadRequest) {
			refusals = append(refusals, err)
		} else if err != nil {
			return amendment, nil, err
		}
		if len(amendment.Writes) > before {
			paths = append(paths, path)
		}
	}
	amendment.Subject = "Accept the rejected change to " + plain.Some(paths)
	if len(rejections) > 1 {
		amendment.Subject = "Accept the rejected changes to " + plain.Some(paths)
	}
	return amendment, refusals, nil
}

// acceptFile adds the rejections of one file, oldest first, to the amendment.
func acceptFile(view *history.View, amendment *amend.Amendment, rejections []history.Rejection) error {
	writes := make([]amend.Write, len(rejections))
	for i, rejection := range rejections {
		seen, err := startingPoint(view.Repo, rejection)
		if err != nil {
			return err
		}
		writes[i] = amend.Write{Path: rejection.Path, Seen: seen, Written: rejection.Refused}
	}
	write, err := sum(view, amendment, writes)
	if err != nil {
		return err
	}
	current, err := view.Files().File(write.Path)
	if err != nil {
		return err
	}
	if !write.Written.Exists() && current.Exists() && current != write.Seen {
		return brain.Refuse(write.Path, write.Path+" has changed since its deletion was rejected",
			"to remove it as it is now: relic-sync rm "+plain.Quote(write.Path))
	}
	done, err := isCarriedOut(view.Repo, write, current)
	if err != nil {
		return err
	}
	if !done && write.Seen != write.Written {
		amendment.Writes = append(amendment.Writes, write)
	}
	for _, rejection := range rejections {
		if !rejection.Accepted {
			amendment.Accepts = append(amendment.Accepts, rejection.ID)
		}
		// A copy that the guard made of the write is of no more use, unless it has been added to.
		for _, path := range rejection.Copies {
			if !done {
				amendment.Writes = append(amendment.Writes, amend.Write{Path: path, Seen: rejection.Refused})
			}
		}
	}
	return nil
}

// sum makes one write of several to a file. The guard put the file back after each, so one may lack the earlier ones'
// changes, or have them all if its editor stayed open. Of two tries at the same lines, the later one wins.
func sum(view *history.View, amendment *amend.Amendment, writes []amend.Write) (amend.Write, error) {
	last := writes[len(writes)-1]
	if len(writes) == 1 || !last.Written.Exists() || !last.Seen.Exists() {
		return last, nil
	}
	access := brain.Access{Blobs: view.Repo}
	total := last.Seen
	for i, write := range writes {
		if !write.Written.Exists() || isRedone(&access, write, writes[i+1:]) {
			continue
		}
		done, err := isCarriedOut(view.Repo, write, total)
		if err = cmp.Or(access.Err, err); err != nil {
			return last, err
		}
		if total == write.Seen {
			total = write.Written
		} else if !done {
			merged, _ := gset.Rebase(view.Rules.Row(write.Path), write.Path, access.Read(write.Seen.ID), access.Read(total.ID), access.Read(write.Written.ID))
			total = brain.File{ID: access.Put(merged)}
		}
	}
	last.Written = amendment.Content(access.Read(total.ID), last.Written.Executable)
	return last, access.Err
}

// isRedone reports whether a later write takes out all the lines that this one does, as a second try at one correction does.
func isRedone(access *brain.Access, write amend.Write, later []amend.Write) bool {
	removedBy := func(w amend.Write) []markdown.Line {
		return markdown.Missing(markdown.LinesOf(access.Read(w.Written.ID)), markdown.LinesOf(access.Read(w.Seen.ID)))
	}
	removed := removedBy(write)
	return len(removed) > 0 && slices.ContainsFunc(later, func(other amend.Write) bool {
		return other.Written.Exists() && len(markdown.Missing(removedBy(other), removed)) == 0
	})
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

package app

import (
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// Rejection is a write that the guard refused, here or in a remote's commit.
type Rejection = history.Rejection

// Rejections calls each with up to limit of them (0 is all), newest first. An error from each ends it.
func (b Brain) Rejections(limit int, each func(Rejection) error) error {
	return b.read(func(view *history.View) error { return forEach(view.Repo.Rejections(view.Rejections), limit, each) })
}

// OpenRejections is Rejections, less those that the owner has accepted.
func (b Brain) OpenRejections(limit int, each func(Rejection) error) error {
	return b.read(func(view *history.View) error { return forEach(openRejections(view, time.Time{}), limit, each) })
}

func openRejections(view *history.View, after time.Time) iter.Seq2[Rejection, error] {
	return func(yield func(Rejection, error) bool) {
		for rejection, err := range view.Repo.RejectionsAfter(view.Rejections, after) {
			if !rejection.Accepted && !yield(rejection, err) {
				return
			}
		}
	}
}

// RefusedWrite is a rejection with what was written. One that is Unusable has neither Data nor Diff.
type RefusedWrite struct {
	Rejection
	Data []byte
	Diff FileDiff
}

// RefusedWrite finds a rejection by the start of its id.
func (b Brain) RefusedWrite(id string) (RefusedWrite, error) {
	return answer(b, func(view *history.View) (write RefusedWrite, err error) {
		found, err := findRejections(view, []string{id})
		if err != nil {
			return write, err
		}
		if write.Rejection = found[0]; write.Unusable {
			return write, nil
		}
		name := plain.Line(write.Path)
		write.Data, err = view.Repo.ReadBlob(write.Refused.ID)
		if err == nil {
			write.Diff, err = diffOf(view, brain.Change{Old: write.Before, New: write.Refused}, name+"\tbefore", name+"\trefused")
		}
		return write, err
	})
}

// findRejections returns the rejection whose id starts with each of the prefixes.
func findRejections(view *history.View, prefixes []string) ([]Rejection, error) {
	matches, longest := map[string][]Rejection{}, 0
	for _, prefix := range prefixes {
		matches[strings.ToLower(prefix)], longest = nil, max(longest, len(prefix))
	}
	for rejection, err := range view.Repo.Rejections(view.Rejections) {
		if err != nil {
			return nil, err
		}
		for length := 1; length <= min(longest, len(rejection.ID)); length++ {
			if others, asked := matches[rejection.ID[:length]]; asked {
				matches[rejection.ID[:length]] = append(others, rejection)
			}
		}
	}
	var found []Rejection
	for _, prefix := range prefixes {
		match := matches[strings.ToLower(prefix)]
		if len(match) == 0 {
			return nil, brain.Refuse("", fmt.Sprintf("there is no rejection %q on this laptop", prefix), "find the id with: relic-sync rejected")
		}
		if len(match) > 1 {
			return nil, brain.Refuse("", fmt.Sprintf("%s is ambiguous: %d rejections start with it, such as %s and %s",
				prefix, len(match), match[0].ID, match[1].ID), "type more of the id")
		}
		found = append(found, match[0])
	}
	return found, nil
}

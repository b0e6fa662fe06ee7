package owner

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"time"

	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// Remove removes the files at or below the paths.
func Remove(view *history.View, paths []string) (amend.Amendment, error) {
	if slices.Contains(paths, "") {
		return amend.Amendment{}, brain.Refuse("", "that is the whole brain", "name the files or folders to remove")
	}
	files, err := filesAt(view.Files(), paths)
	if err == nil && len(files) == 0 {
		err = Nothing(plain.Some(paths) + " has been removed already.")
	}
	amendment := removal("Remove "+plain.Some(paths), files)
	amendment.RemovesLocal = true
	return amendment, err
}

func removal(subject string, files brain.Edits) amend.Amendment {
	amendment := amend.Amendment{Subject: subject}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		amendment.Writes = append(amendment.Writes, amend.Write{Path: path, Seen: files[path]})
	}
	return amendment
}

// Prune removes the logs whose names have a date before the cutoff's day. It also counts those with no date.
func Prune(view *history.View, cutoff time.Time) (amendment amend.Amendment, undated int, err error) {
	day, old := cutoff.Format(time.DateOnly), brain.Edits{}
	err = view.Files().Walk("", func(name string, file brain.File) error {
		if name == brain.RulesPath || !view.Rules.Row(name).Rule.IsLog() {
			return nil
		}
		if date, found := dateIn(path.Base(name)); !found {
			undated++
		} else if date < day {
			old[name] = file
		}
		return nil
	})
	if err == nil && len(old) == 0 {
		err = Nothing("no session is dated before " + day + ".")
	}
	return removal(fmt.Sprintf("Prune %s from before %s", plain.Count(len(old), "session", "sessions"), day), old), undated, err
}

// datePattern takes 20260415 only as a word or before a T, so that the digits of an id are not read as a date.
var datePattern = regexp.MustCompile(`(?:^|\D)(\d{4})[-_.年](\d\d?)[-_.月](\d\d?)(?:\D|$)|(?:^|[\W_])(20\d\d)(\d\d)(\d\d)(?:[\W_T]|$)`)

// dateIn returns the latest date in text, as 2026-04-15.
func dateIn(text string) (date string, found bool) {
	for match := datePattern.FindStringSubmatchIndex(text); match != nil; match = datePattern.FindStringSubmatchIndex(text) {
		written := datePattern.ExpandString(nil, "$1$4-$2$5-$3$6", text, match)
		if day, err := time.Parse("2006-1-2", string(written)); err == nil {
			date = max(date, day.Format(time.DateOnly))
		}
		text = text[max(match[7], match[13]):]
	}
	return date, date != ""
}

package diary

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

const (
	// shownLines is how many lines of each sort a revision gets, and shownWidth how long each may be.
	shownLines = 10
	shownWidth = 200
)

// Details returns the lines under a revision's summary: the memories learned (+) and dropped (-), then its other files.
func Details(view *history.View, revision Revision) ([]string, error) {
	if len(revision.Parents) == 0 {
		return nil, nil
	}
	var details, files []string
	for _, change := range revision.Changes {
		shown := len(details)
		if rule := view.Rules.Row(change.Path).Rule; (rule == profile.Ledger || rule == profile.Curated) && len(details) < shownLines {
			memories, err := memoryLines(view, change)
			if err != nil {
				return nil, err
			}
			details = append(details, memories...)
		}
		if len(details) == shown && !strings.Contains(revision.Summary, Name(change.Path)) {
			files = append(files, fileLine(revision, change))
		}
	}
	return append(details, abridge(files, "  and %d more")...), nil
}

func fileLine(revision Revision, change brain.Change) string {
	name := Name(change.Path)
	if i := slices.IndexFunc(revision.Message.Details, func(line string) bool { return strings.HasPrefix(line, name+": ") }); i >= 0 {
		return "  " + plain.Line(revision.Message.Details[i])
	}
	switch {
	case !change.Old.Exists():
		return "  " + name + ": new"
	case !change.New.Exists():
		return "  " + name + ": removed"
	}
	return "  " + name + ": edited"
}

func memoryLines(view *history.View, change brain.Change) ([]string, error) {
	old, oldErr := view.Repo.ReadText(change.Old)
	next, err := view.Repo.ReadText(change.New)
	if err = cmp.Or(oldErr, err); err != nil {
		return nil, err
	}
	learned, dropped := entryLines("+ ", markdown.AddedEntries(old, next)), entryLines("- ", markdown.AddedEntries(next, old))
	if len(learned)+len(dropped) == 0 {
		learned = proseLines(old, next)
	}
	return append(abridge(learned, "+ and %d more"), abridge(dropped, "- and %d more")...), nil
}

func entryLines(mark string, entries []markdown.Entry) []string {
	lines := make([]string, len(entries))
	for i, entry := range entries[:min(len(entries), shownLines)] {
		lines[i] = mark + plain.Cut(plain.Line(entry.Text), shownWidth)
		if entry.Host != "" {
			lines[i] += " [" + plain.Line(entry.Host) + "]"
		}
	}
	return lines
}

// proseLines returns the added lines of a memory that is kept in paragraphs.
func proseLines(old, next []byte) []string {
	var lines []string
	for line := range Diff(old, next) {
		if text, added := strings.CutPrefix(line, "+"); added && strings.TrimSpace(text) != "" && !markdown.IsHeader(text) {
			lines = append(lines, "+ "+plain.Cut(text, shownWidth))
		}
	}
	return lines
}

func abridge(lines []string, rest string) []string {
	if len(lines) <= shownLines {
		return lines
	}
	return append(lines[:shownLines], fmt.Sprintf(rest, len(lines)-shownLines))
}

package diary

import (
	"fmt"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
)

const (
	// shownLines is how many lines of each sort a revision gets, and shownWidth how long each may be.
	shownLines = 10
	shownWidth = 200
)

// Details returns the lines under a revision's summary: the memories learned (+) and dropped (-), then its other files.
func Details(revision Revision) []string {
	if len(revision.Parents) == 0 {
		return nil
	}
	told := map[string]bool{}
	factLines := func(mark string, facts []Fact) (lines []string) {
		for _, fact := range facts {
			fact.Text, told[fact.Path] = plain.Cut(fact.Text, shownWidth), true
			lines = append(lines, mark+fact.String())
		}
		return abridge(lines, mark+"and %d more")
	}
	details := append(factLines("+ ", revision.Learned), factLines("- ", revision.Dropped)...)
	var files []string
	for _, change := range revision.Changes {
		if !told[change.Path] && !strings.Contains(revision.Summary, Name(change.Path)) {
			files = append(files, fileLine(revision, change))
		}
	}
	return append(details, abridge(files, "  and %d more")...)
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

func abridge(lines []string, rest string) []string {
	if len(lines) <= shownLines {
		return lines
	}
	return append(lines[:shownLines], fmt.Sprintf(rest, len(lines)-shownLines))
}

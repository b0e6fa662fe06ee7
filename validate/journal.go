package validate

import (
	"fmt"

	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// checkJournal tells an edit of a day's note from another text written over it.
func (j *judge) checkJournal(w write) ruling {
	if text.Continues(w.old, w.next) {
		return ruling{onlyAdds: true}
	}
	old, next := markdown.Parse(markdown.Respell(w.old, w.next)), markdown.Parse(w.next)
	lines := markdown.Survive(withoutLayout(old.Lines), withoutLayout(next.Lines))
	staying := lines.Kept
	// Two notes of one kind can be alike line for line. Only their titles show that they are about different things.
	if !isRetitled(old, next) {
		staying += lines.Reworded
	}
	if isMost(lines.Total-staying, lines.Total) {
		return ruling{reason: fmt.Sprintf("it was overwritten: %d of its %s would stay", staying, plain.Count(lines.Total, "line", "lines"))}
	}
	return ruling{onlyAdds: onlyAdds(w.old, w.next)}
}

// isRetitled reports whether old has headings, and next has only others.
func isRetitled(old, next *markdown.Document) bool {
	isBody := func(line markdown.Line) bool { return !line.IsHeading() }
	titles := markdown.Survive(markdown.Without(old.Lines, isBody), markdown.Without(next.Lines, isBody))
	return titles.Total > 0 && titles.Kept == 0 && titles.Added > 0
}

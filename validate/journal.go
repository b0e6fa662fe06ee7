package validate

import (
	"bytes"
	"fmt"

	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// checkJournal tells an edit of a day's note from another text written over it.
func (j *judge) checkJournal(w write) ruling {
	if bytes.HasPrefix(w.next, w.old) {
		return ruling{onlyAdds: true}
	}
	old, next := j.parse(w.old), j.parse(w.next)
	lines := markdown.Survive(withoutLayout(old.Lines), withoutLayout(next.Lines))
	staying := lines.Kept
	// Two notes of one kind can be alike line for line. Only their titles show that they are about different things.
	if !isRetitled(old, next) {
		staying += lines.Reworded
	}
	switch {
	case isMost(lines.Total-staying, lines.Total):
		return ruling{reason: fmt.Sprintf("it was overwritten: %d of its %s would stay", staying, plain.Count(lines.Total, "line", "lines"))}
	case lines.Lost() > 0 && lines.Reworded == 0 && lines.Added > 0 && j.extendsEarlierVersion(w):
		return ruling{reason: "it was written from an out-of-date copy"}
	}
	return ruling{onlyAdds: onlyAdds(w.old, w.next)}
}

// isRetitled reports whether old has headings, and next has only others.
func isRetitled(old, next *markdown.Document) bool {
	isBody := func(line markdown.Line) bool { return !line.IsHeading() }
	titles := markdown.Survive(markdown.Without(old.Lines, isBody), markdown.Without(next.Lines, isBody))
	return titles.Total > 0 && titles.Kept == 0 && titles.Added > 0
}

// extendsEarlierVersion reports whether the write starts with a version that the file has grown from since.
func (j *judge) extendsEarlierVersion(w write) bool {
	for id := range j.versions(w.Path, recentVersions+1) {
		if data := j.Read(id); !text.IsBlank(data) && bytes.HasPrefix(w.old, data) && bytes.HasPrefix(w.next, data) {
			return true
		}
	}
	return false
}

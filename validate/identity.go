package validate

import (
	"fmt"
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

const (
	// shortestIdentity is the fewest lines from which an identity file may not lose over half.
	shortestIdentity = 8
	// shortestCurated is the fewest bytes from which a curated file may not lose over half.
	shortestCurated = 500
	// firstRunVersions is how many versions an identity file may get in a first run.
	firstRunVersions = 20
)

func (j *judge) checkIdentity(w write) ruling {
	old, next, template := markdown.Parse(markdown.Respell(w.old, w.next)), markdown.Parse(w.next), j.template(w.Path, w.old)
	if old.Unfilled(template, w.row.Rule) {
		return ruling{onlyAdds: onlyAdds(w.old, w.next)}
	}
	guarded := guardedLines(old, template, w.row.Rule)
	lost := markdown.Missing(next.Lines, guarded)
	if len(lost) > 0 && isTemplate(next, template, w.row.Rule) {
		return ruling{reason: "the template was copied over it"}
	}
	for _, core := range old.CoreFields(w.row.Core, template) {
		if missing := next.Missing(core, template); len(missing) > 0 {
			return ruling{
				reason: fmt.Sprintf("the %s was changed or removed", core.Field),
				line:   missing[0],
				advice: fmt.Sprintf("Keep the %s as it is and make your other edits again. If it should change, tell the owner.", core.Field),
			}
		}
	}
	dropsMost := len(guarded) >= shortestIdentity && isMost(len(lost), len(guarded))
	if dropsMost && !j.isBeingSetUp(w) && isMost(len(j.notIn(j.recentArchive(), lost)), len(guarded)) {
		return ruling{
			reason: fmt.Sprintf("it drops %d of the file's %d lines", len(lost), len(guarded)),
			advice: "Edit only the lines that are out of date, or first copy the file to a new one under " + brain.ArchiveDir + "/.",
		}
	}
	return ruling{onlyAdds: onlyAdds(w.old, w.next)}
}

// isBeingSetUp reports whether an identity file may still hold the form that its host began it with.
// It may while the agent has no name. A first run writes the name before the other files, so while its script is
// there and the brain began with no name, each file may still be replaced once.
func (j *judge) isBeingSetUp(w write) bool {
	if !j.rules.Curates() {
		return false
	}
	if !markdown.HasName(j.rules, j.readBefore) {
		return true
	}
	if script := profile.FirstRun(j.rules); script == "" || !j.fileBefore(script).Exists() || len(slices.Collect(j.versions(w.Path, 2))) > 1 {
		return false
	}
	return !markdown.HasName(j.rules, func(path string) []byte {
		versions := append([]brain.ID{{}}, slices.Collect(j.versions(path, firstRunVersions))...)
		return j.Read(versions[len(versions)-1])
	})
}

// checkCurated measures decoded text, since UTF-16 saved as UTF-8 halves without losing a word.
func checkCurated(w write) ruling {
	old, next := text.Of(w.old), text.Of(w.next)
	if len(old) >= shortestCurated && isMost(len(old)-len(next), len(old)) {
		return ruling{reason: fmt.Sprintf("it shrinks the file to under half, from %d bytes to %d", len(old), len(next))}
	}
	return ruling{onlyAdds: onlyAdds(w.old, w.next)}
}

func checkSealed(w write) ruling {
	if text.IsBlank(w.old) || textID(w.old) == textID(w.next) {
		return ruling{}
	}
	return ruling{reason: "the file is written once, and it was changed"}
}

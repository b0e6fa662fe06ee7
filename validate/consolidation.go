package validate

import (
	"maps"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// recentArchive lists what was archived in this change or in the day before it.
func (j *judge) recentArchive() []namedFile {
	if j.archive != nil {
		return j.archive
	}
	recent, err := j.past.RecentArchives()
	j.Note(err, "the history of "+brain.ArchiveDir)
	files := brain.Edits{}
	for _, path := range recent {
		files[path] = j.fileBefore(path)
	}
	for _, c := range j.changes {
		if c.verdict.Result.ID != c.Old.ID {
			files[c.Path] = c.verdict.Result
		}
	}
	maps.Copy(files, j.copies)
	j.archive = []namedFile{}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if brain.Within(path, brain.ArchiveDir) && files[path].Exists() {
			j.archive = append(j.archive, namedFile{path, files[path]})
		}
	}
	return j.archive
}

// notIn returns the lines that are in none of the files, however those are formatted. It stops reading once all are found.
func (j *judge) notIn(files []namedFile, lines []markdown.Line) []markdown.Line {
	like, gists := []byte(strings.Join(markdown.Keys(lines), "\n")), make([]string, 0, len(lines))
	for key := range text.Keys(like) {
		gists = append(gists, markdown.Gist(key))
	}
	wanted := text.TallyOf(gists)
	wanted.Drop("")
	for i := 0; i < len(files) && slices.ContainsFunc(gists, wanted.Has); i++ {
		for key := range text.Keys(markdown.Respell(j.Read(files[i].file.ID), like)) {
			wanted.Drop(markdown.Gist(key))
		}
	}
	return markdown.Without(lines, func(line markdown.Line) bool { return !wanted.Has(markdown.Gist(line.Key)) })
}

// archivesOf names the recent archive file that holds all the lines, or else those that they are spread over.
func (j *judge) archivesOf(lines []markdown.Line) (paths []string) {
	for _, archive := range j.recentArchive() {
		switch missing := j.notIn([]namedFile{archive}, lines); {
		case len(missing) == 0:
			return []string{archive.path}
		case len(missing) < len(lines):
			paths = append(paths, archive.path)
		}
	}
	return paths
}

func isLayout(line markdown.Line) bool {
	return line.Kind == markdown.Heading || line.Kind == markdown.Break
}

func withoutLayout(lines []markdown.Line) []markdown.Line { return markdown.Without(lines, isLayout) }

// isMemory is true for the lines of an entry.
func isMemory(line markdown.Line) bool {
	return line.Entry || line.Kind == markdown.Item && !line.InRegistry
}

// keepsAMemory reports whether next has an entry or, in a ledger of paragraphs that had none, any text under its headings.
func keepsAMemory(hadEntries bool, next *markdown.Document, template markdown.Template) bool {
	for i, line := range next.Lines {
		counts := hadEntries && isMemory(line) || !hadEntries && !line.InRegistry
		if counts && !isLayout(line) && isGuarded(next, i, template, profile.Ledger) {
			return true
		}
	}
	return false
}

func (j *judge) checkConsolidation(old, next *markdown.Document, template markdown.Template, lost []markdown.Line) ruling {
	firstLost, hadEntries := lost[0].Key, old.EntryCount() > 0
	content := slices.DeleteFunc(lost, isLayout)
	if len(content) == 0 {
		return ruling{reason: "a heading or divider was changed or removed", line: firstLost}
	}
	held := markdown.TallyOf(next.Lines)
	if !slices.ContainsFunc(old.Lines, func(line markdown.Line) bool { return line.Key != "" && held.Has(line.Key) }) {
		return ruling{reason: "it was overwritten: none of the old lines is left"}
	}
	if missing := j.notIn(j.recentArchive(), content); len(missing) > 0 {
		return ruling{reason: "it changes or removes " + plain.Count(len(missing), "old line", "old lines"), line: missing[0].Key}
	}
	if !keepsAMemory(hadEntries, next, template) {
		return ruling{
			reason: "it was wiped: no entry is left",
			advice: "A consolidation keeps the entries that still matter, or a summary of them. Write the file again with at least one.",
		}
	}
	return ruling{archived: len(content), archives: strings.Join(j.archivesOf(content), ", ")}
}

// withArchived returns the write with the lines of held that it has moved to the archive, since its writer saw those too.
func (j *judge) withArchived(w write, held []byte) []byte {
	if !w.mayRelyOnArchive() || len(j.recentArchive()) == 0 {
		return w.next
	}
	old, next := markdown.LinesOf(markdown.Respell(held, w.next)), markdown.LinesOf(w.next)
	lost := markdown.Missing(next, old)
	left := j.notIn(j.recentArchive(), lost)
	if len(left) == len(lost) {
		return w.next
	}
	unsaved := markdown.TallyOf(left)
	var both []markdown.Line
	at := 0
	for _, hunk := range text.Diff(markdown.Keys(old), markdown.Keys(next)) {
		archived := markdown.Without(old[hunk.OldStart:hunk.OldEnd], func(line markdown.Line) bool { return unsaved.Has(line.Key) })
		both, at = append(append(both, next[at:hunk.NewStart]...), archived...), hunk.NewStart
	}
	return []byte(strings.Join(markdown.Keys(append(both, next[at:]...)), "\n") + "\n")
}

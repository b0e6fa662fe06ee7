package validate

import (
	"bytes"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

const (
	// shortestDocument is the fewest non-blank lines that make an overwrite a document of its own.
	shortestDocument = 3
	// fewestSharedLines is how many of a log's later lines show that a writer had read them.
	fewestSharedLines = 3
	// sharedPerChanged is how many times an edit's unchanged lines must outnumber its changed ones.
	sharedPerChanged = 2
)

func checkLog(w write) ruling {
	extends := bytes.HasPrefix(w.next, w.old)
	switch {
	case w.row.Distinct && (extends || keepsJSONLines(w.old, w.next)):
		found := checkJSONLines(w.old, w.next)
		found.onlyAdds = extends
		return found
	case extends:
		return ruling{onlyAdds: true}
	case bytes.HasPrefix(w.old, w.next):
		return ruling{reason: "the end of the file was cut off"}
	}
	return ruling{reason: "it changes what was already written"}
}

func (j *judge) rescueLog(w write) {
	if text.IsBlank(w.next) {
		return
	}
	isLineText := !text.IsBinary(w.old) && !text.IsBinary(w.next) && !brain.IsJSON(w.Path)
	if w.row.Rule.IsLog() && isLineText && j.rescueStaleLog(w) || !w.Old.Exists() {
		return
	}
	// However short, what is written over a day's note is a note too.
	isNote := w.row.Rule == profile.Journal && len(markdown.Missing(linesOf(w.old), linesOf(w.next))) > 0
	if !j.extendKeptCopy(w) && (isNote || isOtherDocument(w.old, w.next) || j.copiesLedger(w)) {
		j.keepBeside(w)
	}
}

func (j *judge) keepBeside(w write) {
	name := j.freeName(brain.KeptCopy, w.Path, w.New.ID)
	j.addCopy(w.change, name, w.New)
	w.verdict.Note = "what was written is kept as " + name
}

// archiveBeside accepts a copy of the ledger that is written over an archive file, and gives it another name.
// The protocol has one name for each month's archive, so a second consolidation does this.
func (j *judge) archiveBeside(w write) bool {
	if text.IsBlank(w.next) || !j.copiesLedger(w) {
		return false
	}
	w.verdict.Result = w.Old
	if !j.extendKeptCopy(w) {
		j.keepBeside(w)
	}
	w.verdict.Note = "it holds an earlier consolidation, so " + w.verdict.Note
	return true
}

func (j *judge) copiesLedger(w write) bool { return j.isLedgerVersion(w.next) || j.containsLedger(w) }

// rescueStaleLog appends what the write added to a recent version, if it extends one.
func (j *judge) rescueStaleLog(w write) bool {
	old, next := linesOf(w.old), linesOf(w.next)
	extra, since, isStale := next, old, text.IsBlank(w.old)
	for id := range j.versions(w.Path, recentVersions+1) {
		if isStale {
			break
		}
		data := j.Read(id)
		seen := linesOf(data)
		if extra, isStale = cutPrefixLines(next, seen); isStale {
			since, isStale = addedLines(seen, old), !text.IsBlank(data)
		}
	}
	if !isStale {
		return false
	}
	if isEditOf(since, extra) {
		return false
	}
	extra = withoutKnownStart(extra, since)
	if w.row.Distinct {
		extra = markdown.Without(extra, func(line markdown.Line) bool { return brokenJSON(line.Key) != nil })
	}
	added := markdown.CountText(extra)
	return added == 0 || j.rescueAs(w, appendLines(w.old, extra), plain.Count(added, "new line", "new lines")+" appended")
}

// cutPrefixLines returns what follows prefix in lines, line endings and its closing blank lines aside.
// A half-written line that was finished is part of it.
func cutPrefixLines(lines, prefix []markdown.Line) (rest []markdown.Line, found bool) {
	for i, want := range prefix {
		if i == len(lines) || lines[i].Key != want.Key {
			if i > 0 && markdown.CountText(prefix[i:]) == 0 {
				return lines[i:], true
			}
			if i == len(lines) {
				return nil, false
			}
			return lines[i:], !text.HasEnding(want.Raw) && i > 0 && strings.HasPrefix(lines[i].Key, want.Key)
		}
	}
	return lines[len(prefix):], true
}

func addedLines(seen, current []markdown.Line) []markdown.Line {
	var added []markdown.Line
	for _, hunk := range text.Diff(markdown.Keys(seen), markdown.Keys(current)) {
		added = append(added, current[hunk.NewStart:hunk.NewEnd]...)
	}
	return added
}

// withoutKnownStart drops the first lines of extra that since has in order, with others between them or not.
// If the log has gained "a x b" since, and the write adds "a b c", only "c" is left.
func withoutKnownStart(extra, since []markdown.Line) []markdown.Line {
	rest := extra
	for run, at := 0, 0; run < len(extra); run++ {
		if extra[run].Key == "" {
			if at < len(since) && since[at].Key == "" && len(rest) < len(extra) {
				at++
				rest = extra[run+1:]
			}
			continue
		}
		found := slices.IndexFunc(since[at:], func(line markdown.Line) bool { return line.Key == extra[run].Key })
		if found < 0 {
			break
		}
		at += found + 1
		rest = extra[run+1:]
	}
	return rest
}

// isEditOf reports whether extra, which the write adds to an earlier version, is an edit of since, which the log has
// gained after that version. Its writer was then not stale. In doubt it is false, as two agents' turns can look alike.
func isEditOf(since, extra []markdown.Line) bool {
	written := markdown.Without(extra, func(line markdown.Line) bool { return line.Key == "" || isConflictLine(line.Key) })
	added := markdown.Missing(since, written)
	if len(added) == 0 {
		return len(written) > 0
	}
	shared := len(written) - len(added)
	return shared >= fewestSharedLines && shared > sharedPerChanged*len(added) && replacesInPlace(since, extra)
}

// replacesInPlace reports whether extra is since with lines changed, and no passage inserted or left out.
// A writer that keeps its own buffer has its own turns, but lacks the other's.
func replacesInPlace(since, extra []markdown.Line) bool {
	return !slices.ContainsFunc(text.Diff(markdown.Keys(since), markdown.Keys(extra)), func(hunk text.Hunk) bool {
		return markdown.CountText(extra[hunk.NewStart:hunk.NewEnd]) != markdown.CountText(since[hunk.OldStart:hunk.OldEnd])
	})
}

// appendLines extends data, in its own encoding and line ending.
func appendLines(data []byte, lines []markdown.Line) []byte {
	content, encoding := text.Decode(data)
	newline := "\n"
	if strings.HasSuffix(content[:strings.LastIndexByte(content, '\n')+1], "\r\n") {
		newline = "\r\n"
	}
	var joined strings.Builder
	joined.WriteString(content)
	if text.Unfinished(content) != "" {
		joined.WriteString(newline)
	}
	for _, line := range lines {
		joined.WriteString(text.WithEnding(line.Raw, newline))
	}
	return encoding.Encode(joined.String())
}

func isOtherDocument(old, next []byte) bool {
	if text.IsBinary(next) {
		return !bytes.HasPrefix(old, next)
	}
	had, lines := text.KeySet(old), linesOf(next)
	unknown := markdown.Count(lines, func(line markdown.Line) bool { return !line.IsBlank() && !had[line.Key] })
	return markdown.CountText(lines) >= shortestDocument && isMost(unknown, markdown.CountText(lines))
}

func (j *judge) isLedgerVersion(data []byte) bool {
	if j.ledgerTexts == nil {
		j.ledgerTexts = map[brain.ID]bool{}
		for _, ledger := range j.rules.Paths(profile.Ledger) {
			for id := range j.versions(ledger, recentVersions+1) {
				j.ledgerTexts[textID(j.Read(id))] = true
			}
		}
	}
	return j.ledgerTexts[textID(data)]
}

// containsLedger reports whether the write is a copy of a ledger with a title or remark added, and has lines of it
// that the file lacks.
func (j *judge) containsLedger(w write) bool {
	return slices.ContainsFunc(j.rules.Paths(profile.Ledger), func(ledger string) bool {
		lines := guardedLines(markdown.Parse(j.readBefore(ledger)), nil)
		return len(markdown.Missing(linesOf(w.next), lines)) == 0 && len(markdown.Missing(linesOf(w.old), lines)) > 0
	})
}

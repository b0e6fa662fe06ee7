package validate

import (
	"bytes"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/origin"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// shortestDocument is the fewest non-blank lines that make an overwrite a document of its own.
const shortestDocument = 3

func checkLog(w write) ruling {
	extends := text.Continues(w.old, w.next)
	switch {
	case w.row.Distinct && (extends || keepsJSONLines(w.old, w.next)):
		found := checkJSONLines(w.old, w.next)
		found.onlyAdds = extends
		return found
	case extends:
		return ruling{onlyAdds: true}
	case text.Continues(w.next, w.old):
		return ruling{reason: "the end of the file was cut off"}
	}
	return ruling{reason: "it changes what was already written"}
}

// hasLines reports whether the write is to a log to which another writer's lines can be appended.
func hasLines(w write) bool {
	return w.row.Rule.IsLog() && !text.IsBinary(w.old) && !text.IsBinary(w.next) && !brain.IsJSON(w.Path)
}

func (j *judge) rescueLog(w write, seen []byte) {
	if text.IsBlank(w.next) {
		return
	}
	saw := markdown.LinesOf(seen)
	extra, extends := cutPrefixLines(markdown.LinesOf(w.next), saw)
	if hasLines(w) && extends && !slices.ContainsFunc(extra, isConflictMarker) &&
		j.rescueAs(w, appendUnknown(w, saw, extra), "its new lines were appended") || !w.Old.Exists() {
		return
	}
	// However short, what is written over a day's note is a note too.
	isNote := w.row.Rule == profile.Journal && len(markdown.Missing(markdown.LinesOf(w.old), markdown.LinesOf(w.next))) > 0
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

// appendUnknown appends the lines that a write added to seen, less those that the log has gained since.
func appendUnknown(w write, seen, extra []markdown.Line) []byte {
	since := addedLines(seen, markdown.LinesOf(w.old))
	saw, gained := tallyOf(seen), tallyOf(since)
	// A write that rewords a later line may be an edit, and then its other later lines are no equal turns.
	lacking, own := markdown.Missing(extra, since), markdown.Missing(since, extra)
	alike := markdown.NewRewordings(markdown.Keys(lacking))
	mayBeEdit := len(own) == len(lacking) && slices.ContainsFunc(own, func(line markdown.Line) bool { return alike.Has(line.Key) })
	extra = markdown.Without(withoutKnownStart(extra, since), func(line markdown.Line) bool {
		isCopied := mayBeEdit && gained[line.Key] > 0 && saw[line.Key] == 0 && origin.IsTelling(line.Key)
		return isCopied || w.row.Distinct && brokenJSON(line.Key) != nil
	})
	if markdown.CountText(extra) == 0 {
		return w.old
	}
	// A writer that saves its buffer word by word goes on with the line that its last save left open.
	content, encoding := text.Decode(w.old)
	if half := text.Unfinished(content); half != "" && len(seen) > 0 && seen[len(seen)-1].Raw == half && strings.HasPrefix(extra[0].Raw, half) {
		return appendLines(encoding.Encode(strings.TrimSuffix(content, half)), extra)
	}
	return appendLines(w.old, extra)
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

// appendLines extends data, in its own encoding and line ending. A last line that is still being written stays open.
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
		if text.HasEnding(line.Raw) {
			line.Raw = text.WithEnding(line.Raw, newline)
		}
		joined.WriteString(line.Raw)
	}
	return encoding.Encode(joined.String())
}

func isOtherDocument(old, next []byte) bool {
	if text.IsBinary(next) {
		return !bytes.HasPrefix(old, next)
	}
	had, lines := text.KeySet(old), markdown.LinesOf(next)
	unknown := markdown.Count(lines, func(line markdown.Line) bool { return !line.IsBlank() && !had[line.Key] })
	return markdown.CountText(lines) >= shortestDocument && isMost(unknown, markdown.CountText(lines))
}

func (j *judge) isLedgerVersion(data []byte) bool {
	return slices.ContainsFunc(j.rules.Paths(profile.Ledger), func(ledger string) bool {
		current := j.readBefore(ledger)
		seen, _ := origin.Write{Held: current, Written: data}.Find(j.earlier(ledger, true), j.readEarlier)
		return seen.Unchanged || textID(current) == textID(data)
	})
}

// containsLedger reports whether the write is a copy of a ledger with a title or remark added, and has lines of it
// that the file lacks.
func (j *judge) containsLedger(w write) bool {
	return slices.ContainsFunc(j.rules.Paths(profile.Ledger), func(ledger string) bool {
		lines := guardedLines(markdown.Parse(j.readBefore(ledger)), nil, profile.Ledger)
		return len(markdown.Missing(markdown.LinesOf(w.next), lines)) == 0 && len(markdown.Missing(markdown.LinesOf(w.old), lines)) > 0
	})
}

package validate

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/hermes"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// mustBeReadable leaves out a file's first text, which may be a move or a copy, and is taken in whatever encoding it has.
func (w write) mustBeReadable() bool {
	return len(w.old) > 0 && w.row.Rule != profile.Free && brain.IsMarkdown(w.Path)
}

// refuseGarbled rejects a write that brings a kind of garbage that the file does not have, and keeps the clean lines
// that it adds. Only those reach the search for a stale version, a rescue or a copy.
func (j *judge) refuseGarbled(w write) bool {
	if !w.mustBeReadable() {
		return false
	}
	brought := garbageSince(w.old, text.WholeCharacters(w.next))
	if brought == 0 && !text.IsUTF16(w.next) {
		return false
	}
	held := w.old
	if folder, _ := j.folder(w.Change); folder.Held.ID != w.Old.ID && folder.Held.Exists() {
		held = j.Read(folder.Held.ID)
	}
	narrow := narrowAppend(w.next, held, w.old)
	if narrow != nil {
		brought = text.Narrow
	}
	if brought == 0 {
		return false
	}
	if brought &^= toleratedIn(w.old); brought == 0 {
		return false
	}
	if narrow != nil {
		w.reject(explainGarbage(brought))
		j.listNotKept(w.with(legible(narrow)), w.old)
		return true
	}
	kept := j.keepCleanLines(w, held, brought)
	lost := markdown.Missing(readLines(held).Lines, readLines(w.next).Lines)
	if !kept.Rejected && !slices.ContainsFunc(lost, has(brought)) {
		return true // The garbage is that of a write that was put back, whose writer has only gone on.
	}
	if len(kept.Copies) > 0 {
		lost = slices.DeleteFunc(lost, func(line markdown.Line) bool { return !has(brought)(line) })
	}
	w.reject(explainGarbage(brought))
	w.verdict.Result.ID = kept.Result.ID
	j.listNotKept(w.with(legible((&markdown.Document{Lines: lost}).Bytes())), w.old)
	if w.verdict.Copies, w.verdict.Note = kept.Copies, kept.Note; kept.Result.ID != w.Old.ID && !kept.Rejected {
		w.verdict.Note = "its readable new lines were added"
	}
	return true
}

// garbageSince may pass over the lines that next starts and ends with as old does, since old's garbage is tolerated.
func garbageSince(old, next []byte) text.Garbage {
	if text.IsUTF16(old) || text.IsUTF16(next) {
		return garbageOf(next)
	}
	return text.GarbageIn(text.ChangedLines(old, next))
}

// explainGarbage gives the likely cause, and the cure.
func explainGarbage(found text.Garbage) (reason, advice string) {
	switch {
	case found&text.Narrow != 0:
		return "it appends UTF-8 to a UTF-16 file, such as PowerShell 5's > makes, and would be unreadable there",
			"Save the whole file as UTF-8, then append the text again."
	case found&text.NUL != 0:
		return "it brings NUL bytes, most likely UTF-16 from PowerShell 5's >> or >",
			"Write the text again as UTF-8. In PowerShell, use Add-Content -Encoding UTF8."
	case found&text.Invalid != 0:
		return "it brings bytes that are not UTF-8, most likely from an editor or script that saved in another encoding",
			"Set the editor or script to UTF-8, read the file again, and write the text again."
	}
	return "it brings U+FFFD, the mark of a character that an editor, script or tool read in the wrong encoding",
		"Read the file again as UTF-8, and write the text with its real characters. In a quotation, put ? for the mark."
}

// keepCleanLines judges the write without its garbage. A refused write takes nothing away, since a line that it lacks
// may be one that it garbled.
func (j *judge) keepCleanLines(w write, held []byte, garbage text.Garbage) Verdict {
	seen := withoutGarbage(w.old, held, garbage)
	if hermes.IsStore(w.row.Store, w.old, legible(w.next)) {
		w.next = withoutGarbledEntries(w.next, garbage)
	} else {
		w.next = withoutGarbage(seen, w.next, garbage)
	}
	if len(markdown.Missing(markdown.LinesOf(seen), markdown.LinesOf(w.next))) > 0 {
		w.New.ID = j.Put(w.next)
		w.verdict.Result = w.New
		if bytes.Equal(held, w.old) || !j.carryOver(w, seen, sight{}) {
			j.judgeText(w)
		}
		if w.row.Rule == profile.Ledger && !w.verdict.Consolidated || onlyAdds(w.old, j.Read(w.verdict.Result.ID)) {
			return *w.verdict
		}
	}
	for name := range w.verdict.Copies {
		delete(j.copies, name)
	}
	return Verdict{Rejected: true, Result: w.Old}
}

// withoutGarbage drops the lines of next that have this garbage. One that was made of a line of old gives way to that.
func withoutGarbage(old, next []byte, garbage text.Garbage) []byte {
	before, after := readLines(old).Lines, readLines(withGarbageApart(old, next, garbage))
	result, at := markdown.Document{Encoding: after.Encoding}, 0
	for _, hunk := range text.Diff(markdown.Keys(before), markdown.Keys(after.Lines)) {
		result.Lines, at = append(result.Lines, after.Lines[at:hunk.NewStart]...), hunk.NewEnd
		replaced := before[hunk.OldStart:hunk.OldEnd]
		for i, line := range after.Lines[hunk.NewStart:hunk.NewEnd] {
			if !has(garbage)(line) {
				result.Lines = append(result.Lines, line)
			} else if len(replaced) > 0 && skeletonsOf(replaced[:1]).Has(skeleton(line)) {
				if !text.HasEnding(replaced[0].Raw) && hunk.NewStart+i+1 < len(after.Lines) {
					replaced[0].Raw += after.Newline()
				}
				result.Lines, replaced = append(result.Lines, replaced[0]), replaced[1:]
			}
		}
	}
	result.Lines = append(result.Lines, after.Lines[at:]...)
	return result.Bytes()
}

// withoutGarbledEntries is withoutGarbage for a Hermes store, of which half an entry or a lone sign is no use.
func withoutGarbledEntries(store []byte, garbage text.Garbage) []byte {
	isBad := func(entry string) bool { return text.GarbageIn([]byte(entry))&garbage != 0 }
	return []byte(hermes.Join(slices.DeleteFunc(hermes.Entries(store), isBad)))
}

// withGarbageApart ends the last line of old, if next goes on with garbage there.
func withGarbageApart(old, next []byte, garbage text.Garbage) []byte {
	content, encoding := text.Decode(old)
	added, extends := strings.CutPrefix(text.Of(next), content)
	if !extends || added == "" || text.HasEnding(content) || text.GarbageIn([]byte(text.GarbledLines(added)[0]))&garbage == 0 {
		return next
	}
	return encoding.Encode(content + cmp.Or(text.FirstNewline(content), "\n") + added)
}

// narrowAppend returns the UTF-8 that next appends to the first of these versions of a UTF-16 file that has any.
func narrowAppend(next []byte, versions ...[]byte) []byte {
	for _, version := range versions {
		if added, extends := bytes.CutPrefix(next, version); extends && text.IsUTF16(version) && text.IsNarrow(added) {
			return added
		}
	}
	return nil
}

// toleratedIn returns the garbage that going on with a file may bring. That includes what becomes of a character at its
// end that is never finished, or else the file could not be added to again.
func toleratedIn(data []byte) text.Garbage {
	found := garbageOf(data)
	if text.IsUTF16(data) {
		if doc := readLines(data); text.IsDamaged(data) || slices.ContainsFunc(doc.Lines, isNarrow(doc.Encoding)) {
			found |= text.Narrow | text.Replacement
		}
	} else if found&text.NUL != 0 {
		found |= text.Invalid // More UTF-16 may be any bytes.
	}
	return found
}

// legible returns garbled text as it can be shown.
func legible(data []byte) []byte {
	return bytes.ToValidUTF8(bytes.ReplaceAll(data, []byte{0}, nil), []byte("\uFFFD"))
}

package validate

import (
	"bytes"
	"cmp"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// mostListedLines bounds Verdict.NotKept.
const mostListedLines = 20

// adviceFor gives the legal way to work with a file under a rule.
func adviceFor(rule profile.Rule) string {
	switch rule {
	case profile.Ledger:
		return "Read the file again and append or insert new lines only. For a wrong memory, append a correction. " +
			"To shorten the file, first copy it to a new file under " + brain.ArchiveDir + "/."
	case profile.Log, profile.Archive:
		return "Append to the end of the file, or write a new file beside it."
	case profile.Journal:
		return "Read the file again, and append to it or edit single lines. For another text, write a new file beside it."
	case profile.Identity:
		return "Read the file again, and add to it or edit single lines."
	case profile.Curated:
		return "Read the whole file again, and edit or append to it. To shorten it, take out less than half at a time."
	case profile.Sealed:
		return "Write what is new to another file."
	case profile.State:
		return "Read the file again, and write one JSON object that keeps its fixed fields and old records."
	case profile.Records:
		return "Read the file again, and append new records to the array."
	default:
		return "Edit the file instead, or append a note that it is out of date."
	}
}

// explain words a violation, with the line of these versions that it is about.
func (r ruling) explain(seen, old []byte) string {
	if r.line == "" {
		return r.reason
	}
	return r.reason + `: "` + plain.Excerpt(cmp.Or(keyBlockLines(seen)[r.line], keyBlockLines(old)[r.line], r.line)) + `"`
}

// listNotKept names the new lines of a rejected write that went nowhere.
func (j *judge) listNotKept(w write, seen []byte) {
	verdict := w.verdict
	if text.IsBinary(w.next) || len(verdict.Copies) > 0 {
		return
	}
	versions := [][]byte{w.old}
	if !bytes.Equal(seen, w.old) {
		versions = append(versions, seen)
	}
	if verdict.Result.ID != w.Old.ID {
		versions = append(versions, j.Read(verdict.Result.ID))
	}
	hidden, lines := keyBlockLines(w.next), markdown.LinesOf(w.next)
	fresh := markdown.TallyOf(lines)
	for _, version := range versions {
		for key := range text.Keys(version) {
			fresh.Drop(key)
		}
	}
	for _, line := range lines {
		if line.Key == "" || !fresh.Has(line.Key) || w.row.Rule == profile.Ledger && markdown.IsHeader(line.Key) {
			continue
		}
		if verdict.NotKeptCount++; verdict.NotKeptCount <= mostListedLines {
			verdict.NotKept = append(verdict.NotKept, plain.Excerpt(cmp.Or(hidden[line.Key], line.Key)))
		}
	}
}

package validate

import (
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// mostRescuedEntries is the most new entries that an overwrite can have without being a rewrite.
const mostRescuedEntries = 10

// ledgerRescue finds what was new in a rejected write to a ledger.
type ledgerRescue struct {
	old, next *markdown.Document
	template  markdown.Template
	// had has the lines that are not new, and lost tells a rewording of a line that the write drops.
	had  tally
	lost *markdown.Rewordings
}

func (j *judge) rescueLedger(w write, seen []byte) {
	r := ledgerRescue{old: j.parse(w.old), next: j.parse(w.next), template: j.template(w.Path, w.old)}
	if text.IsBlank(w.old) {
		j.rescueAs(w, withoutConflictMarkers(r.next), "everything but the conflict markers was kept")
		return
	}
	if changesEncoding(r.old, r.next) {
		return
	}
	saw := j.parse(markdown.Respell(seen, w.next)).Unwrapped()
	r.had = tallyOf(slices.Concat(r.old.Unwrapped().Lines, saw.Lines))
	var lost []markdown.Line
	if !isOnlyEntries(r.next) {
		lost = markdown.Missing(r.next.Unwrapped().Lines, guardedLines(saw, r.template, w.row.Rule))
	}
	r.lost = markdown.NewRewordings(markdown.Keys(lost))
	if entries := r.newEntries(); len(entries) > 0 && len(entries) <= mostRescuedEntries {
		j.rescueAs(w, markdown.Recount(markdown.InsertEntries(r.old, entries)), plain.Count(len(entries), "new entry", "new entries")+" kept")
	}
}

func withoutConflictMarkers(doc *markdown.Document) []byte {
	kept := markdown.Without(doc.Lines, func(line markdown.Line) bool { return !line.InCode && isConflictLine(line.Key) })
	return (&markdown.Document{Encoding: doc.Encoding, Lines: kept}).Bytes()
}

func isConflictLine(key string) bool { return markdown.IsConflictMarker(key) || key == "=======" }

// changesEncoding reports whether a file was saved between UTF-8 and an encoding such as GBK, which makes old entries look new.
func changesEncoding(old, next *markdown.Document) bool {
	isLegacy := func(line markdown.Line) bool { return text.IsLegacy(line.Key) }
	return !isOnlyEntries(next) && slices.ContainsFunc(old.Lines, isLegacy) != slices.ContainsFunc(next.Lines, isLegacy)
}

func isOnlyEntries(doc *markdown.Document) bool {
	return !slices.ContainsFunc(doc.Lines, func(line markdown.Line) bool {
		return line.Key != "" && !line.Entry && !line.Continues
	})
}

// rewritesBlankLedger reports whether a write is a ledger of its own, though it extends seen: anything extends a title,
// and every ledger the blank form that it began as.
func (j *judge) rewritesBlankLedger(w write, seen []byte) bool {
	doc, template := j.parse(seen), j.template(w.Path, w.old)
	if keepsAMemory(j.parse(w.old), doc, template) {
		return false
	}
	return markdown.CountText(doc.Lines) <= 1 || len(markdown.Missing(doc.Lines, markdown.LinesOf(w.next))) > mostRescuedEntries
}

// newEntries lists the write's new entries in the protocol's form, and stops at one too many.
func (r ledgerRescue) newEntries() []markdown.NewEntry {
	var entries []markdown.NewEntry
	heading, listed := "", map[string]bool{}
	for i, line := range r.next.Lines {
		if line.Kind == markdown.Heading {
			heading = line.Title()
		}
		if !line.Entry {
			continue
		}
		own := markdown.OwnText(r.next.Lines[i:])
		if r.had[own] > 0 || listed[own] || !markdown.InProtocolForm(r.next.Lines[i:]) || r.next.IsPlaceholder(i, r.template, profile.Ledger) || r.lost.Has(own) {
			continue
		}
		listed[own] = true
		if entries = append(entries, markdown.NewEntry{Heading: heading, Lines: r.next.Lines[i:r.next.BlockEnd(i)]}); len(entries) > mostRescuedEntries {
			break
		}
	}
	return entries
}

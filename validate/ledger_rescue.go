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
	next     *markdown.Document
	template markdown.Template
	// fresh has the entries that neither the file nor its writer had, and lost tells a rewording of a line that the write drops.
	fresh text.Tally
	lost  *markdown.Rewordings
}

func (j *judge) rescueLedger(w write, seen []byte) {
	// A large ledger is parsed in one version after another, so that it is never held in all of them.
	template, seen := j.template(w.Path, w.old), markdown.Respell(seen, w.next)
	r := ledgerRescue{next: markdown.Parse(w.next), template: template}
	if text.IsBlank(w.old) {
		j.rescueAs(w, withoutConflictMarkers(r.next), "everything but the conflict markers was kept")
		return
	}
	if r.next.EntryCount() == 0 || changesEncoding(w.old, r.next) {
		return
	}
	r.fresh = text.TallyOf(markdown.Keys(r.next.Unwrapped().Lines))
	r.passOver(markdown.Parse(w.old).Unwrapped())
	saw := markdown.Parse(seen).Unwrapped()
	r.passOver(saw)
	var lost []markdown.Line
	if !isOnlyEntries(r.next) {
		guarded := guardedLines(saw, r.template, w.row.Rule)
		lost = markdown.Missing(r.next.Unwrapped().Lines, guarded)
	}
	r.lost = markdown.NewRewordings(markdown.Keys(lost))
	if entries := r.newEntries(); len(entries) > 0 && len(entries) <= mostRescuedEntries {
		rescued := markdown.Recount(markdown.InsertEntries(markdown.Parse(w.old), entries))
		j.rescueAs(w, rescued, plain.Count(len(entries), "new entry", "new entries")+" kept")
	}
}

func (r ledgerRescue) passOver(known *markdown.Document) {
	for _, line := range known.Lines {
		r.fresh.Drop(line.Key)
	}
}

func withoutConflictMarkers(doc *markdown.Document) []byte {
	kept := markdown.Without(doc.Lines, func(line markdown.Line) bool { return !line.InCode && isConflictLine(line.Key) })
	return (&markdown.Document{Encoding: doc.Encoding, Lines: kept}).Bytes()
}

func isConflictLine(key string) bool { return markdown.IsConflictMarker(key) || key == "=======" }

// changesEncoding reports whether a file was saved between UTF-8 and an encoding such as GBK, which makes old entries look new.
func changesEncoding(old []byte, next *markdown.Document) bool {
	isLegacy := func(line markdown.Line) bool { return text.IsLegacy(line.Key) }
	return !isOnlyEntries(next) && text.IsLegacy(text.Of(old)) != slices.ContainsFunc(next.Lines, isLegacy)
}

func isOnlyEntries(doc *markdown.Document) bool {
	return !slices.ContainsFunc(doc.Lines, func(line markdown.Line) bool {
		return line.Key != "" && !line.Entry && !line.Continues
	})
}

// rewritesBlankLedger reports whether a write is a ledger of its own, though it extends seen: anything extends a title,
// and every ledger the blank form that it began as.
func (j *judge) rewritesBlankLedger(w write, seen []byte) bool {
	hadEntries := markdown.Parse(w.old).EntryCount() > 0
	doc, template := markdown.Parse(seen), j.template(w.Path, w.old)
	if keepsAMemory(hadEntries, doc, template) {
		return false
	}
	return markdown.CountText(doc.Lines) <= 1 || len(markdown.Missing(doc.Lines, markdown.LinesOf(w.next))) > mostRescuedEntries
}

// newEntries lists the write's new entries in the protocol's form, and stops at one too many.
func (r ledgerRescue) newEntries() []markdown.NewEntry {
	var entries []markdown.NewEntry
	heading := ""
	for i, line := range r.next.Lines {
		if line.Kind == markdown.Heading {
			heading = line.Title()
		}
		if !line.Entry {
			continue
		}
		own := markdown.OwnText(r.next.Lines[i:])
		if !r.fresh.Has(own) || !markdown.InProtocolForm(r.next.Lines[i:]) || r.next.IsPlaceholder(i, r.template, profile.Ledger) || r.lost.Has(own) {
			continue
		}
		r.fresh.Drop(own)
		if entries = append(entries, markdown.NewEntry{Heading: heading, Lines: r.next.Lines[i:r.next.BlockEnd(i)]}); len(entries) > mostRescuedEntries {
			break
		}
	}
	return entries
}

package validate

import (
	"slices"

	"github.com/relic-sync/relic-sync/gset"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// mostRescuedEntries is the most new entries that an overwrite can have without being a rewrite.
const mostRescuedEntries = 10

// ledgerRescue finds what was new in a rejected write to a ledger.
type ledgerRescue struct {
	old, next *markdown.Document
	template  markdown.Template
	// had counts the lines of old, and written those of next.
	had, written tally
	// firstLost is the first line that the write drops, and lost tells a rewording of any such line.
	firstLost string
	lost      *markdown.Rewordings
}

func (j *judge) rescueLedger(w write) {
	r := ledgerRescue{old: j.parse(w.old), next: j.parse(w.next), template: j.template(w.Path)}
	if text.IsBlank(w.old) {
		j.rescueAs(w, withoutConflictMarkers(r.next), "everything but the conflict markers was kept")
		return
	}
	r.had, r.written = tallyOf(r.old.Lines), tallyOf(r.next.Lines)
	lost := markdown.Missing(r.next.Lines, guardedLines(r.old, r.template))
	if len(lost) > 0 {
		r.firstLost = lost[0].Key
	}
	if isOnlyEntries(r.next) {
		lost = nil
	}
	r.lost = markdown.NewRewordings(markdown.Keys(lost))
	if !addsConflictMarkers(w.old, w.next) && j.rescueStaleLedger(w, r) {
		return
	}
	if changesEncoding(r.old, r.next) {
		return
	}
	if entries := r.newEntries(); len(entries) > 0 && len(entries) <= mostRescuedEntries {
		j.rescueAs(w, markdown.Recount(insertEntries(r.old, entries)), plain.Count(len(entries), "new entry", "new entries")+" kept")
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

// rescueStaleLedger adds what the write added to an earlier version, if it only added to one.
func (j *judge) rescueStaleLedger(w write, r ledgerRescue) bool {
	for id := range j.versions(w.Path, recentVersions+1) {
		if id == w.Old.ID {
			continue
		}
		data := j.Read(id)
		if r.hasLostLine(data) {
			continue
		}
		seen := j.parse(data)
		guarded := guardedLines(seen, r.template)
		if text.FirstLost(guarded, r.next.Lines, keepsLine) >= 0 || !r.hasMemories(guarded) {
			continue
		}
		written, hasFresh := r.withoutRewordings(seen)
		if !hasFresh {
			return true
		}
		merged, _ := gset.Rebase(w.row, w.Path, data, w.old, written)
		return j.rescueAs(w, merged, "it was written from an out-of-date copy; what it added was kept")
	}
	return false
}

// hasLostLine rules out most versions without parsing them: they have a line that the write lacks.
func (r ledgerRescue) hasLostLine(version []byte) bool {
	count := 0
	for raw := range text.Lines(text.Of(version)) {
		if text.HasEnding(raw) && text.Key(raw) == r.firstLost {
			count++
		}
	}
	return r.firstLost != "" && count > r.written[r.firstLost]
}

// hasMemories is false for a version of nothing but headings. Any write extends that, so it shows no stale writer.
// In a ledger of paragraphs, which has no entries, prose counts.
func (r ledgerRescue) hasMemories(guarded []markdown.Line) bool {
	if r.old.EntryCount() == 0 {
		return len(withoutLayout(guarded)) > 0
	}
	return slices.ContainsFunc(guarded, func(line markdown.Line) bool { return line.Entry })
}

// addition is what a line of a stale write is to the version that its writer saw.
type addition uint8

const (
	notAdded addition = iota
	// known lines are blank, bookkeeping, or in the ledger already.
	known
	reworded
	fresh
)

func (r ledgerRescue) additions(seen *markdown.Document) []addition {
	added := slices.Repeat([]addition{known}, len(r.next.Lines))
	for _, at := range text.Match(markdown.Keys(seen.Lines), markdown.Keys(r.next.Lines)) {
		if at >= 0 {
			added[at] = notAdded
		}
	}
	saw := tallyOf(seen.Lines)
	for i, line := range r.next.Lines {
		switch {
		case added[i] == notAdded || line.Bookkeeping != markdown.None || r.written[line.Key] <= max(r.had[line.Key], saw[line.Key]):
		case r.lost.Has(line.Key):
			added[i] = reworded
		default:
			added[i] = fresh
		}
	}
	return added
}

// withoutRewordings returns the write less what only rewords a lost line, and whether anything in it is new.
// A new section with something fresh in it stays whole: dated headings and registry fields all look alike.
func (r ledgerRescue) withoutRewordings(seen *markdown.Document) (written []byte, hasFresh bool) {
	added, lines := r.additions(seen), r.next.Lines
	kept := markdown.Document{Encoding: r.next.Encoding}
	for i := 0; i < len(lines); {
		end, keep := i+1, added[i] != reworded
		switch isNew := added[i] == reworded || added[i] == fresh; {
		case isNew && lines[i].Kind == markdown.Heading:
			for end < len(lines) && lines[end].Kind != markdown.Heading && added[end] != notAdded {
				end++
			}
			keep = slices.Contains(added[i:end], fresh)
		case !keep && lines[i].Entry:
			for end < len(lines) && lines[end].Continues && added[end] != notAdded {
				end++
			}
		}
		if keep {
			kept.Lines = append(kept.Lines, lines[i:end]...)
			hasFresh = hasFresh || slices.Contains(added[i:end], fresh)
		}
		i = end
	}
	return kept.Bytes(), hasFresh
}

// newEntry is an entry with its sub-lines, and the title of the heading it was written under.
type newEntry struct {
	heading string
	lines   []markdown.Line
}

// newEntries lists the write's new entries in the protocol's form, and stops at one too many.
func (r ledgerRescue) newEntries() []newEntry {
	var entries []newEntry
	heading, listed := "", map[string]bool{}
	for i, line := range r.next.Lines {
		if line.Kind == markdown.Heading {
			heading = line.Title()
		}
		if !line.Entry || r.had[line.Key] > 0 || listed[line.Key] || !markdown.InProtocolForm(line.Key) ||
			r.next.IsPlaceholder(i, r.template) || r.lost.Has(line.Key) {
			continue
		}
		listed[line.Key] = true
		if entries = append(entries, newEntry{heading, r.next.Lines[i:r.next.BlockEnd(i)]}); len(entries) > mostRescuedEntries {
			break
		}
	}
	return entries
}

package validate

import (
	"bytes"
	"slices"

	"github.com/relic-sync/relic-sync/gset"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// mergeMissedSync accepts a write that was made from the version before a sync, with what the sync brought merged in.
func (j *judge) mergeMissedSync(w write) bool {
	if !w.row.Rule.AllowsEdits() {
		return false
	}
	seen := j.versionBeforeSync(w)
	if seen == nil {
		return false
	}
	merged, clash := gset.Rebase(w.row, w.Path, seen, w.old, w.next)
	if bytes.Equal(merged, w.next) && !clash || !j.check(w.with(merged)).legal() {
		return false
	}
	w.verdict.Result.ID = j.Put(merged)
	w.verdict.Note = "it was written from a copy older than the last sync, so what the sync changed was merged in"
	if clash {
		name := j.freeName(profile.ClashNamer(w.row.Rule), w.Path, w.Old.ID)
		j.addCopy(w.change, name, w.Old)
		w.verdict.Note += "; the two clashed, and the synced version is kept as " + name
	}
	return true
}

// versionBeforeSync returns the oldest version that the write was plainly made from, or nil.
// A write that equals one of them is a deliberate step back.
func (j *judge) versionBeforeSync(w write) []byte {
	ids := j.past.BeforeSync(w.Path)
	if len(ids) == 0 || text.IsBlank(w.next) || text.IsBinary(w.old) || text.IsBinary(w.next) {
		return nil
	}
	var oldest []byte
	current, next, written := linesOf(w.old), linesOf(w.next), textID(w.next)
	for _, id := range ids {
		data := j.Read(id)
		if textID(data) == written {
			return nil
		}
		if data != nil && missedSync(linesOf(data), current, next) {
			oldest = data
		}
	}
	return oldest
}

// missedSync reports whether next has every line that a sync removed from seen, and none that it brought.
func missedSync(seen, current, next []markdown.Line) bool {
	removed, brought := markdown.Missing(current, seen), markdown.Missing(seen, current)
	if len(removed)+len(brought) == 0 {
		return false
	}
	saw, written := tallyOf(seen), tallyOf(next)
	if slices.ContainsFunc(removed, func(line markdown.Line) bool { return written[line.Key] < saw[line.Key] }) ||
		slices.ContainsFunc(brought, func(line markdown.Line) bool { return written[line.Key] > saw[line.Key] }) {
		return false
	}
	rewordings := markdown.NewRewordings(markdown.Keys(brought))
	return !slices.ContainsFunc(markdown.Missing(seen, next), func(line markdown.Line) bool { return rewordings.Has(line.Key) })
}

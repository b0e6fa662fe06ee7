package validate

import (
	"bytes"
	"slices"

	"github.com/relic-sync/relic-sync/gset"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/origin"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// sight is what a write was written over, and what its writer saw.
type sight struct {
	// held is what the file held. isBehind is set if that was not the current version, as for a late write.
	held     []byte
	isBehind bool
	// found is the ruling on the write as a change to held.
	found ruling
	// seen is held, unless isStale is set.
	seen    []byte
	isStale bool
	// isMissed is set if the writer could have read a later version than seen.
	isMissed bool
}

func (j *judge) sightOf(w write) sight {
	folder, isLocal := j.folder(w.Change)
	s := sight{held: w.old}
	if folder.Held.ID != w.Old.ID {
		// A slow editor whose half-written file was put back goes on to write a whole version.
		s.isBehind = !folder.PutBack || !j.check(w).legal()
		if (folder.PutBack || !folder.Held.Exists()) && bytes.HasPrefix(w.old, w.next) {
			return sight{held: w.next, isBehind: true}
		}
	}
	if s.isBehind {
		s.held = j.Read(folder.Held.ID)
	}
	s.seen, s.found = s.held, j.check(w.from(s.held))
	if w.Old.Exists() && (isLocal || !s.found.legal()) {
		if seen := j.findSeen(w, s, folder); seen != nil {
			s.seen, s.isStale, s.isMissed = seen, true, folder.Held.Exists() && !bytes.Equal(seen, w.old)
		}
	}
	return s
}

// findSeen returns the version that the write was made from, or nil if that is the one that it was written over.
func (j *judge) findSeen(w write, s sight, folder origin.Folder) []byte {
	isOld := folder.Backdated || !folder.Held.Exists()
	written := origin.Write{Held: s.held, Written: w.next, Illegal: !s.found.legal(), IsOld: isOld, InLog: w.row.Rule == profile.Log}
	written.MayBeReformatted = brain.IsMarkdown(w.Path) && !w.row.Rule.OnlyGrows()
	revives := func(byOwner bool) bool {
		return slices.ContainsFunc(folder.Replaced, func(r origin.Replacement) bool {
			return r.Removes && (r.ByOwner || !byOwner) && written.Revives(j.readEarlier(r.ID))
		})
	}
	switch rule := w.row.Rule; {
	case isOld, slices.ContainsFunc(folder.Replaced, func(r origin.Replacement) bool { return r.IsRevived }):
	case rule == profile.Archive || rule == profile.Sealed || rule == profile.Free || rule == profile.Version:
		return nil
	case written.Illegal:
	case isJSON(rule):
		return nil
	case !mayDropLines(w, s, folder) && !revives(false) && (s.found.onlyAdds || !w.from(s.held).replacesGarbage()):
		return j.seenByRemover(w, s.held, folder)
	}
	if !s.found.onlyAdds && !isOld {
		written.Held, written.Written = w.from(s.held).withMendedLines(), j.withArchived(w, s.held)
	}
	seen, found := written.Find(j.earlier(w.Path, isOld || written.Illegal), j.readEarlier)
	if !found || !isOld && !written.Illegal && isMeant(w.from(s.held), seen) && !revives(true) || w.row.Rule == profile.Ledger && j.rewritesBlankLedger(w, seen.Data) {
		return nil
	}
	// A file that this laptop never had may be like one of history's, but has taken nothing out of it.
	if removes, _ := origin.Change(seen.Data, w.next); removes && !folder.Held.Exists() {
		return nil
	}
	return seen.Data
}

// isMeant reports whether a legal write that is near to an earlier version is a step back to it, or a removal.
// An editor that formats or stamps does so at every save, so that shows a stale writer only once, and only against a sync.
func isMeant(w write, seen origin.Seen) bool {
	if _, adds := origin.Change(markdown.Respell(w.old, w.next), w.next); adds {
		return seen.Unchanged && !seen.Unmerged
	}
	return !seen.BySync || seen.Unmerged
}

// mayDropLines reports whether a legal write lacks lines that its writer may not have seen. One that only removes is meant.
// So is any edit of a program or its settings, unless a sync came between: two changes to those seldom merge.
func mayDropLines(w write, s sight, folder origin.Folder) bool {
	if !w.row.Rule.AllowsEdits() || s.found.onlyAdds || !brain.IsMarkdown(w.Path) && len(folder.Replaced) == 0 {
		return false
	}
	removes, adds := origin.Change(s.held, w.next)
	return removes && adds
}

// carryOver judges the write as a change to seen, and merges that onto the current version. It does nothing, and
// returns false, if the write breaks its rule even so.
func (j *judge) carryOver(w write, seen []byte, s sight) bool {
	merged, clash, isLegal := j.rebase(w, seen, s.isMissed)
	if !isLegal {
		return false
	}
	found, isSpent := j.check(w.with(merged)), bytes.Equal(merged, w.old)
	if !found.legal() {
		j.refuse(w, found, seen)
		return true
	}
	const note = "it was written from an out-of-date copy; what it changed was merged in"
	switch {
	case !s.isMissed:
		w.accept(found)
	case found.archived > 0:
		w.accept(found)
		w.verdict.Note += "; what arrived after the copy was made has been kept"
	case !s.found.legal():
		w.reject(s.found.explain(s.held, w.old), s.found.advice)
	case isSpent:
		w.reject("it is an earlier version of the file", "Read the file again before you write it.")
	default:
		w.accept(found)
	}
	w.verdict.Result = brain.File{ID: j.Put(merged), Executable: w.verdict.Result.Executable}
	if s.isMissed {
		w.verdict.Stale = brain.BlobID(seen)
	}
	if s.isMissed && !isSpent && found.archived == 0 {
		w.verdict.Note = note
	}
	if clash {
		name := j.freeName(profile.ClashNamer(w.row.Rule), w.Path, w.Old.ID)
		j.addCopy(w.change, name, w.Old)
	}
	return true
}

// rebase returns what the write makes of the current version, if it is a legal change to seen.
func (j *judge) rebase(w write, seen []byte, isMissed bool) (merged []byte, clash, isLegal bool) {
	if isMissed && hasLines(w) && !text.IsBlank(seen) {
		saw := markdown.LinesOf(seen)
		if extra, extends := cutPrefixLines(markdown.LinesOf(w.next), saw); extends {
			return appendUnknown(w, saw, extra), false, !slices.ContainsFunc(extra, isConflictMarker)
		}
	}
	if !j.check(w.from(seen)).legal() {
		return nil, false, false
	}
	merged, clash = gset.Rebase(w.row, w.Path, seen, w.old, w.next)
	return merged, clash, true
}

func isConflictMarker(line markdown.Line) bool { return markdown.IsConflictMarker(line.Key) }

// refuseRemoved rejects a new file that is a copy of one that the owner has just removed. What it adds is kept.
func (j *judge) refuseRemoved(c change) {
	if !c.isCreated() {
		return
	}
	folder, _ := j.folder(c.Change)
	if len(folder.Replaced) == 0 || !folder.Replaced[0].Deletes {
		return
	}
	removed, next := j.readEarlier(folder.Replaced[0].ID), j.Read(c.New.ID)
	old, lines := markdown.LinesOf(removed), markdown.LinesOf(next)
	isCopy := c.New.ID == folder.Replaced[0].ID
	if kept := markdown.Survive(old, lines); !isCopy && (!brain.IsMarkdown(c.Path) || !isMost(kept.Kept, kept.Total)) {
		return
	}
	c.reject("the owner has removed this file", "Leave it out, and write only what is new.")
	c.verdict.Stale = folder.Replaced[0].ID
	if added := markdown.Missing(old, lines); len(added) > 0 {
		c.verdict.Result, c.verdict.Note = j.PutFile(appendLines(nil, added)), "what it added was kept"
	}
}

package validate

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// Judge judges the changes (sorted by path, Old as in before) as one, and returns a verdict for each, in order.
// It is deterministic, and fails only if blobs, before or past do. Rescued versions are put into blobs.
// Applying every Result and Copy to before gives a change that Judge accepts as it is.
// Package gset names the arguments' types. A nil past says that before is the first commit.
func Judge(rules *profile.Rules, blobs brain.Blobs, before brain.Tree, changes []brain.Change, past Past) ([]Verdict, error) {
	if past == nil {
		past = noPast{before}
	}
	j := &judge{sources: sources{Access: brain.Access{Blobs: blobs}, before: before, past: past}, rules: rules, copies: brain.Edits{}}
	j.keptCopies = map[string]map[string][]namedFile{}
	verdicts := make([]Verdict, len(changes))
	j.changes = make([]change, len(changes))
	for i, c := range changes {
		row := rules.Row(c.Path)
		if rules.Local(c.Path, false) != "" {
			// Only another program commits a local file, and a repair would replace it wherever that program runs.
			row = profile.Row{Rule: profile.Free}
		}
		verdicts[i] = Verdict{Path: c.Path, Rule: row.Rule, Result: c.New}
		j.changes[i] = change{Change: c, row: row, verdict: &verdicts[i]}
	}

	// Each step needs the one before it: a move counts only if its new path was accepted,
	// and a consolidation only if its archive stays.
	j.each(j.judgePath)
	j.each(j.refuseRemoved)
	j.each(func(c change) {
		if !c.mayRelyOnArchive() {
			j.judgeWrite(c)
		}
	})
	j.each(j.keepPinnedFile)
	j.judgeDeletions()
	j.separateFilesFromFolders()
	j.each(func(c change) {
		if c.mayRelyOnArchive() {
			j.judgeWrite(c)
		}
	})
	if j.Err != nil {
		return nil, j.Err
	}
	return verdicts, nil
}

// judge is one call of Judge.
type judge struct {
	sources
	rules   *profile.Rules
	changes []change
	// copies are those of all verdicts so far.
	copies brain.Edits

	// These are filled in when first needed.
	usedNames  *brain.Draft
	archive    []namedFile
	keptCopies map[string]map[string][]namedFile
}

// change is one path and its verdict so far.
type change struct {
	brain.Change
	row     profile.Row
	verdict *Verdict
}

func (c change) mayRelyOnArchive() bool {
	return c.Old.Exists() && (c.row.Rule == profile.Ledger || c.row.Rule == profile.Identity)
}

// isCreated reports whether the change makes a new path, and the verdict so far keeps it.
func (c change) isCreated() bool { return !c.Old.Exists() && c.verdict.Result.Exists() }

// reject puts the old version back.
func (c change) reject(reason, advice string) {
	*c.verdict = Verdict{Path: c.Path, Rule: c.row.Rule, Rejected: true, Result: c.Old, Reason: reason, Advice: advice}
}

// each visits the changes that are not yet rejected.
func (j *judge) each(visit func(change)) {
	for _, c := range j.changes {
		if j.Err == nil && !c.verdict.Rejected {
			visit(c)
		}
	}
}

func (j *judge) judgePath(c change) {
	if c.Path == brain.RulesPath {
		c.reject("only the owner may change the rules", "Leave this file alone, and tell the owner which rule is in your way.")
	} else if err := brain.CheckPath(c.Path); err != nil {
		c.reject("the path cannot be synced: "+err.Error(), "Save the file under another name.")
	}
}

// write is a change with its bytes; old is nil for a new file.
type write struct {
	change
	old, next []byte
}

// with returns the same write with other bytes written.
func (w write) with(next []byte) write {
	w.next = next
	return w
}

// from returns the same write as a change to another version.
func (w write) from(old []byte) write {
	w.old = old
	return w
}

// ruling is what a rule says of a write. The zero ruling accepts it.
type ruling struct {
	// reason is set for a violation; line is the old text that it is about, if any.
	reason, line, advice string
	onlyAdds             bool
	// archived counts the lines that a consolidation moved out, and archives names the files that hold them.
	archived int
	archives string
}

func (r ruling) legal() bool { return r.reason == "" }

func (j *judge) judgeWrite(c change) {
	if !c.New.Exists() || c.New.ID == c.Old.ID || !c.Old.Exists() && !checksNewFiles(c.row) {
		return
	}
	w := write{change: c, old: j.Read(c.Old.ID), next: j.Read(c.New.ID)}
	if j.Err == nil && !j.refuseGarbled(w) {
		j.judgeText(w)
	}
}

func (j *judge) judgeText(w write) {
	s := j.sightOf(w)
	switch {
	case s.isStale && j.carryOver(w, s.seen, s):
	case s.isBehind && j.carryOver(w, s.held, sight{}):
	case s.found.legal():
		w.accept(s.found)
	case w.row.Rule == profile.Archive && j.archiveBeside(w):
	default:
		j.refuse(w, s.found, s.seen)
	}
}

// refuse puts the file back, with whatever can be rescued of what the write added to the version that its writer saw.
func (j *judge) refuse(w write, found ruling, seen []byte) {
	w.reject(found.explain(seen, w.old), found.advice)
	if w.row.Rule == profile.Ledger || w.row.Rule == profile.Identity {
		w.next = markdown.Respell(w.next, w.old) // What was only reformatted is not new.
	}
	if w.row.Rule == profile.Ledger {
		j.rescueLedger(w, seen)
	} else if w.row.Rule.IsLog() || w.row.Rule == profile.Archive {
		j.rescueLog(w, seen)
	}
	j.listNotKept(w, seen)
}

func checksNewFiles(row profile.Row) bool {
	return isJSON(row.Rule) || row.Distinct || row.Rule == profile.Ledger
}

func (w write) accept(found ruling) {
	w.verdict.OnlyAdds = found.onlyAdds && w.Old.Exists()
	if found.archived > 0 {
		w.verdict.Consolidated = true
		w.verdict.Note = "consolidated: " + plain.Count(found.archived, "line", "lines") + " moved to " + found.archives
	} else if w.row.Rule == profile.Ledger && repeatsItself(w.old, w.next) {
		w.verdict.Note = "the file was appended to itself, so every entry is there twice; a consolidation removes the doubles"
	}
}

// check holds a write against its rule. Whatever the guard writes itself passes through here too,
// so that other replicas accept it.
func (j *judge) check(w write) ruling {
	if len(w.next) > brain.MaxFileSize {
		return ruling{reason: fmt.Sprintf("it would make the file larger than %d MiB", brain.MaxFileSize>>20), advice: "Write what is new to another file."}
	}
	if found := j.checkPins(w); !found.legal() {
		return found
	}
	found := j.checkRule(w)
	if found.legal() || isJSON(w.row.Rule) {
		return found
	}
	excused := w.from(withoutRemovedCredentials(w.old, w.next)).withoutRemovedGarbage()
	if bytes.Equal(excused, w.old) {
		return found
	}
	w.old = excused
	found = j.checkRule(w)
	found.onlyAdds = false
	return found
}

func (j *judge) checkRule(w write) ruling {
	mayEmpty := w.row.Rule == profile.Free || w.row.Rule == profile.Open && w.row.Removable
	if !mayEmpty && text.IsBlank(w.next) && !text.IsBlank(w.old) {
		return ruling{reason: "the file was emptied", advice: adviceFor(w.row.Rule)}
	}
	var found ruling
	switch w.row.Rule {
	case profile.Ledger:
		found = j.checkLedger(w)
	case profile.Log, profile.Archive:
		found = checkLog(w)
	case profile.Journal:
		found = j.checkJournal(w)
	case profile.Identity:
		found = j.checkIdentity(w)
	case profile.Curated:
		found = checkCurated(w)
	case profile.Sealed:
		found = checkSealed(w)
	case profile.State, profile.Records:
		found = checkJSON(w)
	default:
		found.onlyAdds = onlyAdds(w.old, w.next)
	}
	if !found.legal() {
		found.advice = cmp.Or(found.advice, adviceFor(w.row.Rule))
	}
	return found
}

// rescueAs makes rescued the result of a rejected write, if the rule allows that version.
func (j *judge) rescueAs(w write, rescued []byte, note string) bool {
	if bytes.Equal(rescued, w.old) {
		return true
	}
	if found := j.check(w.with(rescued)); !found.legal() || found.archived > 0 {
		return false
	}
	w.verdict.Result.ID, w.verdict.Note = j.Put(rescued), note
	return true
}

// Check judges one write to the file at path under the named profile, such as "relic", and returns the verdict
// with the bytes that the file must hold. A nil version is a missing file. It knows no other files and no history,
// so it accepts no move or consolidation. A verdict's Copies hold the bytes of next.
func Check(profileName, path string, old, next []byte) (Verdict, []byte, error) {
	rules, err := profile.Named(profileName)
	if err != nil {
		return Verdict{}, nil, err
	}
	memory := brain.Access{Blobs: &brain.MemoryBlobs{}}
	change := brain.Change{Path: path, Old: memory.PutFile(old), New: memory.PutFile(next)}
	verdicts, err := Judge(rules, memory.Blobs, brain.MapTree{path: change.Old}, []brain.Change{change}, nil)
	if err != nil {
		return Verdict{}, nil, err
	}
	return verdicts[0], memory.Read(verdicts[0].Result.ID), nil
}

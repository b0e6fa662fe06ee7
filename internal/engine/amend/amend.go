// Package amend carries a write over to a version that its writer had not seen. Late writes, released holds
// and every change by the owner are this one operation: merge(seen, current, written).
package amend

import (
	"cmp"
	"maps"
	"slices"

	"github.com/relic-sync/relic-sync/gset"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/statement"
)

// Write is what someone made of the version of a file that they saw. A zero Written removes the file.
type Write struct {
	Path    string     `json:"path"`
	Seen    brain.File `json:"seen"`
	Written brain.File `json:"written"`
}

// Amendment is a change by the owner, which the guard does not judge.
type Amendment struct {
	Subject string  `json:"subject"`
	Writes  []Write `json:"writes"`
	// RemovesLocal is set if the owner named the files to remove, so that local ones leave the branch too.
	RemovesLocal bool `json:"-"`
	// Forgets is set if the writes only take out statements, which are to stay out.
	Forgets statement.Reach `json:"forgets,omitempty"`
	// Contents has the bytes of the versions that are not in history.
	Contents [][]byte `json:"contents,omitempty"`
	// Accepts has the ids of the rejections that it overrules.
	Accepts []string `json:"accepts,omitempty"`
}

// Of returns the amendment that makes these changes.
func Of(subject string, changes []brain.Change) Amendment {
	amendment := Amendment{Subject: subject}
	for _, change := range changes {
		amendment.Writes = append(amendment.Writes, Write{Path: change.Path, Seen: change.Old, Written: change.New})
	}
	return amendment
}

// Content adds bytes that are not in history, and returns them as a file for a Write.
func (a *Amendment) Content(data []byte, executable bool) brain.File {
	a.Contents = append(a.Contents, data)
	return brain.File{ID: brain.BlobID(data), Executable: executable}
}

// Resolve returns the edits that the amendment makes to tree. Paths that it leaves as they are have none.
func (a *Amendment) Resolve(rules *profile.Rules, blobs brain.Blobs, tree brain.Tree) (brain.Edits, error) {
	access := brain.Access{Blobs: blobs}
	for _, data := range a.Contents {
		access.Put(data)
	}
	edits := brain.Edits{}
	for _, write := range a.Writes {
		current := access.File(tree, write.Path)
		if a.Forgets != "" && current != write.Seen && current.Exists() {
			write = Write{write.Path, current, ForgetIn(&access, rules.Row(write.Path), write, current)}
		}
		result, copies, err := Rebase(rules, blobs, tree, write)
		if err = cmp.Or(access.Err, err); err != nil {
			return nil, err
		}
		if result != current {
			edits[write.Path] = result
			maps.Copy(edits, copies)
		}
	}
	return edits, access.Err
}

// ForgetIn takes the same statements as the write out of another version. A merge could clash, and keep them in a copy.
func ForgetIn(access *brain.Access, row profile.Row, write Write, other brain.File) brain.File {
	if !other.Exists() {
		return other
	}
	keys := statement.Removed(row, write.Path, access.Read(write.Seen.ID), access.Read(write.Written.ID))
	left := statement.Read(row, write.Path, access.Read(other.ID)).Without(func(s statement.Statement) bool { return slices.Contains(keys, s.Key) })
	return brain.File{ID: access.Put(left), Executable: other.Executable}
}

// Rebase returns what the write makes of tree's version. Where they clash the write wins, and copies keeps that
// version under a free name. An edit beats a removal.
func Rebase(rules *profile.Rules, blobs brain.Blobs, tree brain.Tree, write Write) (result brain.File, copies brain.Edits, err error) {
	access := brain.Access{Blobs: blobs}
	current := access.File(tree, write.Path)
	switch {
	case access.Err != nil:
		return result, nil, access.Err
	case write.Seen == write.Written:
		return current, nil, nil
	case write.Seen == current, !current.Exists():
		return write.Written, nil, nil
	case !write.Written.Exists():
		return current, nil, nil
	}
	seen, now, written := access.Read(write.Seen.ID), access.Read(current.ID), access.Read(write.Written.ID)
	if access.Err != nil {
		return result, nil, access.Err
	}
	row := rules.Row(write.Path)
	var merged []byte
	clash := false
	if write.Path == brain.RulesPath {
		merged = profile.Merge(seen, now, written)
	} else {
		merged, clash = gset.Rebase(row, write.Path, seen, now, written)
	}
	result.Executable = current.Executable
	if write.Written.Executable != write.Seen.Executable {
		result.Executable = write.Written.Executable
	}
	if clash {
		name := brain.NewDraft(&access, tree, nil).FreeName(profile.ClashNamer(row.Rule), write.Path, current.ID, current)
		copies = brain.Edits{name: current}
	}
	result.ID = access.Put(merged)
	return result, copies, access.Err
}

// AvoidCollisions gives another name to each new file that would take the name of a folder of tree,
// or lie below one of its files, and so remove what nobody asked to remove.
func AvoidCollisions(tree brain.Tree, edits brain.Edits) error {
	var access brain.Access
	draft := brain.NewDraft(&access, tree, edits)
	for _, name := range slices.Sorted(maps.Keys(edits)) {
		file := edits[name]
		if !file.Exists() || access.File(tree, name).Exists() {
			continue
		}
		if taken := draft.Collision(name); taken != "" {
			// The files of one folder all take the id of the file in their way, and so stay together.
			id := cmp.Or(access.File(tree, taken).ID, file.ID)
			aside := func(taken string, id brain.ID) string { return brain.ConflictCopy(taken, id) + name[len(taken):] }
			draft.Set(name, brain.File{})
			draft.Set(draft.FreeName(aside, taken, id, file), file)
		}
	}
	return access.Err
}

package statement

import (
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/origin"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// Reach says from which files the owner wants some statements gone, besides those that had them.
type Reach string

// The reaches.
const (
	// Here is no other file: the owner chose to leave the same statement somewhere.
	Here Reach = "here"
	// Notes is all but conversations and archives.
	Notes Reach = "notes"
	All   Reach = "all"
)

// IsRecord reports whether a file under this row is a conversation or an archive.
func IsRecord(row profile.Row) bool { return row.Rule.OnlyGrows() }

// Forgetting is one change by which the owner had statements forgotten.
type Forgetting struct {
	Reach   Reach
	Changes []brain.Change
}

// Forgotten is what the owner had one copy of a brain forget, and that copy has not learned again.
type Forgotten struct {
	access *brain.Access
	rules  *profile.Rules
	tree   brain.Tree
	// from has the keys that were taken out of each path, and reach says where else they are to go from.
	from  map[string][]string
	reach map[string]Reach
}

// NewForgotten reads the forgettings in the history of tree. Failures are noted in access.
func NewForgotten(access *brain.Access, rules *profile.Rules, tree brain.Tree, forgettings []Forgetting) Forgotten {
	f := Forgotten{access, rules, tree, map[string][]string{}, map[string]Reach{}}
	for _, forgetting := range forgettings {
		for _, change := range forgetting.Changes {
			known := f.read(change.Path, access.File(tree, change.Path)).Keys()
			for _, key := range Removed(rules.Row(change.Path), change.Path, access.Read(change.Old.ID), access.Read(change.New.ID)) {
				if known[key] {
					continue
				}
				f.from[change.Path] = append(f.from[change.Path], key)
				// A line as short as "yes" means something else in another file.
				if forgetting.Reach != Here && f.reach[key] != All && origin.IsTelling(key) {
					f.reach[key] = forgetting.Reach
				}
			}
		}
	}
	return f
}

func (f Forgotten) read(name string, file brain.File) File {
	return Read(f.rules.Row(name), name, f.access.Read(file.ID))
}

// Clear returns another copy's version of a file without the forgotten statements. One that was nothing else goes whole,
// unless the forgetful copy has the file.
func (f Forgotten) Clear(name string, version brain.File) brain.File {
	if len(f.from[name]) == 0 && len(f.reach) == 0 || !version.Exists() || name == brain.RulesPath {
		return version
	}
	own, isRecord := f.access.File(f.tree, name), IsRecord(f.rules.Row(name))
	if own.ID == version.ID {
		return version
	}
	isForgotten := func(s Statement) bool {
		return f.reach[s.Key] == All || f.reach[s.Key] == Notes && !isRecord || slices.Contains(f.from[name], s.Key)
	}
	file := f.read(name, version)
	if !slices.ContainsFunc(file.Statements, isForgotten) {
		return version
	}
	known := f.read(name, own).Keys()
	left := file.Without(func(s Statement) bool { return isForgotten(s) && !known[s.Key] })
	if text.IsBlank(left) && !own.Exists() {
		return brain.File{}
	}
	return brain.File{ID: f.access.Put(left), Executable: version.Executable}
}

package reconcile

import (
	"maps"
	"slices"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/validate"
)

// Heal returns head, or a descendant without the files over the size limit that earlier releases made in a merge or a
// repair. It looks only at what differs from the tree sound, unless head is the work of such a release.
func Heal(h history.History, rules *profile.Rules, sound, head brain.ID) (brain.ID, error) {
	in := inspection{merger: merger{h, map[[2]brain.ID]brain.ID{}}, ourRules: rules}
	var older []brain.ID
	for commit, err := range h.Commits(head) {
		if err != nil {
			return head, err
		}
		if isOlder(history.ParseMessage(commit.Message)) {
			older = append(older, commit.ID)
		} else if commit.ID == head {
			break
		}
	}
	head, err := in.replaceStandIns(head, older)
	if err != nil {
		return head, err
	}
	return in.heal(sound, head)
}

// heal repairs the commit that made each such file, and not head, so that every laptop makes the same repair.
func (in *inspection) heal(sound, head brain.ID) (brain.ID, error) {
	tree, err := in.TreeOf(head)
	if err != nil {
		return head, err
	}
	changes, err := in.oversize(in.Diff(sound, tree))
	if err != nil {
		return head, err
	}
	healed, done := head, map[brain.ID]bool{}
	for _, change := range changes {
		origin, err := in.origin(head, change)
		if err != nil {
			return head, err
		}
		if !done[origin.ID] {
			done[origin.ID] = true
			if healed, err = in.mergeRemade(healed, origin); err != nil {
				return head, err
			}
		}
	}
	return healed, nil
}

// oversize picks the changes that bring a file over the size limit, unless listing them has failed.
func (m *merger) oversize(changes []brain.Change, err error) ([]brain.Change, error) {
	var found []brain.Change
	for i := 0; i < len(changes) && err == nil; i++ {
		var readable brain.File
		if readable, err = m.Readable(changes[i].New); readable != changes[i].New {
			found = append(found, changes[i])
		}
	}
	return found, err
}

// origin follows the change's new version back from a commit that has it, to one whose parents have not.
func (m *merger) origin(id brain.ID, change brain.Change) (gitstore.Commit, error) {
	for {
		commit, err := m.ReadCommit(id)
		if err != nil {
			return commit, err
		}
		var access brain.Access
		from := slices.IndexFunc(commit.Parents, func(parent brain.ID) bool {
			tree, err := m.TreeOf(parent)
			access.Note(err, "commit "+parent.Short())
			return access.File(m.Tree(tree), change.Path).ID == change.New.ID
		})
		if from < 0 || access.Err != nil {
			return commit, access.Err
		}
		id = commit.Parents[from]
	}
}

// mergeRemade makes a merge or repair of ours again, and merges that into head as its repair.
func (in *inspection) mergeRemade(head brain.ID, commit gitstore.Commit) (brain.ID, error) {
	tree, err := in.remade(commit)
	if err != nil || tree == commit.Tree {
		return head, err
	}
	repair, err := in.putRepair(commit, tree, nil)
	if err != nil {
		return head, err
	}
	return in.merge(head, repair)
}

// remade returns the tree that we would give a merge or repair today. Any other commit keeps its own,
// and so does one of newer rules, which may have another limit.
func (in *inspection) remade(commit gitstore.Commit) (brain.ID, error) {
	message := history.ParseMessage(commit.Message)
	switch {
	case message.Rules == 0 || message.Rules > profile.RulesVersion:
		return commit.Tree, nil
	case len(commit.Parents) > 1:
		// A parent may have had the file already, under another name.
		parents := slices.Clone(commit.Parents)
		for i, parent := range parents {
			var err error
			if parents[i], err = in.heal(brain.ID{}, parent); err != nil {
				return brain.ID{}, err
			}
		}
		return in.mergeAll(parents)
	case !slices.Equal(commit.Parents, []brain.ID{message.Repairs}):
		return commit.Tree, nil
	}
	bad, err := in.ReadCommit(message.Repairs)
	if err != nil {
		return brain.ID{}, err
	}
	rules, err := in.governing(bad)
	if err != nil {
		return brain.ID{}, err
	}
	tree, _, err := in.corrected(bad, history.ParseMessage(bad.Message), rules, bad.Parents)
	return tree, err
}

// withinLimit turns a rescue that no brain can hold into a put-back, with the whole write as a copy.
func (m *merger) withinLimit(verdict validate.Verdict, change brain.Change, names *brain.Draft) (validate.Verdict, error) {
	for _, file := range append(slices.Collect(maps.Values(verdict.Copies)), verdict.Result) {
		if file == change.New || file == change.Old {
			continue
		}
		if readable, err := m.Readable(file); err != nil || readable != file {
			name := names.FreeName(profile.CopyNamer(verdict.Rule), change.Path, change.New.ID, change.New)
			verdict.Result, verdict.Copies, verdict.Note = change.Old, brain.Edits{name: change.New}, "what was written is kept as "+name
			verdict.NotKept, verdict.NotKeptCount = nil, 0
			return verdict, err
		}
	}
	return verdict, nil
}

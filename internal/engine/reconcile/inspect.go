package reconcile

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/validate"
)

// inspection judges the commits that one fetch brought, parents first.
type inspection struct {
	merger
	ourRules *profile.Rules
	tip      brain.ID
	// rules has what governs the children of each commit seen so far: nil in a history that was never guarded.
	rules   map[brain.ID]*profile.Rules
	repairs []repair
	// repaired has the bad commits whose repair arrived with them.
	repaired map[brain.ID]bool
	// parents has those of each commit, and older the commits that relic-sync made under older rules.
	parents map[brain.ID][]brain.ID
	older   map[brain.ID]bool
	// hasPlainGit is set if something else made one of the commits.
	hasPlainGit bool
	outcome     Outcome
}

type repair struct{ of, id brain.ID }

func (in *inspection) inspect(id brain.ID, recheck bool) error {
	commit, err := in.ReadCommit(id)
	if err != nil {
		return err
	}
	message := history.ParseMessage(commit.Message)
	rules, err := in.governing(commit)
	if err != nil {
		return err
	}
	in.rules[id], in.parents[id] = rules, commit.Parents
	in.hasPlainGit = in.hasPlainGit || message.Rules == 0
	if isOlder(message) {
		in.older[id] = true
	}
	if rules == nil || len(commit.Parents) > 1 && message.Rules > 0 || slices.Contains(message.Approved, brain.RulesPath) {
		own, err := in.StoredRules(commit.Tree)
		if err != nil {
			return err
		}
		if own != nil {
			in.rules[id] = own
		}
	}
	switch {
	case message.Rules > profile.RulesVersion:
		in.outcome.NewerRules = max(in.outcome.NewerRules, message.Rules)
	case !message.Repairs.IsZero() && slices.Equal(commit.Parents, []brain.ID{message.Repairs}):
		in.repaired[message.Repairs] = true
	case in.older[id]:
	case rules == nil && id == in.tip:
		// What people did before they had a guard is taken as it is, like a first commit.
		return in.judge(commit, message, nil, nil)
	case rules != nil && (recheck || message.Rules == 0):
		return in.judge(commit, message, rules, commit.Parents)
	}
	return nil
}

func isOlder(message history.Message) bool {
	return message.Rules > 0 && message.Rules < profile.RulesVersion
}

// spareOlderHistory drops the repairs of what a relic-sync with older rules has judged and built on.
func (in *inspection) spareOlderHistory(arrived []brain.ID) {
	for _, id := range slices.Backward(arrived) {
		if in.older[id] {
			for _, parent := range in.parents[id] {
				in.older[parent] = true
			}
		}
	}
	spared := func(id brain.ID) bool { return in.older[id] && !in.repaired[id] }
	in.repairs = slices.DeleteFunc(in.repairs, func(r repair) bool { return spared(r.of) })
	in.outcome.Refused = slices.DeleteFunc(in.outcome.Refused, func(r history.Rejection) bool { return spared(r.Commit) })
}

// governing returns the rules that commit was bound by. Of parents with different rules, it takes the one whose rules
// their merge has, so that a git pull does not shed the newer rules; or else the first.
func (in *inspection) governing(commit gitstore.Commit) (*profile.Rules, error) {
	var candidates []*profile.Rules
	for _, parent := range commit.Parents {
		rules, incoming := in.rules[parent]
		if !incoming {
			var err error
			if rules, err = in.rulesAt(parent); err != nil {
				return nil, err
			}
			rules = cmp.Or(rules, in.ourRules)
		}
		if rules != nil && !slices.ContainsFunc(candidates, sameAs(rules)) {
			candidates = append(candidates, rules)
		}
	}
	if len(candidates) < 2 {
		return cmp.Or(candidates...), nil
	}
	merged, err := in.mergeAll(commit.Parents)
	if err != nil {
		return nil, err
	}
	carried, err := in.StoredRules(merged)
	if carried != nil && slices.ContainsFunc(candidates, sameAs(carried)) {
		return carried, err
	}
	return candidates[0], err
}

func (in *inspection) rulesAt(commit brain.ID) (*profile.Rules, error) {
	tree, err := in.TreeOf(commit)
	if err != nil {
		return nil, err
	}
	return in.StoredRules(tree)
}

func sameAs(rules *profile.Rules) func(*profile.Rules) bool {
	return func(other *profile.Rules) bool { return other == rules || bytes.Equal(other.Encode(), rules.Encode()) }
}

// judge stages the repair of commit, if it needs one.
func (in *inspection) judge(commit gitstore.Commit, message history.Message, rules *profile.Rules, parents []brain.ID) error {
	tree, refused, err := in.corrected(commit, message, rules, parents)
	if err != nil || tree == commit.Tree {
		return err
	}
	return in.stageRepair(commit, tree, refused)
}

// corrected compares commit with our own merge of parents, and returns the tree that it should have had.
// With no rules it only takes out what no brain can hold.
func (in *inspection) corrected(commit gitstore.Commit, message history.Message, rules *profile.Rules, parents []brain.ID) (brain.ID, []history.Rejection, error) {
	before, err := in.mergeAll(parents)
	if err != nil || before == commit.Tree {
		return before, nil, err
	}
	if len(parents) > 1 && message.Rules > 0 {
		// A merge of ours that came out too large is made again, so that both sides stay.
		if found, err := in.oversize(in.Diff(before, commit.Tree)); err != nil || len(found) > 0 {
			tree, remadeErr := in.remade(commit)
			return tree, nil, cmp.Or(err, remadeErr)
		}
	}
	clean, strays, err := in.Clean(before, commit.Tree)
	if err != nil {
		return brain.ID{}, nil, err
	}
	fix := fix{edits: brain.Edits{}}
	for _, stray := range strays {
		fix.unusable(stray.Path, stray.Message)
	}
	changes, err := in.usableChanges(before, clean, &fix)
	if err == nil && rules != nil {
		err = in.applyRules(commit, message, rules, before, changes, &fix)
	}
	if err != nil {
		return brain.ID{}, nil, err
	}
	tree, err := in.EditTree(clean, fix.edits)
	return tree, fix.refused, err
}

// fix collects what a bad commit's repair does.
type fix struct {
	edits   brain.Edits
	refused []history.Rejection
}

func (f *fix) unusable(path, reason string) {
	f.refused = append(f.refused, history.Rejection{Path: path, Reason: reason, Unusable: true})
}

// usableChanges lists the changes between two trees, less those that no brain folder can take.
func (in *inspection) usableChanges(before, after brain.ID, fix *fix) ([]brain.Change, error) {
	changes, err := in.Diff(before, after)
	if err != nil {
		return nil, err
	}
	var usable []brain.Change
	for _, change := range changes {
		readable, err := in.ReadableChange(change)
		if err != nil {
			return nil, err
		}
		badPath := brain.CheckPath(change.Path)
		switch {
		case badPath != nil && change.Path != brain.RulesPath:
			if change.New.Exists() {
				fix.edits[change.Path] = brain.File{}
				fix.unusable(change.Path, badPath.Error())
			}
		case readable.New != change.New:
			fix.edits[change.Path] = readable.Old
			fix.unusable(change.Path, fmt.Sprintf("it is larger than %d MiB", brain.MaxFileSize>>20))
		case readable == change:
			usable = append(usable, change)
		}
	}
	return usable, nil
}

func (in *inspection) applyRules(commit gitstore.Commit, message history.Message, rules *profile.Rules, before brain.ID, changes []brain.Change, fix *fix) error {
	unjudged, scratch := history.Set(slices.Concat(message.Approved, message.Checkout, message.Finished)), history.Set(message.Scratch)
	changes = slices.DeleteFunc(changes, func(change brain.Change) bool { return unjudged[change.Path] })
	past := history.Past{
		Recent: in.Recent(commit.Parents...), Before: in.Tree(before), Now: commit.Time,
		Scratch: func(path string) (bool, error) { return scratch[path], nil },
	}
	verdicts, err := validate.Judge(rules, readableBlobs{in.History}, past.Before, changes, past)
	if err != nil {
		return err
	}
	access := brain.Access{}
	names := brain.NewDraft(&access, in.Tree(commit.Tree), fix.edits)
	for i, verdict := range verdicts {
		if verdict, err = in.withinLimit(verdict, changes[i], names); err != nil {
			return err
		}
		if verdict.Result != changes[i].New {
			fix.edits[verdict.Path] = verdict.Result
		}
		maps.Copy(fix.edits, verdict.Copies)
		if verdict.Rejected {
			fix.refused = append(fix.refused, history.NewRejection(verdict, changes[i].Old, changes[i].New))
		}
	}
	return access.Err
}

func (in *inspection) stageRepair(commit gitstore.Commit, tree brain.ID, refused []history.Rejection) error {
	var paths []string
	for _, rejection := range refused {
		rejection.Commit = commit.ID
		in.outcome.Refused = append(in.outcome.Refused, rejection)
		paths = append(paths, rejection.Path)
	}
	id, err := in.putRepair(commit, tree, paths)
	in.repairs = append(in.repairs, repair{commit.ID, id})
	return err
}

func (m *merger) putRepair(commit gitstore.Commit, tree brain.ID, refusedPaths []string) (brain.ID, error) {
	message := history.Message{Subject: "Repair " + commit.ID.Short(), Repairs: commit.ID}
	if len(refusedPaths) > 0 {
		message.Subject += ": take back its change to " + plain.First(refusedPaths, 1)
	}
	return m.child(commit, tree, message)
}

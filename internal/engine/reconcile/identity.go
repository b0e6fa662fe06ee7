package reconcile

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/jsondoc"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// Difference is a fixed field that two brains fill differently.
type Difference struct {
	Path   string `json:"path"`
	Field  string `json:"field"`
	Ours   string `json:"ours"`
	Theirs string `json:"theirs"`
}

// OtherSoul refuses to unite the two brains that both names, until the owner has chosen between their differences.
func OtherSoul(both string, differences []Difference) brain.Problem {
	cause := both + " are not the same AI or the same owner:"
	for _, d := range differences {
		cause += fmt.Sprintf("\n  %s, %s\n    local:  %s\n    remote: %s", plain.Line(d.Path), d.Field, plain.Line(d.Ours), plain.Line(d.Theirs))
	}
	return brain.NewProblem(brain.OtherSoul, "", cause, "Nothing was changed. Choose with --soul local or --soul remote; the other version is archived")
}

// Reader returns a brain's file, or nil if it has none at path.
type Reader func(path string) ([]byte, error)

// TreeReader reads the files of a tree.
func TreeReader(h history.History, tree brain.ID) Reader {
	return func(path string) ([]byte, error) { return brain.ReadPath(h.Tree(tree), readableBlobs{h}, path) }
}

// Differences lists the core fields, and the fixed fields of state files, on which two brains disagree.
func Differences(rules *profile.Rules, ours, theirs Reader) ([]Difference, error) {
	var differences []Difference
	for _, path := range slices.Concat(rules.Paths(profile.Identity), rules.Paths(profile.State)) {
		var files, templates [2][]byte
		for i, read := range []Reader{ours, theirs} {
			var err error
			if files[i], err = read(path); err != nil {
				return nil, err
			}
			if templates[i], err = read(markdown.TemplatePath(path)); err != nil {
				return nil, err
			}
		}
		if row := rules.Row(path); row.Rule == profile.Identity {
			differences = append(differences, coreDifferences(path, row, files, templates)...)
		} else {
			differences = append(differences, fixedDifferences(path, row, files)...)
		}
	}
	return differences, nil
}

func coreDifferences(path string, row profile.Row, files, templates [2][]byte) []Difference {
	template := markdown.Template{}
	for side, text := range templates {
		maps.Copy(template, markdown.ParseTemplate(text, files[side]))
	}
	ours, theirs := markdown.Parse(files[0]), markdown.Parse(markdown.Respell(files[1], files[0]))
	var differences []Difference
	for _, our := range ours.CoreFields(row.Core, template) {
		for _, their := range theirs.CoreFields([]profile.CoreField{our.Field}, template) {
			// A value that only has more lines than the other is the same value, enriched.
			if len(theirs.Missing(our, template)) > 0 && len(ours.Missing(their, template)) > 0 {
				differences = append(differences, Difference{path, string(our.Field), our.Text(), their.Text()})
			}
		}
	}
	return differences
}

func fixedDifferences(path string, row profile.Row, files [2][]byte) []Difference {
	// A file that is missing or broken sets no field.
	ours, _ := jsondoc.Parse(files[0])
	theirs, _ := jsondoc.Parse(files[1])
	var differences []Difference
	for _, field := range row.Fields.Fixed {
		if our, their := ours.Get(field), theirs.Get(field); !our.IsUnset() && !their.IsUnset() && !jsondoc.Equal(our, their) {
			differences = append(differences, Difference{path, field, our.Canonical(), their.Canonical()})
		}
	}
	return differences
}

// Overrule returns the edits that give loser the winner's version of each differing file, and archive its own.
func Overrule(differences []Difference, winner, loser brain.Tree) (brain.Edits, error) {
	edits := brain.Edits{}
	for _, difference := range differences {
		lost, err := loser.File(difference.Path)
		if err != nil {
			return nil, err
		}
		edits[brain.ArchivedVersion(difference.Path, lost.ID)] = lost
		if edits[difference.Path], err = winner.File(difference.Path); err != nil {
			return nil, err
		}
	}
	return edits, nil
}

// keepOurIdentity returns a child of an unrelated tip that has our core fields and our profile, if the tip has others.
func (in *inspection) keepOurIdentity(head, tip brain.ID) (brain.ID, error) {
	ours, err := in.TreeOf(head)
	if err != nil {
		return tip, err
	}
	theirs, err := in.ReadCommit(tip)
	if err != nil {
		return tip, err
	}
	differences, err := Differences(in.ourRules, TreeReader(in.History, ours), TreeReader(in.History, theirs.Tree))
	if err != nil {
		return tip, err
	}
	edits, err := Overrule(differences, in.Tree(ours), in.Tree(theirs.Tree))
	if err != nil {
		return tip, err
	}
	if err := in.reportOverruled(differences, edits, theirs.ID, theirs.Tree); err != nil {
		return tip, err
	}
	theirRules, err := in.StoredRules(theirs.Tree)
	if err == nil && theirRules != nil && theirRules.Profile() != in.ourRules.Profile() {
		edits[brain.RulesPath], err = in.Tree(ours).File(brain.RulesPath)
	}
	if err != nil || len(edits) == 0 {
		return tip, err
	}
	tree, err := in.EditTree(theirs.Tree, edits)
	if err != nil {
		return tip, err
	}
	return in.child(theirs, tree, history.Message{
		Subject: "Keep the brain's identity, and archive the other one", Approved: slices.Sorted(maps.Keys(edits)),
	})
}

func (in *inspection) reportOverruled(differences []Difference, edits brain.Edits, commit, tree brain.ID) error {
	fields := map[string][]string{}
	for _, difference := range differences {
		fields[difference.Path] = append(fields[difference.Path], difference.Field)
	}
	for _, path := range slices.Sorted(maps.Keys(fields)) {
		theirs, err := in.Tree(tree).File(path)
		if err != nil {
			return err
		}
		archived := brain.ArchivedVersion(path, theirs.ID)
		in.outcome.Overruled = append(in.outcome.Overruled, history.Rejection{
			Path: path, Rule: in.ourRules.Row(path).Rule, Commit: commit,
			Reason: fmt.Sprintf("an unrelated history brought another %s", strings.Join(fields[path], " and ")),
			Note:   "its version is kept as " + archived, Copies: []string{archived},
			Before: edits[path], Refused: theirs, Result: edits[path],
		})
	}
	return nil
}

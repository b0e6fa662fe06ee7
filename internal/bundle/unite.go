package bundle

import (
	"fmt"
	"maps"

	"github.com/relic-sync/relic-sync/gset"
	"github.com/relic-sync/relic-sync/internal/brain"
	"github.com/relic-sync/relic-sync/internal/markdown"
	"github.com/relic-sync/relic-sync/internal/profile"
)

// Import is a source made ready for one brain.
type Import struct {
	// Blobs has the contents of both, and of the edits that Unite returns.
	Blobs *Workspace
	// Converted is set if a soul/1 bundle became Relic files.
	Converted bool

	rules           *profile.Rules
	local, incoming brain.MapTree
}

// NewImport checks and, if need be, converts source for the brain in tree.
func NewImport(source *Source, tree brain.Tree, blobs brain.Blobs, rules *profile.Rules) (*Import, error) {
	local, err := Select(tree, rules, Full)
	if err != nil {
		return nil, err
	}
	im := &Import{Blobs: NewWorkspace(blobs, source), rules: rules, local: local, incoming: maps.Clone(source.Files)}
	if !isSoul(source.Files) {
		return im, nil
	}
	soul, err := readSoul(source.Files, im.Blobs)
	switch {
	case err != nil:
		return nil, err
	case rules.Profile() == profile.Soul:
		return im, nil
	case rules.Profile() != profile.Relic:
		return nil, fmt.Errorf("a soul/1 bundle goes into a relic or soul brain, and this one is %s; "+
			"to sync the bundle on its own, run `relic-sync init` in its folder", rules.Profile())
	}
	im.Converted = true
	im.incoming, err = soul.toRelic(source, local, im.Blobs)
	return im, err
}

// Trees returns the brain's files and those that the import brings.
func (im *Import) Trees() (local, incoming brain.Tree) { return im.local, im.incoming }

// Unite returns the edits to the brain, and what they bring in each category. In a clash the brain's file keeps its name.
// Of the identity files in settled one version stays whole, the import's if takeIncoming is set, and the other is archived.
func (im *Import) Unite(settled []string, takeIncoming bool) (brain.Edits, []Tally, error) {
	local, incoming := maps.Clone(im.local), maps.Clone(im.incoming)
	for name, file := range incoming {
		// Many zip tools drop the executable bit.
		if local[name].ID == file.ID {
			incoming[name] = local[name]
		}
	}
	for _, name := range settled {
		winner, loser := local[name], incoming[name]
		if takeIncoming {
			winner, loser = loser, winner
		}
		local[name], incoming[name] = winner, winner
		incoming[brain.ArchivedVersion(name, loser.ID)] = loser
	}
	merge, err := gset.MergeTrees(im.rules, im.Blobs, unrelated(incoming), unrelated(local))
	if err != nil {
		return nil, nil, err
	}
	maps.Copy(incoming, merge)
	edits := brain.Edits{}
	for name, file := range incoming {
		if file != im.local[name] {
			edits[name] = file
		}
	}
	tallies := tally(im.incoming, edits)
	if im.incoming[memoryFile].Exists() {
		err = im.countMemories(&tallies[memoryCategory], incoming[memoryFile])
	}
	return edits, tallies, err
}

// unrelated makes a side that has no history in common with the other.
func unrelated(files brain.MapTree) gset.Side {
	side := gset.Side{Tree: files}
	for _, name := range sortedPaths(files) {
		side.Changes = append(side.Changes, brain.Change{Path: name, New: files[name]})
	}
	return side
}

// countMemories counts entries in place of files, where the ledger has any.
func (im *Import) countMemories(t *Tally, merged brain.File) error {
	var versions [3][]byte
	for i, file := range []brain.File{im.local[memoryFile], im.incoming[memoryFile], merged} {
		var err error
		if versions[i], err = im.Blobs.ReadBlob(file.ID); err != nil {
			return err
		}
	}
	local, incoming, result := versions[0], versions[1], versions[2]
	var notBrought []byte
	if im.Converted {
		notBrought = local // A converted ledger is the brain's own with the facts added.
	}
	if items := len(markdown.AddedEntries(notBrought, incoming)); items > 0 {
		t.Items, t.New = items, len(markdown.AddedEntries(local, result))
	}
	return nil
}

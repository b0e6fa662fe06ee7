package bundle

import (
	"maps"
	"slices"

	"github.com/relic-sync/relic-sync/gset"
	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/engine/reconcile"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/statement"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// Import is a source made ready for one brain.
type Import struct {
	// Converted is set if a soul/1 bundle became Relic files.
	Converted bool
	// Forgotten names the source's files from which something was left out, since the owner has had it forgotten.
	Forgotten []string

	rules           *profile.Rules
	blobs           *Workspace
	local, incoming brain.MapTree
	// facts counts those of a converted bundle.
	facts int
}

// NewImport checks and, if need be, converts source for the brain in tree, whose history has the forgettings.
func NewImport(source *Source, tree brain.Tree, blobs brain.Blobs, rules *profile.Rules, forgettings ...statement.Forgetting) (*Import, error) {
	local, err := Select(tree, rules, Full)
	if err != nil {
		return nil, err
	}
	im := &Import{blobs: NewWorkspace(blobs, source), rules: rules, local: local, incoming: maps.Clone(source.Files)}
	if err := im.judgeIncoming(); err != nil {
		return nil, err
	}
	if err := im.leaveOut(forgettings); err != nil {
		return nil, err
	}
	if !isSoul(source.Files) {
		return im, nil
	}
	soul, err := readSoul(im.incoming, im.blobs)
	switch {
	case err != nil:
		return nil, err
	case rules.Profile() == profile.Soul:
		return im, nil
	case rules.Profile() != profile.Relic:
		return nil, brain.Refuse("", "a soul/1 bundle goes into a relic or soul brain, and this one is "+rules.Profile(),
			"to sync the bundle on its own, run `relic-sync init` in its folder")
	}
	im.Converted, im.facts = true, len(soul.facts)
	im.incoming, err = soul.toRelic(im.incoming, source.Digest(), local, im.blobs)
	return im, err
}

// Differences lists the core fields that the brain (ours) and the import (theirs) fill differently.
func (im *Import) Differences() ([]reconcile.Difference, error) {
	reader := func(tree brain.Tree) reconcile.Reader {
		return func(path string) ([]byte, error) { return brain.ReadPath(tree, im.blobs, path) }
	}
	return reconcile.Differences(im.rules, reader(im.local), reader(im.incoming))
}

// Unite returns the edits to the brain, unless the guard would refuse one. In a clash the brain's file keeps its name.
// Of a file with differences one version stays whole, the import's if takeIncoming is set, and the other is archived.
func (im *Import) Unite(differences []reconcile.Difference, takeIncoming bool) (brain.Edits, error) {
	local, merged := maps.Clone(im.local), maps.Clone(im.incoming)
	for name, file := range im.incoming {
		var err error
		if merged[name], err = im.offered(name, file); err != nil {
			return nil, err
		}
	}
	winner, loser := local, merged
	if takeIncoming {
		winner, loser = loser, winner
	}
	overruled, err := reconcile.Overrule(differences, winner, loser)
	if err != nil {
		return nil, err
	}
	maps.Copy(loser, overruled)
	merge, err := gset.MergeTrees(im.rules, im.blobs, unrelated(merged), unrelated(local))
	if err != nil {
		return nil, err
	}
	maps.Copy(merged, merge)
	edits := im.editsTo(merged)
	return edits, im.judgeEdits(edits, overruled)
}

// offered returns the version with which an incoming file enters the merge.
func (im *Import) offered(name string, file brain.File) (brain.File, error) {
	own := im.local[name]
	if !own.Exists() {
		return file, nil
	}
	// Many zip tools drop the executable bit, and a checkout may have converted the line endings.
	if own.ID == file.ID {
		return own, nil
	}
	versions, err := brain.ReadAll(im.blobs, own, file)
	if err != nil || text.Same(versions[0], versions[1]) {
		return own, err
	}
	// A merge would put the import's lines first, and a log only grows at its end.
	if im.rules.Row(name).Rule == profile.Log {
		return im.addedToOwn(name, file)
	}
	return file, nil
}

// addedToOwn returns the brain's version with what file has more, or file itself if the two cannot be made one.
func (im *Import) addedToOwn(name string, file brain.File) (brain.File, error) {
	versions, err := brain.ReadAll(im.blobs, im.local[name], file)
	if err != nil {
		return file, err
	}
	if data, clash := gset.Rebase(im.rules.Row(name), name, nil, versions[0], versions[1]); !clash {
		file.ID = im.blobs.put(data).ID
	}
	return file, nil
}

func (im *Import) editsTo(merged brain.MapTree) brain.Edits {
	edits := brain.Edits{}
	for name, own := range im.local {
		if !merged[name].Exists() {
			edits[name] = brain.File{}
		}
		// Of two archives the merge leaves the name to the earlier side, which is the import.
		if theirs := im.incoming[name]; theirs.Exists() && merged[name] == theirs && merged[brain.KeptCopy(name, own.ID)] == own {
			delete(merged, brain.KeptCopy(name, own.ID))
			merged[name], merged[brain.KeptCopy(name, theirs.ID)] = own, theirs
		}
	}
	for name, file := range merged {
		if file != im.local[name] {
			edits[name] = file
		}
	}
	return edits
}

// Amendments turns edits into the owner's changes, each with about limit bytes of new contents at most.
// A file that makes way for a folder goes in the same change as all that follows it.
func (im *Import) Amendments(edits brain.Edits, limit int, apply func(amendment amend.Amendment, last bool) error) error {
	var amendment amend.Amendment
	var removals []amend.Write
	size, sent := 0, map[brain.ID]bool{}
	for _, name := range sortedPaths(brain.MapTree(edits)) {
		write := amend.Write{Path: name, Seen: im.local[name], Written: edits[name]}
		if !write.Written.Exists() {
			removals = append(removals, write)
			continue
		}
		data, err := im.blobs.ReadBlob(write.Written.ID)
		if err != nil {
			return err
		}
		if size > 0 && size+len(data) > limit && len(removals) == 0 {
			if err := apply(amendment, false); err != nil {
				return err
			}
			amendment, size, sent = amend.Amendment{}, 0, map[brain.ID]bool{}
		}
		if !sent[write.Written.ID] {
			sent[write.Written.ID], size = true, size+len(data)
			amendment.Contents = append(amendment.Contents, data)
		}
		amendment.Writes = append(amendment.Writes, write)
	}
	amendment.Writes = append(amendment.Writes, removals...)
	return apply(amendment, true)
}

// unrelated makes a side that has no history in common with the other.
func unrelated(files brain.MapTree) gset.Side {
	tree := sortedTree{files, sortedPaths(files)}
	side := gset.Side{Tree: tree}
	for _, name := range tree.paths {
		side.Changes = append(side.Changes, brain.Change{Path: name, New: files[name]})
	}
	return side
}

// sortedTree finds folders by binary search, since a merge asks about one for every file.
type sortedTree struct {
	brain.MapTree
	paths []string
}

func (t sortedTree) below(folder string) []string {
	if folder == "" {
		return t.paths
	}
	start, _ := slices.BinarySearch(t.paths, folder+"/")
	end, _ := slices.BinarySearch(t.paths, folder+string('/'+1))
	return t.paths[start:end]
}

func (t sortedTree) IsDir(path string) (bool, error) { return len(t.below(path)) > 0, nil }

func (t sortedTree) Walk(root string, visit func(string, brain.File) error) error {
	if file := t.MapTree[root]; file.Exists() {
		return visit(root, file)
	}
	for _, path := range t.below(root) {
		if err := visit(path, t.MapTree[path]); err != nil {
			return err
		}
	}
	return nil
}

package gitstore

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/relic-sync/relic-sync/gitstore/internal/lru"
	"github.com/relic-sync/relic-sync/gitstore/internal/odb"
	"github.com/relic-sync/relic-sync/gitstore/internal/pack"
	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// objectWalk lists the objects that commits bring: whatever their parents do not have at the same path.
// It sees trees as git does, not cleaned. Its cost follows the change.
type objectWalk struct {
	ctx context.Context
	db  *odb.DB
	// wanted, if set, selects the objects to list and to look into. It is asked once about each.
	wanted func(odb.Item) bool
	// folder reads a tree. It is rawFolder unless set.
	folder func(brain.ID) (folder, error)
	items  []odb.Item
	// replaced gives, for a lineage, the version that the first one listed replaces.
	replaced map[uint32]brain.ID

	seen     map[brain.ID]pack.Kind
	lineages map[lineageKey]uint32
	trees    *lru.Cache[folder]
}

// lineageKey is a name in a folder.
type lineageKey struct {
	folder uint32
	name   string
	kind   pack.Kind
}

// The lineages that are not of a name in a folder.
const (
	lineageNone uint32 = iota
	lineageRoot
	lineageFirstNamed
)

func newObjectWalk(ctx context.Context, db *odb.DB) *objectWalk {
	w := &objectWalk{
		ctx: ctx, db: db, replaced: map[uint32]brain.ID{},
		seen: map[brain.ID]pack.Kind{}, lineages: map[lineageKey]uint32{}, trees: lru.New[folder](folderCacheSize, 2),
	}
	w.folder = w.rawFolder
	return w
}

// objectsBeyond lists what tips reach in db and have does not.
func (r *Repo) objectsBeyond(ctx context.Context, db *odb.DB, tips, have []brain.ID) (objectList, error) {
	graph := r.newGraph(ctx, db)
	commits, err := graph.beyond(tips, have)
	if err != nil {
		return objectList{}, err
	}
	walk := newObjectWalk(ctx, db)
	err = walk.addCommits(graph, commits)
	maps.DeleteFunc(walk.replaced, func(_ uint32, id brain.ID) bool { return walk.seen[id] != 0 })
	return objectList{walk.items, walk.replaced}, err
}

// objectList is the outcome of an objectWalk.
type objectList struct {
	items []odb.Item
	// replaced names only objects that have reaches and items does not list.
	replaced map[uint32]brain.ID
}

func (w *objectWalk) addCommits(graph *graph, commits []*graphNode) error {
	for _, commit := range commits {
		var olds []brain.ID
		for _, id := range commit.parents {
			// Without a parent's tree, the walk only lists more.
			if parent, err := graph.load(id); err == nil {
				olds = append(olds, parent.tree)
			}
		}
		if err := w.add(odb.Item{ID: commit.tree, Kind: pack.Tree, Lineage: lineageRoot}, olds, 0); err != nil {
			return err
		}
		if err := w.add(odb.Item{ID: commit.id, Kind: pack.Commit}, nil, 0); err != nil {
			return err
		}
	}
	return nil
}

// add lists an object unless it is among olds, the objects of its kind that the parents have at its path.
func (w *objectWalk) add(item odb.Item, olds []brain.ID, depth int) error {
	if w.seen[item.ID] == item.Kind || slices.Contains(olds, item.ID) {
		return nil
	}
	if err := cmp.Or(w.ctx.Err(), limitTransfer.CheckCount(int64(len(w.seen)+1))); err != nil {
		return err
	}
	if w.seen[item.ID] = item.Kind; w.wanted != nil && !w.wanted(item) {
		return nil
	}
	if len(olds) > 0 && w.replaced[item.Lineage].IsZero() && w.seen[olds[0]] == 0 {
		w.replaced[item.Lineage] = olds[0]
	}
	if item.Kind == pack.Tree {
		if err := w.addEntries(item, olds, depth); err != nil {
			return err
		}
	}
	w.items = append(w.items, item)
	return nil
}

func (w *objectWalk) addEntries(tree odb.Item, olds []brain.ID, depth int) error {
	if depth > limitDepth {
		return fmt.Errorf("folders nested %d deep are %w", depth, pack.ErrTooLarge)
	}
	oldFolders := make([]folder, len(olds))
	for i, id := range olds {
		oldFolders[i], _ = w.folder(id) // without it, the walk only lists more
	}
	current, err := w.folder(tree.ID)
	if err != nil {
		return err
	}
	var before []brain.ID
	for i, entry := range current.entries {
		if len(oldFolders) > 0 && i < len(oldFolders[0].entries) && oldFolders[0].entries[i] == entry {
			continue // nearly always, and without a search
		}
		before = before[:0]
		for _, oldFolder := range oldFolders {
			if old := oldFolder.find(entry.name); old.mode != 0 && old.isFolder() == entry.isFolder() {
				before = append(before, old.id)
			}
		}
		if slices.Contains(before, entry.id) {
			continue
		}
		if err := w.add(w.item(tree.Lineage, entry), before, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (w *objectWalk) item(folder uint32, entry treeEntry) odb.Item {
	key := lineageKey{folder, entry.name, pack.Blob}
	if entry.isFolder() {
		key.kind = pack.Tree
	}
	lineage, found := w.lineages[key]
	if !found {
		lineage = lineageFirstNamed + uint32(len(w.lineages))
		w.lineages[key] = lineage
	}
	return odb.Item{ID: entry.id, Kind: key.kind, Lineage: lineage}
}

// rawFolder leaves out only submodules, whose commits are in another repository.
func (w *objectWalk) rawFolder(id brain.ID) (folder, error) {
	if cached, found := w.trees.Get(id); found {
		return cached, nil
	}
	entries, err := readTree(w.db, id)
	if err != nil {
		return folder{}, err
	}
	entries = slices.DeleteFunc(entries, func(entry treeEntry) bool { return entry.mode == filemode.Submodule })
	slices.SortStableFunc(entries, compareNames)
	w.trees.Put(id, folder{entries: entries}, memoryOf(entries))
	return folder{entries: entries}, nil
}

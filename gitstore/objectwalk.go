package gitstore

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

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
	items  []odb.Item
	// replaced gives, for a lineage, the version that the first one listed replaces.
	replaced map[uint32]brain.ID

	seen     map[brain.ID]pack.Kind
	lineages map[lineageKey]uint32
	trees    *lru.Cache[string]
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
	return &objectWalk{
		ctx: ctx, db: db, replaced: map[uint32]brain.ID{},
		seen: map[brain.ID]pack.Kind{}, lineages: map[lineageKey]uint32{}, trees: lru.New[string](2<<20, 2),
	}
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
	cursors := make([]treeCursor, len(olds))
	for i, id := range olds {
		text, _ := w.readTree(id) // without it, the walk only lists more
		cursors[i] = treeCursor(text)
	}
	text, err := w.readTree(tree.ID)
	var before []brain.ID
	for err == nil && text != "" {
		entry, rest, ok := cutEntry(text)
		if !ok {
			return errMalformedTree(tree.ID)
		}
		before = before[:0]
		for i := range cursors {
			if id, found := cursors[i].seek(entry, text[:len(text)-len(rest)]); found {
				before = append(before, id)
			}
		}
		if text = rest; entry.mode != filemode.Submodule && !slices.Contains(before, entry.id) {
			err = w.add(w.item(tree.Lineage, entry), before, depth+1)
		}
	}
	return err
}

func (w *objectWalk) item(folder uint32, entry treeEntry) odb.Item {
	key := lineageKey{folder, entry.name, pack.Blob}
	if entry.isFolder() {
		key.kind = pack.Tree
	}
	lineage, found := w.lineages[key]
	if !found {
		lineage, key.name = lineageFirstNamed+uint32(len(w.lineages)), strings.Clone(key.name)
		w.lineages[key] = lineage
	}
	return odb.Item{ID: entry.id, Kind: key.kind, Lineage: lineage}
}

func (w *objectWalk) readTree(id brain.ID) (string, error) {
	if text, found := w.trees.Get(id); found {
		return text, nil
	}
	data, err := w.db.Read(id, pack.Tree, limitParsed)
	if err != nil {
		return "", err
	}
	text := string(data)
	w.trees.Put(id, text, len(text))
	return text, nil
}

// treeCursor is the rest of a tree object.
type treeCursor string

// seek moves on to the entry with the name and kind of want, whose bytes are encoded. In an unsorted tree it may miss it.
func (c *treeCursor) seek(want treeEntry, encoded string) (brain.ID, bool) {
	if rest, same := strings.CutPrefix(string(*c), encoded); same {
		*c = treeCursor(rest)
		return want.id, true
	}
	for {
		entry, rest, ok := cutEntry(string(*c))
		if !ok {
			*c = ""
			return brain.ID{}, false
		}
		order := compareEntries(entry, want)
		if order > 0 {
			return brain.ID{}, false
		}
		if *c = treeCursor(rest); order == 0 {
			return entry.id, entry.mode != filemode.Submodule && entry.isFolder() == want.isFolder()
		}
	}
}

package gitstore

import (
	"cmp"
	"container/heap"
	"context"
	"slices"

	"github.com/relic-sync/relic-sync/gitstore/internal/odb"
	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// Divergence is how two commits relate.
type Divergence struct {
	// Bases are all the best common ancestors, sorted by id.
	Bases []brain.ID
	// Ours and Theirs are the commits that only that side has, parents first, in an order that is the same everywhere.
	Ours, Theirs []brain.ID
}

// Compare is exact whatever the commits' clocks say, and its cost follows the divergence, not the length of
// history, also in a process that has just started. Either commit may be zero, or staged.
func (r *Repo) Compare(ours, theirs brain.ID) (Divergence, error) {
	var d Divergence
	walk := graphWalk{graph: r.newGraph(context.Background(), r.objects), matters: func(m graphMark) bool { return m&markCommon == 0 }}
	err := walk.run([]brain.ID{ours}, []brain.ID{theirs}, func(node *graphNode) {
		switch node.marks {
		case markOurs:
			d.Ours = append(d.Ours, node.id)
		case markTheirs:
			d.Theirs = append(d.Theirs, node.id)
		default:
			d.Bases = append(d.Bases, node.id)
		}
	})
	if err != nil {
		return Divergence{}, damaged(err)
	}
	slices.Reverse(d.Ours)
	slices.Reverse(d.Theirs)
	slices.SortFunc(d.Bases, brain.ID.Compare)
	return d, nil
}

// learnGenerations keeps the saved generations up with a ref that has moved. Failing to only costs time later.
func (r *Repo) learnGenerations(tip brain.ID) {
	if !tip.IsZero() {
		_, _ = r.newGraph(context.Background(), r.stored).place(tip)
		r.generations.save()
	}
}

// graph holds the commits that one operation has met.
type graph struct {
	ctx   context.Context
	db    *odb.DB
	repo  *Repo
	nodes map[brain.ID]*graphNode
}

type graphNode struct {
	id, tree   brain.ID
	parents    []brain.ID
	generation uint32
	loaded     bool
	marks      graphMark
	// failure is why the commit, or one of its ancestors, cannot be read.
	failure error
}

func (r *Repo) newGraph(ctx context.Context, db *odb.DB) *graph {
	return &graph{ctx, db, r, map[brain.ID]*graphNode{}}
}

func (g *graph) node(id brain.ID) *graphNode {
	node := g.nodes[id]
	if node == nil {
		node = &graphNode{id: id, generation: g.repo.generations.get(id)}
		g.nodes[id] = node
	}
	return node
}

// load returns the node with its tree and parents.
func (g *graph) load(id brain.ID) (*graphNode, error) {
	node := g.node(id)
	if !node.loaded && node.failure == nil {
		if err := cmp.Or(g.ctx.Err(), limitTransfer.CheckCount(int64(len(g.nodes)))); err != nil {
			return nil, err
		}
		var commit Commit
		commit, node.failure = g.repo.readCommit(g.db, id)
		node.tree, node.parents, node.loaded = cmp.Or(commit.Tree, odb.EmptyTree), commit.Parents, true
	}
	return node, node.failure
}

// place returns the node with its generation, reading ancestors down to those whose generation is known.
func (g *graph) place(id brain.ID) (*graphNode, error) {
	target := g.node(id)
	var parents []*graphNode
	for todo := []*graphNode{target}; len(todo) > 0; {
		last := len(todo) - 1
		node := todo[last]
		if node.generation != 0 {
			todo = todo[:last]
			continue
		}
		if _, err := g.load(node.id); err != nil {
			failAncestry(todo, err)
			return nil, err
		}
		parents = parents[:0]
		for _, id := range node.parents {
			parent := g.node(id)
			if parents = append(parents, parent); parent.generation == 0 {
				todo = append(todo, parent)
			}
		}
		if len(todo) == last+1 {
			node.generation = g.repo.generations.place(node.id, parents)
		}
	}
	return target, nil
}

// failAncestry spares later calls the walk down to the same gap.
func failAncestry(waiting []*graphNode, err error) {
	for _, node := range waiting {
		if node.loaded && node.generation == 0 {
			node.failure = err
		}
	}
}

// beyond lists, parents first, the commits that tips reach and have does not. It leaves marks, so a graph serves one such call.
func (g *graph) beyond(tips, have []brain.ID) ([]*graphNode, error) {
	var commits []*graphNode
	walk := graphWalk{graph: g, matters: func(m graphMark) bool { return m == markTheirs }}
	err := walk.run(have, tips, func(node *graphNode) { commits = append(commits, node) })
	slices.Reverse(commits)
	return commits, err
}

type graphMark uint8

const (
	markOurs graphMark = 1 << iota
	markTheirs
	// markCommon is on the ancestors of a commit that both sides have.
	markCommon
)

// graphWalk walks down from two sides in order of generation, so that a commit's marks are final when its turn comes.
type graphWalk struct {
	*graph
	// matters selects the commits to visit. The walk ends when none of them is waiting.
	matters func(graphMark) bool
	queue   graphQueue
	waiting int
}

func (s *graphWalk) run(ours, theirs []brain.ID, visit func(*graphNode)) error {
	if err := cmp.Or(s.mark(ours, markOurs), s.mark(theirs, markTheirs)); err != nil {
		return err
	}
	for s.waiting > 0 {
		node, err := s.load(heap.Pop(&s.queue).(*graphNode).id)
		if err != nil {
			return err
		}
		if s.matters(node.marks) {
			visit(node)
			s.waiting--
		}
		marks := node.marks
		if marks == markOurs|markTheirs {
			marks |= markCommon
		}
		if s.waiting == 0 && !s.matters(marks) {
			break
		}
		if err := s.mark(node.parents, marks); err != nil {
			return err
		}
	}
	return nil
}

func (s *graphWalk) mark(ids []brain.ID, marks graphMark) error {
	for _, id := range ids {
		if id.IsZero() {
			continue
		}
		node, err := s.place(id)
		if err != nil {
			return err
		}
		if node.marks == 0 {
			heap.Push(&s.queue, node)
		} else if s.matters(node.marks) {
			s.waiting--
		}
		if node.marks |= marks; s.matters(node.marks) {
			s.waiting++
		}
	}
	return nil
}

// compareAge puts parents before their children.
func compareAge(a, b *graphNode) int {
	return cmp.Or(cmp.Compare(a.generation, b.generation), a.id.Compare(b.id))
}

// graphQueue is a heap with the youngest commit on top.
type graphQueue []*graphNode

func (q graphQueue) Len() int           { return len(q) }
func (q graphQueue) Less(i, j int) bool { return compareAge(q[i], q[j]) > 0 }
func (q graphQueue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *graphQueue) Push(node any)     { *q = append(*q, node.(*graphNode)) }

func (q *graphQueue) Pop() any {
	node := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return node
}

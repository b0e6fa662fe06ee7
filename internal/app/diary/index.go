package diary

import (
	"cmp"
	"iter"
	"maps"
	"runtime"
	"slices"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"golang.org/x/sync/errgroup"
)

// record is what the Index keeps of a commit. The fields that start with a capital are stored.
type record struct {
	link Link
	// Machine, Summary, ByOwner and Notable are as in a Revision.
	Machine, Summary string
	ByOwner, Notable bool
	// Paths has the rules too. Deleted are those that were neither moved nor scratch.
	Paths, Deleted   []string
	Learned, Dropped []Fact
	// Rank is the latest time of the commit and its ancestors, which orders commits whatever their clocks said.
	Rank int64
}

func (r *record) changes(path string) bool {
	return slices.ContainsFunc(r.Paths, func(changed string) bool { return brain.Within(changed, path) })
}

// Index knows what each commit of a history changed, learned and dropped. Whether a memory is new depends on all that
// came before, so a long history's index is kept in the state folder. The zero Index is empty. It is for one goroutine.
type Index struct {
	outline Outline
	// records runs parallel to the outline.
	records []record
	known   knowledge
	// at finds a commit in records, and order lists them newest first.
	at    map[brain.ID]int
	order []*record
	// unsaved estimates the work that the stored index lacks, in bytes of text.
	unsaved int
	// paused is a copy that has the versions of a pause too. They never join the branch, so it is never stored.
	paused *Index
}

const (
	// commitWork is about how much text takes as long to parse as a commit to index.
	commitWork = 4 << 10
	// worthSaving is the work from which doing it again would be noticed.
	worthSaving = 100 * commitWork
)

// Follow brings the index up to the branch, and returns the index of the view's head: itself, except during a pause.
func (x *Index) Follow(view *history.View) (*Index, error) {
	current, err := x, x.followBranch(view)
	if err == nil && view.Head != view.Stands.Head {
		err = x.followPause(view)
		current = x.paused
	}
	if err != nil {
		*x = Index{}
	}
	return current, err
}

func (x *Index) followBranch(view *history.View) error {
	if x.outline.head() == view.Stands.Head {
		return nil
	}
	if x.paused = nil; len(x.outline) == 0 {
		*x = loadIndex(view.Store)
	}
	ids, err := x.outline.lacks(view.Repo, view.Stands.Head)
	if len(x.outline) == 0 {
		*x = Index{at: map[brain.ID]int{}}
	}
	if err == nil {
		err = x.add(view, ids)
	}
	if err == nil && x.unsaved >= worthSaving {
		x.save(view.Store)
	}
	return err
}

func (x *Index) followPause(view *history.View) error {
	if x.paused != nil {
		if divergence, err := view.Repo.Compare(view.Head, x.paused.outline.head()); err == nil && len(divergence.Theirs) == 0 {
			return x.paused.add(view, divergence.Ours)
		}
	}
	divergence, err := view.Repo.Compare(view.Head, x.outline.head())
	if err != nil {
		return err
	}
	x.paused = &Index{outline: slices.Clone(x.outline), records: slices.Clone(x.records), known: x.known.clone(), at: maps.Clone(x.at)}
	for i, r := range x.records {
		x.paused.records[i].Dropped = slices.Clone(r.Dropped) // They are marked when they come back.
	}
	return x.paused.add(view, divergence.Ours)
}

// pending is a commit that has been read, and is not yet in the index.
type pending struct {
	commit gitstore.Commit
	record record
	shift  *shift
}

// readPending reads the commits on all cores, each of which takes one stretch of them.
func readPending(view *history.View, ids []brain.ID) ([]pending, error) {
	const shortestStretch = 64
	all, stretch := make([]pending, len(ids)), max(shortestStretch, 1+len(ids)/runtime.GOMAXPROCS(0))
	var group errgroup.Group
	for start := 0; start < len(ids); start += stretch {
		group.Go(func() (err error) {
			versions := newVersions(view.Repo)
			// Old versions are stored as changes to newer ones, so they are quickest to read newest first.
			for i := min(start+stretch, len(ids)) - 1; i >= start && err == nil; i-- {
				all[i], err = readOne(view, ids[i], versions)
			}
			return err
		})
	}
	return all, group.Wait()
}

func readOne(view *history.View, id brain.ID, versions *versions) (p pending, err error) {
	if p.commit, err = view.Repo.ReadCommit(id); err != nil {
		return p, err
	}
	revision, err := Describe(view, p.commit, "")
	if err != nil {
		return p, err
	}
	if p.shift, err = versions.shiftOf(revision, p.commit.Tree); err == nil {
		p.record = recordOf(revision, p.shift)
	}
	return p, err
}

func (x *Index) add(view *history.View, ids []brain.ID) error {
	all, err := readPending(view, ids)
	if err != nil {
		return err
	}
	ranks := make(map[brain.ID]int64, len(ids))
	for i, p := range all {
		r := &all[i].record
		for _, parent := range p.commit.Parents {
			if at, found := x.at[parent]; found {
				ranks[parent] = x.records[at].Rank
			}
			r.Rank = max(r.Rank, ranks[parent])
		}
		ranks[p.commit.ID] = r.Rank
	}
	slices.SortStableFunc(all, func(a, b pending) int { return cmp.Compare(a.record.Rank, b.record.Rank) })
	x.order = nil
	versions := newVersions(view.Repo)
	for _, p := range all {
		x.outline.add(p.commit, x.at)
		p.record.link = x.outline[len(x.outline)-1]
		if err := x.learn(p.record, p.shift, versions); err != nil {
			return err
		}
		x.unsaved += commitWork + p.shift.parsed
	}
	return nil
}

func recordOf(revision Revision, s *shift) record {
	r := record{Machine: revision.Machine, Summary: revision.Summary, ByOwner: revision.ByOwner, Rank: revision.Time.Unix()}
	arrived, scratch := map[brain.ID]bool{}, history.Set(revision.Message.Scratch)
	for _, change := range revision.Changes {
		r.Paths = append(r.Paths, change.Path)
		r.Notable = r.Notable || len(revision.Parents) > 0 && isNotable(s.rules, change.Path)
		if !change.Old.Exists() {
			arrived[change.New.ID] = true
		}
	}
	for _, change := range revision.Changes {
		if !change.New.Exists() && !arrived[change.Old.ID] && !scratch[change.Path] && change.Path != brain.RulesPath {
			r.Deleted = append(r.Deleted, change.Path)
		}
	}
	return r
}

// newestFirst leaves out the merges that only unite two laptops' changes.
func (x *Index) newestFirst() []*record {
	if x.order == nil {
		for i := len(x.records) - 1; i >= 0; i-- {
			if len(x.records[i].Paths) > 0 {
				x.order = append(x.order, &x.records[i])
			}
		}
		slices.SortStableFunc(x.order, func(a, b *record) int { return cmp.Compare(b.Rank, a.Rank) })
	}
	return x.order
}

// Detailed yields the revisions with what they learned and dropped at or below path, or only those that did either.
func (x *Index) Detailed(revisions iter.Seq2[Revision, error], path string, onlyMemories bool) iter.Seq2[Revision, error] {
	return func(yield func(Revision, error) bool) {
		for revision, err := range revisions {
			x.fill(&revision, path)
			if isWanted := !onlyMemories || len(revision.Learned)+len(revision.Dropped) > 0; (isWanted || err != nil) && !yield(revision, err) {
				return
			}
		}
	}
}

func (x *Index) fill(revision *Revision, path string) {
	var r record // The versions of a pause that has ended have none: its net change is on the branch.
	if at, found := x.at[revision.Commit]; found {
		r = x.records[at]
	}
	isThere := func(fact Fact) bool { return brain.Within(fact.Path, path) }
	revision.Learned, revision.Dropped, revision.Notable = chosen(r.Learned, isThere), chosen(r.Dropped, isThere), r.Notable
	revision.Details = Details(*revision)
}

// chosen returns a copy that is never nil.
func chosen(facts []Fact, wanted func(Fact) bool) []Fact {
	kept := []Fact{}
	for _, fact := range facts {
		if wanted(fact) {
			kept = append(kept, fact)
		}
	}
	return kept
}

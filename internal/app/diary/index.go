package diary

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// Record is what the Index keeps of a commit.
type Record struct {
	Commit  brain.ID
	Parents []brain.ID
	Seconds int64
	// Machine, Summary and ByOwner are as in a Revision, and Replica is the laptop's state id.
	Machine, Replica, Summary string
	ByOwner, Notable          bool
	// Paths has the rules too. Deleted are those that were neither moved nor scratch.
	Paths, Deleted   []string
	Learned, Dropped []Fact
	// Rank is the latest time of the commit and its ancestors, which orders commits whatever their clocks said.
	Rank int64
}

// Time is the commit's.
func (r *Record) Time() time.Time { return time.Unix(r.Seconds, 0).UTC() }

func (r *Record) changes(path string) bool {
	return slices.ContainsFunc(r.Paths, func(changed string) bool { return brain.Within(changed, path) })
}

// Index knows what each commit of a history changed, learned and dropped. Whether a memory is new depends on all that
// came before, so a long history's index is kept in the state folder. The zero Index is empty. It is for one goroutine.
type Index struct {
	head brain.ID
	// records has parents before their children.
	records []Record
	known   knowledge
	// at finds a commit in records, and order lists them newest first.
	at    map[brain.ID]int
	order []*Record
	// unsaved estimates the work that the stored index lacks, in bytes of text.
	unsaved int
}

const (
	// commitWork is about how much text takes as long to parse as a commit to index.
	commitWork = 4 << 10
	// worthSaving is the work from which doing it again would be noticed.
	worthSaving = 100 * commitWork
)

// Follow brings the index to the view's head.
func (x *Index) Follow(view *history.View) error {
	if x.head == view.Head {
		return nil
	}
	if x.head.IsZero() {
		*x = loadIndex(view.Store)
	}
	ids, err := x.lacks(view)
	if err == nil {
		err = x.add(view, ids)
	}
	if err != nil {
		*x = Index{}
		return err
	}
	// The branch will never have a pause's versions.
	if x.head = view.Head; x.unsaved >= worthSaving && view.PausedUntil == nil {
		x.save(view.Store)
	}
	return nil
}

// lacks lists the commits to add, parents first. An index of another history, as during a pause or before a repair,
// gives way to the stored one, or is emptied.
func (x *Index) lacks(view *history.View) ([]brain.ID, error) {
	divergence, err := view.Repo.Compare(view.Head, x.head)
	if !x.head.IsZero() && (err != nil || len(divergence.Theirs) > 0) {
		other := x.head
		if *x = loadIndex(view.Store); x.head == other {
			*x = Index{}
		}
		return x.lacks(view)
	}
	return divergence.Ours, err
}

func (x *Index) add(view *history.View, ids []brain.ID) error {
	type pending struct {
		Record
		*shift
	}
	all, versions := make([]pending, len(ids)), newVersions(view.Repo)
	// Old versions are stored as changes to newer ones, so they are quickest to read newest first.
	for i, id := range slices.Backward(ids) {
		commit, err := view.Repo.ReadCommit(id)
		if err != nil {
			return err
		}
		revision, err := Describe(view, commit, "")
		if err != nil {
			return err
		}
		if all[i].shift, err = versions.shiftOf(revision, commit.Tree); err != nil {
			return err
		}
		all[i].Record = recordOf(revision, all[i].shift)
	}
	if x.at == nil {
		x.at = make(map[brain.ID]int, len(x.records)+len(ids))
		for i := range x.records {
			x.at[x.records[i].Commit] = i
		}
	}
	ranks := make(map[brain.ID]int64, len(ids))
	for i := range all {
		r := &all[i].Record
		for _, parent := range r.Parents {
			if at, found := x.at[parent]; found {
				ranks[parent] = x.records[at].Rank
			}
			r.Rank = max(r.Rank, ranks[parent])
		}
		ranks[r.Commit] = r.Rank
	}
	slices.SortStableFunc(all, func(a, b pending) int { return cmp.Compare(a.Rank, b.Rank) })
	for _, p := range all {
		x.at[p.Commit] = len(x.records)
		if err := x.learn(p.Record, p.shift, versions); err != nil {
			return err
		}
	}
	x.order, x.unsaved = nil, x.unsaved+versions.parsed+len(ids)*commitWork
	return nil
}

func recordOf(revision Revision, s *shift) Record {
	r := Record{
		Commit: revision.Commit, Parents: revision.Parents, Seconds: revision.Time.Unix(), Rank: revision.Time.Unix(),
		Machine: revision.Machine, Replica: revision.Message.Replica, Summary: revision.Summary, ByOwner: revision.ByOwner,
	}
	arrived, scratch := map[brain.ID]bool{}, history.Set(revision.Message.Scratch)
	for _, change := range revision.Changes {
		r.Paths = append(r.Paths, change.Path)
		r.Notable = r.Notable || len(r.Parents) > 0 && isNotable(s.rules, change.Path)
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
func (x *Index) newestFirst() []*Record {
	if x.order == nil {
		for i := len(x.records) - 1; i >= 0; i-- {
			if len(x.records[i].Paths) > 0 {
				x.order = append(x.order, &x.records[i])
			}
		}
		slices.SortStableFunc(x.order, func(a, b *Record) int { return cmp.Compare(b.Rank, a.Rank) })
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
	r := &Record{} // A version from a past pause has none.
	if at, found := x.at[revision.Commit]; found {
		r = &x.records[at]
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

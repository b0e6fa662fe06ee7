// Package history gives meaning to a brain's repository: commit messages, the replica's position, rejections
// and the recent past. It moves no ref, so commands that only read use it without the lock.
package history

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"sort"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// History is a brain's repository.
type History struct {
	*gitstore.Repo
}

// Open opens the history of a brain that is set up.
func Open(store state.Store) (History, error) {
	repo, err := gitstore.Open(store.System, store.Repository())
	if err != nil {
		return History{}, fmt.Errorf("%w: cannot open %s: %w", gitstore.ErrDamaged, store.Repository(), err)
	}
	return History{repo}, nil
}

// NoBranch is the error for a repository that has lost its branch.
func NoBranch(store state.Store) error {
	return fmt.Errorf("%w: %s has no branch", gitstore.ErrDamaged, store.Repository())
}

// Advise turns an error of the repository or a remote into a brain.Problem, if it is of a known kind.
func Advise(err error) error {
	switch {
	case errors.Is(err, gitstore.ErrDamaged):
		return brain.NewProblem(brain.Damaged, "", err.Error(), "your brain's files are untouched. Run: relic-sync doctor --repair")
	case errors.Is(err, gitstore.ErrNeedsCredentials):
		return brain.NewProblem(brain.NeedsCredentials, "", err.Error(), "") // The transport says how to give them.
	}
	return err
}

// TreeOf returns a commit's tree; the zero commit has the empty one.
func (h History) TreeOf(commit brain.ID) (brain.ID, error) {
	if commit.IsZero() {
		return brain.ID{}, nil
	}
	read, err := h.ReadCommit(commit)
	return read.Tree, err
}

// Read returns the bytes of path in a tree, or nil if it has no such file or one that is too large.
func (h History) Read(tree brain.ID, path string) ([]byte, error) {
	file, err := h.Tree(tree).File(path)
	if err != nil {
		return nil, err
	}
	if file, err = h.Readable(file); err != nil {
		return nil, err
	}
	return h.ReadBlob(file.ID)
}

// ReadText returns nil for a file that is not text, or is too large, as one that stock git committed may be.
func (h History) ReadText(file brain.File) ([]byte, error) {
	file, err := h.Readable(file)
	if err != nil {
		return nil, err
	}
	data, err := h.ReadBlob(file.ID)
	if text.IsBinary(data) {
		return nil, err
	}
	return data, err
}

// StoredRules returns the rules that a tree carries, or nil if it has none.
func (h History) StoredRules(tree brain.ID) (*profile.Rules, error) {
	data, err := h.RulesText(tree)
	if err != nil || data == nil {
		return nil, err
	}
	return profile.Load(data), nil
}

// RulesText returns a tree's rules.toml, or nil.
func (h History) RulesText(tree brain.ID) ([]byte, error) { return h.Read(tree, brain.RulesPath) }

// Rules returns the rules that a tree carries, or else the profile that its files suggest.
func (h History) Rules(tree brain.ID) (*profile.Rules, error) {
	rules, err := h.StoredRules(tree)
	if err != nil || rules != nil {
		return rules, err
	}
	names, err := profile.TopNames(h.Tree(tree))
	if err != nil {
		return nil, err
	}
	name, _ := profile.Detect("", names)
	return profile.Named(name)
}

// Changes lists what a commit itself changed. For a merge those are the files that differ from every parent's.
func (h History) Changes(commit gitstore.Commit) ([]brain.Change, error) {
	if len(commit.Parents) == 0 {
		return h.Diff(brain.ID{}, commit.Tree)
	}
	first, err := h.TreeOf(commit.Parents[0])
	if err != nil {
		return nil, err
	}
	changes, err := h.Diff(first, commit.Tree)
	for _, parent := range commit.Parents[1:] {
		tree, treeErr := h.TreeOf(parent)
		err = errors.Join(err, treeErr)
		changes = slices.DeleteFunc(changes, func(change brain.Change) bool {
			theirs, fileErr := h.Tree(tree).File(change.Path)
			err = errors.Join(err, fileErr)
			return theirs == change.New
		})
	}
	return changes, err
}

// EachChange calls visit with every change of those of the commits whose message is wanted.
func (h History) EachChange(commits []brain.ID, wanted func(Message) bool, visit func(brain.Change)) error {
	for _, id := range commits {
		commit, err := h.ReadCommit(id)
		var changes []brain.Change
		if err == nil && wanted(ParseMessage(commit.Message)) {
			changes, err = h.Changes(commit)
		}
		if err != nil {
			return err
		}
		for _, change := range changes {
			visit(change)
		}
	}
	return nil
}

// Approved returns the paths that the owner changed in these commits.
func (h History) Approved(commits []brain.ID) (map[string]bool, error) {
	var paths []string
	for _, id := range commits {
		commit, err := h.ReadCommit(id)
		if err != nil {
			return nil, err
		}
		paths = append(paths, ParseMessage(commit.Message).Approved...)
	}
	return Set(paths), nil
}

// Commits yields the tips and their ancestors, newest first, in an order that is the same on every machine.
func (h History) Commits(tips ...brain.ID) iter.Seq2[gitstore.Commit, error] {
	return func(yield func(gitstore.Commit, error) bool) {
		walk := h.walk(tips)
		for {
			commit, more, err := walk.next()
			if !more && err == nil || !yield(commit, err) || err != nil {
				return
			}
		}
	}
}

type walk struct {
	history History
	unread  []brain.ID
	// queue has the commits to yield, newest first. It is as long as there are branches side by side.
	queue []gitstore.Commit
	seen  map[brain.ID]bool
}

func (h History) walk(tips []brain.ID) *walk {
	return &walk{history: h, unread: tips, seen: map[brain.ID]bool{{}: true}}
}

func (w *walk) next() (commit gitstore.Commit, more bool, err error) {
	for _, id := range w.unread {
		if w.seen[id] {
			continue
		}
		if commit, err = w.history.ReadCommit(id); err != nil {
			return commit, false, err
		}
		w.seen[id] = true
		// It goes behind those of the same second, which keeps children ahead of their parents.
		at := sort.Search(len(w.queue), func(i int) bool { return w.queue[i].Time.Before(commit.Time) })
		w.queue = slices.Insert(w.queue, at, commit)
	}
	if len(w.queue) == 0 {
		return gitstore.Commit{}, false, nil
	}
	commit, w.queue = w.queue[0], w.queue[1:]
	w.unread = commit.Parents
	return commit, true, nil
}

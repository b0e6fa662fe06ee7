package history

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// The private refs, which are never pushed.
const (
	// PositionRef exists only while the branch alone does not tell the replica's position. While it exists it is the
	// truth, and the other refs follow it, so that one ref write changes all of a Position or none.
	PositionRef = "refs/relic/position"
	// RejectionsRef is the newest commit of the rejection log.
	RejectionsRef = "refs/relic/rejections"
)

// Author signs the commits that must come out the same on every machine.
const Author = "relic-sync"

// Position is all that a replica must not forget in a crash.
type Position struct {
	// Head is the branch's commit and Tree its tree.
	Head brain.ID `json:"head"`
	Tree brain.ID `json:"-"`
	// Folder is the tree that the brain folder is known to hold.
	Folder     brain.ID `json:"-"`
	Rejections brain.ID `json:"rejections"`
	// Held has the accepted changes that are kept off the branch, by path.
	Held map[string]Hold `json:"held,omitempty"`
	// Absorbed has, for each displaced file with a late write, the version that was merged in.
	Absorbed map[string]brain.ID `json:"absorbed,omitempty"`
}

// Hold is an accepted change that adds a credential, or that is legal only together with one that does.
type Hold struct {
	// Base is the branch's version when the hold began, and Version what the folder is to hold.
	Base    brain.File `json:"base"`
	Version brain.File `json:"version"`
	// Since is when the hold began; it is zero for a file that was there at the first commit.
	Since time.Time `json:"since,omitzero"`
}

// InStep reports whether the branch and the rejection log say all there is to say.
func (p Position) InStep() bool {
	return p.Folder == p.Tree && len(p.Held) == 0 && len(p.Absorbed) == 0
}

// Position reads where the replica stands. Head is zero before the first commit.
func (h History) Position() (Position, error) {
	var at Position
	record, err := h.Ref(PositionRef)
	if err != nil {
		return at, err
	}
	if record.IsZero() {
		if at.Head, err = h.Ref(gitstore.Branch); err != nil {
			return at, err
		}
		if at.Rejections, err = h.Ref(RejectionsRef); err != nil {
			return at, err
		}
		at.Tree, err = h.TreeOf(at.Head)
		at.Folder = at.Tree
		return at, err
	}
	commit, err := h.ReadCommit(record)
	if err != nil {
		return at, err
	}
	if err := json.Unmarshal([]byte(commit.Message), &at); err != nil {
		return at, fmt.Errorf("%w: %s cannot be read: %w", gitstore.ErrDamaged, PositionRef, err)
	}
	at.Folder = commit.Tree
	at.Tree, err = h.TreeOf(at.Head)
	return at, err
}

// PutPosition stages the commit that PositionRef points to. Its parents keep the rest alive through git gc.
func (h History) PutPosition(at Position, now time.Time) (brain.ID, error) {
	message, err := json.Marshal(at)
	if err != nil {
		return brain.ID{}, err
	}
	absorbed, err := h.putAbsorbed(at, now)
	if err != nil {
		return brain.ID{}, err
	}
	return h.PutCommit(gitstore.Commit{
		Tree: at.Folder, Parents: Present(at.Head, at.Rejections, absorbed), Author: Author, Time: now, Message: string(message) + "\n",
	})
}

// putAbsorbed stages a commit with the versions that the next late writes are compared with.
func (h History) putAbsorbed(at Position, now time.Time) (brain.ID, error) {
	versions := brain.Edits{}
	for _, id := range at.Absorbed {
		versions[id.String()] = brain.File{ID: id}
	}
	tree, err := h.EditTree(brain.ID{}, versions)
	if err != nil || tree.IsZero() {
		return brain.ID{}, err
	}
	return h.PutCommit(gitstore.Commit{Tree: tree, Author: Author, Time: now, Message: "Keep late writes\n"})
}

// Wanted returns the tree that the folder should hold: the branch's, with the held changes.
func (h History) Wanted(at Position) (brain.ID, error) {
	if len(at.Held) == 0 {
		return at.Tree, nil
	}
	edits := brain.Edits{}
	for path, hold := range at.Held {
		edits[path] = hold.Version
	}
	return h.EditTree(at.Tree, edits)
}

// Present returns the ids that are not zero.
func Present(ids ...brain.ID) []brain.ID {
	var present []brain.ID
	for _, id := range ids {
		if !id.IsZero() {
			present = append(present, id)
		}
	}
	return present
}

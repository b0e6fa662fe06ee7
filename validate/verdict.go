// Package validate is the guard: it judges changes to a brain by its rules. It touches no disk, clock or git.
package validate

import (
	"iter"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
)

// Past is what the guard may ask about the history before a change. Each call may be slow, so it asks
// only when the answer decides a verdict, never for a plain addition.
type Past interface {
	// Versions yields the earlier versions of path, newest first, starting with the current one.
	Versions(path string) iter.Seq2[brain.ID, error]
	// RecentArchives lists the paths under ARCHIVE/ written in the last 24 hours, the first commit aside.
	RecentArchives() ([]string, error)
	// IsScratch reports whether the open file at path is new enough to be deleted.
	IsScratch(path string) (bool, error)
	// BeforeSync lists the versions of path that syncs replaced lately, newest first.
	BeforeSync(path string) []brain.ID
}

// Verdict is the guard's answer for one changed path.
type Verdict struct {
	Path string
	Rule profile.Rule
	// Rejected is set if the write broke its rule.
	Rejected bool
	// Result is what the path must hold: the write itself; or the old version, with anything rescued;
	// or an accepted write with what it missed merged in.
	Result brain.File
	// Copies are other paths to write: documents kept beside the original, and conflict copies.
	Copies brain.Edits
	// Reason says what was wrong, Advice the legal way to do it (never the owner's commands).
	Reason, Advice string
	// NotKept are the write's new lines that are in neither Result nor Copies (the first 20, each cut to 200 runes,
	// credentials masked); NotKeptCount counts them all.
	NotKept      []string
	NotKeptCount int
	// Note reports something accepted or rescued that the owner should hear of; it is "" for an ordinary write.
	Note string
	// OnlyAdds is set for an accepted write that only adds to an existing file.
	OnlyAdds bool
	// Stale is the earlier version that the write was made from, if its writer had missed a change.
	Stale brain.ID
	// Consolidated is set for an accepted consolidation of a ledger.
	Consolidated bool
	// MovedTo is set for a deletion accepted as a move, Scratch for one accepted as scratch.
	MovedTo string
	Scratch bool
}

package validate

import (
	"iter"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
)

// Check judges one write to the file at path under the named profile, such as "relic", and returns the verdict
// with the bytes that the file must hold. A nil version is a missing file. It knows no other files and no history,
// so it accepts no move or consolidation. A verdict's Copies hold the bytes of next.
func Check(profileName, path string, old, next []byte) (Verdict, []byte, error) {
	rules, err := profile.Named(profileName)
	if err != nil {
		return Verdict{}, nil, err
	}
	memory := brain.Access{Blobs: &brain.MemoryBlobs{}}
	change := brain.Change{Path: path, Old: memory.PutFile(old), New: memory.PutFile(next)}
	before := brain.MapTree{}
	if old != nil {
		before[path] = change.Old
	}
	verdicts, err := Judge(rules, memory.Blobs, before, []brain.Change{change}, noPast{before})
	if err != nil {
		return Verdict{}, nil, err
	}
	return verdicts[0], memory.Read(verdicts[0].Result.ID), nil
}

// noPast is the history of a brain with one commit.
type noPast struct{ tree brain.MapTree }

func (p noPast) Versions(path string) iter.Seq2[brain.ID, error] {
	return func(yield func(brain.ID, error) bool) { yield(p.tree[path].ID, nil) }
}

func (noPast) RecentArchives() ([]string, error) { return nil, nil }
func (noPast) IsScratch(string) (bool, error)    { return false, nil }
func (noPast) BeforeSync(string) []brain.ID      { return nil }

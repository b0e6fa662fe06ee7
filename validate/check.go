package validate

import (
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
	verdicts, err := Judge(rules, memory.Blobs, brain.MapTree{path: change.Old}, []brain.Change{change}, nil)
	if err != nil {
		return Verdict{}, nil, err
	}
	return verdicts[0], memory.Read(verdicts[0].Result.ID), nil
}

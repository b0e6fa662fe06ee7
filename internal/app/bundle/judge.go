package bundle

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/relic-sync/relic-sync/validate"
)

// No laptop judges the owner's commits, so an import asks the guard beforehand.

// judgeIncoming holds each file against its rule as a new file, so that a broken one is named with its own line
// numbers, and is not slipped in as a copy. A flaw is no news in a file whose version in the brain has one too.
func (im *Import) judgeIncoming() error {
	refused, err := im.refusals(brain.MapTree{}, brain.Edits(im.incoming))
	if err != nil {
		return err
	}
	for _, verdict := range refused {
		own, err := im.refusals(brain.MapTree{}, brain.Edits{verdict.Path: im.local[verdict.Path]})
		if err != nil {
			return err
		}
		if len(own) == 0 {
			return im.refuse(verdict, brain.File{})
		}
	}
	return nil
}

// judgeEdits holds the union against the brain, but for the files whose identity the owner chose. A merge may reorder
// or drop lines as no write may; then what it brings is only added to the brain's version.
func (im *Import) judgeEdits(edits brain.Edits, chosen brain.Edits) error {
	for _, mayMend := range []bool{true, false} {
		refused, err := im.refusals(im.local, edits)
		refused = slices.DeleteFunc(refused, func(verdict validate.Verdict) bool { return chosen[verdict.Path].Exists() })
		if err != nil || len(refused) == 0 {
			return err
		}
		for _, verdict := range refused {
			name := verdict.Path
			if !mayMend || !edits[name].Exists() {
				return im.refuse(verdict, im.local[name])
			}
			if edits[name], err = im.addedToOwn(name, edits[name]); err != nil {
				return err
			}
			if edits[name] == im.local[name] {
				delete(edits, name)
			}
		}
	}
	return nil
}

// refusals returns the guard's verdicts against the edits to before.
func (im *Import) refusals(before brain.MapTree, edits brain.Edits) ([]validate.Verdict, error) {
	var changes []brain.Change
	for _, name := range sortedPaths(brain.MapTree(edits)) {
		if edits[name] != before[name] {
			changes = append(changes, brain.Change{Path: name, Old: before[name], New: edits[name]})
		}
	}
	verdicts, err := validate.Judge(im.rules, im.blobs, sortedTree{before, sortedPaths(before)}, changes, nil)
	return slices.DeleteFunc(verdicts, func(verdict validate.Verdict) bool { return !verdict.Rejected }), err
}

// refuse words a verdict on what the import made of own, the brain's version if any.
func (im *Import) refuse(verdict validate.Verdict, own brain.File) error {
	versions, err := brain.ReadAll(im.blobs, own, im.incoming[verdict.Path])
	if err != nil {
		return err
	}
	if isDir, _ := im.incoming.IsDir(verdict.Path); isDir {
		return brain.Refuse(verdict.Path, fmt.Sprintf("it has a folder in the place of your %s, which has to stay", verdict.Path), "rename that folder and try again")
	}
	place := verdict.Path
	// The reason for broken JSON has its line, and a sealed file is refused as a whole.
	if brain.IsMarkdown(verdict.Path) && verdict.Rule != profile.Sealed {
		if line := im.firstRefusedLine(verdict.Path, versions[0], versions[1]); line > 0 {
			place += fmt.Sprintf(", line %d", line)
		}
	}
	return brain.Refuse(verdict.Path, place+": "+verdict.Reason, "correct it in the import or take it out, and try again")
}

// firstRefusedLine returns the number of the line of incoming from which it may not be appended to own, or 0.
func (im *Import) firstRefusedLine(name string, own, incoming []byte) int {
	lines := slices.Collect(text.Lines(text.Of(incoming)))
	start, encoding := text.Decode(own)
	at := sort.Search(len(lines), func(last int) bool {
		memory := brain.Access{Blobs: &brain.MemoryBlobs{}}
		written := encoding.Encode(start + "\n" + strings.Join(lines[:last+1], ""))
		change := brain.Change{Path: name, Old: memory.PutFile(own), New: memory.PutFile(written)}
		verdicts, err := validate.Judge(im.rules, memory.Blobs, brain.MapTree{name: change.Old}, []brain.Change{change}, nil)
		return err == nil && verdicts[0].Rejected
	})
	if at == len(lines) {
		return 0
	}
	return at + 1
}

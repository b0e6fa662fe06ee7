package gset

import (
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// Rebase carries a write over to a version that its writer had not seen: merge(seen, current, written).
// A nil version is a missing file. It serves late writes, rescue, accept, undo, edit and import.
// What written added at the end of a log or archive is appended to current, exactly once, even if current has
// equal lines. What written removed or replaced is removed or replaced, under every rule: judging is the caller's job.
// If the two clash, result favours written and clash is set, so that the caller can keep current as a copy.
// They also clash if together they are over a brain's size limit.
func Rebase(row profile.Row, path string, seen, current, written []byte) (result []byte, clash bool) {
	if result, clash = rebase(row, path, seen, current, written); len(result) > sizeLimit {
		return written, true
	}
	return result, clash
}

func rebase(row profile.Row, path string, seen, current, written []byte) (result []byte, clash bool) {
	v := versions{seen, [2][]byte{current, written}}
	switch {
	case same(seen, written):
		return current, false
	case same(seen, current) || current == nil:
		return written, false
	case written == nil:
		return nil, true
	case row.Rule.KeepsCopies():
		return rebaseLog(row, path, v)
	}
	if data, ok := v.shortcut(row, nil); ok {
		return data, false
	}
	switch {
	case v.isStore(row):
		return mergeStore(v), false
	case row.Rule == profile.State || row.Rule == profile.Records:
		if !isValidJSON(written) {
			return written, true
		}
		merged := mergeJSON(row.Fields, v)
		return merged.data, merged.clash
	case v.isDamaged(), row.Rule == profile.Identity && compareCores(v, row.Core, nil).disagree:
		return written, true
	case row.Rule == profile.Ledger && seen != nil && len(seen) == 0:
		return rebaseLedger(afterEmptying(v))
	case row.Rule == profile.Ledger:
		return rebaseLedger(v)
	}
	return mergeDocument(path, v)
}

// afterEmptying takes lines that were added to an emptied ledger, under no heading, as added to the end of current.
func afterEmptying(v versions) versions {
	current, written := v.sides[first], markdown.Parse(v.sides[second]).Lines
	if slices.ContainsFunc(written, markdown.Line.IsHeading) {
		return v
	}
	content, currentFormat := decode(current)
	_, writtenFormat := decode(v.sides[second])
	has, w := text.KeySet(current), writer{format: currentFormat}
	w.addLines(markdown.Split(content), currentFormat)
	w.addLines(markdown.Without(written, func(line markdown.Line) bool { return has[line.Key] && markdown.InProtocolForm([]markdown.Line{line}) }), writtenFormat)
	return versions{current, [2][]byte{current, w.bytes()}}
}

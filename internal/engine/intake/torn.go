package intake

import (
	"bytes"
	"slices"

	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/origin"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// Some programs overwrite a file in place, and to be sure of the room first write what lies past its old end.
// Until they have written the rest, the file is torn: "one\nthree\n" on its way to "one\ntwo\nthree\n" holds "one\nthree\nree\n".

// looksTorn reports whether what was added to old is old's own end again, from the middle of a line.
func looksTorn(old, added []byte) bool {
	rest, repeats := bytes.CutSuffix(old, added)
	return repeats && len(rest) > 0 && rest[len(rest)-1] != '\n' && !text.IsBlank(added)
}

// isOnTheWay reports whether part is a state that a file passes through while old is overwritten by next, from either end.
func isOnTheWay(old, part, next []byte) bool {
	joins := func(head, tail []byte) bool {
		start, _ := text.CommonEnds(head, part)
		return len(part) <= len(tail) && bytes.Equal(part[start:], tail[start:len(part)])
	}
	return joins(old, next) || joins(next, old)
}

// dropFragment recognises the second half of such a write, if the first was taken for an append. The write is then
// a change to the version before that, and the append is taken back.
func (j *Judge) dropFragment(c *Case, p *proposal, past history.Past) error {
	tornSize, err := j.History.BlobSize(c.Seen.ID)
	if err != nil {
		return err
	}
	if size, err := j.History.BlobSize(c.Written.ID); err != nil || size != tornSize || c.Written.ID == c.Seen.ID {
		return err
	}
	before := c.first
	if before == c.Seen {
		versions, err := past.Earlier(c.Path, false)
		at := slices.IndexFunc(versions, func(v origin.Version) bool { return v.ID == c.Seen.ID })
		if at < 0 {
			return err
		}
		before.ID = versions[at].Before
	}
	versions, err := brain.ReadAll(j.History, before, c.Seen, c.Written)
	if err != nil || !before.Exists() || !isTornAppend(versions[0], versions[1], versions[2]) {
		return err
	}
	p.Old, _, err = amend.Rebase(j.Rules(), j.History, past.Before, amend.Write{Path: c.Path, Seen: c.Seen, Written: before})
	p.folder.Held, c.Finishes = before, true
	return err
}

// isTornAppend tells the first half of next from a real append, after which a word further up was changed:
// next ends in the same bytes, but they are not the same lines.
func isTornAppend(old, torn, next []byte) bool {
	added, extends := bytes.CutPrefix(torn, old)
	if !extends || !bytes.HasSuffix(next, added) {
		return false
	}
	addedLines := text.KeySet(torn[bytes.LastIndexByte(old, '\n')+1:])
	lost := markdown.Missing(markdown.Split(text.Of(next)), markdown.Split(text.Of(torn)))
	return slices.ContainsFunc(lost, func(line markdown.Line) bool { return addedLines[line.Key] })
}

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
	before := c.ours.ID
	if c.ours == c.Seen {
		versions, err := past.Earlier(c.Path, false)
		at := slices.IndexFunc(versions, func(v origin.Version) bool { return v.ID == c.Seen.ID })
		if at < 0 {
			return err
		}
		before = versions[at].Before
	}
	if before.IsZero() {
		return nil
	}
	whole, err := j.untorn(c, before, tornSize)
	if whole == nil {
		return err
	}
	if p.folder.Held.ID, err = j.History.PutBlob(whole); err != nil {
		return err
	}
	p.Old, _, err = amend.Rebase(j.Rules(), j.History, past.Before, amend.Write{Path: c.Path, Seen: c.Seen, Written: p.folder.Held})
	c.Finishes, p.untorn = true, origin.Version{ID: p.folder.Held.ID, Before: before}
	return err
}

// untorn returns the version seen without its end, if that is the first half of the write, and came after the version
// before. It reads that one last, since a third version of a large file is much to hold.
func (j *Judge) untorn(c *Case, before brain.ID, tornSize int64) ([]byte, error) {
	// The first half of an overwrite changes the file's size, and only text has lines by which to know it.
	size, err := j.History.BlobSize(before)
	if err != nil || size == tornSize {
		return nil, err
	}
	versions, err := brain.ReadAll(j.History, c.Seen, c.Written)
	if err != nil || text.IsBinary(versions[0]) {
		return nil, err
	}
	torn, appendedAt := versions[0], -1
	if size <= int64(len(torn)) && brain.BlobID(torn[:size]) == before {
		appendedAt = int(size)
	}
	whole := beforeTear(torn, versions[1], appendedAt, c.Verdict.Rule.OnlyGrows())
	if whole == nil || appendedAt >= 0 {
		return whole, nil
	}
	earlier, err := j.History.ReadBlob(before)
	if err != nil || bytes.HasSuffix(earlier, torn[bytes.LastIndex(whole, lastLine(whole)):]) {
		return nil, err
	}
	return whole, nil
}

// beforeTear returns torn without its end, if that can be the first half of next. appendedAt is -1 unless an append made torn.
// A real append, after which a word further up was changed, also ends as next does, but in lines that next has.
func beforeTear(torn, next []byte, appendedAt int, onlyGrows bool) []byte {
	_, shared := text.CommonEnds(torn, next)
	end := len(torn) - shared
	if end <= appendedAt {
		end = appendedAt
	} else if line, _, found := bytes.Cut(torn[max(end-1, 0):], []byte("\n")); found {
		end += len(line)
	}
	whole := torn[:end]
	last := lastLine(whole)
	removes, _ := origin.Change(whole, next)
	hasMoved := !removes || !bytes.HasPrefix(next[bytes.LastIndex(whole, last):], last)
	if end == len(torn) || !hasMoved {
		return nil
	}
	added := markdown.LinesOf(torn[bytes.LastIndexByte(whole, '\n')+1:])
	if added = markdown.Without(added, markdown.Line.IsBlank); onlyGrows {
		added = added[:min(len(added), 1)] // Further on, a log may well repeat the line that was changed.
	}
	lost := markdown.Missing(markdown.LinesOf(next), markdown.LinesOf(torn))
	if len(markdown.Missing(lost, added)) == len(added) {
		return nil
	}
	return whole
}

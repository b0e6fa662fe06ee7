package intake

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/hermes"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

const (
	// openLineAge is how long a line without an end may still be being written.
	openLineAge = 5 * time.Minute
	// mostOpenLines bounds the notes of such lines.
	mostOpenLines = 100
)

// shape is what the bytes of an append say about its writer.
type shape struct {
	// isMidLine is set if it stops in the middle of a line, and isTorn if it looks like half of an overwrite.
	isMidLine, isTorn bool
	// isCut is set if Written is only its whole lines.
	isCut bool
}

// findShape sets the shape of a write. With cut, whole lines need not wait for a half-written one after them.
func (j *Judge) findShape(w *write, cut bool) error {
	if !w.Seen.Exists() || !w.Written.Exists() {
		return nil
	}
	size, unreadable := j.History.BlobSize(w.Seen.ID)
	data, err := j.History.ReadBlob(w.Written.ID)
	if err != nil || unreadable != nil || int64(len(data)) <= size {
		return err
	}
	old, added := data[:size], data[size:]
	found := shape{isMidLine: len(lastPart(added)) > 0, isTorn: looksTorn(old, added)}
	if found == (shape{}) || !hasPlainLines(data) || brain.BlobID(old) != w.Seen.ID {
		return nil
	}
	cut = cut && j.isStreamable(w.Path, data)
	if whole := data[:len(data)-len(lastPart(added))]; cut && !found.isTorn && !text.IsBlank(whole[size:]) {
		found = shape{isCut: true}
		w.Written.ID, err = j.History.PutBlob(whole)
	}
	w.shape = found
	return err
}

// hasPlainLines reports whether each line of data ends in the byte LF.
func hasPlainLines(data []byte) bool { return bytes.IndexByte(data, 0) < 0 && !text.IsUTF16(data) }

// isStreamable reports whether a last line with no end may be half-written, and so be dealt with apart from the rest.
// In Hermes's store it is the end of a finished entry.
func (j *Judge) isStreamable(path string, data []byte) bool {
	return hasPlainLines(data) && !hermes.IsStore(j.Rules().Row(path).Store, data)
}

// lastPart returns what follows the last newline.
func lastPart(data []byte) []byte { return data[bytes.LastIndexAny(data, "\r\n")+1:] }

func (j *Judge) ownLine(path string) (line state.OpenLine, isOpen bool) {
	line, isOpen = j.notes.OpenLines[path]
	return line, isOpen && j.Now().Sub(line.Time) < openLineAge
}

// keepLineOpen sees to it that a line that is being written here is the last of the result: the one that a new log or
// a stale write ends in, or an earlier one after which another writer's lines were merged in.
func (j *Judge) keepLineOpen(c *Case) error {
	own, hasOwn := j.ownLine(c.Path)
	if c.openLine != nil || c.Finishes {
		return nil
	}
	if !c.Verdict.Stale.IsZero() || !c.Seen.Exists() && takesAppends(c.Verdict.Rule) {
		written, err := j.History.ReadBlob(c.Written.ID)
		if err != nil {
			return err
		}
		if line := lastPart(written); len(line) > 0 && j.isStreamable(c.Path, written) {
			own, hasOwn = state.OpenLine{ID: brain.BlobID(line), Size: len(line)}, true
		}
	}
	if !hasOwn || c.Verdict.Result == c.Written && c.Seen.Exists() {
		return nil
	}
	result, err := j.History.ReadBlob(c.Verdict.Result.ID)
	end := endOfLine(result, own)
	if err != nil || end < 0 {
		return err
	}
	if c.openLine = result[end-own.Size : end]; bytes.HasSuffix(result, []byte("\n")) && c.Verdict.Result != c.Current {
		c.Finishes = true
		c.Verdict.Result.ID, err = j.History.PutBlob(slices.Concat(result[:end-own.Size], withoutNewline(result[end:]), c.openLine))
	}
	return err
}

// continueLine gives an append the meaning that it would have had, if no sync had changed the end of the file:
// it goes on with the line that this laptop left open, wherever that now is, and not with one that another laptop did.
func (j *Judge) continueLine(c *Case, p *proposal) error {
	own, hasOwn := j.ownLine(c.Path)
	others, hasOthers := j.notes.OthersLines[c.Path]
	if !hasOwn && !hasOthers && !c.isMidLine {
		return nil
	}
	versions, err := brain.ReadAll(j.History, p.folder.Held, p.Old, c.Written)
	if err != nil {
		return err
	}
	held, current, written := versions[0], versions[1], versions[2]
	added, isAppend := bytes.CutPrefix(written, held)
	if !isAppend || !j.isStreamable(c.Path, written) || !j.isStreamable(c.Path, current) || p.folder.PutBack {
		return nil
	}
	c.openLine = lastPart(written)
	rest := added[:len(added)-len(bytes.TrimLeftFunc(added, func(r rune) bool { return r != '\r' && r != '\n' }))]
	end := -1
	if hasOwn && len(rest) > 0 {
		end = endOfLine(current, own)
	}
	switch {
	case len(rest) == 0 || end == len(current) && bytes.Equal(lastPart(held), lastPart(current)):
		return nil
	case end >= 0 && !startsAnotherLine(current[end-own.Size:end], rest):
		c.openLine = lastPart(slices.Concat(current[end-own.Size:end], added))
		if end == len(current) {
			return j.proposeAppend(p, current, added)
		}
		c.Finishes = true
		if len(rest) == len(added) {
			// A line that is still open goes back to the end, where the start of a credential is looked for.
			current, added = slices.Concat(current[:end-own.Size], withoutNewline(current[end:])), c.openLine
		} else {
			current, added = slices.Concat(current[:end], rest, current[end:]), withoutNewline(added[len(rest):])
		}
	case brain.BlobID(lastPart(current)) == others && (c.Verdict.Rule == profile.Log || startsAnotherLine(lastPart(current), rest)):
		c.openLine = lastPart(added)
	default:
		return nil
	}
	if len(added) > 0 && len(lastPart(current)) > 0 {
		added = slices.Concat([]byte(cmp.Or(text.FirstNewline(string(current)), "\n")), added)
	}
	return j.proposeAppend(p, current, added)
}

func (j *Judge) proposeAppend(p *proposal, current, added []byte) (err error) {
	if p.Old.ID, err = j.History.PutBlob(current); err != nil {
		return err
	}
	p.folder.Held = p.Old
	p.New.ID, err = j.History.PutBlob(slices.Concat(current, added))
	return err
}

func withoutNewline(data []byte) []byte {
	return bytes.TrimPrefix(bytes.TrimPrefix(data, []byte("\r")), []byte("\n"))
}

// endOfLine returns where the last such line of data ends, or -1.
func endOfLine(data []byte, line state.OpenLine) int {
	for end := len(data); end > 0; {
		part := lastPart(data[:end])
		if len(part) == line.Size && brain.BlobID(part) == line.ID {
			return end
		}
		end -= len(part) + 1
	}
	return -1
}

// startsAnotherLine reports whether added begins as a line does: with a marker, or as the line before it.
// After a space, though, a sentence goes on, and "**Wren" goes on with "**: yes".
func startsAnotherLine(line, added []byte) bool {
	const markerLength = 2
	marker := string(added[:min(len(added), markerLength)])
	if closesBold := marker == "**" && bytes.Count(line, []byte(marker))%2 == 1; closesBold || bytes.HasSuffix(line, []byte(" ")) {
		return false
	}
	return marker == "- " || marker == "# " || marker == "##" || len(marker) == markerLength && bytes.HasPrefix(line, []byte(marker))
}

// noteOthersLine remembers a last line with no end that a sync brings to a file that agents append to.
func (in *Intake) noteOthersLine(path string, old, next []byte) {
	line := lastPart(next)
	if bytes.Equal(line, lastPart(old)) {
		return
	}
	in.notebook.Change(func(notes *state.Notes) bool {
		delete(notes.OthersLines, path)
		if len(line) > 0 && takesAppends(in.Rules().Row(path).Rule) && len(notes.OthersLines) < mostOpenLines {
			notes.OthersLines[path] = brain.BlobID(line)
		}
		return false // Replaced stores them.
	})
}

// Committed remembers the lines that these writes leave open, and forgets those that they end.
func (in *Intake) Committed(cases map[string]Case) {
	now := in.Now()
	in.notebook.Change(func(notes *state.Notes) (changed bool) {
		maps.DeleteFunc(notes.OpenLines, func(_ string, line state.OpenLine) bool { return now.Sub(line.Time) > openLineAge })
		for _, c := range cases {
			_, wasOpen := notes.OpenLines[c.Path]
			delete(notes.OpenLines, c.Path)
			if !c.Finishes {
				delete(notes.OthersLines, c.Path)
			}
			isOpen := len(c.openLine) > 0 && len(notes.OpenLines) < mostOpenLines
			if isOpen {
				notes.OpenLines[c.Path] = state.OpenLine{ID: brain.BlobID(c.openLine), Size: len(c.openLine), Time: now}
			}
			changed = changed || wasOpen || isOpen
		}
		return changed
	})
}

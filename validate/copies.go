package validate

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

type namedFile struct {
	path string
	file brain.File
}

func (j *judge) addCopy(c change, name string, file brain.File) {
	c.verdict.Copies = brain.Edits{name: file}
	j.copies[name] = file
}

// isTouched reports whether this change or one of its copies writes name.
func (j *judge) isTouched(name string) bool {
	_, isChanged := slices.BinarySearchFunc(j.changes, name, func(c change, name string) int { return strings.Compare(c.Path, name) })
	return isChanged || j.copies[name].Exists()
}

// freeName returns a name for a copy at which no file or folder is, before or after the change.
func (j *judge) freeName(nameFor brain.CopyNamer, original string, id brain.ID) string {
	if j.usedNames == nil {
		written := brain.Edits{}
		for _, c := range j.changes {
			written[c.Path] = cmp.Or(c.New, c.Old)
		}
		j.usedNames = brain.NewDraft(&j.Access, j.before, written)
	}
	name := j.usedNames.FreeName(nameFor, original, id, brain.File{})
	j.usedNames.Set(name, brain.File{ID: id})
	return name
}

// keptCopiesOf lists the documents kept beside a file. Each folder is walked once.
func (j *judge) keptCopiesOf(name string) []namedFile {
	dir, _ := path.Split(name)
	if j.keptCopies[dir] == nil {
		found := map[string][]namedFile{}
		j.Walk(j.before, strings.TrimSuffix(dir, "/"), func(path string, file brain.File) {
			if original, isCopy := brain.KeptCopyOf(path); isCopy {
				found[original] = append(found[original], namedFile{path, file})
			}
		})
		j.keptCopies[dir] = found
	}
	return j.keptCopies[dir][name]
}

// extendKeptCopy sends an overwrite to the copy that an earlier one left, if it is the same document.
func (j *judge) extendKeptCopy(w write) bool {
	for _, kept := range j.keptCopiesOf(w.Path) {
		data := j.Read(kept.file.ID)
		if text.IsBlank(data) || j.isTouched(kept.path) {
			continue
		}
		extended := w.next
		if text.Continues(extended, data) && isOtherDocument(w.old, w.next) {
			extended = data
		} else if !bytes.HasPrefix(extended, data) {
			extra, extends := cutPrefixLines(markdown.LinesOf(w.next), markdown.LinesOf(data))
			if extended = appendLines(data, extra); !extends || !bytes.HasPrefix(extended, data) {
				continue
			}
		}
		j.addCopy(w.change, kept.path, brain.File{ID: j.Put(extended), Executable: kept.file.Executable})
		w.verdict.Note = "what was written is kept in " + kept.path
		if bytes.Equal(extended, data) {
			delete(j.copies, kept.path) // Nothing is written, so it must not count as a recent archive.
		}
		return true
	}
	return false
}

// separateFilesFromFolders moves a new file aside if a file that was put back needs its name, as a file or as a folder.
func (j *judge) separateFilesFromFolders() {
	putBack := brain.Edits{}
	for _, c := range j.changes {
		if !c.New.Exists() && c.verdict.Result.Exists() {
			putBack[c.Path] = c.Old
		}
	}
	draft := brain.NewDraft(&j.Access, brain.MapTree{}, putBack)
	// moved has the new name of each file and folder that goes aside.
	moved := map[string]string{}
	for _, c := range j.changes {
		taken := draft.Collision(c.Path)
		if taken == "" || !c.isCreated() {
			continue
		}
		id, reason := c.New.ID, "a folder of that name has to stay"
		if taken != c.Path {
			id, reason = putBack[taken].ID, "its folder has the name of a file that has to stay"
		}
		if moved[taken] == "" {
			moved[taken] = j.freeName(brain.ConflictCopy, taken, id)
		}
		name, file := moved[taken]+c.Path[len(taken):], c.verdict.Result
		c.reject(reason, "Choose a name that is not in use.")
		j.addCopy(c, name, file)
		moved[c.Path], c.verdict.Note = name, "it is kept as "+name
	}
	for _, c := range j.changes {
		c.verdict.MovedTo = cmp.Or(moved[c.verdict.MovedTo], c.verdict.MovedTo)
	}
}

package validate

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/brain"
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

// firstChangeFrom returns the path of the first change at or after name, or "".
func (j *judge) firstChangeFrom(name string) string {
	at, _ := slices.BinarySearchFunc(j.changes, name, func(c change, name string) int { return strings.Compare(c.Path, name) })
	if at == len(j.changes) {
		return ""
	}
	return j.changes[at].Path
}

// isTouched reports whether this change or one of its copies writes name.
func (j *judge) isTouched(name string) bool {
	return j.copies[name].Exists() || j.firstChangeFrom(name) == name
}

// vacantName returns a name for a copy at which no file or folder is, before or after the change.
func (j *judge) vacantName(nameFor func(string, brain.ID) string, original string, id brain.ID) string {
	for ; ; id = brain.BlobID(id[:]) {
		name := nameFor(original, id)
		isDir, err := j.before.IsDir(name)
		j.fail(err, name)
		isDir = isDir || brain.Within(j.firstChangeFrom(name+"/"), name)
		if j.err != nil || !isDir && !j.isTouched(name) && !j.fileBefore(name).Exists() {
			return name
		}
	}
}

// keptCopiesOf lists the documents kept beside a file. Each folder is walked once.
func (j *judge) keptCopiesOf(name string) []namedFile {
	dir, _ := path.Split(name)
	if j.keptCopies == nil {
		j.keptCopies = map[string]map[string][]namedFile{}
	}
	if j.keptCopies[dir] == nil {
		found := map[string][]namedFile{}
		j.fail(j.before.Walk(strings.TrimSuffix(dir, "/"), func(path string, file brain.File) error {
			if original, isCopy := brain.KeptCopyOf(path); isCopy {
				found[original] = append(found[original], namedFile{path, file})
			}
			return nil
		}), name)
		j.keptCopies[dir] = found
	}
	return j.keptCopies[dir][name]
}

// extendKeptCopy sends an overwrite to the copy that an earlier one left, if it is the same document.
func (j *judge) extendKeptCopy(w write) bool {
	for _, kept := range j.keptCopiesOf(w.Path) {
		data := j.read(kept.file.ID)
		if text.IsBlank(data) || j.isTouched(kept.path) {
			continue
		}
		extended := w.next
		if bytes.HasPrefix(data, extended) && isOtherDocument(w.old, w.next) {
			extended = data
		} else if !bytes.HasPrefix(extended, data) {
			extra, extends := cutLines(linesOf(w.next), linesOf(data))
			if extended = appendLines(data, extra); !extends || !bytes.HasPrefix(extended, data) {
				continue
			}
		}
		j.addCopy(w.change, kept.path, brain.File{ID: j.put(extended), Executable: kept.file.Executable})
		w.verdict.Note = "what was written is kept in " + kept.path
		if bytes.Equal(extended, data) {
			delete(j.copies, kept.path) // Nothing is written, so it excuses no consolidation.
		}
		return true
	}
	return false
}

// separateFilesFromFolders moves a newcomer aside if a file that was put back needs its name, as a file or as a folder.
func (j *judge) separateFilesFromFolders() {
	files, folders := map[string]brain.ID{}, map[string]bool{}
	for _, c := range j.changes {
		if !c.New.Exists() && c.verdict.Result.Exists() {
			files[c.Path] = c.Old.ID
			for dir := parent(c.Path); dir != "" && !folders[dir]; dir = parent(dir) {
				folders[dir] = true
			}
		}
	}
	if len(files) == 0 {
		return
	}
	moved, asideFolders := map[string]string{}, map[string]string{}
	for _, c := range j.changes {
		if !c.isArrival() {
			continue
		}
		if folders[c.Path] {
			moved[c.Path] = j.vacantName(brain.ConflictCopy, c.Path, c.New.ID)
			j.moveAside(c, moved[c.Path], "a folder of that name has to stay")
		}
		for dir := parent(c.Path); dir != ""; dir = parent(dir) {
			if id, isFile := files[dir]; isFile {
				if asideFolders[dir] == "" {
					asideFolders[dir] = j.vacantName(brain.ConflictCopy, dir, id)
				}
				moved[c.Path] = asideFolders[dir] + c.Path[len(dir):]
				j.moveAside(c, moved[c.Path], "its folder has the name of a file that has to stay")
			}
		}
	}
	for _, c := range j.changes {
		if name, found := moved[c.verdict.MovedTo]; found {
			c.verdict.MovedTo = name
		}
	}
}

func (j *judge) moveAside(c change, name, reason string) {
	file := c.verdict.Result
	c.reject(reason, "Choose a name that is not in use.")
	j.addCopy(c, name, file)
	c.verdict.Note = "it is kept as " + name
}

func parent(name string) string { return name[:max(strings.LastIndexByte(name, '/'), 0)] }

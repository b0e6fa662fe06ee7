package gitstore

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/relic-sync/relic-sync/gitstore/internal/odb"
	"github.com/relic-sync/relic-sync/gitstore/internal/pack"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"golang.org/x/text/unicode/norm"
)

// treeEdit is an edit whose path is relative to the folder being edited.
type treeEdit struct {
	path string
	file brain.File
}

// EditTree stages root with the edits: removals first, emptied folders dropped. A file put where a folder
// still is, or below a file, replaces it. An empty result is the zero ID.
func (r *Repo) EditTree(root brain.ID, edits brain.Edits) (brain.ID, error) {
	list := make([]treeEdit, 0, len(edits))
	for path, file := range edits {
		normal := norm.NFC.String(path)
		if _, alsoNormal := edits[normal]; alsoNormal && normal != path {
			continue
		}
		if err := checkEdit(normal, file); err != nil {
			return brain.ID{}, fmt.Errorf("cannot store %q: %w", path, err)
		}
		// With NUL for the slash, plain order keeps a folder's edits together and folders in the order of their names.
		list = append(list, treeEdit{strings.ReplaceAll(normal, "/", "\x00"), file})
	}
	if len(list) == 0 {
		return root, nil
	}
	slices.SortFunc(list, func(a, b treeEdit) int { return strings.Compare(a.path, b.path) })
	return r.editFolder(root, list)
}

func checkEdit(path string, file brain.File) error {
	if !file.Exists() {
		return nil
	}
	if strings.Count(path, "/") >= brain.MaxDepth {
		return errTooDeep
	}
	for name := range strings.SplitSeq(path, "/") {
		if err := checkEntry(treeEntry{name, file.ID, filemode.Regular}); err != nil {
			return err
		}
	}
	return nil
}

func (r *Repo) editFolder(id brain.ID, edits []treeEdit) (brain.ID, error) {
	before, err := r.folder(id)
	if err != nil {
		return brain.ID{}, err
	}
	old := before.entries
	entries := make([]treeEntry, 0, len(old)+min(len(edits), 16))
	for len(edits) > 0 {
		name, _, _ := strings.Cut(edits[0].path, "\x00")
		at, found := slices.BinarySearchFunc(old, treeEntry{name: name}, compareNames)
		entries, old = append(entries, old[:at]...), old[at:]
		entry := treeEntry{name: name}
		if found {
			entry, old = old[0], old[1:]
		}
		if entry, edits, err = r.editEntry(entry, edits); err != nil {
			return brain.ID{}, err
		}
		if !entry.id.IsZero() {
			entries = append(entries, entry)
		}
	}
	return r.putFolder(append(entries, old...), id, before)
}

// editEntry applies the leading edits, those at or below entry, and returns the others.
func (r *Repo) editEntry(entry treeEntry, edits []treeEdit) (treeEntry, []treeEdit, error) {
	for ; len(edits) > 0 && edits[0].path == entry.name; edits = edits[1:] {
		if file := edits[0].file; file.Exists() || !entry.isFolder() {
			entry.id, entry.mode = file.ID, filemode.Regular
			if file.Executable {
				entry.mode = filemode.Executable
			}
		}
	}
	prefix, below := entry.name+"\x00", 0
	for ; below < len(edits) && strings.HasPrefix(edits[below].path, prefix); below++ {
		edits[below].path = edits[below].path[len(prefix):]
	}
	if below == 0 {
		return entry, edits, nil
	}
	subtree, err := r.editFolder(entry.subtree(), edits[:below])
	if entry.isFolder() || !subtree.IsZero() {
		entry.id, entry.mode = subtree, filemode.Dir
	}
	return entry, edits[below:], err
}

// putFolder stages clean entries that are sorted by name, unless they make the very tree id, whose view is before.
func (r *Repo) putFolder(entries []treeEntry, id brain.ID, before folder) (brain.ID, error) {
	if len(entries) == 0 {
		return brain.ID{}, nil
	}
	data, err := encodeTree(entries)
	if err != nil {
		return brain.ID{}, err
	}
	if slices.Equal(entries, before.entries) && (pack.Object{Kind: pack.Tree, Data: data}).ID() == id {
		return id, nil
	}
	if err := pack.CheckSize(int64(len(data)), limitParsed); err != nil {
		return brain.ID{}, fmt.Errorf("a folder has too many files; spread them over subfolders: %w", err)
	}
	if id, err = r.put(pack.Tree, data); err == nil {
		r.folders.Put(id, folder{entries: entries}, memoryOf(entries))
	}
	return id, err
}

var errTooDeep = fmt.Errorf("it lies more than %d folders deep", brain.MaxDepth)

// Clean returns to without the entries that the cleaned view leaves out, and names them with the reason.
// It looks only where to differs from from. With nothing to drop or respell, it returns to.
func (r *Repo) Clean(from, to brain.ID) (brain.ID, []brain.Problem, error) {
	if to == odb.EmptyTree {
		return to, nil, nil
	}
	c := treeCleaner{repo: r}
	id, err := c.clean("", 0, from, to)
	if err != nil {
		return brain.ID{}, nil, err
	}
	slices.SortStableFunc(c.problems, func(a, b brain.Problem) int { return strings.Compare(a.Path, b.Path) })
	return id, c.problems, nil
}

type treeCleaner struct {
	repo     *Repo
	budget   treeBudget
	problems []brain.Problem
}

func (c *treeCleaner) clean(path string, depth int, from, to brain.ID) (brain.ID, error) {
	if from == to {
		return to, nil
	}
	if depth >= brain.MaxDepth {
		c.problems = append(c.problems, brain.Problem{Path: path, Message: errTooDeep.Error()})
		return brain.ID{}, nil
	}
	before, err := c.repo.folder(from)
	if err != nil {
		return brain.ID{}, err
	}
	after, err := c.repo.folder(to)
	if err != nil {
		return brain.ID{}, err
	}
	for _, problem := range after.dropped {
		c.problems = append(c.problems, brain.Problem{Path: treePath(path, problem.Path), Message: problem.Message})
	}
	if len(c.problems) > brain.MaxFiles {
		return brain.ID{}, errTooManyFiles
	}
	entries := make([]treeEntry, 0, len(after.entries))
	for _, entry := range after.entries {
		err := c.budget.spend(entry)
		if err == nil && entry.isFolder() {
			entry.id, err = c.clean(treePath(path, entry.name), depth+1, before.find(entry.name).subtree(), entry.id)
		}
		if err != nil {
			return brain.ID{}, err
		}
		if !entry.id.IsZero() {
			entries = append(entries, entry)
		}
	}
	return c.repo.putFolder(entries, to, after)
}

package gitstore

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// Tree reads the tree with this id lazily (zero is the empty tree). Tree, Diff and EditTree all see a cleaned
// view: names are NFC, and symbolic links, submodules, empty folders, duplicates, names that brain.CheckName
// refuses, folders deeper than brain.MaxDepth and entries without an id are left out.
// Walks stop with an error past brain.MaxFiles (a small tree can name billions of files).
func (r *Repo) Tree(id brain.ID) brain.Tree { return storedTree{r, id} }

type storedTree struct {
	repo *Repo
	root brain.ID
}

// lookUp returns the zero entry for a path that is not there, and the number of parts in the path.
func (t storedTree) lookUp(path string) (entry treeEntry, depth int, err error) {
	entry = treeEntry{id: t.root, mode: filemode.Dir}
	if path == "" {
		return entry, 0, nil
	}
	for name := range strings.SplitSeq(path, "/") {
		parent, err := t.repo.folderAt(entry.subtree(), depth)
		if err != nil {
			return treeEntry{}, 0, err
		}
		entry, depth = parent.find(name), depth+1
	}
	return entry, depth, nil
}

// folderAt is the view of a folder whose path has depth parts.
func (r *Repo) folderAt(id brain.ID, depth int) (folder, error) {
	if depth >= brain.MaxDepth {
		return folder{}, nil
	}
	return r.folder(id)
}

func (t storedTree) File(path string) (brain.File, error) {
	entry, _, err := t.lookUp(path)
	return entry.file(), err
}

var errFileFound = errors.New("a file was found")

func (t storedTree) IsDir(path string) (bool, error) {
	err := t.Walk(path, func(found string, _ brain.File) error {
		if found == path {
			return nil
		}
		return errFileFound
	})
	if errors.Is(err, errFileFound) {
		return true, nil
	}
	return false, err
}

func (t storedTree) Walk(root string, visit func(path string, file brain.File) error) error {
	entry, depth, err := t.lookUp(root)
	if err != nil {
		return err
	}
	d := treeDiff{repo: t.repo, visit: func(change brain.Change) error { return visit(change.Path, change.New) }}
	return d.entries(root, depth, treeEntry{}, entry)
}

// Diff lists the changed files, sorted by path. Its cost follows the change.
func (r *Repo) Diff(from, to brain.ID) ([]brain.Change, error) {
	var changes []brain.Change
	d := treeDiff{repo: r, visit: func(change brain.Change) error {
		changes = append(changes, change)
		return nil
	}}
	if err := d.folders("", 0, from, to); err != nil {
		return nil, err
	}
	slices.SortFunc(changes, func(a, b brain.Change) int { return strings.Compare(a.Path, b.Path) })
	return changes, nil
}

var errTooManyFiles = fmt.Errorf("a commit holds more than %d files or folders, which is more than relic-sync can handle", brain.MaxFiles)

// treeBudget counts what a walk has met in one tree.
type treeBudget struct{ files, folders int }

func (b *treeBudget) spend(entry treeEntry) error {
	if entry.isFolder() {
		b.folders++
	} else if entry.mode != 0 {
		b.files++
	}
	if max(b.files, b.folders) > brain.MaxFiles {
		return errTooManyFiles
	}
	return nil
}

type treeDiff struct {
	repo          *Repo
	visit         func(brain.Change) error
	before, after treeBudget
}

func (d *treeDiff) folders(path string, depth int, from, to brain.ID) error {
	if from == to {
		return nil
	}
	before, err := d.repo.folderAt(from, depth)
	if err != nil {
		return err
	}
	after, err := d.repo.folderAt(to, depth)
	if err != nil {
		return err
	}
	for a, b := before.entries, after.entries; len(a)+len(b) > 0; {
		var old, next treeEntry
		var name string
		takeOld := len(b) == 0 || len(a) > 0 && a[0].name <= b[0].name
		if len(a) == 0 || len(b) > 0 && b[0].name <= a[0].name {
			next, name, b = b[0], b[0].name, b[1:]
		}
		if takeOld {
			old, name, a = a[0], a[0].name, a[1:]
		}
		if old == next {
			continue
		}
		if err := d.entries(treePath(path, name), depth+1, old, next); err != nil {
			return err
		}
	}
	return nil
}

func (d *treeDiff) entries(path string, depth int, old, next treeEntry) error {
	if err := errors.Join(d.before.spend(old), d.after.spend(next)); err != nil {
		return err
	}
	if old.file() != next.file() {
		if err := d.visit(brain.Change{Path: path, Old: old.file(), New: next.file()}); err != nil {
			return err
		}
	}
	return d.folders(path, depth, old.subtree(), next.subtree())
}

func treePath(folder, name string) string {
	if folder == "" {
		return name
	}
	return folder + "/" + name
}

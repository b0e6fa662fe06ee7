package gitstore

import (
	"errors"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/relic-sync/relic-sync/gitstore/internal/odb"
	"github.com/relic-sync/relic-sync/gitstore/internal/pack"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"golang.org/x/text/unicode/norm"
)

type treeEntry struct {
	name string
	id   brain.ID
	mode filemode.FileMode
}

func (e treeEntry) isFolder() bool { return e.mode == filemode.Dir }

// file is the zero File unless e is one.
func (e treeEntry) file() brain.File {
	if e.isFolder() {
		return brain.File{}
	}
	return brain.File{ID: e.id, Executable: e.mode == filemode.Executable}
}

// subtree is the zero ID unless e is a folder.
func (e treeEntry) subtree() brain.ID {
	if e.isFolder() {
		return e.id
	}
	return brain.ID{}
}

// readTree returns the entries of a tree object, in its own order.
func readTree(db *odb.DB, id brain.ID) ([]treeEntry, error) {
	data, err := db.Read(id, pack.Tree, limitParsed)
	if err != nil {
		return nil, err
	}
	const usualEntrySize = 40
	entries := make([]treeEntry, 0, len(data)/usualEntrySize)
	// An entry is its mode in octal, a space, its name, a NUL and its id.
	for rest := string(data); rest != ""; {
		head, tail, _ := strings.Cut(rest, "\x00")
		digits, name, spaced := strings.Cut(head, " ")
		mode, err := strconv.ParseUint(digits, 8, 32)
		entry := treeEntry{name: name, mode: canonicalMode(filemode.FileMode(mode))}
		if err != nil || !spaced || copy(entry.id[:], tail) < len(entry.id) {
			return nil, pack.Corruptf("tree %s is malformed", id)
		}
		entries, rest = append(entries, entry), tail[len(entry.id):]
	}
	return entries, nil
}

// canonicalMode reads a mode as git does.
func canonicalMode(mode filemode.FileMode) filemode.FileMode {
	switch kind := mode & 0o170000; {
	case kind == filemode.Dir || kind == filemode.Symlink:
		return kind
	case kind != 0o100000:
		return filemode.Submodule
	case mode&0o100 != 0:
		return filemode.Executable
	}
	return filemode.Regular
}

func encodeTree(entries []treeEntry) ([]byte, error) {
	tree := object.Tree{Entries: make([]object.TreeEntry, len(entries))}
	for i, entry := range entries {
		tree.Entries[i] = object.TreeEntry{Name: entry.name, Hash: plumbing.Hash(entry.id), Mode: entry.mode}
	}
	sort.Sort(object.TreeEntrySorter(tree.Entries))
	return encode(&tree)
}

// folder is the cleaned view of one tree object, as far as that does not depend on other objects. Nobody modifies it.
type folder struct {
	// entries are sorted by name alone.
	entries []treeEntry
	// dropped has names as its paths.
	dropped []brain.Problem
}

const (
	folderCacheSize = 2 << 20
	// keptFolders stay cached however large they are: enough for two versions of those along a path.
	keptFolders = 8
)

func compareNames(a, b treeEntry) int { return strings.Compare(a.name, b.name) }

// find returns the zero entry for a name that is not there.
func (f folder) find(name string) treeEntry {
	if at, found := slices.BinarySearchFunc(f.entries, treeEntry{name: name}, compareNames); found {
		return f.entries[at]
	}
	return treeEntry{}
}

func (r *Repo) folder(id brain.ID) (folder, error) {
	if id.IsZero() {
		return folder{}, nil
	}
	if cached, found := r.folders.Get(id); found {
		return cached, nil
	}
	entries, err := readTree(r.objects, id)
	if err != nil {
		return folder{}, damaged(err)
	}
	cleaned := cleanFolder(entries)
	r.folders.Put(id, cleaned, memoryOf(entries))
	return cleaned, nil
}

// memoryOf is about how many bytes the entries take.
func memoryOf(entries []treeEntry) int {
	const entrySize = 48 + 28 // A name keeps the whole object in memory, with its mode and id.
	size := entrySize * cap(entries)
	for _, entry := range entries {
		size += len(entry.name)
	}
	return size
}

// cleanFolder drops the entries that a brain cannot hold, and spells names in NFC.
// Of several with one name the first stays, though one that was spelled so already comes before the others.
func cleanFolder(entries []treeEntry) (f folder) {
	var respelled []treeEntry
	usable := make([]treeEntry, 0, len(entries))
	for _, entry := range entries {
		if err := checkEntry(entry); err != nil {
			f.dropped = append(f.dropped, brain.Problem{Path: entry.name, Message: err.Error()})
		} else if name := norm.NFC.String(entry.name); name != entry.name {
			respelled = append(respelled, treeEntry{name, entry.id, entry.mode})
		} else {
			usable = append(usable, entry)
		}
	}
	usable = append(usable, respelled...)
	slices.SortStableFunc(usable, compareNames)
	f.entries = usable[:0]
	for _, entry := range usable {
		if n := len(f.entries); n > 0 && f.entries[n-1].name == entry.name {
			f.dropped = append(f.dropped, brain.Problem{Path: entry.name, Message: "its folder holds another entry of the same name"})
		} else {
			f.entries = append(f.entries, entry)
		}
	}
	return f
}

func checkEntry(entry treeEntry) error {
	switch {
	case entry.mode == filemode.Symlink:
		return errors.New("it is a symbolic link")
	case entry.mode == filemode.Submodule:
		return errors.New("it is a git submodule")
	case entry.id.IsZero():
		return errors.New("it has no contents")
	case entry.subtree() == odb.EmptyTree:
		return errors.New("it is an empty folder")
	case len(entry.name) > limitName:
		return errors.New("its name is too long")
	}
	return brain.CheckName(entry.name)
}

package gitstore

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"golang.org/x/text/unicode/norm"

	"github.com/relic-sync/relic-sync/gitstore/internal/odb"
	"github.com/relic-sync/relic-sync/gitstore/internal/pack"
	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// canonicalMode reads a mode as git does.
func canonicalMode(mode uint32) filemode.FileMode {
	switch kind := filemode.FileMode(mode & 0o170000); {
	case kind == filemode.Dir || kind == filemode.Symlink:
		return kind
	case kind != 0o100000:
		return filemode.Submodule
	case mode&0o100 != 0:
		return filemode.Executable
	}
	return filemode.Regular
}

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

// compareEntries is git's order, in which a folder's name ends in a slash.
func compareEntries(a, b treeEntry) int {
	n := min(len(a.name), len(b.name))
	next := func(e treeEntry) int {
		if len(e.name) > n {
			return int(e.name[n])
		} else if e.isFolder() {
			return '/'
		}
		return -1
	}
	return cmp.Or(strings.Compare(a.name[:n], b.name[:n]), next(a)-next(b))
}

// cutEntry parses the first entry of a tree object.
func cutEntry(text string) (entry treeEntry, rest string, ok bool) {
	var mode uint32
	digits := 0
	for ; digits < len(text) && text[digits]-'0' < 8; digits++ {
		mode = mode<<3 | uint32(text[digits]-'0')
	}
	text, spaced := strings.CutPrefix(text[digits:], " ")
	entry.name, rest, _ = strings.Cut(text, "\x00")
	if digits == 0 || !spaced || copy(entry.id[:], rest) < len(entry.id) {
		return treeEntry{}, "", false
	}
	entry.mode = canonicalMode(mode)
	return entry, rest[len(entry.id):], true
}

func errMalformedTree(id brain.ID) error { return pack.Corruptf("tree %s is malformed", id) }

// encodeTree sorts the entries.
func encodeTree(entries []treeEntry) []byte {
	slices.SortFunc(entries, compareEntries)
	size := 0
	for _, entry := range entries {
		size += len("100644 \x00") + len(entry.name) + len(entry.id)
	}
	data := make([]byte, 0, size)
	for _, entry := range entries {
		data = append(strconv.AppendUint(data, uint64(entry.mode), 8), ' ')
		data = append(append(append(data, entry.name...), 0), entry.id[:]...)
	}
	return data
}

// folder is the cleaned view of one tree object, as far as that does not depend on other objects. Nobody modifies it.
type folder struct {
	// entries are sorted by name alone.
	entries []treeEntry
	// dropped has names as its paths.
	dropped []brain.Problem
	// sound says that the object is exactly what encodeTree makes of entries.
	sound bool
}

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
		return folder{sound: true}, nil
	}
	if cached, found := r.folders.Get(id); found {
		return cached, nil
	}
	data, err := r.objects.Read(id, pack.Tree, limitParsed)
	if err != nil {
		return folder{}, damaged(err)
	}
	parsed, ok := parseFolder(data)
	if !ok {
		return folder{}, damaged(errMalformedTree(id))
	}
	r.folders.Put(id, parsed, folderWeight(data, parsed.entries))
	return parsed, nil
}

func folderWeight(object []byte, entries []treeEntry) int {
	const entryWeight = 40
	return len(object) + entryWeight*cap(entries)
}

func parseFolder(data []byte) (f folder, ok bool) {
	var respelled []treeEntry
	f.entries = make([]treeEntry, 0, len(data)/40)
	for text := string(data); text != ""; {
		var entry treeEntry
		if entry, text, ok = cutEntry(text); !ok {
			return folder{}, false
		}
		if err := checkEntry(entry); err != nil {
			f.dropped = append(f.dropped, brain.Problem{Path: entry.name, Message: err.Error()})
		} else if name := norm.NFC.String(entry.name); name != entry.name {
			entry.name = name
			respelled = append(respelled, entry)
		} else {
			f.entries = append(f.entries, entry)
		}
	}
	f.sound = slices.IsSortedFunc(f.entries, compareEntries) && bytes.Equal(encodeTree(f.entries), data)
	f.entries = append(f.entries, respelled...)
	f.dropDuplicates()
	return f, true
}

// dropDuplicates sorts the entries. Of those with one name, the first stays.
func (f *folder) dropDuplicates() {
	slices.SortStableFunc(f.entries, compareNames)
	kept := f.entries[:0]
	for _, entry := range f.entries {
		if len(kept) == 0 || kept[len(kept)-1].name != entry.name {
			kept = append(kept, entry)
			continue
		}
		f.sound = false
		f.dropped = append(f.dropped, brain.Problem{Path: entry.name, Message: "its folder holds another entry of the same name"})
	}
	f.entries = kept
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

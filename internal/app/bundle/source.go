package bundle

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"golang.org/x/text/unicode/norm"
)

// Source is a checked zip or folder to import. It holds only names and ids; contents are read again when needed.
type Source struct {
	Files brain.MapTree
	// Ignored lists what the brain's ignore patterns left out.
	Ignored []string
	byID    map[brain.ID]member
}

// A member is a file as the zip or folder lists it.
type member struct {
	// name is as it was found, for errors; path is where it goes in the brain.
	name, path string
	mode       fs.FileMode
	size       uint64
	open       func() (io.ReadCloser, error)
}

func (m member) refuse(fault, cure string) error {
	return brain.Refuse(m.name, fmt.Sprintf("%q %s", m.name, fault), cure)
}

// read never takes more than the size that was checked.
func (m member) read() ([]byte, error) {
	reader, err := m.open()
	if err != nil {
		return nil, m.refuse("cannot be read: "+err.Error(), "")
	}
	defer reader.Close()
	data := make([]byte, m.size)
	if _, err := io.ReadFull(reader, data); err != nil {
		return nil, m.refuse("is damaged: "+err.Error(), "")
	}
	// A zip's checksum is tested only by the read that meets the end.
	if _, err := io.ReadFull(reader, make([]byte, 1)); !errors.Is(err, io.EOF) {
		return nil, m.refuse("is damaged or still being written", "make a fresh copy")
	}
	return data, nil
}

// newSource checks every member before it reads any.
func newSource(members []member, rules *profile.Rules, progress brain.Progress) (*Source, error) {
	s := &Source{Files: brain.MapTree{}, byID: map[brain.ID]member{}}
	members = slices.DeleteFunc(members, func(m member) bool { return isLitter(m.path) })
	unwrap(members)
	var kept []member
	for _, m := range members {
		m.path = norm.NFC.String(m.path)
		if rules.Local(m.path, m.mode.IsDir()) != "" {
			s.Ignored = append(s.Ignored, m.path)
		} else if err := m.check(); err != nil {
			return nil, err
		} else {
			kept = append(kept, m)
		}
	}
	for i, m := range kept {
		if err := s.add(m, rules); err != nil {
			return nil, err
		}
		progress.Report("Reading", i+1, len(kept))
	}
	if err := checkFolders(s.Files); err != nil {
		return nil, err
	}
	return s, checkIsBrain(s.Files)
}

func (m member) check() error {
	switch err := brain.CheckPath(m.path); {
	case err != nil:
		return m.refuse("cannot be part of a brain: "+err.Error(), "remove it and try again")
	case m.mode&fs.ModeSymlink != 0:
		return m.refuse("is a link", "replace it by the file that it points to")
	case !m.mode.IsRegular():
		return m.refuse("is not a regular file", "remove it and try again")
	case m.size > brain.MaxFileSize:
		return m.refuse(fmt.Sprintf("is %d MiB unpacked, past the limit of %d MiB for a file",
			(m.size-1)>>20+1, brain.MaxFileSize>>20), "remove it and try again")
	}
	return nil
}

func (s *Source) add(m member, rules *profile.Rules) error {
	data, err := m.read()
	if err != nil {
		return err
	}
	if brain.IsDatabase(data) && profile.MayBeDatabase(rules, m.path) {
		s.Ignored = append(s.Ignored, m.path)
		return nil
	}
	file := brain.File{ID: brain.BlobID(data), Executable: m.mode&0o100 != 0}
	if other, found := s.Files[m.path]; found && other.ID != file.ID {
		return m.refuse("is there twice, with different contents", "remove one and try again")
	}
	s.Files[m.path], s.byID[file.ID] = file, m
	return nil
}

// isLitter reports whether a zip tool or relic-sync itself put the path beside the brain's files.
func isLitter(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		switch part {
		case "__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini", ".git", brain.OwnDir:
			return true
		}
	}
	return strings.HasPrefix(path.Base(name), "._")
}

// unwrap drops the folders that hold everything else, as Finder and Explorer add, unless one is a brain's own.
func unwrap(members []member) {
	for depth := 0; len(members) > 0 && depth < brain.MaxDepth; depth++ {
		wrapper, _, _ := strings.Cut(members[0].path, "/")
		if slices.ContainsFunc(members, func(m member) bool { return !strings.HasPrefix(m.path, wrapper+"/") }) {
			return
		}
		holdsBrain := slices.ContainsFunc(members, func(m member) bool {
			inside := m.path[len(wrapper)+1:]
			return !strings.Contains(inside, "/") && categoryOf(inside) != otherFiles
		})
		if categoryOf(wrapper+"/") != otherFiles && !holdsBrain {
			return
		}
		for i := range members {
			members[i].path = members[i].path[len(wrapper)+1:]
		}
	}
}

func checkFolders(files brain.MapTree) error {
	for _, name := range sortedPaths(files) {
		for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
			if files[folder].Exists() {
				return brain.Refuse(folder, fmt.Sprintf("%q is both a file and a folder", folder), "rename one and try again")
			}
		}
	}
	return nil
}

// checkIsBrain keeps a mistyped path from pouring a code project or a photo album into the brain.
func checkIsBrain(files brain.MapTree) error {
	notes := 0
	for name := range files {
		if categoryOf(name) != otherFiles {
			return nil
		}
		if brain.IsMarkdown(name) {
			notes++
		}
	}
	for _, name := range sortedPaths(files) {
		if base := path.Base(name); name != base && (base == ".relic-version" || base == "SOUL.md") {
			return brain.Refuse("", fmt.Sprintf("the brain in it is the folder %q", path.Dir(name)), "import that folder")
		}
	}
	if mostlyNotes := 2*notes > len(files); !mostlyNotes {
		return brain.Refuse("", "it holds no brain: no SOUL.md, MEMORY.md, soul/1 manifest.json or folder of notes", "check the path")
	}
	return nil
}

// Digest identifies the source's contents, however they were packed.
func (s *Source) Digest() string {
	hash := sha256.New()
	for _, name := range sortedPaths(s.Files) {
		fmt.Fprintf(hash, "%s\x00%s", name, s.Files[name].ID)
	}
	return hex.EncodeToString(hash.Sum(nil)[:6])
}

// Workspace is a Blobs that reads from a source and a brain, and keeps what is put in memory.
type Workspace struct {
	source *Source
	brain  brain.Blobs
	made   map[brain.ID][]byte
}

// NewWorkspace never writes to blobs. source may be nil.
func NewWorkspace(blobs brain.Blobs, source *Source) *Workspace {
	if source == nil {
		source = &Source{}
	}
	return &Workspace{source: source, brain: blobs, made: map[brain.ID][]byte{}}
}

// ReadBlob implements brain.Blobs.
func (w *Workspace) ReadBlob(id brain.ID) ([]byte, error) {
	if data, found := w.made[id]; found {
		return data, nil
	}
	m, found := w.source.byID[id]
	if !found {
		return w.brain.ReadBlob(id)
	}
	data, err := m.read()
	if err == nil && brain.BlobID(data) != id {
		return nil, m.refuse("changed during the import", "try again")
	}
	return data, err
}

// PutBlob implements brain.Blobs.
func (w *Workspace) PutBlob(data []byte) (brain.ID, error) { return w.put(data).ID, nil }

func (w *Workspace) put(data []byte) brain.File {
	id := brain.BlobID(data)
	w.made[id] = append([]byte{}, data...)
	return brain.File{ID: id}
}

const importVerb = "Import "

// Subject is that of the commit that finishes an import. Its digest is a receipt: a merge alone could not tell
// the lines that the owner has since removed from lines that are new.
func (s *Source) Subject(name string) string {
	// A subject that is too long loses its end.
	return importVerb + plain.Cut(plain.Line(name), 100) + s.receipt()
}

func (s *Source) receipt() string { return " [" + s.Digest() + "]" }

// ImportedIn returns the commit that imported the same contents, or the zero ID if none did or it was taken back.
func (s *Source) ImportedIn(view *history.View) (brain.ID, error) {
	receipt := s.receipt()
	for commit, err := range view.Repo.Commits(view.Head) {
		if err != nil {
			return brain.ID{}, err
		}
		subject, _, _ := strings.Cut(commit.Message, "\n")
		if !strings.HasPrefix(subject, importVerb) || !strings.HasSuffix(subject, receipt) {
			continue
		}
		changes, err := view.Repo.Changes(commit)
		if err != nil {
			return brain.ID{}, err
		}
		for _, change := range changes {
			if now, err := view.Files().File(change.Path); err != nil || now != change.Old {
				return commit.ID, err
			}
		}
		break
	}
	return brain.ID{}, nil
}

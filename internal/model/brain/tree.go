package brain

import (
	"maps"
	"slices"
)

// File is one version of a file. The zero File means that there is none.
type File struct {
	ID         ID   `json:"id"`
	Executable bool `json:"executable,omitempty"`
}

// Exists reports whether f is a file rather than its absence.
func (f File) Exists() bool { return !f.ID.IsZero() }

// Change is the difference at one path. Paths are relative, slash-separated and NFC.
type Change struct {
	Path     string
	Old, New File
}

// Edits maps paths to their new versions; the zero File removes a path.
type Edits map[string]File

// Blobs holds file contents by id. Callers do not modify the bytes they get or give.
type Blobs interface {
	// ReadBlob returns nil for the zero ID, and never nil for an empty file.
	ReadBlob(id ID) ([]byte, error)
	PutBlob(data []byte) (ID, error)
}

// Tree is a read-only state of a brain.
type Tree interface {
	// File returns the zero File if path is missing or is a folder.
	File(path string) (File, error)
	// IsDir reports whether any file lies below path.
	IsDir(path string) (bool, error)
	// Walk visits the file at root, or all files below it ("" for the whole brain), in a fixed order.
	Walk(root string, visit func(path string, file File) error) error
}

// Progress is told how far a long step has come; total is 0 while unknown.
// It may be called from several goroutines.
type Progress func(step string, done, total int)

// Report calls p unless it is nil.
func (p Progress) Report(step string, done, total int) {
	if p != nil {
		p(step, done, total)
	}
}

// ChangesOf lists, by path, what the edits do to tree.
func ChangesOf(tree Tree, edits Edits) ([]Change, error) {
	changes := make([]Change, 0, len(edits))
	for _, path := range slices.Sorted(maps.Keys(edits)) {
		old, err := tree.File(path)
		if err != nil {
			return nil, err
		}
		changes = append(changes, Change{Path: path, Old: old, New: edits[path]})
	}
	return changes, nil
}

// EditsOf returns the edits that make the changes.
func EditsOf(changes []Change) Edits {
	edits := make(Edits, len(changes))
	for _, change := range changes {
		edits[change.Path] = change.New
	}
	return edits
}

// ReadPath returns the bytes of the file at path, or nil if tree has none.
func ReadPath(tree Tree, blobs Blobs, path string) ([]byte, error) {
	file, err := tree.File(path)
	if err != nil {
		return nil, err
	}
	return blobs.ReadBlob(file.ID)
}

// ReadAll returns the bytes of each version: nil for no file, and for all from a failure on.
func ReadAll(blobs Blobs, versions ...File) (contents [][]byte, err error) {
	contents = make([][]byte, len(versions))
	for i := 0; i < len(versions) && err == nil; i++ {
		contents[i], err = blobs.ReadBlob(versions[i].ID)
	}
	return contents, err
}

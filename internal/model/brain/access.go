package brain

import "fmt"

// Access reads and writes for a computation that is void if anything fails, such as a verdict or a merge.
// It keeps the first failure in Err, so that the caller checks once, at the end.
type Access struct {
	Blobs Blobs
	Err   error
}

// Note records err, unless it is nil, as a failure to read subject.
func (a *Access) Note(err error, subject string) {
	if a.Err == nil && err != nil {
		a.Err = fmt.Errorf("reading %s: %w", subject, err)
	}
}

// Read returns nil for the zero ID, and after a failure.
func (a *Access) Read(id ID) []byte {
	if id.IsZero() || a.Err != nil {
		return nil
	}
	data, err := a.Blobs.ReadBlob(id)
	a.Note(err, "version "+id.Short())
	return data
}

// Put stores data. It returns the zero ID after a failure.
func (a *Access) Put(data []byte) (id ID) {
	if a.Err == nil {
		id, a.Err = a.Blobs.PutBlob(data)
	}
	return id
}

// PutFile is Put for a version in which nil stands for no file.
func (a *Access) PutFile(data []byte) File {
	if data == nil {
		return File{}
	}
	return File{ID: a.Put(data)}
}

// File is tree.File.
func (a *Access) File(tree Tree, path string) File {
	file, err := tree.File(path)
	a.Note(err, path)
	return file
}

// Walk is tree.Walk.
func (a *Access) Walk(tree Tree, root string, visit func(path string, file File)) {
	a.Note(tree.Walk(root, func(path string, file File) error {
		visit(path, file)
		return nil
	}), root)
}

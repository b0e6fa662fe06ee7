package brain

import (
	"fmt"
	"maps"
	"slices"
	"sync"
)

// MapTree is a Tree held in memory.
type MapTree map[string]File

// File implements Tree.
func (t MapTree) File(path string) (File, error) { return t[path], nil }

// IsDir implements Tree.
func (t MapTree) IsDir(path string) (bool, error) {
	for name := range t {
		if name != path && Within(name, path) {
			return true, nil
		}
	}
	return false, nil
}

// Walk implements Tree.
func (t MapTree) Walk(root string, visit func(string, File) error) error {
	for _, path := range slices.Sorted(maps.Keys(t)) {
		if Within(path, root) {
			if err := visit(path, t[path]); err != nil {
				return err
			}
		}
	}
	return nil
}

// MemoryBlobs is a Blobs held in memory. The zero value is ready, and safe for concurrent use.
type MemoryBlobs struct {
	mu    sync.Mutex
	blobs map[ID][]byte
}

// ReadBlob implements Blobs.
func (m *MemoryBlobs) ReadBlob(id ID) ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	data, found := m.blobs[id]
	if !found && !id.IsZero() {
		return nil, fmt.Errorf("blob %s is missing", id)
	}
	return data, nil
}

// PutBlob implements Blobs.
func (m *MemoryBlobs) PutBlob(data []byte) (ID, error) {
	id := BlobID(data)
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.blobs == nil {
		m.blobs = map[ID][]byte{}
	}
	m.blobs[id] = append([]byte{}, data...)
	return id, nil
}

package gitstore

import "github.com/relic-sync/relic-sync/internal/model/brain"

// StoredSize returns the bytes that a stored object takes on disk. Packing changes that.
func (r *Repo) StoredSize(id brain.ID) (int64, error) {
	size, err := r.stored.StoredSize(id)
	return size, damaged(err)
}

package odb

import (
	"errors"
	"io/fs"

	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// StoredSize is the bytes that an object takes on disk, whole or as a delta.
func (db *DB) StoredSize(id brain.ID) (int64, error) {
	return ask(db, id, func(c copyOf) (int64, error) {
		if packed, isPacked := c.(packedCopy); isPacked {
			return packed.file.index.Extent(packed.Offset, packed.file.size), nil
		}
		info, err := db.dir.Lstat(looseName(id))
		if errors.Is(err, fs.ErrNotExist) {
			err = ErrMissing
		}
		return info.Size, err
	})
}

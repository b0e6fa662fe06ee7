package gitstore

import (
	"github.com/relic-sync/relic-sync/gitstore/internal/lru"
	"github.com/relic-sync/relic-sync/gitstore/internal/odb"
	"github.com/relic-sync/relic-sync/gitstore/internal/pack"
	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// There is room for the commits that a join brings after years, and for the files of one save.
const latelyCommitRoom, latelyBlobRoom = 12 << 20, 256 << 10

// lately has what was read since the last Discard, by kind. One piece of work asks for the same objects many times.
type lately map[pack.Kind]*lru.Cache[[]byte]

func newLately() *lately {
	return &lately{pack.Commit: lru.New[[]byte](latelyCommitRoom, 0), pack.Blob: lru.New[[]byte](latelyBlobRoom, 0)}
}

// read is db.Read for a commit or a blob. Only the view with the staged objects remembers, since the others are asked what is stored.
func (r *Repo) read(db *odb.DB, id brain.ID, kind pack.Kind, limit int64) ([]byte, error) {
	if db != r.objects {
		return db.Read(id, kind, limit)
	}
	cache := (*r.lately.Load())[kind]
	if data, found := cache.Get(id); found {
		return data, nil
	}
	data, err := db.Read(id, kind, limit)
	if err == nil && cap(data) < minKeptBlob {
		cache.Put(id, data, cap(data))
	}
	return data, err
}

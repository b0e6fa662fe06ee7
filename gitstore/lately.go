package gitstore

import (
	"github.com/relic-sync/relic-sync/gitstore/internal/lru"
	"github.com/relic-sync/relic-sync/gitstore/internal/odb"
	"github.com/relic-sync/relic-sync/gitstore/internal/pack"
	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// latelyRoom is enough for the commits that a join brings after years.
const latelyRoom = 12 << 20

// forgetLately empties the cache of the commits read since the last Discard. One piece of work asks for each many times.
func (r *Repo) forgetLately() { r.lately.Store(lru.New[[]byte](latelyRoom, 0)) }

// commitBytes remembers only for the view with the staged objects, since the others are asked what is stored.
func (r *Repo) commitBytes(db *odb.DB, id brain.ID) ([]byte, error) {
	if db != r.objects {
		return db.Read(id, pack.Commit, limitParsed)
	}
	lately := r.lately.Load()
	if data, found := lately.Get(id); found {
		return data, nil
	}
	data, err := db.Read(id, pack.Commit, limitParsed)
	if err == nil {
		lately.Put(id, data, cap(data))
	}
	return data, err
}

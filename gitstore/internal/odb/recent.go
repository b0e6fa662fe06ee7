package odb

import (
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/relic-sync/relic-sync/gitstore/internal/lru"
	"github.com/relic-sync/relic-sync/gitstore/internal/pack"
	"github.com/relic-sync/relic-sync/internal/model/brain"
)

const (
	// The newest version and the newest delta are kept however large they are.
	recentRoom, recentDeltaRoom = 32 << 20, 4 << 20
	maxRecent                   = 16
	// recentTime is how long they outlive their last use.
	recentTime = 30 * time.Second
)

// recent holds the large objects last checked against their ids, while their files are being written to: this save's
// new version is the next save's old one, and its delta is the next push's. It does not say what is stored.
// It also holds the larger objects that deltas build on, for every view's cache.
type recent struct {
	mu     sync.Mutex
	held   *recentCaches
	expiry *time.Timer
	// full is set while one object takes all the room.
	full atomic.Bool
	// newest is the id last kept.
	newest atomic.Pointer[brain.ID]
}

type recentCaches struct {
	objects *lru.Cache[recentObject]
	deltas  *lru.Cache[deltaOn]
}

type recentObject struct {
	pack.Object
	// byID tells an id from a cache's key, which a forged index could pass off as one.
	byID bool
}

type deltaOn struct {
	base  brain.ID
	size  int64
	delta []byte
}

// find does not put off the expiry unless it finds one, since every read asks.
func (r *recent) find(key brain.ID, byID bool) (pack.Object, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.held == nil {
		return pack.Object{}, false
	}
	held, found := r.held.objects.Get(key)
	if !found || held.byID != byID {
		return pack.Object{}, false
	}
	r.expiry.Reset(recentTime)
	return held.Object, true
}

func (r *recent) add(key brain.ID, object pack.Object, byID bool) {
	held := recentObject{pack.Object{Kind: object.Kind, Data: object.Data}, byID}
	r.use().objects.Put(key, held, max(cap(object.Data), recentRoom/maxRecent))
	r.full.Store(cap(object.Data) >= recentRoom)
}

// makeRoom lets go early of a huge object that reading c would push out, so that the two are not held together.
func (r *recent) makeRoom(c copyOf, limit int64) {
	if !r.full.Load() {
		return
	}
	if size, _ := c.Size(); size > pack.Large && size <= limit {
		r.add(brain.ID{}, pack.Object{}, false)
	}
}

// keep takes an object that has this id.
func (r *recent) keep(id brain.ID, object pack.Object) {
	if len(object.Data) > pack.Large {
		r.add(id, object, true)
		r.newest.Store(new(id))
	}
}

// likelyBase is the version last kept, if it still is.
func (r *recent) likelyBase() brain.ID {
	if id := r.newest.Load(); id != nil {
		if _, found := r.find(*id, true); found {
			return *id
		}
	}
	return brain.ID{}
}

// Get is for a pack.Cache.
func (r *recent) Get(key brain.ID) (pack.Object, bool) { return r.find(key, false) }

// Put is for a pack.Cache.
func (r *recent) Put(key brain.ID, object pack.Object, _ int) { r.add(key, object, false) }

func (r *recent) use() *recentCaches {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.held == nil {
		r.held = &recentCaches{lru.New[recentObject](recentRoom, 1), lru.New[deltaOn](recentDeltaRoom, 1)}
		r.expiry = time.AfterFunc(recentTime, func() {
			r.drop()
			debug.FreeOSMemory() // nothing else is at work to cause a collection
		})
	}
	r.expiry.Reset(recentTime)
	return r.held
}

func (r *recent) drop() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.held != nil {
		r.held = nil
		r.expiry.Stop()
	}
}

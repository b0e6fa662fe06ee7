// Package odb is a git object database: loose objects and packs, read beside other processes and written durably.
package odb

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/relic-sync/relic-sync/gitstore/internal/gitdir"
	"github.com/relic-sync/relic-sync/gitstore/internal/pack"
	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// ErrMissing matches the absence of an object.
var ErrMissing = errors.New("it is missing")

// IsDamage tells a missing or corrupt object from a failure of the disk.
func IsDamage(err error) bool { return errors.Is(err, ErrMissing) || errors.Is(err, pack.ErrCorrupt) }

// EmptyTree is in every repository, stored or not.
var EmptyTree = pack.Object{Kind: pack.Tree}.ID()

// DB is a view of a repository's objects: it writes to its store, and reads from its sources in turn.
// It is safe for concurrent use.
type DB struct {
	*store
	sources []source
	cache   *pack.Cache
	recent  *recent
}

// source calls try with each copy that it has of an object, until one serves.
type source interface {
	find(id brain.ID, try func(copyOf) error) error
}

// copyOf is one copy of an object. Nothing that it returns is checked against the id.
type copyOf interface {
	Read(pack.Access) (pack.Object, error)
	Stream(*pack.Cache, pack.Consumer) error
	Kind() (pack.Kind, error)
	Size() (int64, error)
}

// The bytes of delta bases that a view keeps.
const cacheSize, bulkCacheSize = 1 << 20, 12 << 20

// Open does no I/O.
func Open(dir gitdir.Dir) *DB { return (&store{dir: dir}).alone() }

// alone returns a view of only what is stored.
func (s *store) alone() *DB {
	return &DB{s, []source{s}, pack.NewCache(cacheSize, &s.recent), &s.recent}
}

// Bulk returns a view for one long job, with a larger cache of its own.
func (db *DB) Bulk() *DB { return &DB{db.store, db.sources, db.bulkCache(), db.recent} }

func (db *DB) bulkCache() *pack.Cache { return pack.NewCache(bulkCacheSize, db.recent) }

// Or returns a view that reads from other what db lacks, and shares what that has lately read.
func (db *DB) Or(other *DB) *DB {
	return &DB{db.store, slices.Concat(db.sources, other.sources), other.cache, other.recent}
}

func (db *DB) find(id brain.ID, try func(copyOf) error) error {
	err := ErrMissing
	for _, source := range db.sources {
		if !IsDamage(err) {
			break
		}
		if next := source.find(id, try); !errors.Is(next, ErrMissing) {
			err = next
		}
	}
	if id == EmptyTree && IsDamage(err) {
		return try(memoryCopy{pack.Object{Kind: pack.Tree}})
	}
	if err != nil {
		return fmt.Errorf("object %s: %w", id, err)
	}
	return nil
}

func ask[T any](db *DB, id brain.ID, question func(copyOf) (T, error)) (answer T, err error) {
	err = db.find(id, func(c copyOf) (err error) {
		answer, err = question(c)
		return err
	})
	return answer, err
}

var errWrongID = pack.Corruptf("its bytes do not match its id")

// Read returns an object of this kind and of at most limit bytes, checked against its id.
func (db *DB) Read(id brain.ID, kind pack.Kind, limit int64) ([]byte, error) {
	object, err := db.read(Item{ID: id, Kind: kind}, pack.Access{Cache: db.cache, Limit: limit})
	if errors.Is(err, pack.ErrTooLarge) {
		// Damage can change the size that an object claims.
		if damage := db.CheckOne(Item{ID: id, Kind: kind}); IsDamage(damage) {
			return nil, damage
		}
	}
	return object.Data, err
}

func (db *DB) read(item Item, access pack.Access) (pack.Object, error) {
	return ask(db, item.ID, func(c copyOf) (pack.Object, error) {
		object, err := db.readCopy(c, item.ID, access)
		if err != nil {
			return pack.Object{}, err
		}
		return object, item.checkKind(object.Kind)
	})
}

// quickest returns the recent object instead of c, provided that c exists.
func (db *DB) quickest(c copyOf, id brain.ID) (copyOf, error) {
	object, found := db.recent.find(id, true)
	if !found {
		return c, nil
	}
	_, err := c.Size()
	return memoryCopy{object}, err
}

func (db *DB) readCopy(c copyOf, id brain.ID, access pack.Access) (pack.Object, error) {
	c, err := db.quickest(c, id)
	if err != nil {
		return pack.Object{}, err
	}
	if _, isPacked := c.(packedCopy); isPacked {
		db.recent.makeRoom(c, access.Limit)
	}
	object, err := c.Read(access)
	if _, inMemory := c.(memoryCopy); err != nil || inMemory {
		return object, err
	}
	if object.ID() != id {
		return pack.Object{}, errWrongID
	}
	db.recent.keep(id, object)
	return object, nil
}

// streamChecked gives a copy's bytes to use, and checks them against id afterwards.
func streamChecked(c copyOf, id brain.ID, cache *pack.Cache, use pack.Consumer) error {
	if _, inMemory := c.(memoryCopy); !inMemory {
		use = checked(id, use)
	}
	return c.Stream(cache, use)
}

func checked(id brain.ID, use pack.Consumer) pack.Consumer {
	return func(kind pack.Kind, size int64, data io.Reader) error {
		found, err := pack.Identify(kind, size, data, use)
		if err == nil && found != id {
			return errWrongID
		}
		return err
	}
}

// Kind reads only headers, so it does not prove that the object is sound.
func (db *DB) Kind(id brain.ID) (pack.Kind, error) { return ask(db, id, copyOf.Kind) }

// Size reads only headers, like Kind.
func (db *DB) Size(id brain.ID) (int64, error) { return ask(db, id, copyOf.Size) }

// IDs lists, sorted, the stored objects whose id starts with a byte from first to last.
func (db *DB) IDs(first, last byte) ([]brain.ID, error) {
	loose, err := db.listLoose(first, last)
	if err != nil {
		return nil, err
	}
	packs, err := db.refresh()
	if err != nil {
		return nil, err
	}
	return collectIDs(loose, *packs, first, last), nil
}

func collectIDs(loose []looseFile, packs []*packFile, first, last byte) []brain.ID {
	var ids []brain.ID
	for _, file := range loose {
		ids = append(ids, file.id)
	}
	for _, file := range packs {
		ids = append(ids, file.index.IDs(first, last)...)
	}
	slices.SortFunc(ids, brain.ID.Compare)
	return slices.Compact(ids)
}

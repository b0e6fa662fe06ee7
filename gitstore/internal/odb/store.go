package odb

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/relic-sync/relic-sync/gitstore/internal/gitdir"
	"github.com/relic-sync/relic-sync/gitstore/internal/pack"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

const (
	objectsDir = "objects"
	packDir    = "objects/pack"
)

// store is what all views of a repository share. Readers take no lock: if a pack is gone before they use it, they look again.
type store struct {
	dir        gitdir.Dir
	packs      atomic.Pointer[packList]
	refreshing sync.Mutex
	closed     bool

	// durable holds the last loose objects that this process made durable.
	durable atomic.Pointer[[]brain.ID]
	// roomLeft is how many more bytes can be written before packing may be due.
	roomLeft atomic.Int64
	recent   recent
}

// packList is never modified.
type packList []*packFile

func (l *packList) all() []*packFile {
	if l == nil {
		return nil
	}
	return *l
}

type packFile struct {
	name     string // without its extension
	size     int64
	modified int64
	inode    uint64
	data     disk.File
	index    *pack.Index
	reader   *pack.Reader
	// isOwn reports whether it is a large file's own pack, which is one that starts with a large object.
	isOwn            func() bool
	durable, damaged atomic.Bool
	// users counts the store, and the reads under way. A save may replace the pack that a slow push is reading.
	users atomic.Int64
}

// use is false once the pack is closed.
func (p *packFile) use() bool {
	for n := p.users.Load(); n > 0; n = p.users.Load() {
		if p.users.CompareAndSwap(n, n+1) {
			return true
		}
	}
	return false
}

func (p *packFile) release() {
	if p.users.Add(-1) == 0 {
		p.data.Close()
	}
}

// packedCopy is an entry of a pack that is in place.
type packedCopy struct {
	pack.Stored
	file *packFile
}

func (p *packFile) find(id brain.ID, try func(copyOf) error) error {
	offset, err := p.index.Find(id)
	switch {
	case err != nil:
		return err
	case offset == 0:
		return ErrMissing
	case !p.use():
		return fs.ErrClosed
	}
	defer p.release()
	return try(packedCopy{pack.Stored{Pack: p.reader, Offset: offset}, p})
}

func (s *store) find(id brain.ID, try func(copyOf) error) error {
	packs := s.packs.Load()
	for {
		err := s.findIn(packs, id, try)
		if isFinal(err) {
			return err
		}
		// Packing, here or in another process, may have moved it meanwhile.
		current, refreshErr := s.refresh()
		if refreshErr != nil {
			return refreshErr
		}
		if current == packs {
			return err
		}
		packs = current
	}
}

// isFinal reports whether another copy would fare no better.
func isFinal(err error) bool { return err == nil || errors.Is(err, pack.ErrTooLarge) }

func (s *store) findIn(packs *packList, id brain.ID, try func(copyOf) error) error {
	failure := ErrMissing
	for _, file := range packs.all() {
		if failure = weightier(failure, file.find(id, try)); isFinal(failure) {
			return failure
		}
	}
	return weightier(failure, try(looseCopy{s.dir, id}))
}

// weightier picks which of two copies' outcomes to report: success, then a disk's failure (the copy that it hid may
// be sound), then damage, then absence.
func weightier(earlier, err error) error {
	if isFinal(err) || !errors.Is(err, ErrMissing) && IsDamage(earlier) {
		return err
	}
	return earlier
}

// refresh opens new packs and closes those that are gone. It returns the same list if nothing changed.
func (s *store) refresh() (*packList, error) {
	s.refreshing.Lock()
	defer s.refreshing.Unlock()
	if s.closed {
		return nil, fs.ErrClosed
	}
	old := s.packs.Load()
	files, err := s.openPacks(old.all())
	for tries := 0; tries < gitdir.MaxRetries && errors.Is(err, errPackMoved); tries++ {
		files, err = s.openPacks(old.all())
	}
	if err != nil {
		return nil, err
	}
	if old != nil && slices.Equal(files, *old) {
		return old, nil
	}
	current := new(packList(files))
	s.packs.Store(current)
	closeExcept(old.all(), files)
	return current, nil
}

func closeExcept(files, kept []*packFile) {
	for _, file := range files {
		if !slices.Contains(kept, file) {
			file.release()
		}
	}
}

var errPackMoved = errors.New("its packs keep changing")

// openPacks returns the usable packs, smallest first, since those hold the newest objects.
func (s *store) openPacks(known []*packFile) ([]*packFile, error) {
	entries, err := s.dir.List(packDir)
	if err != nil {
		return nil, err
	}
	var files []*packFile
	for _, entry := range entries {
		base, isPack := strings.CutSuffix(entry.Name, ".pack")
		if !isPack || !listed(entries, base+".idx") {
			continue
		}
		name := packDir + "/" + base
		if at := slices.IndexFunc(known, func(p *packFile) bool { return p.name == name && p.inode == entry.Inode }); at >= 0 {
			files = append(files, known[at])
			continue
		}
		file, err := s.openPack(name+".pack", name+".idx")
		switch {
		case err == nil:
			file.name, file.size, file.modified, file.inode = name, entry.Size, entry.ModTime, entry.Inode
			files = append(files, file)
		case errors.Is(err, fs.ErrNotExist):
			closeExcept(files, known)
			return nil, errPackMoved
		case !IsDamage(err):
			closeExcept(files, known)
			return nil, err
		}
	}
	slices.SortStableFunc(files, func(a, b *packFile) int { return a.index.Count() - b.index.Count() })
	return files, nil
}

func listed(entries []disk.Info, name string) bool {
	_, found := slices.BinarySearchFunc(entries, name, func(e disk.Info, name string) int { return strings.Compare(e.Name, name) })
	return found
}

func (s *store) openPack(dataName, indexName string) (*packFile, error) {
	index, err := s.readIndex(indexName)
	if err != nil {
		return nil, err
	}
	data, err := s.dir.Open(dataName)
	if err != nil {
		return nil, err
	}
	reader := pack.NewReader(data, index.Find)
	file := &packFile{data: data, index: index, reader: reader, isOwn: sync.OnceValue(func() bool {
		size, err := pack.Stored{Pack: reader, Offset: pack.HeaderSize}.Size()
		return err == nil && size > pack.Large
	})}
	file.users.Store(1)
	return file, nil
}

func (s *store) readIndex(name string) (*pack.Index, error) {
	file, err := disk.ReadFile(s.dir, name)
	if err != nil {
		return nil, err
	}
	return pack.DecodeIndex(file)
}

// Close closes the packs, for every view.
func (s *store) Close() {
	s.refreshing.Lock()
	defer s.refreshing.Unlock()
	s.closed = true
	s.recent.drop()
	closeExcept(s.packs.Swap(nil).all(), nil)
}

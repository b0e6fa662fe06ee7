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

// store is what all views of a repository share. Readers take no lock: if a pack is closed under them, they look again.
type store struct {
	dir        gitdir.Dir
	packs      atomic.Pointer[packList]
	refreshing sync.Mutex
	closed     bool
	// repacking is held to retire packs.
	repacking sync.RWMutex

	// durable holds the last loose objects that this process made durable.
	durable atomic.Pointer[[]brain.ID]
	// slack is how many more bytes can be written before packing may be due.
	slack atomic.Int64
}

// packList is never modified.
type packList struct {
	files []*packFile
}

func (l *packList) all() []*packFile {
	if l == nil {
		return nil
	}
	return l.files
}

type packFile struct {
	name          string // without its extension
	size          int64
	inode         uint64
	data, idxFile disk.File
	index         *pack.Index
	reader        *pack.Reader
	durable       atomic.Bool
}

func (p *packFile) close() {
	_, _ = p.data.Close(), p.idxFile.Close() // both were only read
}

// packedCopy is an entry of a pack. file is nil if the pack is not in place yet.
type packedCopy struct {
	file   *packFile
	reader *pack.Reader
	offset int64
}

func (c packedCopy) Kind() (pack.Kind, error) { return c.reader.Kind(c.offset) }
func (c packedCopy) Size() (int64, error)     { return c.reader.Size(c.offset) }

func (c packedCopy) Read(access pack.Access) (pack.Object, error) {
	return c.reader.Read(c.offset, access)
}

func (c packedCopy) Stream(cache *pack.Cache, use pack.Consumer) error {
	return c.reader.Stream(c.offset, cache, use)
}

func (p *packFile) find(id brain.ID, try func(copyOf) error) error {
	offset, err := p.index.Find(id)
	switch {
	case err != nil:
		return err
	case offset == 0:
		return ErrMissing
	}
	return try(packedCopy{p, p.reader, offset})
}

func (s *store) find(id brain.ID, try func(copyOf) error) error {
	packs := s.packs.Load()
	for {
		err := s.findIn(packs, id, try)
		if isSettled(err) {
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

// isSettled reports whether another copy would fare no better.
func isSettled(err error) bool { return err == nil || errors.Is(err, pack.ErrTooLarge) }

func (s *store) findIn(packs *packList, id brain.ID, try func(copyOf) error) error {
	failure := ErrMissing
	for _, file := range packs.all() {
		if failure = outranking(failure, file.find(id, try)); isSettled(failure) {
			return failure
		}
	}
	return outranking(failure, try(looseCopy{s.dir, id}))
}

// outranking puts a disk's failure before damage, since the copy that it hid may be sound.
func outranking(earlier, err error) error {
	if isSettled(err) || !errors.Is(err, ErrMissing) && IsDamage(earlier) {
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
	for tries := 0; tries < 5 && errors.Is(err, errPackMoved); tries++ {
		files, err = s.openPacks(old.all())
	}
	if err != nil {
		return nil, err
	}
	if old != nil && slices.Equal(files, old.files) {
		return old, nil
	}
	current := &packList{files}
	s.packs.Store(current)
	closeExcept(old.all(), files)
	return current, nil
}

func closeExcept(files, kept []*packFile) {
	for _, file := range files {
		if !slices.Contains(kept, file) {
			file.close()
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
			file.name, file.size, file.inode = name, entry.Size, entry.Inode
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
	data, err := s.dir.Open(dataName)
	if err != nil {
		return nil, err
	}
	idxFile, err := s.dir.Open(indexName)
	if err != nil {
		return nil, errors.Join(err, data.Close())
	}
	file := &packFile{data: data, idxFile: idxFile}
	info, err := idxFile.Stat()
	if err == nil {
		file.index, err = pack.OpenIndex(idxFile, info.Size)
	}
	if err != nil {
		file.close()
		return nil, err
	}
	file.reader = &pack.Reader{File: data, Find: file.index.Find}
	return file, nil
}

// Close closes the packs, for every view.
func (s *store) Close() {
	s.refreshing.Lock()
	defer s.refreshing.Unlock()
	s.closed = true
	closeExcept(s.packs.Swap(nil).all(), nil)
}

package odb

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/relic-sync/relic-sync/gitstore/internal/pack"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

const (
	// MaxLoose is the most objects that one write leaves loose; more go into a pack.
	MaxLoose = 48
	// maxLooseBytes bounds what is held in memory in order to write it loose.
	maxLooseBytes = 8 << 20
	diskBlock     = 4096
)

func looseName(id brain.ID) string {
	digits := id.String()
	return objectsDir + "/" + digits[:2] + "/" + digits[2:]
}

// looseCopy is the file that an object has if it is loose.
type looseCopy struct {
	dir disk.Dir
	id  brain.ID
}

func (c looseCopy) Stream(_ *pack.Cache, use pack.Consumer) error {
	file, err := c.dir.Open(looseName(c.id))
	if errors.Is(err, fs.ErrNotExist) {
		return ErrMissing
	} else if err != nil {
		return err
	}
	defer file.Close()
	return pack.Inflate(file, func(z *pack.Inflater) error {
		kind, size, err := readLooseHeader(z)
		if err != nil {
			return err
		}
		return z.Consume(kind, size, use)
	})
}

func (c looseCopy) Read(access pack.Access) (object pack.Object, err error) {
	err = c.Stream(nil, object.Collect(access.Limit))
	return object, err
}

var errHeaderOnly = errors.New("the rest is not needed")

func (c looseCopy) header() (kind pack.Kind, size int64, err error) {
	err = c.Stream(nil, func(k pack.Kind, n int64, _ io.Reader) error {
		kind, size = k, n
		return errHeaderOnly
	})
	if errors.Is(err, errHeaderOnly) {
		err = nil
	}
	return kind, size, err
}

func (c looseCopy) Kind() (pack.Kind, error) {
	kind, _, err := c.header()
	return kind, err
}

func (c looseCopy) Size() (int64, error) {
	_, size, err := c.header()
	return size, err
}

// readLooseHeader reads what precedes an object's bytes, such as "blob 12\x00".
func readLooseHeader(r io.Reader) (pack.Kind, int64, error) {
	var header [len("commit 4611686018427387904\x00")]byte
	for n := range header {
		if _, err := io.ReadFull(r, header[n:n+1]); err != nil {
			return 0, 0, err
		}
		if header[n] != 0 {
			continue
		}
		name, digits, _ := strings.Cut(string(header[:n]), " ")
		kind, _ := plumbing.ParseObjectType(name)
		if size, err := strconv.ParseUint(digits, 10, 62); err == nil && kind.Valid() && !kind.IsDelta() {
			return kind, int64(size), nil
		}
		break
	}
	return 0, 0, pack.Corruptf("its header is unreadable")
}

// Loose is an object to write to a file of its own.
type Loose struct {
	ID brain.ID
	pack.Object
}

// WriteLoose puts objects on the disk ahead of any ref that will name them, in two rounds; the files named by also go in
// the first. The sync of that ref makes them durable.
func (s *store) WriteLoose(objects []Loose, also ...string) error {
	temps := make([]string, 0, len(objects)+len(also))
	renamed := 0
	defer func() { s.dir.Discard(temps[renamed:]...) }()
	for _, object := range objects {
		deflated := pack.Deflate(pack.Fast, append(fmt.Appendf(nil, "%s %d\x00", object.Kind, len(object.Data)), object.Data...))
		temp, err := s.dir.WriteTemp(objectsDir, deflated)
		if err != nil {
			return err
		}
		temps = append(temps, temp)
		s.roomLeft.Add(-footprint(int64(len(deflated))))
	}
	if err := s.dir.Order(append(temps, also...)...); err != nil {
		return err
	}
	folders, ids := []string{objectsDir}, make([]brain.ID, len(objects))
	for i, object := range objects {
		if err := s.placeLoose(temps[i], object); err != nil {
			return err
		}
		renamed++
		folders, ids[i] = append(folders, path.Dir(looseName(object.ID))), object.ID
	}
	if err := s.syncPlaces(folders); err != nil {
		return err
	}
	s.durable.Store(&ids)
	return nil
}

func (s *store) syncPlaces(names []string) error {
	slices.Sort(names)
	return s.dir.OrderExisting(slices.Compact(names)...)
}

var errCollision = errors.New("another object already has its id, so one of them was forged")

// placeLoose never replaces a sound object by other bytes. It does replace a damaged file, and one with the same
// bytes: that may never have been synced, or be so old that git gc is about to prune it.
func (s *store) placeLoose(temp string, object Loose) error {
	held, err := looseCopy{s.dir, object.ID}.Read(pack.Access{Limit: maxInMemory})
	same := err == nil && held.Kind == object.Kind && bytes.Equal(held.Data, object.Data)
	if err == nil && !same && held.ID() == object.ID {
		return fmt.Errorf("object %s: %w", object.ID, errCollision)
	}
	name := looseName(object.ID)
	err = s.dir.InFolder(path.Dir(name), func() error { return s.dir.Rename(temp, name) })
	// Windows does not replace the read-only files that git makes.
	if same && errors.Is(err, fs.ErrPermission) {
		s.dir.Discard(temp)
		return nil
	}
	return err
}

// footprint is the disk space that a file takes.
func footprint(size int64) int64 { return (size/diskBlock + 1) * diskBlock }

type looseFile struct {
	id   brain.ID
	size int64
}

func (s *store) listLoose(first, last byte) ([]looseFile, error) {
	folders, err := s.dir.List(objectsDir)
	if err != nil {
		return nil, err
	}
	var files []looseFile
	for _, folder := range folders {
		n, err := strconv.ParseUint(folder.Name, 16, 8)
		if err != nil || len(folder.Name) != 2 || byte(n) < first || byte(n) > last {
			continue
		}
		entries, err := s.dir.List(objectsDir + "/" + folder.Name)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if id, err := brain.ParseID(folder.Name + entry.Name); err == nil {
				files = append(files, looseFile{id, entry.Size})
			}
		}
	}
	return files, nil
}

package pack

import (
	"bufio"
	"bytes"
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"sort"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"

	"github.com/relic-sync/relic-sync/internal/model/brain"
)

const (
	indexSignature = "\xfftOc\x00\x00\x00\x02"
	indexIDs       = int64(len(indexSignature) + 256*4)
	largeOffset    = 1 << 31
	windowIDs      = 128
)

// Entry is one row of an index.
type Entry struct {
	ID     brain.ID
	CRC    uint32
	Offset int64
}

// Index finds objects in a pack. It searches the file itself, so opening one costs the same at any size.
type Index struct {
	file   io.ReaderAt
	fanout [257]uint32
}

// OpenIndex reads the head of a version 2 index of size bytes.
func OpenIndex(file io.ReaderAt, size int64) (*Index, error) {
	head := make([]byte, indexIDs)
	if err := readAt(file, head, 0); err != nil {
		return nil, err
	}
	index := &Index{file: file}
	for i := range 256 {
		index.fanout[i+1] = binary.BigEndian.Uint32(head[len(indexSignature)+4*i:])
	}
	least := indexIDs + int64(index.fanout[256])*int64(idSize+8) + 2*sha1.Size
	if !bytes.HasPrefix(head, []byte(indexSignature)) || !slices.IsSorted(index.fanout[:]) || size < least {
		return nil, Corruptf("a pack's index is unreadable")
	}
	return index, nil
}

// Count is the number of objects.
func (x *Index) Count() int { return int(x.fanout[256]) }

var windows = sync.Pool{New: func() any { return new([windowIDs * idSize]byte) }}

// Find returns the offset of an object in the pack, or 0 if it is not there.
func (x *Index) Find(id brain.ID) (int64, error) {
	window := windows.Get().(*[windowIDs * idSize]byte)
	defer windows.Put(window)
	low, high := int(x.fanout[id[0]]), int(x.fanout[int(id[0])+1])
	for low < high {
		n := min(high-low, windowIDs)
		start := low + (high-low-n)/2
		if err := readAt(x.file, window[:n*idSize], indexIDs+int64(start)*int64(idSize)); err != nil {
			return 0, err
		}
		at, found := sort.Find(n, func(i int) int { return bytes.Compare(id[:], window[i*idSize:][:idSize]) })
		switch {
		case found:
			return x.offset(start+at, window[:8])
		case at == 0:
			high = start
		case at == n:
			low = start + n
		default:
			return 0, nil
		}
	}
	return 0, nil
}

func (x *Index) offset(row int, scratch []byte) (int64, error) {
	table := indexIDs + int64(x.Count())*int64(idSize+4)
	if err := readAt(x.file, scratch[:4], table+4*int64(row)); err != nil {
		return 0, err
	}
	offset := int64(binary.BigEndian.Uint32(scratch))
	if offset < largeOffset {
		return offset, nil
	}
	err := readAt(x.file, scratch, table+4*int64(x.Count())+8*(offset-largeOffset))
	return int64(binary.BigEndian.Uint64(scratch)), err
}

// IDs lists the objects whose id starts with a byte from first to last.
func (x *Index) IDs(first, last byte) ([]brain.ID, error) {
	low, high := int64(x.fanout[first]), int64(x.fanout[int(last)+1])
	raw := make([]byte, (high-low)*int64(idSize))
	if err := readAt(x.file, raw, indexIDs+low*int64(idSize)); err != nil {
		return nil, err
	}
	ids := make([]brain.ID, 0, high-low)
	for id := range slices.Chunk(raw, idSize) {
		ids = append(ids, brain.ID(id))
	}
	return ids, nil
}

// WriteIndex writes the index of the pack with this checksum. It sorts entries.
func WriteIndex(w io.Writer, entries []Entry, checksum brain.ID) error {
	slices.SortFunc(entries, func(a, b Entry) int { return a.ID.Compare(b.ID) })
	var builder idxfile.Writer
	_ = builder.OnHeader(uint32(len(entries))) // it only reserves room
	for _, entry := range entries {
		builder.Add(plumbing.Hash(entry.ID), uint64(entry.Offset), entry.CRC)
	}
	if err := builder.OnFooter(plumbing.Hash(checksum)); err != nil {
		return err
	}
	index, err := builder.Index()
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(w, 32<<10)
	if _, err := idxfile.NewEncoder(out).Encode(index); err != nil {
		return err
	}
	return out.Flush()
}

func readAt(file io.ReaderAt, p []byte, offset int64) error {
	n, err := file.ReadAt(p, offset)
	switch {
	case n == len(p):
		return nil
	case errors.Is(err, io.EOF):
		return errCutShort
	}
	return err
}

// EndsInChecksum reports whether a whole index or pack is as it was written.
func EndsInChecksum(file []byte) bool {
	body := len(file) - sha1.Size
	return body >= 0 && sha1.Sum(file[:body]) == [sha1.Size]byte(file[body:])
}

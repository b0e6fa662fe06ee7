package pack

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// Entry is one row of an index.
type Entry struct {
	ID     brain.ID
	CRC    uint32
	Offset int64
}

// Index finds objects in a pack. It is safe for concurrent use.
type Index struct {
	decoded idxfile.MemoryIndex
	// Intact is false if it fails its checksum. It still serves, since every object is checked against its id when it is read.
	Intact bool
}

// DecodeIndex reads a whole index.
func DecodeIndex(file []byte) (*Index, error) {
	// go-git makes room for as many objects as the file claims, so that number is checked first.
	const countAt, rowSize = 8 + 255*4, uint64(idSize + 8)
	index := &Index{}
	if len(file) >= countAt+4 && uint64(binary.BigEndian.Uint32(file[countAt:]))*rowSize <= uint64(len(file)) {
		index.Intact = idxfile.NewDecoder(bytes.NewReader(file)).Decode(&index.decoded) == nil
	}
	if readToTheEnd := !plumbing.Hash(index.decoded.IdxChecksum).IsZero(); !readToTheEnd {
		return nil, Corruptf("a pack's index is unreadable")
	}
	return index, nil
}

// Count is the number of objects.
func (x *Index) Count() int { return int(x.decoded.Fanout[255]) }

// Find returns the offset of an object in the pack, or 0 if it is not there.
func (x *Index) Find(id brain.ID) (int64, error) {
	offset, err := x.decoded.FindOffset(plumbing.Hash(id))
	if err != nil && !errors.Is(err, plumbing.ErrObjectNotFound) {
		return 0, Corruptf("%v", err)
	}
	return offset, nil
}

// IDs lists the objects whose id starts with a byte from first to last.
func (x *Index) IDs(first, last byte) []brain.ID {
	var ids []brain.ID
	for _, bucket := range x.decoded.FanoutMapping[first : int(last)+1] {
		if bucket < 0 {
			continue
		}
		for id := range slices.Chunk(x.decoded.Names[bucket], idSize) {
			ids = append(ids, brain.ID(id))
		}
	}
	return ids
}

// entries lists the rows in the pack's order.
func (x *Index) entries() ([]Entry, error) {
	rows, err := x.decoded.Entries()
	entries := make([]Entry, 0, x.Count())
	for err == nil {
		var row *idxfile.Entry
		if row, err = rows.Next(); err == nil {
			entries = append(entries, Entry{brain.ID(row.Hash), row.CRC32, int64(row.Offset)})
		}
	}
	if !x.Intact || !errors.Is(err, io.EOF) {
		return nil, Corruptf("a pack's index is damaged")
	}
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Compare(a.Offset, b.Offset) })
	return entries, nil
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

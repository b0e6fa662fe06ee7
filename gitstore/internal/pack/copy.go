package pack

import (
	"bufio"
	"cmp"
	"hash"
	"hash/crc32"
	"io"
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// Source is a finished pack whose entries are copied as they are compressed. No object is built, so no id is
// checked: each entry must match the CRC that its index has had since its id was.
type Source struct {
	reader *Reader
	// entries are in the pack's order, and end is where the last one does.
	entries []Entry
	end     int64
}

// NewSource takes the size of the pack's file.
func NewSource(file io.ReaderAt, size int64, index *Index) (Source, error) {
	entries, err := index.entries()
	return Source{NewReader(file, index.Find), entries, size - ChecksumSize}, err
}

// Entries lists them in the pack's order. The slice is the source's own.
func (s Source) Entries() []Entry { return s.entries }

// Check reads every entry.
func (s Source) Check() error { return NewWriter(io.Discard).CopyAll(s) }

// place returns the position in entries of the one at offset.
func (s Source) place(offset int64) (int, error) {
	at, found := slices.BinarySearchFunc(s.entries, offset, func(e Entry, offset int64) int { return cmp.Compare(e.Offset, offset) })
	if !found {
		return 0, errBadEntry
	}
	return at, nil
}

// CopyAll adds the objects of source that no earlier copy has brought.
func (w *Writer) CopyAll(source Source) error {
	for at := range source.entries {
		if _, err := w.copyEntry(source, at); err != nil {
			return err
		}
	}
	return nil
}

// copyEntry needs a delta's base to have been copied, and returns the offset that the object has here.
func (w *Writer) copyEntry(source Source, at int) (int64, error) {
	listed, end := source.entries[at], source.end
	if offset := w.copied[listed.ID]; offset != 0 {
		return offset, nil
	}
	if at+1 < len(source.entries) {
		end = source.entries[at+1].Offset
	}
	entry, err := source.reader.entry(listed.Offset)
	if err != nil {
		return 0, err
	}
	header, err := w.rebased(source, entry.entryHeader)
	if err != nil {
		return 0, err
	}
	offset, err := w.add(listed.ID, header, func() error {
		sum := crc32.NewIEEE()
		raw := io.TeeReader(io.NewSectionReader(source.reader.file, listed.Offset, max(end-listed.Offset, 0)), sum)
		if _, err := io.Copy(io.Discard, io.LimitReader(raw, entry.stream-listed.Offset)); err != nil {
			return err
		}
		if _, err := io.CopyBuffer(&w.out, raw, w.scratch()); err != nil {
			return err
		}
		return matches(raw, sum, listed.CRC)
	})
	w.copied[listed.ID] = offset
	return offset, err
}

// rebased makes the header of a delta name the copy of its base.
func (w *Writer) rebased(source Source, header entryHeader) (entryHeader, error) {
	if !header.Type.IsDelta() {
		return header, nil
	}
	base := brain.ID(header.Reference)
	if header.Type == offsetDelta {
		at, err := source.place(header.OffsetReference)
		if err != nil {
			return header, err
		}
		base = source.entries[at].ID
	}
	if header.Type, header.OffsetReference = offsetDelta, w.copied[base]; header.OffsetReference == 0 {
		return header, Corruptf("a delta comes before its base")
	}
	return header, nil
}

// AddStored gives an object to check, and then adds it as it is compressed. It returns 0 for one that is a delta.
func (w *Writer) AddStored(id brain.ID, stored Stored, check Consumer) (int64, error) {
	entry, err := stored.Pack.entry(stored.Offset)
	if err != nil || entry.Type.IsDelta() {
		return 0, err
	}
	// The inflater reads ahead, so the bytes are compared up to where it had got.
	checked := entrySink{buffer: bufio.NewWriter(io.Discard)}
	var ahead int64
	err = Inflate(io.TeeReader(stored.Pack.stream(entry), &checked), func(z *Inflater) error {
		err := z.Consume(entry.Type, entry.Length, check)
		ahead = int64(z.buffer.Buffered())
		return err
	})
	if err != nil {
		return 0, err
	}
	return w.add(id, entry.entryHeader, func() error {
		sum := crc32.NewIEEE()
		raw := io.TeeReader(io.LimitReader(stored.Pack.stream(entry), checked.offset), sum)
		if _, err := io.CopyBuffer(&w.out, io.LimitReader(raw, checked.offset-ahead), w.scratch()); err != nil {
			return err
		}
		return matches(raw, sum, checked.crc)
	})
}

// matches reads the rest of raw, which feeds sum.
func matches(raw io.Reader, sum hash.Hash32, want uint32) error {
	if _, err := io.Copy(io.Discard, raw); err != nil || sum.Sum32() == want {
		return err
	}
	return Corruptf("an entry of a pack does not match its checksum")
}

func (w *Writer) scratch() []byte {
	if w.buffer == nil {
		w.buffer = make([]byte, 128<<10)
	}
	return w.buffer
}

package pack

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// Limits bounds what one transfer may bring.
type Limits struct {
	Objects int
	// ObjectSize is for one object and Unpacked for all together, inflated. Packed is for the bytes sent.
	ObjectSize, Unpacked, Packed int64
}

// CheckCount refuses a transfer of too many objects.
func (l Limits) CheckCount(count int64) error {
	if count > int64(l.Objects) {
		return fmt.Errorf("%d objects are %w of %d", count, ErrTooLarge, l.Objects)
	}
	return nil
}

// CheckTotal refuses a transfer that has come to too many bytes.
func (l Limits) CheckTotal(packed, unpacked int64) error {
	switch {
	case packed > l.Packed:
		return fmt.Errorf("its packed size is %w of %d MiB", ErrTooLarge, l.Packed>>20)
	case unpacked > l.Unpacked:
		return fmt.Errorf("its unpacked size is %w of %d MiB", ErrTooLarge, l.Unpacked>>20)
	}
	return nil
}

// Receiver copies a pack from a stream and works out the id of each entry.
type Receiver struct {
	// Writer is new, and File reads what it writes.
	Writer *Writer
	File   io.ReaderAt
	Limits Limits
	Cache  *Cache
	// Outside supplies a base that a thin pack left out.
	Outside  func(brain.ID) (base Object, found bool, err error)
	Progress brain.Progress
	// Unpacked counts the bytes of the objects received, and Sent their entries, which precede those from Outside.
	Unpacked int64
	Sent     int

	// The deltas whose base has no id yet, as positions in the writer's entries.
	onOffset map[int64][]int
	onID     map[brain.ID][]int
	bases    map[brain.ID]int64
	waiting  int
	// resolved lists the entries so that each comes after its base.
	resolved []resolution
	reader   *Reader
}

// resolution has the positions of an entry and of its base, which is its own if it is whole.
type resolution struct{ entry, base int }

// Receive reads up to the pack's checksum, without waiting for more, and returns a reader of the copy.
func (r *Receiver) Receive(ctx context.Context, source io.Reader) (*Reader, error) {
	r.onOffset, r.onID, r.bases = map[int64][]int{}, map[brain.ID][]int{}, map[brain.ID]int64{}
	if err := r.copy(ctx, source); err != nil {
		return nil, err
	}
	r.Sent = len(r.Writer.entries)
	r.reader = &Reader{File: r.File, Find: func(id brain.ID) (int64, error) { return r.bases[id], nil }}
	return r.reader, r.resolve(ctx)
}

func (r *Receiver) copy(ctx context.Context, source io.Reader) error {
	sum := newChecksum()
	z := NewInflater(source, sum)
	defer z.Release()
	head, err := z.readRaw(headerSize)
	if err != nil {
		return err
	}
	if !bytes.HasPrefix(head, []byte(signature)) {
		return Corruptf("it is not a git pack")
	}
	count := binary.BigEndian.Uint32(head[len(signature):])
	if err := r.Limits.CheckCount(int64(count)); err != nil {
		return err
	}
	z.tap.sink = io.MultiWriter(sum, limitedSink{ctx, r})
	scratch := make([]byte, 16<<10)
	for done := range int(count) {
		if err := r.copyEntry(z, scratch); err != nil {
			return err
		}
		r.Progress.Report("Receiving", done+1, int(count))
	}
	z.tap.sink = io.Discard
	checksum, err := z.readRaw(idSize)
	if err == nil && !bytes.Equal(checksum, sum.Sum(nil)) {
		return Corruptf("the pack does not match its checksum")
	}
	return err
}

// limitedSink checks as bytes arrive, since one zlib stream can go on for ever.
type limitedSink struct {
	ctx      context.Context
	receiver *Receiver
}

func (s limitedSink) Write(p []byte) (int, error) {
	out := &s.receiver.Writer.out
	if err := s.receiver.Limits.CheckTotal(out.offset+int64(len(p)), 0); err != nil {
		return 0, err
	}
	if err := s.ctx.Err(); err != nil {
		return 0, err
	}
	return out.Write(p)
}

// readRaw reads bytes that lie between streams.
func (z *Inflater) readRaw(n int) ([]byte, error) {
	raw := make([]byte, n)
	if _, err := io.ReadFull(z.buffer, raw); err != nil {
		return nil, z.explain(err)
	}
	return raw, z.tap.release(z.buffer.Buffered())
}

func (r *Receiver) copyEntry(z *Inflater, scratch []byte) error {
	w := r.Writer
	entry := Entry{Offset: w.out.offset}
	w.out.crc = 0
	header, err := readEntryHeader(z.buffer)
	if err != nil {
		return z.explain(err)
	}
	if err := r.count(header.size); err != nil {
		return err
	}
	if err := z.Start(); err != nil {
		return err
	}
	err = z.Consume(header.kind, header.size, func(kind Kind, size int64, data io.Reader) error {
		sum := plumbing.NewHasher(kind, size)
		_, err := io.CopyBuffer(sum, data, scratch)
		if !kind.IsDelta() {
			entry.ID = brain.ID(sum.Sum())
		}
		return err
	})
	switch header.kind {
	case offsetDelta:
		base := entry.Offset - header.distance
		r.onOffset[base] = append(r.onOffset[base], len(w.entries))
		r.waiting++
	case idDelta:
		r.onID[header.base] = append(r.onID[header.base], len(w.entries))
		r.waiting++
	default:
	}
	entry.CRC = w.out.crc
	w.entries = append(w.entries, entry)
	return err
}

func (r *Receiver) count(size int64) error {
	if err := CheckSize(size, r.Limits.ObjectSize); err != nil {
		return err
	}
	r.Unpacked += size
	return r.Limits.CheckTotal(0, r.Unpacked)
}

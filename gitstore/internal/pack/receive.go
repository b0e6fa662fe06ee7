package pack

import (
	"bytes"
	"context"
	"crypto/sha1"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/relic-sync/relic-sync/internal/brain"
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
	Outside  func(brain.ID) (Object, bool)
	Progress brain.Progress
	// Unpacked counts the bytes of the objects received.
	Unpacked int64

	// The deltas whose base has no id yet, as positions in the writer's entries.
	onOffset map[int64][]int
	onID     map[brain.ID][]int
	bases    map[brain.ID]int64
	waiting  int
}

// Receive reads up to the pack's checksum, without waiting for more, and returns a reader of the copy.
func (r *Receiver) Receive(ctx context.Context, source io.Reader) (*Reader, error) {
	r.onOffset, r.onID, r.bases = map[int64][]int{}, map[brain.ID][]int{}, map[brain.ID]int64{}
	if err := r.copy(ctx, source); err != nil {
		return nil, err
	}
	reader := &Reader{File: r.File, Find: func(id brain.ID) (int64, error) { return r.bases[id], nil }}
	return reader, r.resolve(ctx, reader)
}

func (r *Receiver) copy(ctx context.Context, source io.Reader) error {
	sum := sha1.New()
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
	checksum, err := z.readRaw(sha1.Size)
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
		sum := NewHash(kind, size)
		_, err := io.CopyBuffer(sum, data, scratch)
		if !kind.isDelta() {
			entry.ID = brain.ID(sum.Sum(nil))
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

func (r *Receiver) resolve(ctx context.Context, reader *Reader) error {
	if err := r.Writer.Flush(); err != nil {
		return err
	}
	for _, entry := range r.Writer.entries {
		if entry.ID.IsZero() {
			continue
		}
		if err := r.resolveOn(ctx, reader, entry); err != nil {
			return err
		}
	}
	for id := range r.onID {
		object, found := r.Outside(id)
		if !found {
			continue
		}
		offset, err := r.Writer.Add(id, object, Fast)
		if err == nil {
			err = r.Writer.Flush()
		}
		if err == nil {
			err = r.resolveOn(ctx, reader, Entry{ID: id, Offset: offset})
		}
		if err != nil {
			return err
		}
	}
	if r.waiting > 0 {
		return Corruptf("the pack lacks the bases of %d deltas", r.waiting)
	}
	return nil
}

// resolveOn builds all that rests on base, depth first, so that each delta's own base is likely to be cached.
func (r *Receiver) resolveOn(ctx context.Context, reader *Reader, base Entry) error {
	for todo := r.takeDeltas(nil, base); len(todo) > 0; r.waiting-- {
		if err := ctx.Err(); err != nil {
			return err
		}
		entry := &r.Writer.entries[todo[len(todo)-1]]
		object, err := reader.Read(entry.Offset, Access{Cache: r.Cache, Limit: r.Limits.ObjectSize})
		if err != nil {
			return err
		}
		if err := r.count(int64(len(object.Data))); err != nil {
			return err
		}
		entry.ID = object.ID()
		todo = r.takeDeltas(todo[:len(todo)-1], *entry)
	}
	return nil
}

func (r *Receiver) takeDeltas(todo []int, base Entry) []int {
	if deltas, found := r.onID[base.ID]; found {
		r.bases[base.ID] = base.Offset
		todo = append(todo, deltas...)
		delete(r.onID, base.ID)
	}
	todo = append(todo, r.onOffset[base.Offset]...)
	delete(r.onOffset, base.Offset)
	return todo
}

package pack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/go-git/go-git/v5/plumbing/format/packfile"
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
	// Cores is how many work out ids.
	Cores int
	// Outside supplies a base that a thin pack left out.
	Outside  func(brain.ID) (base Object, found bool, err error)
	Progress brain.Progress
	// Families lists what was received.
	Families []Family

	// mu guards all that resolving changes.
	mu sync.Mutex
	// unpacked counts the bytes of the objects received.
	unpacked int64
	// These hold positions in the writer's entries: those that are no deltas, and those whose base has no id yet.
	whole    []int
	onOffset map[int64][]int
	onID     map[brain.ID][]int
	// bases has the offsets of the objects that deltas name by id.
	bases  map[brain.ID]int64
	reader *Reader
}

// Family is the objects that build on one whole object, each after its base.
type Family struct {
	// Outside names that object if the pack left it out. Otherwise it is the first member.
	Outside brain.ID
	// IsLarge is set if it was left out, and is Large.
	IsLarge bool
	Members []Entry
}

// Receive reads up to the pack's checksum, without waiting for more, and returns a reader of the copy.
func (r *Receiver) Receive(ctx context.Context, source io.Reader) (*Reader, error) {
	r.onOffset, r.onID, r.bases = map[int64][]int{}, map[brain.ID][]int{}, map[brain.ID]int64{}
	if err := r.copy(ctx, source); err != nil {
		return nil, err
	}
	r.reader = NewReader(r.File, func(id brain.ID) (int64, error) {
		r.mu.Lock()
		defer r.mu.Unlock()
		return r.bases[id], nil
	})
	r.reader.outside = r.needOutside
	return r.reader, r.resolve(ctx)
}

// copy writes the entries as they came, and notes what each builds on.
func (r *Receiver) copy(ctx context.Context, source io.Reader) error {
	spool := &spool{ctx: ctx, source: source, out: &r.Writer.out, limits: r.Limits}
	in := &input{source: spool}
	scanner := packfile.NewScanner(in)
	_, count, err := scanner.Header()
	if errors.Is(err, packfile.ErrBadSignature) {
		return Corruptf("it is not a git pack")
	}
	if err := cmp.Or(in.explain(err), r.Limits.CheckCount(int64(count))); err != nil {
		return err
	}
	for at := range int(count) {
		header, err := scanner.NextObjectHeader()
		if err != nil {
			return in.explain(err)
		}
		if err := r.count(header.Length); err != nil {
			return err
		}
		_, crc, err := scanner.NextObject(io.Discard)
		if err != nil {
			return in.explain(err)
		}
		r.Writer.entries = append(r.Writer.entries, Entry{CRC: crc, Offset: header.Offset})
		switch base := brain.ID(header.Reference); header.Type {
		case offsetDelta:
			r.onOffset[header.OffsetReference] = append(r.onOffset[header.OffsetReference], at)
		case idDelta:
			r.onID[base] = append(r.onID[base], at)
		default:
			r.whole = append(r.whole, at)
		}
		r.Progress.Report("Receiving", at+1, int(count))
	}
	if err := spool.save(position(scanner)); err != nil {
		return err
	}
	in.source = source // the checksum is not copied
	_, err = scanner.Checksum()
	return in.explain(err)
}

// spool copies a pack while a scanner reads it. The scanner reads ahead, perhaps past the last entry, so the bytes
// of one read are copied only at the next. It checks the limit as they arrive, since a zlib stream can go on for ever.
type spool struct {
	ctx    context.Context
	source io.Reader
	out    *entrySink
	limits Limits
	// held is the last read, which starts at offset start of the pack.
	held  []byte
	start int64
}

func (s *spool) Read(p []byte) (int, error) {
	end := s.start + int64(len(s.held))
	if err := s.save(end); err != nil {
		return 0, err
	}
	n, err := s.source.Read(p)
	s.held, s.start = append(s.held[:0], p[:n]...), end
	return n, err
}

// save copies the pack up to offset end.
func (s *spool) save(end int64) error {
	err := cmp.Or(s.limits.CheckTotal(end, 0), s.ctx.Err())
	if err == nil && end > s.out.offset {
		_, err = s.out.Write(s.held[s.out.offset-s.start : end-s.start])
	}
	return err
}

func (r *Receiver) count(size int64) error {
	if err := CheckSize(size, r.Limits.ObjectSize); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.unpacked += size
	return r.Limits.CheckTotal(0, r.unpacked)
}

package pack

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"hash/adler32"
	"io"
	"sync"
	"sync/atomic"

	"github.com/klauspost/compress/zlib"
)

// Effort is how hard to compress.
type Effort int

// Fast is for what someone waits for, Small for what is kept.
const (
	Fast Effort = iota
	Small
)

var (
	levels    = [...]int{Fast: zlib.BestSpeed, Small: 6}
	deflaters [len(levels)]sync.Pool
	// spare outlasts the collections that empty the pools, so that no commit waits for a megabyte of new tables.
	spare atomic.Pointer[zlib.Writer]
)

func takeDeflater(effort Effort) *zlib.Writer {
	if effort == Fast {
		if writer := spare.Swap(nil); writer != nil {
			return writer
		}
	}
	writer, pooled := deflaters[effort].Get().(*zlib.Writer)
	if !pooled {
		writer, _ = zlib.NewWriterLevel(nil, levels[effort]) // fails only for an unknown level
	}
	return writer
}

func releaseDeflater(effort Effort, writer *zlib.Writer) {
	if effort != Fast || !spare.CompareAndSwap(nil, writer) {
		deflaters[effort].Put(writer)
	}
}

func deflateTo(w io.Writer, effort Effort, write func(io.Writer) error) error {
	writer := takeDeflater(effort)
	defer releaseDeflater(effort, writer)
	defer writer.Reset(nil)
	writer.Reset(w)
	if err := write(writer); err != nil {
		return err
	}
	return writer.Close()
}

// Deflate compresses head and data as one zlib stream.
func Deflate(effort Effort, head, data []byte) []byte {
	size := len(head) + len(data)
	if size < 128 {
		return storedBlock(append(head[:len(head):len(head)], data...))
	}
	out := bytes.NewBuffer(make([]byte, 0, size/3+256))
	_ = deflateTo(out, effort, func(w io.Writer) error { // a Buffer takes every write
		_, _ = w.Write(head)
		_, err := w.Write(data)
		return err
	})
	return out.Bytes()
}

// storedBlock wraps a few bytes, which a compressor would only make longer.
func storedBlock(data []byte) []byte {
	out := append(make([]byte, 0, len(data)+11), 0x78, 0x01, 0x01)
	out = binary.LittleEndian.AppendUint16(out, uint16(len(data)))
	out = binary.LittleEndian.AppendUint16(out, ^uint16(len(data)))
	return binary.BigEndian.AppendUint32(append(out, data...), adler32.Checksum(data))
}

// tap sits below a read buffer. It remembers failures of the source, to tell them from corruption,
// and copies to sink exactly the bytes that were consumed from the buffer.
type tap struct {
	source io.Reader
	failed error
	sink   io.Writer
	store  []byte
	held   []byte // read, but not yet known to be consumed
}

func (t *tap) Read(p []byte) (int, error) {
	if err := t.release(0); err != nil {
		return 0, err
	}
	n, err := t.source.Read(p)
	if t.sink != nil {
		t.store = append(t.store[:0], p[:n]...)
		t.held = t.store
	}
	if err != nil && !errors.Is(err, io.EOF) {
		t.failed = err
	}
	return n, err
}

func (t *tap) release(unconsumed int) error {
	n := len(t.held) - unconsumed
	if n <= 0 {
		return nil
	}
	_, err := t.sink.Write(t.held[:n])
	t.held = t.held[n:]
	if err != nil {
		t.failed = err
	}
	return err
}

// Inflater reads zlib streams without reading past their end.
type Inflater struct {
	tap    tap
	buffer *bufio.Reader
	zlib   io.ReadCloser
	last   [1]byte
}

var inflaters = sync.Pool{New: func() any { return &Inflater{buffer: bufio.NewReaderSize(nil, 8<<10)} }}

// NewInflater reads from source, and copies what it consumes to sink unless that is nil.
func NewInflater(source io.Reader, sink io.Writer) *Inflater {
	z := inflaters.Get().(*Inflater)
	z.tap = tap{source: source, sink: sink, store: z.tap.store}
	z.buffer.Reset(&z.tap)
	return z
}

// Release ends the use of z.
func (z *Inflater) Release() {
	z.tap = tap{store: z.tap.store}
	inflaters.Put(z)
}

// Start begins a stream.
func (z *Inflater) Start() error {
	if z.zlib != nil {
		return z.explain(z.zlib.(zlib.Resetter).Reset(z.buffer, nil))
	}
	reader, err := zlib.NewReader(z.buffer)
	if err == nil {
		z.zlib = reader
	}
	return z.explain(err)
}

// Read is for bytes that must be there: the stream ending before it has given any is corruption.
func (z *Inflater) Read(p []byte) (int, error) {
	n, err := z.zlib.Read(p)
	if n > 0 && errors.Is(err, io.EOF) {
		return n, nil
	}
	return n, z.explain(err)
}

// Finish checks that the stream ends here.
func (z *Inflater) Finish() error {
	switch n, err := io.ReadFull(z.zlib, z.last[:]); {
	case n > 0:
		return Corruptf("an object is longer than it claims")
	case !errors.Is(err, io.EOF):
		return z.explain(err)
	}
	return z.tap.release(z.buffer.Buffered())
}

// Rest reads the size bytes that remain of the stream.
func (z *Inflater) Rest(size int64) ([]byte, error) {
	data := make([]byte, size)
	if _, err := io.ReadFull(z, data); err != nil {
		return nil, err
	}
	return data, z.Finish()
}

func (z *Inflater) explain(err error) error {
	switch {
	case err == nil || errors.Is(err, ErrCorrupt):
		return err
	case z.tap.failed != nil:
		return z.tap.failed
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return errCutShort
	}
	return Corruptf("%v", err)
}

var errCutShort = Corruptf("it is cut short")

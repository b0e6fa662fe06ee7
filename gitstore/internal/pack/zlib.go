package pack

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/zlib"
	"github.com/relic-sync/relic-sync/internal/platform/memory"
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
)

// deflate writes all of data to w as one zlib stream.
func deflate(w io.Writer, effort Effort, data io.Reader) error {
	z, pooled := deflaters[effort].Get().(*zlib.Writer)
	if !pooled {
		z, _ = zlib.NewWriterLevel(nil, levels[effort]) // fails only for an unknown level
	}
	defer deflaters[effort].Put(z)
	defer z.Reset(nil)
	z.Reset(w)
	if _, err := io.Copy(z, data); err != nil {
		return err
	}
	return z.Close()
}

// Deflate compresses data as one zlib stream.
func Deflate(effort Effort, data []byte) []byte {
	out := bytes.NewBuffer(make([]byte, 0, len(data)/3))
	_ = deflate(out, effort, bytes.NewReader(data)) // memory cannot fail
	return out.Bytes()
}

var errCutShort = Corruptf("it is cut short")

// input remembers how its source ended, since a decoder reports a failing disk and corrupt bytes alike.
type input struct {
	source io.Reader
	ended  error
}

func (in *input) Read(p []byte) (int, error) {
	n, err := in.source.Read(p)
	if n == 0 || !errors.Is(err, io.EOF) {
		in.ended = cmp.Or(in.ended, err)
	}
	return n, err
}

// explain turns a decoder's error into the source's own failure, or else into ErrCorrupt.
func (in *input) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case in.ended != nil && !errors.Is(in.ended, io.EOF):
		return in.ended
	case in.ended != nil || errors.Is(err, io.EOF):
		return errCutShort
	}
	return Corruptf("%v", err)
}

// Inflater reads one zlib stream.
type Inflater struct {
	in     input
	buffer *bufio.Reader
	zlib   io.ReadCloser
}

var inflaters = sync.Pool{New: func() any { return &Inflater{buffer: bufio.NewReaderSize(nil, 8<<10)} }}

// Inflate calls use with the stream that source starts with.
func Inflate(source io.Reader, use func(*Inflater) error) (err error) {
	z := inflaters.Get().(*Inflater)
	defer inflaters.Put(z)
	defer func() { z.in = input{} }()
	z.in.source = source
	z.buffer.Reset(&z.in)
	if z.zlib == nil {
		z.zlib, err = zlib.NewReader(z.buffer)
	} else {
		err = z.zlib.(zlib.Resetter).Reset(z.buffer, nil)
	}
	if err != nil {
		return z.in.explain(err)
	}
	return use(z)
}

// Read is for bytes that must be there: it takes the end of the stream for corruption.
func (z *Inflater) Read(p []byte) (int, error) {
	n, err := z.zlib.Read(p)
	if n > 0 && errors.Is(err, io.EOF) {
		return n, nil
	}
	return n, z.in.explain(err)
}

// Consumer reads all of an object's bytes.
type Consumer func(kind Kind, size int64, data io.Reader) error

// Consume gives the next size bytes to use, and checks that the stream ends there.
func (z *Inflater) Consume(kind Kind, size int64, use Consumer) error {
	if err := use(kind, size, io.LimitReader(z, size)); err != nil {
		return err
	}
	switch n, err := io.ReadFull(z.zlib, make([]byte, 1)); {
	case n > 0:
		return Corruptf("an object is longer than it claims")
	case !errors.Is(err, io.EOF):
		return z.in.explain(err)
	}
	return nil
}

// Collect is the Consumer that fills o with an object of at most limit bytes.
func (o *Object) Collect(limit int64) Consumer {
	return func(kind Kind, size int64, data io.Reader) error {
		if err := CheckSize(size, limit); err != nil {
			return err
		}
		o.Kind, o.Data = kind, memory.Buffer(int(size))
		_, err := io.ReadFull(data, o.Data)
		return err
	}
}

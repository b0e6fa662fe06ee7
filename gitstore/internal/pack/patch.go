package pack

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"slices"
	"sort"

	"github.com/relic-sync/relic-sync/internal/platform/memory"
)

const (
	// maxDeltaSize bounds what a delta builds or builds on, since both are held in memory. git makes none larger.
	maxDeltaSize = 512 << 20
	// These bound the memory of a patch: its pieces, and the deltas before the last that they may point into.
	maxSpans, maxTexts = 1 << 18, 64 << 20
)

var (
	errBadDelta = Corruptf("a delta does not fit its base")
	errTooFine  = errors.New("a patch has too many pieces")
)

// span is size bytes of a delta's result, starting with byte at: text or, if that is nil, the base's bytes from there on.
type span struct {
	at, size, from int
	text           []byte
}

func (s span) in(base []byte) []byte {
	if s.text != nil {
		return s.text
	}
	return base[s.from : s.from+s.size]
}

// sizes reads what a delta starts with, and returns its instructions.
func sizes(delta []byte) (base, result int64, instructions []byte, err error) {
	from, skip := binary.Uvarint(delta)
	to, n := binary.Uvarint(delta[max(skip, 0):])
	if skip <= 0 || n <= 0 || from == 0 || max(from, to) > maxOffset {
		return 0, 0, nil, errBadDelta
	}
	return int64(from), int64(to), delta[skip+n:], nil
}

// resultSize reads how large an object a delta of length bytes builds.
func resultSize(delta io.Reader, length int64) (int64, error) {
	head := make([]byte, min(length, 2*binary.MaxVarintLen64))
	if _, err := io.ReadFull(delta, head); err != nil {
		return 0, err
	}
	_, size, _, err := sizes(head)
	return size, err
}

// eachSpan decodes a delta on a base of baseSize bytes, and returns the size of its result.
func eachSpan(delta []byte, baseSize int, limit int64, visit func(span)) (int, error) {
	claimed, size, rest, err := sizes(delta)
	if err = cmp.Or(err, CheckSize(size, limit)); err != nil {
		return 0, err
	}
	at := 0
	for len(rest) > 0 {
		var s span
		if s, rest = nextSpan(rest); s.size == 0 || int64(s.size) > size-int64(at) || s.text == nil && (s.from < 0 || s.from > baseSize-s.size) {
			return 0, errBadDelta
		}
		s.at, at = at, at+s.size
		visit(s)
	}
	if claimed != int64(baseSize) || int64(at) != size {
		return 0, errBadDelta
	}
	return at, nil
}

// nextSpan returns an empty span for a bad instruction.
func nextSpan(instructions []byte) (_ span, rest []byte) {
	op, rest := int(instructions[0]), instructions[1:]
	if op <= maxInsert {
		if op > len(rest) {
			return span{}, nil
		}
		return span{size: op, text: rest[:op]}, rest[op:]
	}
	var fields uint64
	for i := range copyFields {
		if op&(1<<i) == 0 {
			continue
		}
		if len(rest) == 0 {
			return span{}, nil
		}
		fields, rest = fields|uint64(rest[0])<<(8*i), rest[1:]
	}
	return span{from: int(uint32(fields)), size: cmp.Or(int(fields>>32), 0x10000)}, rest
}

func applyDelta(base, delta []byte, limit int64) ([]byte, error) {
	size, err := eachSpan(delta, len(base), limit, func(span) {})
	if err != nil {
		return nil, err
	}
	built := memory.Buffer(size)
	_, err = eachSpan(delta, len(base), limit, func(s span) { copy(built[s.at:], s.in(base)) })
	return built, err
}

// Builds reports whether delta makes target of base.
func Builds(delta, base, target []byte) bool {
	same := true
	size, err := eachSpan(delta, len(base), int64(len(target)), func(s span) {
		same = same && bytes.Equal(s.in(base), target[s.at:s.at+s.size])
	})
	return err == nil && same && size == len(target)
}

// patch is a chain of deltas made into one, which takes none of the versions in between.
type patch struct {
	baseSize, size int
	spans          []span
	// texts is the size of the deltas that the spans may point into.
	texts int
}

// newPatch changes nothing.
func newPatch(baseSize int) patch {
	return patch{baseSize: baseSize, size: baseSize, spans: []span{{size: baseSize}}}
}

func (p patch) memory() int {
	const spanSize = 48
	return cap(p.spans)*spanSize + p.texts
}

// then returns the patch that does what p does, and then what delta does.
func (p patch) then(delta []byte, limit int64) (next patch, err error) {
	next = patch{baseSize: p.baseSize, spans: make([]span, 0, len(p.spans)+2), texts: p.texts + len(delta)}
	next.size, err = eachSpan(delta, p.size, limit, func(s span) {
		if s.text == nil {
			next.spans = p.appendPieces(next.spans, s)
		} else if len(next.spans) <= maxSpans {
			next.spans = append(next.spans, s)
		}
	})
	if err == nil && (len(next.spans) > maxSpans || p.texts > maxTexts) {
		err = errTooFine
	}
	return next, err
}

// appendPieces adds the spans that make up what s copies from p's result.
func (p patch) appendPieces(spans []span, s span) []span {
	i := sort.Search(len(p.spans), func(i int) bool { return p.spans[i].at > s.from }) - 1
	for done := 0; done < s.size && len(spans) <= maxSpans; i++ {
		piece := p.spans[i]
		skip := s.from + done - piece.at
		piece.at, piece.from, piece.size = s.at+done, piece.from+skip, min(piece.size-skip, s.size-done)
		if piece.text != nil {
			piece.text = piece.text[skip : skip+piece.size]
		}
		spans, done = append(spans, piece), done+piece.size
	}
	return spans
}

func (p patch) encode() []byte {
	out := appendSizes(p.baseSize, p.size)
	for _, s := range p.spans {
		if s.text != nil {
			out = appendInsert(out, s.text)
		} else {
			out = appendCopy(out, s.from, s.size)
		}
	}
	return out
}

func (p patch) pieces(base []byte) [][]byte {
	pieces := make([][]byte, len(p.spans))
	for i, s := range p.spans {
		pieces[i] = s.in(base)
	}
	return pieces
}

func (p patch) apply(base []byte) []byte {
	memory.MakeRoom(p.size)
	return bytes.Join(p.pieces(base), nil) // which does not clear the memory first
}

func (p patch) reader(base []byte) io.Reader { return new(net.Buffers(p.pieces(base))) }

// applyStream reads the base once, to its end, and holds only the result.
func (p patch) applyStream(base io.Reader) ([]byte, error) {
	built := memory.Buffer(p.size)
	// furthest is the span that ends where the base has been read to.
	var furthest span
	for _, s := range slices.SortedFunc(slices.Values(p.spans), func(a, b span) int { return a.from - b.from }) {
		place := built[s.at : s.at+s.size]
		if s.text != nil {
			copy(place, s.text)
			continue
		}
		if read := furthest.from + furthest.size; s.from < read {
			place = place[copy(place, built[furthest.at:][s.from-furthest.from:furthest.size]):]
		} else if _, err := io.CopyN(io.Discard, base, int64(s.from-read)); err != nil {
			return nil, err
		}
		if len(place) > 0 {
			furthest = s
		}
		if _, err := io.ReadFull(base, place); err != nil {
			return nil, err
		}
	}
	return built, Drain(Blob, 0, base)
}

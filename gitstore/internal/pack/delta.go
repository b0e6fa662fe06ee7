package pack

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

const (
	// maxDeltaSize bounds what a delta builds or builds on, since both are held in memory. git makes none larger.
	maxDeltaSize = 512 << 20
	blockSize    = 16
	maxBlocks    = 1 << 14
	maxInsert    = 0x7f
	maxCopy      = 0xffffff
)

var errBadDelta = Corruptf("a delta does not fit its base")

// deltaSizes reads the sizes of a delta's base and result.
func deltaSizes(delta []byte) (base, result int64, rest []byte, err error) {
	var sizes [2]int64
	for i := range sizes {
		size, n := binary.Uvarint(delta)
		if n <= 0 || size > 1<<62 {
			return 0, 0, nil, errBadDelta
		}
		sizes[i], delta = int64(size), delta[n:]
	}
	return sizes[0], sizes[1], delta, nil
}

func applyDelta(base, delta []byte, limit int64) ([]byte, error) {
	baseSize, size, delta, err := deltaSizes(delta)
	if err != nil || baseSize != int64(len(base)) {
		return nil, errBadDelta
	}
	if err := CheckSize(size, limit); err != nil {
		return nil, err
	}
	out := make([]byte, 0, size)
	for len(delta) > 0 {
		var piece []byte
		if piece, delta = nextPiece(base, delta); len(piece) == 0 || len(piece) > cap(out)-len(out) {
			return nil, errBadDelta
		}
		out = append(out, piece...)
	}
	if int64(len(out)) != size {
		return nil, errBadDelta
	}
	return out, nil
}

// nextPiece runs one instruction. The piece is empty if that is invalid.
func nextPiece(base, delta []byte) (piece, rest []byte) {
	op, delta := delta[0], delta[1:]
	if op <= maxInsert {
		if int(op) > len(delta) {
			return nil, nil
		}
		return delta[:op], delta[op:]
	}
	if bits.OnesCount8(op)-1 > len(delta) {
		return nil, nil
	}
	var fields uint64
	for i := range 7 {
		if op&(1<<i) != 0 {
			fields |= uint64(delta[0]) << (8 * i)
			delta = delta[1:]
		}
	}
	start, length := fields&0xffffffff, fields>>32
	if length == 0 {
		length = 0x10000
	}
	if start+length > uint64(len(base)) {
		return nil, nil
	}
	return base[start : start+length], delta
}

// MakeDelta returns the instructions that build target from base, or nil if they would pass limit bytes.
// It takes linear time.
func MakeDelta(base, target []byte, limit int) []byte {
	out := binary.AppendUvarint(binary.AppendUvarint(nil, uint64(len(base))), uint64(len(target)))
	head := commonPrefix(base, target)
	tail := commonSuffix(base[head:], target[head:])
	out = appendCopy(out, 0, head)
	out = appendMiddle(out, base[:len(base)-tail], head, target[head:len(target)-tail], limit)
	if out == nil {
		return nil
	}
	if out = appendCopy(out, len(base)-tail, tail); len(out) > limit {
		return nil
	}
	return out
}

// appendMiddle builds target from base[from:] and new bytes.
func appendMiddle(out, base []byte, from int, target []byte, limit int) []byte {
	done := 0
	if len(target) >= blockSize && len(base)-from >= blockSize {
		blocks := indexBlocks(base, from)
		for at := 0; at+blockSize <= len(target); at++ {
			if len(out)+at-done > limit {
				return nil
			}
			start := int(*blocks.slot(target[at:])) - 1
			if start < 0 || !bytes.Equal(base[start:start+blockSize], target[at:at+blockSize]) {
				continue
			}
			back := commonSuffix(base[:start], target[done:at])
			length := commonPrefix(base[start:], target[at:])
			out = appendCopy(appendInsert(out, target[done:at-back]), start-back, back+length)
			done = at + length
			at = done - 1
		}
	}
	if len(out)+len(target)-done > limit {
		return nil
	}
	return appendInsert(out, target[done:])
}

// blockIndex maps the hash of a block to one more than its first position.
type blockIndex []uint32

func indexBlocks(base []byte, from int) blockIndex {
	stride := max(blockSize, (len(base)-from)/maxBlocks)
	index := make(blockIndex, 2<<bits.Len(uint((len(base)-from)/stride)))
	for at := from; at+blockSize <= len(base); at += stride {
		if slot := index.slot(base[at:]); *slot == 0 {
			*slot = uint32(at + 1)
		}
	}
	return index
}

func (x blockIndex) slot(block []byte) *uint32 {
	const mix = 0x9e3779b97f4a7c15
	sum := (bits.RotateLeft64(binary.LittleEndian.Uint64(block)*mix, 31) ^ binary.LittleEndian.Uint64(block[8:])) * mix
	return &x[sum>>(64-bits.Len(uint(len(x)-1)))]
}

func appendInsert(out, text []byte) []byte {
	for len(text) > 0 {
		n := min(len(text), maxInsert)
		out, text = append(append(out, byte(n)), text[:n]...), text[n:]
	}
	return out
}

func appendCopy(out []byte, start, length int) []byte {
	for length > 0 {
		n, op := min(length, maxCopy), len(out)
		out = append(out, 0x80)
		for i, fields := 0, uint64(start)|uint64(n)<<32; i < 7; i++ {
			if b := byte(fields >> (8 * i)); b != 0 {
				out[op] |= 1 << i
				out = append(out, b)
			}
		}
		start, length = start+n, length-n
	}
	return out
}

// compareStep is how many bytes are compared at once, with the processor's vector instructions.
const compareStep = 256

func commonPrefix(a, b []byte) int {
	n, most := 0, min(len(a), len(b))
	for n+compareStep <= most && bytes.Equal(a[n:n+compareStep], b[n:n+compareStep]) {
		n += compareStep
	}
	for n < most && a[n] == b[n] {
		n++
	}
	return n
}

func commonSuffix(a, b []byte) int {
	i, j := len(a), len(b)
	for min(i, j) >= compareStep && bytes.Equal(a[i-compareStep:i], b[j-compareStep:j]) {
		i, j = i-compareStep, j-compareStep
	}
	for min(i, j) > 0 && a[i-1] == b[j-1] {
		i, j = i-1, j-1
	}
	return len(a) - i
}

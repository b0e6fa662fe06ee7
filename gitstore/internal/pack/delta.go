package pack

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

const (
	// A base is searched for blocks of blockSize bytes, spread evenly: usualBlocks of them, but one in every maxStride bytes.
	blockSize   = 16
	usualBlocks = 1 << 14
	maxStride   = 256
	// The most bytes that one instruction can insert or copy.
	maxInsert = 0x7f
	maxCopy   = 0xffffff
	// copyFields is how many bytes of position and length can follow the instruction to copy.
	copyFields = 7
)

// MakeDelta returns the instructions that build target from base, or nil if they would pass limit bytes.
// It takes linear time.
func MakeDelta(base, target []byte, limit int) []byte {
	out := appendSizes(len(base), len(target))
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
		holds := func(start, at int) bool {
			return start >= 0 && start+blockSize <= len(base) && [blockSize]byte(base[start:]) == [blockSize]byte(target[at:])
		}
		// shift leads from the target to the base, as of the last match. Bytes changed in place leave it as it is.
		for at, shift := 0, from; at+blockSize <= len(target); at++ {
			if len(out)+at-done > limit {
				return nil
			}
			start := at + shift
			if !holds(start, at) {
				if start = int(*blocks.slot(target[at:])) - 1; !holds(start, at) {
					continue
				}
			}
			back := commonSuffix(base[:start], target[done:at])
			length := commonPrefix(base[start:], target[at:])
			out = appendCopy(appendInsert(out, target[done:at-back]), start-back, back+length)
			done, shift = at+length, start-at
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
	stride := min(max(blockSize, (len(base)-from)/usualBlocks), maxStride)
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

func appendSizes(base, result int) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(nil, uint64(base)), uint64(result))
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
		for i, fields := 0, uint64(start)|uint64(n)<<32; i < copyFields; i++ {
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

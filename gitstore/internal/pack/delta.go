package pack

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"io"
	"math/bits"

	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

const (
	// maxDeltaSize bounds what a delta builds or builds on, since both are held in memory. git makes none larger.
	maxDeltaSize = 512 << 20
	// A base is searched for blocks of blockSize bytes, up to maxBlocks of them, spread evenly.
	blockSize = 16
	maxBlocks = 1 << 14
	// The most bytes that one instruction can insert or copy.
	maxInsert = 0x7f
	maxCopy   = 0xffffff
)

var errBadDelta = Corruptf("a delta does not fit its base")

// resultSize reads how large an object a delta of length bytes builds. That follows the size of its base.
func resultSize(delta io.Reader, length int64) (int64, error) {
	head := make([]byte, min(length, 2*binary.MaxVarintLen64))
	if _, err := io.ReadFull(delta, head); err != nil {
		return 0, err
	}
	_, skip := binary.Uvarint(head)
	size, n := binary.Uvarint(head[max(skip, 0):])
	if skip <= 0 || n <= 0 || size > maxOffset {
		return 0, errBadDelta
	}
	return int64(size), nil
}

func applyDelta(base, delta []byte, limit int64) ([]byte, error) {
	size, err := resultSize(bytes.NewReader(delta), int64(len(delta)))
	if err = cmp.Or(err, CheckSize(size, limit)); err != nil {
		return nil, err
	}
	built, err := packfile.PatchDelta(base, delta)
	if err != nil {
		return nil, errBadDelta
	}
	return built, nil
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

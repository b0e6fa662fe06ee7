package pack

import (
	"encoding/binary"
	"slices"
)

// Extent returns the length of the entry at offset, in a pack of this size.
func (x *Index) Extent(offset, packSize int64) int64 {
	const inLongTable = 1 << 31
	end := packSize - ChecksumSize
	endAt := func(start int64) {
		if start > offset {
			end = min(end, start)
		}
	}
	for _, bucket := range x.decoded.Offset32 {
		for field := range slices.Chunk(bucket, 4) {
			if start := binary.BigEndian.Uint32(field); start < inLongTable {
				endAt(int64(start))
			}
		}
	}
	for field := range slices.Chunk(x.decoded.Offset64, 8) {
		endAt(int64(binary.BigEndian.Uint64(field)))
	}
	return max(end-offset, 0)
}

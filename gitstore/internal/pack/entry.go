package pack

import (
	"encoding/binary"
	"io"

	"github.com/relic-sync/relic-sync/internal/brain"
)

const (
	idSize     = len(brain.ID{})
	headerSize = 12
	signature  = "PACK\x00\x00\x00\x02"
)

func packHeader(count int) []byte {
	return binary.BigEndian.AppendUint32([]byte(signature), uint32(count))
}

// entryHeader precedes each zlib stream of a pack.
type entryHeader struct {
	kind     Kind
	size     int64    // of the stream, inflated
	distance int64    // back to the base, for an offsetDelta
	base     brain.ID // for an idDelta
}

var errBadEntry = Corruptf("an entry of a pack has a bad header")

func readEntryHeader(r io.ByteReader) (entryHeader, error) {
	b, err := r.ReadByte()
	header := entryHeader{kind: Kind(b >> 4 & 7), size: int64(b & 15)}
	for shift := 4; err == nil && b >= 0x80; shift += 7 {
		if shift > 53 {
			return header, errBadEntry
		}
		b, err = r.ReadByte()
		header.size |= int64(b&0x7f) << shift
	}
	switch {
	case err != nil:
	case header.kind == offsetDelta:
		header.distance, err = readDistance(r)
	case header.kind == idDelta:
		for i := 0; i < idSize && err == nil; i++ {
			header.base[i], err = r.ReadByte()
		}
	case header.kind.String() == "":
		err = errBadEntry
	}
	return header, err
}

func readDistance(r io.ByteReader) (int64, error) {
	distance := int64(-1)
	for range 8 {
		b, err := r.ReadByte()
		if err != nil {
			return 0, err
		}
		distance = (distance+1)<<7 | int64(b&0x7f)
		if b < 0x80 && distance > 0 {
			return distance, nil
		} else if b < 0x80 {
			break
		}
	}
	return 0, errBadEntry
}

func (h entryHeader) encode() []byte {
	out := append(make([]byte, 0, 20), byte(h.kind)<<4|byte(h.size&15))
	if h.size > 15 {
		out[0] |= 0x80
		out = binary.AppendUvarint(out, uint64(h.size>>4))
	}
	if h.kind == idDelta {
		return append(out, h.base[:]...)
	} else if h.kind != offsetDelta {
		return out
	}
	var digits [10]byte
	at, rest := len(digits)-1, h.distance
	digits[at] = byte(rest & 0x7f)
	for rest >>= 7; rest > 0; rest >>= 7 {
		at, rest = at-1, rest-1
		digits[at] = 0x80 | byte(rest&0x7f)
	}
	return append(out, digits[at:]...)
}

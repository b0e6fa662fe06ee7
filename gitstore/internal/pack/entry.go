package pack

import (
	"bytes"
	"encoding/binary"
	"io"

	"github.com/go-git/go-git/v5/plumbing"
	gitbinary "github.com/go-git/go-git/v5/utils/binary"

	"github.com/relic-sync/relic-sync/internal/model/brain"
)

const (
	idSize     = len(brain.ID{})
	headerSize = 12
	signature  = "PACK\x00\x00\x00\x02"

	offsetDelta = plumbing.OFSDeltaObject
	idDelta     = plumbing.REFDeltaObject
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

type byteReader interface {
	io.Reader
	io.ByteReader
}

func readEntryHeader(r byteReader) (entryHeader, error) {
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
		if header.distance, err = gitbinary.ReadVariableWidthInt(r); err == nil && header.distance == 0 {
			err = errBadEntry
		}
	case header.kind == idDelta:
		_, err = io.ReadFull(r, header.base[:])
	case header.kind < Commit || header.kind > plumbing.TagObject:
		err = errBadEntry
	}
	return header, err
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
	buffer := bytes.NewBuffer(out)
	_ = gitbinary.WriteVariableWidthInt(buffer, h.distance) // a Buffer takes every write
	return buffer.Bytes()
}

package pack

import (
	"bytes"
	"encoding/binary"
	"io"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/hash"
	gitbinary "github.com/go-git/go-git/v5/utils/binary"
	"github.com/relic-sync/relic-sync/internal/model/brain"
)

const (
	idSize    = len(brain.ID{})
	signature = "PACK\x00\x00\x00\x02"
	// HeaderSize is the length of what precedes the entries: the signature and their number.
	HeaderSize = 12
	// ChecksumSize is the length of what follows them.
	ChecksumSize = hash.Size

	offsetDelta = plumbing.OFSDeltaObject
	idDelta     = plumbing.REFDeltaObject
	// reservedKind is valid to go-git, but not to git.
	reservedKind Kind = 5
)

func packHeader(count int) []byte {
	return binary.BigEndian.AppendUint32([]byte(signature), uint32(count))
}

// CountIn returns the number of entries in the pack that starts with header.
func CountIn(header []byte) uint32 { return binary.BigEndian.Uint32(header[len(signature):]) }

var errBadEntry = Corruptf("an entry of a pack has a bad header")

// entryHeader precedes each zlib stream of a pack. Its Length is that of the stream, inflated.
type entryHeader = packfile.ObjectHeader

// maxEntryHeader is the longest that one can be, with a 64-bit length and the id of a base.
const maxEntryHeader = binary.MaxVarintLen64 + idSize

var scanners = sync.Pool{New: func() any { return packfile.NewScanner(nil) }}

// decodeEntryHeader takes the bytes that a pack has at offset, and also returns where the entry's stream starts.
func decodeEntryHeader(raw []byte, offset int64) (header entryHeader, stream int64, err error) {
	scanner := scanners.Get().(*packfile.Scanner)
	defer scanners.Put(scanner)
	scanner.Reset(io.NewSectionReader(bytes.NewReader(raw), -offset, offset+int64(len(raw)))) // which has raw at offset
	decoded, err := scanner.SeekObjectHeader(offset)
	if err != nil || !decoded.Type.Valid() || decoded.Type == reservedKind {
		return entryHeader{}, 0, errBadEntry
	}
	return *decoded, position(scanner), nil
}

// position is how many bytes of its pack a scanner has decoded. Only a seek tells, and it does so even if it fails.
func position(scanner *packfile.Scanner) int64 {
	previous, _ := scanner.SeekFromStart(0)
	return previous
}

func encodeEntryHeader(h entryHeader) []byte {
	out := append(make([]byte, 0, maxEntryHeader), byte(h.Type)<<4|byte(h.Length&15))
	if h.Length > 15 {
		out[0] |= 0x80
		out = binary.AppendUvarint(out, uint64(h.Length>>4))
	}
	if h.Type == idDelta {
		return append(out, h.Reference[:]...)
	} else if h.Type != offsetDelta {
		return out
	}
	buffer := bytes.NewBuffer(out)
	_ = gitbinary.WriteVariableWidthInt(buffer, h.Offset-h.OffsetReference) // a Buffer takes every write
	return buffer.Bytes()
}

package diary

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"hash/crc32"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/version"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

const indexName = "diary.cache"

// indexHeader ties the file to the program that wrote it, since another may read memories or mask credentials otherwise.
func indexHeader() []byte { return []byte("diary 1 " + version.String() + "\n") }

// storedIndex follows the header, and a checksum follows it.
type storedIndex struct {
	Head    brain.ID
	Records []Record
	Known   knowledge
}

// loadIndex returns an empty index if there is none that is whole.
func loadIndex(store state.Store) Index {
	if store.Path == "" {
		return Index{}
	}
	data, _ := store.Read(indexName) // It can be rebuilt.
	data, isOurs := bytes.CutPrefix(data, indexHeader())
	end := len(data) - crc32.Size
	var stored storedIndex
	if !isOurs || end < 0 || crc32.ChecksumIEEE(data[:end]) != binary.BigEndian.Uint32(data[end:]) ||
		gob.NewDecoder(bytes.NewReader(data[:end])).Decode(&stored) != nil {
		return Index{}
	}
	return Index{head: stored.Head, records: stored.Records, known: stored.Known}
}

// save replaces the file at once, so that of two processes one wins whole. If it fails, the next reader is only slower.
func (x *Index) save(store state.Store) {
	x.known.sort()
	var data bytes.Buffer
	if x.unsaved = 0; store.Path != "" && gob.NewEncoder(&data).Encode(storedIndex{x.head, x.records, x.known}) == nil {
		_ = store.Write(indexName, binary.BigEndian.AppendUint32(append(indexHeader(), data.Bytes()...), crc32.ChecksumIEEE(data.Bytes())))
	}
}

package diary

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"hash/crc32"

	"github.com/relic-sync/relic-sync/internal/platform/version"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

const indexName = "diary.cache"

// indexHeader ties the file to the program that wrote it, since another may read memories or mask credentials otherwise.
func indexHeader() []byte { return []byte("diary 3 " + version.String() + "\n") }

// storedIndex is the second of two values, so that the first, the Outline, can be decoded alone. A checksum ends the file.
type storedIndex struct {
	Records []record
	Known   knowledge
}

// loadOutline returns nothing if there is no stored index that is whole.
func loadOutline(store state.Store) (outline Outline, rest *gob.Decoder) {
	if store.Path == "" {
		return nil, nil
	}
	data, _ := store.Read(indexName) // It can be rebuilt.
	data, isOurs := bytes.CutPrefix(data, indexHeader())
	end := len(data) - crc32.Size
	if !isOurs || end < 0 || crc32.ChecksumIEEE(data[:end]) != binary.BigEndian.Uint32(data[end:]) {
		return nil, nil
	}
	if rest = gob.NewDecoder(bytes.NewReader(data[:end])); rest.Decode(&outline) != nil {
		return nil, nil
	}
	return outline, rest
}

func loadIndex(store state.Store) Index {
	outline, rest := loadOutline(store)
	var stored storedIndex
	if rest == nil || rest.Decode(&stored) != nil || len(stored.Records) != len(outline) {
		return Index{}
	}
	for i, link := range outline {
		stored.Records[i].link = link
	}
	return Index{outline: outline, records: stored.Records, known: stored.Known, at: outline.places()}
}

// save replaces the file at once, so that of two processes one wins whole. If it fails, the next reader is only slower.
func (x *Index) save(store state.Store) {
	x.known.sort()
	var data bytes.Buffer
	encoder := gob.NewEncoder(&data)
	if x.unsaved = 0; store.Path != "" && encoder.Encode(x.outline) == nil && encoder.Encode(storedIndex{x.records, x.known}) == nil {
		_ = store.Write(indexName, binary.BigEndian.AppendUint32(append(indexHeader(), data.Bytes()...), crc32.ChecksumIEEE(data.Bytes())))
	}
}

package gitstore

import (
	"io"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// unhashed keeps go-git's decoders from computing the id of bytes that were checked when they were read.
type unhashed struct{ plumbing.MemoryObject }

func (*unhashed) Hash() plumbing.Hash { return plumbing.ZeroHash }

// decode fills a commit or a tree from its bytes.
func decode(data []byte, into object.Object) error {
	var encoded unhashed
	encoded.SetType(into.Type())
	_, _ = encoded.Write(data) // memory takes every write
	return into.Decode(&encoded)
}

// encode returns the bytes of a commit or a tree.
func encode(from object.Object) ([]byte, error) {
	var encoded plumbing.MemoryObject
	if err := from.Encode(&encoded); err != nil {
		return nil, err
	}
	reader, _ := encoded.Reader() // memory can always be read
	return io.ReadAll(reader)
}

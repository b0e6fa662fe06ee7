// Package brain is the vocabulary that every layer shares: ids, files, changes and trees.
package brain

import (
	"bytes"
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"hash"
	"strconv"

	"github.com/pjbgf/sha1cd"
)

// ID is a git object id. The zero ID stands for no object, and for the empty tree.
type ID [sha1cd.Size]byte

// newHash is SHA-1, except that bytes made to collide get another sum, which they share with nothing.
var newHash = sha1cd.New

// BlobID returns the id that git gives a file with these bytes.
func BlobID(data []byte) ID { return blobID(newHash(), data) }

// HasBlobID is several times quicker than BlobID, but can be fooled by bytes made to collide. It is only for what is shown.
func HasBlobID(data []byte, id ID) bool { return blobID(sha1.New(), data) == id }

func blobID(hash hash.Hash, data []byte) ID {
	hash.Write([]byte("blob " + strconv.Itoa(len(data)) + "\x00"))
	hash.Write(data)
	return ID(hash.Sum(nil))
}

// ParseID reads 40 hex digits.
func ParseID(text string) (ID, error) {
	raw, err := hex.DecodeString(text)
	if err != nil || len(raw) != sha1cd.Size {
		return ID{}, fmt.Errorf("%q is not a git object id", text)
	}
	return ID(raw), nil
}

// IsZero reports whether id names no object.
func (id ID) IsZero() bool { return id == ID{} }

// Compare orders ids bytewise.
func (id ID) Compare(other ID) int { return bytes.Compare(id[:], other[:]) }

func (id ID) String() string { return hex.EncodeToString(id[:]) }

// Short returns the first 7 hex digits.
func (id ID) Short() string { return id.String()[:7] }

// MarshalText writes the hex digits, or nothing for the zero ID.
func (id ID) MarshalText() ([]byte, error) {
	if id.IsZero() {
		return []byte{}, nil
	}
	return []byte(id.String()), nil
}

// UnmarshalText is the inverse of MarshalText.
func (id *ID) UnmarshalText(text []byte) (err error) {
	if len(text) == 0 {
		*id = ID{}
		return nil
	}
	*id, err = ParseID(string(text))
	return err
}

// Package pack reads and writes git's packs in bounded memory, with go-git's codecs where they allow that.
package pack

import (
	"crypto/sha1"
	"errors"
	"fmt"
	"hash"
	"strconv"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// Kind is an object's type.
type Kind = plumbing.ObjectType

// The kinds of object.
const (
	Commit = plumbing.CommitObject
	Tree   = plumbing.TreeObject
	Blob   = plumbing.BlobObject
)

var (
	// ErrCorrupt matches bytes that break git's formats, as opposed to a failure to read them.
	ErrCorrupt = errors.New("corrupt data")
	// ErrTooLarge matches a refusal to go past a limit.
	ErrTooLarge = errors.New("over the limit")
)

// Corruptf makes an error that matches ErrCorrupt.
func Corruptf(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrCorrupt, fmt.Sprintf(format, args...))
}

// CheckSize refuses an object of more than limit bytes.
func CheckSize(size, limit int64) error {
	if size > limit {
		return fmt.Errorf("an object of %d bytes is %w of %d MiB", size, ErrTooLarge, limit>>20)
	}
	return nil
}

// Object is a whole object. Nobody modifies its bytes.
type Object struct {
	Kind Kind
	Data []byte
	// Deflated is Data as a zlib stream, if that came for free.
	Deflated []byte
}

// ID computes the object's id.
func (o Object) ID() brain.ID {
	sum := NewHash(o.Kind, int64(len(o.Data)))
	sum.Write(o.Data)
	return brain.ID(sum.Sum(nil))
}

// Header is what precedes an object's bytes in its hash and in a loose file.
func Header(kind Kind, size int64) []byte {
	header := append(append(make([]byte, 0, 32), kind.String()...), ' ')
	return append(strconv.AppendInt(header, size, 10), 0)
}

// NewHash returns a hash that gives the id once it has been fed the object's bytes.
func NewHash(kind Kind, size int64) hash.Hash {
	sum := sha1.New()
	sum.Write(Header(kind, size))
	return sum
}

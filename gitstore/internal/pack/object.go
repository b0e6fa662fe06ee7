// Package pack reads and writes git's packs in bounded memory. docs/storage.md says which parts are go-git's, and why.
package pack

import (
	"errors"
	"fmt"
	"io"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/hash"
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

// ID computes the object's id. Bytes made to collide do not get their plain SHA-1, so they match no id that names them.
func (o Object) ID() brain.ID { return brain.ID(plumbing.ComputeHash(o.Kind, o.Data)) }

// Identify gives an object's bytes to use, and computes its id on the way.
func Identify(kind Kind, size int64, data io.Reader, use Consumer) (brain.ID, error) {
	sum := plumbing.NewHasher(kind, size)
	err := use(kind, size, io.TeeReader(data, sum))
	return brain.ID(sum.Sum()), err
}

// Drain is the Consumer that keeps nothing.
func Drain(_ Kind, _ int64, data io.Reader) error {
	_, err := io.Copy(io.Discard, data)
	return err
}

// newChecksum is for the sum that ends a pack. That names the pack's file, so it must not collide either.
func newChecksum() hash.Hash { return hash.New(hash.CryptoType) }

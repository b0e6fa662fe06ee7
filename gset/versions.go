package gset

import (
	"bytes"
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/text"
)

// The two sides of a merge, as indexes. In a rebase, first is the current version and second the written one.
const (
	first  = 0
	second = 1
)

var bothSides = [...]int{first, second}

func other(side int) int { return 1 - side }

// versions is one file before and after each side changed it. Only base may be nil, for no common version.
type versions struct {
	base  []byte
	sides [2][]byte
}

// outcome is a merged file. If the two could not be made one, the loser's version is to be kept as a copy.
type outcome struct {
	data  []byte
	clash bool
	loser int
}

// keepBoth gives the name to one side and makes a copy of the other.
func (v versions) keepBoth(winner int) outcome {
	return outcome{data: v.sides[winner], clash: true, loser: other(winner)}
}

// oneSided merges a file that only one side changed, or that both changed alike.
func (v versions) oneSided() ([]byte, bool) {
	switch {
	case same(v.sides[first], v.base):
		return v.sides[second], true
	case same(v.sides[second], v.base), same(v.sides[first], v.sides[second]):
		return v.sides[first], true
	}
	return nil, false
}

func (v versions) isBinary() bool { return slices.ContainsFunc(v.sides[:], isBinary) }

// isDamaged reports whether a side is UTF-16 that cannot be decoded.
func (v versions) isDamaged() bool { return slices.ContainsFunc(v.sides[:], text.IsDamaged) }

func isBinary(data []byte) bool { return text.IsBinary(data) || text.IsDamaged(data) }

// same tells a missing file from an empty one.
func same(a, b []byte) bool { return (a == nil) == (b == nil) && bytes.Equal(a, b) }

// changed returns the value that differs from base; if both do, preferred.
func changed[T comparable](base, preferred, fallback T) T {
	return choose(preferred == base, fallback, preferred)
}

func choose[T any](takeA bool, a, b T) T {
	if takeA {
		return a
	}
	return b
}

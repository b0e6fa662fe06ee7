package transport

import (
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDefaultBranch(t *testing.T) {
	for _, c := range []struct {
		name, symref string
		head         byte
		branches     map[string]byte
		want         string
	}{
		{"only a tag", "", 0, nil, ""},
		{"the symref", "trunk", 1, map[string]byte{"main": 1, "trunk": 1}, "refs/heads/trunk"},
		{"HEAD without a symref", "", 2, map[string]byte{"main": 1, "trunk": 2}, "refs/heads/trunk"},
		{"a missing branch", "gone", 0, map[string]byte{"a": 1, "main": 2, "master": 3}, "refs/heads/main"},
		{"master", "", 0, map[string]byte{"a": 1, "master": 3}, "refs/heads/master"},
		{"the first valid name", "", 0, map[string]byte{"a..": 1, "b": 2, "c": 3}, "refs/heads/b"},
	} {
		listing := packp.NewAdvRefs()
		listing.References["refs/tags/v1"] = plumbing.Hash{9}
		for name, id := range c.branches {
			listing.References["refs/heads/"+name] = plumbing.Hash{id}
		}
		if c.symref != "" {
			require.NoError(t, listing.Capabilities.Add(capability.SymRef, "HEAD:refs/heads/"+c.symref))
		}
		if c.head != 0 {
			listing.Head = &plumbing.Hash{c.head}
		}
		assert.Equal(t, c.want, defaultBranch(listing), c.name)
	}
}

package gset

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// files maps paths to contents; contents that start with executable set that bit.
type files map[string]string

const executable = "+x "

func (f files) tree(t require.TestingT, blobs brain.Blobs) brain.MapTree {
	tree := brain.MapTree{}
	for name, content := range f {
		content, isExecutable := strings.CutPrefix(content, executable)
		id, err := blobs.PutBlob([]byte(content))
		require.NoError(t, err)
		tree[name] = brain.File{ID: id, Executable: isExecutable}
	}
	return tree
}

func sideOf(base, tree brain.MapTree) Side {
	all := maps.Clone(base)
	maps.Copy(all, tree)
	side := Side{Tree: tree}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if base[name] != tree[name] {
			side.Changes = append(side.Changes, brain.Change{Path: name, Old: base[name], New: tree[name]})
		}
	}
	return side
}

func mergeFiles(t require.TestingT, base, earlier, later files) files {
	return mergeFilesOf(t, "relic", base, earlier, later)
}

func mergeFilesOf(t require.TestingT, profileName string, base, earlier, later files) files {
	blobs := &brain.MemoryBlobs{}
	baseTree, tree := base.tree(t, blobs), earlier.tree(t, blobs)
	edits, err := MergeTrees(rulesOf(t, profileName), blobs, sideOf(baseTree, tree), sideOf(baseTree, later.tree(t, blobs)))
	require.NoError(t, err)
	for name, file := range edits {
		require.NotEqual(t, tree[name], file, "an edit of %s that changes nothing", name)
	}
	maps.Copy(tree, edits)
	merged := files{}
	for name, file := range tree {
		data, err := blobs.ReadBlob(file.ID)
		require.NoError(t, err)
		if file.Executable {
			merged[name] = executable
		}
		if file.Exists() {
			merged[name] += string(data)
		}
	}
	return merged
}

func TestMergeTrees(t *testing.T) {
	id := func(content string) brain.ID { return brain.BlobID([]byte(content)) }
	template := "# Memory\n\n> Write things here.\n"
	host := "## Agent Registry\n### Old\n- Platform: X\n"
	for _, c := range []struct {
		name                       string
		base, earlier, later, want files
	}{
		{"changes to different files", files{"a": "1", "b": "1", "c": "1"}, files{"a": "2", "b": "1"}, files{"a": "1", "c": "1", "d": ""}, files{"a": "2", "d": ""}},
		{"an edit beats a delete", files{"a": "1", "b": "1"}, files{"a": "2"}, files{"b": "2"}, files{"a": "2", "b": "2"}},
		{"both delete", files{"a": "1"}, files{}, files{}, files{}},
		{"a move meets an edit", files{"a": "1"}, files{"b": "1"}, files{"a": "2"}, files{"a": "2", "b": "1"}},
		{"a mode meets an edit", files{"a": "1", "b": "+x 1"}, files{"a": "+x 1", "b": "+x 2"}, files{"a": "2", "b": "1"}, files{"a": "+x 2", "b": "2"}},
		{"a file against a folder", files{}, files{"a": "+x 1", "b/c/d": "2"}, files{"a/x": "3", "b": "4"},
			files{"a/x": "3", "b/c/d": "2", brain.ConflictCopy("a", id("1")): "+x 1", brain.ConflictCopy("b", id("4")): "4"}},
		{"a folder replaces a file", files{"a": "1", "b/c": "1"}, files{"a": "1", "b/c": "1"}, files{"a/x": "1", "b": "1"}, files{"a/x": "1", "b": "1"}},
		{"a folder replaces an edited file", files{"a": "1"}, files{"a/x": "1"}, files{"a": "2"}, files{"a/x": "1", brain.ConflictCopy("a", id("2")): "2"}},
		{"a copy that is there already", files{}, files{"a": "1", brain.ConflictCopy("a", id("1")): "1"}, files{"a": "2"}, files{"a": "2", brain.ConflictCopy("a", id("1")): "1"}},
		{"an archive that was set aside is another document",
			files{"ARCHIVE/a": "x\n"}, files{"ARCHIVE/a": "y\n", brain.KeptCopy("ARCHIVE/a", id("x\n")): "x\n"}, files{"ARCHIVE/a": "x\nmore\n"},
			files{"ARCHIVE/a": "y\n", brain.KeptCopy("ARCHIVE/a", id("x\n")): "x\n", brain.KeptCopy("ARCHIVE/a", id("x\nmore\n")): "x\nmore\n"}},
		{"joining: the template gives way", files{}, files{"MEMORY.md": tea}, files{"MEMORY.md": template, "MEMORY.template.md": template},
			files{"MEMORY.md": tea, "MEMORY.template.md": template}},
		{"joining: a half-filled template brings no prompts", files{}, files{"MEMORY.md": "# Memory\n\n" + tea},
			files{"MEMORY.md": template + "\n" + rope, "MEMORY.template.md": template},
			files{"MEMORY.md": "# Memory\n\n" + tea + rope, "MEMORY.template.md": template}},
		{"joining: what was archived does not return", files{},
			files{"MEMORY.md": "## A\n" + tea + tabs + rope + "## Gone\n" + both + host + "### New\n- Platform: X\n"},
			files{"MEMORY.md": "## A\n" + tabs + "## Agent Registry\n", "ARCHIVE/04.md": "## A\n" + tea + tabs + "## Gone\n" + both + host},
			files{"MEMORY.md": "## A\n" + tabs + rope + "## Agent Registry\n### New\n- Platform: X\n", "ARCHIVE/04.md": "## A\n" + tea + tabs + "## Gone\n" + both + host}},
	} {
		t.Run(c.name, func(t *testing.T) { assert.Equal(t, c.want, mergeFiles(t, c.base, c.earlier, c.later)) })
	}
}

func TestACopyOverwritesNothing(t *testing.T) {
	taken := brain.ConflictCopy("a", brain.BlobID([]byte("1")))
	merged := mergeFiles(t, files{}, files{"a": "1"}, files{"a": "2", taken: "edited"})
	assert.Equal(t, "edited", merged[taken])
	assert.ElementsMatch(t, []string{"1", "2", "edited"}, slices.Collect(maps.Values(merged)))
}

func TestRulesAreMergedWithNoCopy(t *testing.T) {
	relic, generic := string(rulesOf(t, "relic").Encode()), string(rulesOf(t, "generic").Encode())
	merged := mergeFiles(t, files{}, files{brain.RulesPath: generic}, files{brain.RulesPath: relic})
	assert.Equal(t, []string{brain.RulesPath}, slices.Collect(maps.Keys(merged)))
}

func TestAMissingBlobNamesItsFile(t *testing.T) {
	elsewhere := &brain.MemoryBlobs{}
	a, b := files{"a.md": "1"}.tree(t, elsewhere), files{"a.md": "2"}.tree(t, elsewhere)
	_, err := MergeTrees(rulesOf(t, "relic"), &brain.MemoryBlobs{}, sideOf(brain.MapTree{}, a), sideOf(brain.MapTree{}, b))
	assert.ErrorContains(t, err, "a.md")
}

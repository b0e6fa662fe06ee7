package gitstore

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/gitstore/internal/pack"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func checkProperty(t *testing.T, property func(*rapid.T)) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		require.NoError(t, flag.Set("rapid.seed", "1"))
	}
	rapid.Check(t, property)
}

// applyEdits is EditTree on a flat list.
func applyEdits(files, edits brain.Edits) brain.Edits {
	files = maps.Clone(files)
	maps.DeleteFunc(files, func(path string, _ brain.File) bool { _, edited := edits[path]; return edited })
	for _, path := range slices.Sorted(maps.Keys(edits)) {
		if edits[path].Exists() {
			maps.DeleteFunc(files, func(other string, _ brain.File) bool { return brain.Within(other, path) || brain.Within(path, other) })
			files[path] = edits[path]
		}
	}
	return files
}

func TestTreesMatchAFlatModel(t *testing.T) {
	a := memoryLaptop(t)
	paths := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "a.b", "a0"}), 1, 3), func(parts []string) string { return strings.Join(parts, "/") })
	versions := rapid.SampledFrom([]brain.File{{}, {}, {ID: brain.ID{1}}, {ID: brain.ID{1}, Executable: true}, {ID: brain.ID{2}}})
	checkProperty(t, func(t *rapid.T) {
		root, files := brain.ID{}, brain.Edits{}
		for _, edits := range rapid.SliceOfN(rapid.MapOfN(paths, versions, 0, 8), 1, 5).Draw(t, "edits") {
			next, nextFiles := must(a.EditTree(root, edits)), applyEdits(files, edits)
			require.Equal(t, must(a.EditTree(brain.ID{}, nextFiles)), next)

			var want []brain.Change
			for _, path := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Keys(files)), slices.Collect(maps.Keys(nextFiles)))))) {
				if files[path] != nextFiles[path] {
					want = append(want, brain.Change{Path: path, Old: files[path], New: nextFiles[path]})
				}
			}
			require.Equal(t, want, must(a.Diff(root, next)))

			root, files = next, nextFiles
			probe := paths.Draw(t, "probe")
			require.Equal(t, files[probe], must(a.Tree(root).File(probe)))
			below := slices.ContainsFunc(slices.Collect(maps.Keys(files)), func(path string) bool { return strings.HasPrefix(path, probe+"/") })
			require.Equal(t, below, must(a.Tree(root).IsDir(probe)))
		}
	})
}

func rawEntry(mode, name string, id brain.ID) string {
	return mode + " " + name + "\x00" + string(id[:])
}

func (l laptop) rawTree(entries ...string) brain.ID {
	return must(l.put(pack.Tree, []byte(strings.Join(entries, ""))))
}

func TestOddTreesAreCleaned(t *testing.T) {
	a := realLaptop(t)
	one, two := must(a.PutBlob([]byte("1"))), must(a.PutBlob([]byte("2")))
	inner := a.rawTree(rawEntry("100644", "x", one))
	odd := a.rawTree(
		rawEntry("100664", "z unsorted", one), rawEntry("40000", "..", inner), rawEntry("40000", ".GIT", inner),
		rawEntry("120000", "link", one), rawEntry("160000", "module", brain.ID{1}), rawEntry("100644", "null", brain.ID{}),
		rawEntry("100644", "twin", one), rawEntry("40000", "twin", inner), rawEntry("040000", "padded", inner),
		rawEntry("100644", "cafe\u0301", two), rawEntry("100644", "caf\u00e9", one), rawEntry("100644", "the\u0301", two),
		rawEntry("100644", "", one), rawEntry("100654", "plain", one),
		rawEntry("40000", "empty", a.rawTree()), rawEntry("40000", "hollow", a.rawTree(rawEntry("120000", "link", one))),
	)
	want := texts{"plain": "1", "z unsorted": "1", "twin": "1", "padded/x": "1", "caf\u00e9": "1", "th\u00e9": "2"}
	assert.Equal(t, want, a.treeTexts(odd))
	assert.False(t, must(a.Tree(odd).IsDir("hollow")))
	assert.False(t, must(a.Tree(odd).File("plain")).Executable, "only the owner's bit counts, as in git")

	clean, problems, err := a.Clean(brain.ID{}, odd)
	require.NoError(t, err)
	var named []string
	for _, problem := range problems {
		named = append(named, problem.Path)
	}
	assert.Equal(t, []string{"", "..", ".GIT", "caf\u00e9", "empty", "hollow/link", "link", "module", "null", "twin"}, named)
	assert.Empty(t, must(a.Diff(odd, clean)))

	for _, pair := range [][2]brain.ID{{{}, clean}, {odd, odd}} {
		same, problems, err := a.Clean(pair[0], pair[1])
		require.NoError(t, err)
		assert.Equal(t, pair[1], same)
		assert.Empty(t, problems)
	}
	commit := must(a.PutCommit(Commit{Tree: clean}))
	require.NoError(t, a.Flush(commit))
	require.NoError(t, a.SetRef(Branch, brain.ID{}, commit))
	requireFsck(t, a.path)
}

func TestDepthLimit(t *testing.T) {
	a := memoryLaptop(t)
	file := brain.File{ID: must(a.PutBlob([]byte("1")))}
	deepest := strings.Repeat("d/", brain.MaxDepth-1) + "x"
	tree := must(a.EditTree(brain.ID{}, brain.Edits{deepest: file}))
	assert.Equal(t, texts{deepest: "1"}, a.treeTexts(tree))

	_, err := a.EditTree(brain.ID{}, brain.Edits{"d/" + deepest: file})
	require.ErrorIs(t, err, errTooDeep)
	tooDeep := a.rawTree(rawEntry("40000", "d", tree))
	assert.Empty(t, a.treeTexts(tooDeep))
	clean, problems, err := a.Clean(brain.ID{}, tooDeep)
	require.NoError(t, err)
	assert.Zero(t, clean)
	assert.Len(t, problems, 1)
}

func TestEditTreeRefusesNamesThatGitWould(t *testing.T) {
	for _, path := range []string{"", "a//b", "../a", "a/.git/x", "a\x00b"} {
		_, err := memoryLaptop(t).EditTree(brain.ID{}, brain.Edits{path: {ID: brain.ID{1}}})
		require.ErrorContains(t, err, "cannot store", "%q", path)
	}
}

func TestSmallTreeOfBillionsIsRefused(t *testing.T) {
	a := memoryLaptop(t)
	id, mode := brain.ID{1}, "100644"
	for range 5 {
		var entries []string
		for n := range 100 {
			entries = append(entries, rawEntry(mode, fmt.Sprintf("%02d", n), id))
		}
		id, mode = a.rawTree(entries...), "40000"
	}
	require.ErrorIs(t, a.Tree(id).Walk("", func(string, brain.File) error { return nil }), errTooManyFiles)
	_, _, err := a.Clean(brain.ID{}, id)
	require.ErrorIs(t, err, errTooManyFiles)
}

func TestMissingSubtreeIsNotADeletion(t *testing.T) {
	a := memoryLaptop(t)
	_, err := a.Diff(brain.ID{}, a.rawTree(rawEntry("40000", "SESSIONS", brain.ID{1})))
	require.ErrorIs(t, err, ErrDamaged)
}

func FuzzParseFolder(f *testing.F) {
	f.Add([]byte(rawEntry("100644", "a", brain.ID{1}) + rawEntry("040000", "e\u0301", brain.ID{2}) + rawEntry("100755", "a", brain.ID{3})))
	f.Fuzz(func(t *testing.T, data []byte) {
		a := memoryLaptop(t)
		parsed, err := a.folder(a.rawTree(string(data)))
		if err != nil {
			require.ErrorIs(t, err, ErrDamaged)
			return
		}
		again := must(a.folder(a.rawTree(string(must(encodeTree(parsed.entries))))))
		assert.Empty(t, again.dropped)
		assert.True(t, slices.Equal(parsed.entries, again.entries))
	})
}

package gset

import (
	"slices"
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func store(entries ...string) string { return strings.Join(entries, "\n§\n") }

func TestStoresMergeAsSets(t *testing.T) {
	for _, name := range []string{profile.Hermes, profile.Generic} {
		runMerges(t, name, profile.UserStore, brain.ConflictCopy, []mergeCase{
			{"join", missing, store("Tea.", "Tabs."), store("Dog.", "Sails."), store("Tea.", "Tabs.", "Dog.", "Sails."), ""},
			{"join of single entries", missing, "Tea.", "Dog.", store("Tea.", "Dog."), ""},
			{"join with an empty store", missing, "", "Dog.", "Dog.", ""},
			{"first entries", "", "Tea.", "Boat:\n- tar\n- oars", store("Tea.", "Boat:\n- tar\n- oars"), ""},
			{"added on both", "Tea.", store("Tea.", "Dog.", "Lathe."), store("Tea.", "Boat.", "Dog."), store("Tea.", "Boat.", "Dog.", "Lathe."), ""},
			{"removals", store("A", "B", "C"), store("B", "C"), store("A", "B"), "B", ""},
			{"all removed", store("A", "B"), "A", "B", "", ""},
			{"an edit keeps its place", store("A", "B", "C"), store("A", "B", "C", "D"), store("A", "b", "C"), store("A", "b", "C", "D"), ""},
			{"two edits", "Tea.", "Green tea.", "Black tea.", store("Green tea.", "Black tea."), ""},
			{"two edits of other lines", store("x\ny", "B"), store("X\ny", "B"), store("x\nY", "B"), store("X\ny", "x\nY", "B"), ""},
			{"an edit beats a removal", store("A", "B"), "A", store("A", "b"), store("A", "b"), ""},
			{"a sign in a line", "See § 4.", store("See § 4.", "§ 5\nand 6 §"), store("See § 4.", "B"), store("See § 4.", "§ 5\nand 6 §", "B"), ""},
			{"stray signs", "A", "§\nA\n§\n§\n\nB\n§", store("A", "C", "A"), store("A", "B", "C"), ""},
			{"Windows", "A\na", "\uFEFF" + crlf(store("A\na", "B\n")), store("A\na", "C"), "\uFEFF" + crlf(store("A\na", "B", "C\n")), ""},
		})
	}
}

func TestDocumentWithAStoresNameMergesByLine(t *testing.T) {
	const titled = "# Notes\n\n```\n§\n```\n"
	document := mergeCase{"a document", titled, "Top.\n\n" + titled, titled + "End.\n", "Top.\n\n" + titled + "End.\n", ""}
	runMerges(t, profile.Generic, profile.MemoryStore, brain.ConflictCopy, []mergeCase{
		document,
		{"a list", "- a", "- b\n- a", "- a\n- c", "- b\n- a\n- c", ""},
		{"lines", "Tea.\n", "Tea.\nDog.\n", "Tea.\nBoat.\n", "Tea.\nDog.\nBoat.\n", ""},
	})
	runMerges(t, profile.Hermes, profile.MemoryStore, brain.ConflictCopy, []mergeCase{
		document,
		{"single entries of any form", missing, "- Tea\n", "## Boat\n\nTar.", store("- Tea", "## Boat\n\nTar.\n"), ""},
	})
}

func TestLooserRuleKeepsAStoreASet(t *testing.T) {
	rules, err := profile.Parse([]byte("profile = 'hermes'\n[[override]]\npattern = 'memories/**'\nrule = 'open'\n"))
	require.NoError(t, err)
	merged, _ := Rebase(rules.Row(profile.MemoryStore), profile.MemoryStore, []byte("A"), []byte("B"), []byte("C"))
	assert.Equal(t, store("B", "C"), string(merged))
}

func TestAnyStoresMergeAsSets(t *testing.T) {
	all := []string{"Tea.", "Tea. Green.", "Tea\nGreen.", "§ 4 applies", "ends in §", "喝茶。", "- a\n- b", "## Env\n\nLinux", "```\ncode", "ok", "a\n §\nb"}
	draw := func(t *rapid.T, name string) ([]string, string) {
		entries := rapid.SliceOfNDistinct(rapid.SampledFrom(all), 0, 6, rapid.ID).Draw(t, name)
		spelled := store(entries...)
		if len(entries) != 1 && rapid.Bool().Draw(t, "final newline") {
			spelled += "\n"
		}
		return entries, rapid.SampledFrom([]string{spelled, crlf(spelled), "\uFEFF" + spelled, utf16(spelled)}).Draw(t, "spelling")
	}
	// read is as strict as Hermes, to which a stray sign is text.
	read := func(data string) []string {
		content := strings.TrimSpace(strings.ReplaceAll(text.Of([]byte(data)), "\r\n", "\n"))
		return choose(content == "", nil, strings.Split(content, "\n§\n"))
	}
	rapid.Check(t, func(t *rapid.T) {
		inBase, base := draw(t, "base")
		if rapid.Bool().Draw(t, "join") {
			inBase, base = nil, missing
		}
		inA, a := draw(t, "a")
		inB, b := draw(t, "b")
		want := slices.DeleteFunc(slices.Clone(all), func(entry string) bool {
			return !changed(slices.Contains(inBase, entry), slices.Contains(inA, entry), slices.Contains(inB, entry))
		})
		merged := mergeStrings(t, profile.Hermes, profile.MemoryStore, base, a, b)
		require.Len(t, merged, 1)
		require.ElementsMatch(t, want, read(merged[profile.MemoryStore]))
		rebased, clash := Rebase(rulesOf(t, profile.Hermes).Row(profile.MemoryStore), profile.MemoryStore, bytesOf(base), []byte(b), []byte(a))
		require.False(t, clash)
		require.ElementsMatch(t, want, read(string(rebased)))
	})
}

func TestAStoreOfOneEntryIsNotDoubled(t *testing.T) {
	const base = "Name: Sam\nLikes tea\n"
	merged := mergeStrings(t, profile.Hermes, profile.MemoryStore, base, base+"Sails\n", base+"Rows\n")
	require.Equal(t, base+"Sails\nRows\n", merged[profile.MemoryStore])
	merged = mergeStrings(t, profile.Hermes, profile.MemoryStore, missing, base, base+"Rows\n")
	require.Equal(t, base+"Rows\n", merged[profile.MemoryStore])
}

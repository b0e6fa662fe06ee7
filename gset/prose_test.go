package gset

import (
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/assert"
)

func TestInsertionsKeepTheirPlace(t *testing.T) {
	for name, test := range map[string]struct{ base, near, far string }{
		"a sub-line":  {"- a\n", "  - sub\n", "- b\n"},
		"an item":     {"- a\n", "- b\n", "\nText\n"},
		"a table row": {"| a |\n|---|\n", "| 1 |\n", "\nText\n"},
		"a paragraph": {"# Notes\n", "\nText\n", "\n## Pets\n\nA cat\n"},
	} {
		want := map[string]string{"a.md": test.base + test.near + test.far}
		assert.Equal(t, want, mergeStrings(t, "relic", "a.md", test.base, test.base+test.near, test.base+test.far), name)
		assert.Equal(t, want, mergeStrings(t, "relic", "a.md", test.base, test.base+test.far, test.base+test.near), name)
	}
}

func TestDateStampsDoNotClash(t *testing.T) {
	note := func(date, body string) string { return "_Last updated: " + date + "_\n\n" + body }
	base := note("2030-01-05", "- a\n")
	runMerges(t, "generic", "a.md", brain.ConflictCopy, []mergeCase{
		{"the later date stays", base, note("2030-03-01", "- a\n- b\n"), note("2030-02-01", "- a\n- c\n"), note("2030-03-01", "- a\n- b\n- c\n"), ""},
		{"on either side", base, note("2030-02-01", "- a\n- b\n"), note("2030-03-01", "- a\n- c\n"), note("2030-03-01", "- a\n- b\n- c\n"), ""},
		{"one side corrects it", base, note("2030-01-02", "- a\n"), base + "- c\n", note("2030-01-02", "- a\n- c\n"), ""},
		{"remarks do clash", base, note("2030-02-01 (x)", "- a\n"), note("2030-03-01 (y)", "- a\n"), note("2030-03-01 (y)", "- a\n"), note("2030-02-01 (x)", "- a\n")},
	})
}

func TestTwoNewSectionsStayWhole(t *testing.T) {
	const base, cats, dogs = "# Notes\n", "\n## Cats\n\nTwo\n", "\n## Dogs\n\nOne\n"
	assert.Equal(t, map[string]string{"a.md": base + cats + dogs}, mergeStrings(t, "relic", "a.md", base, base+cats, base+dogs))
}

func TestAFenceAfterAStrayOneStaysWhole(t *testing.T) {
	const base, fence, section = "# Notes\n\n```\n", "\n```\n# a comment\nmake\n```\n", "\n## Pets\n\nA cat\n"
	for _, path := range []string{"a.md", "MEMORY.md"} {
		assert.Contains(t, mergeStrings(t, "relic", path, base, base+fence, base+section)[path], fence)
		assert.Contains(t, mergeStrings(t, "relic", path, base, base+section, base+fence)[path], fence)
	}
}

func TestLoneCarriageReturnsEndLines(t *testing.T) {
	const base = "# Notes\n\n- a\n"
	cr := func(text string) string { return strings.ReplaceAll(text, "\n", "\r") }
	for _, path := range []string{"a.md", "MEMORY.md"} {
		assert.Equal(t, map[string]string{path: cr(base + "- b\n- c\n")}, mergeStrings(t, "relic", path, base, cr(base+"- b\n"), base+"- c\n"))
	}
}

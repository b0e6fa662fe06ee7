package gset

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func withKeys(keys, body string) string {
	if keys == "" {
		return body
	}
	return "---\n" + keys + "---\n" + body
}

var filesWithFrontMatter = map[string]string{"MEMORY.md": "relic", "USER.md": "relic", "a.md": "relic", "2030-01-02.md": "generic"}

func TestFrontMatterMergesByKey(t *testing.T) {
	for name, c := range map[string]struct{ base, a, b, want string }{
		"the later stamp":   {"modified: 2030-01-02T08:00\n", "modified: 2030-01-02T09:05\n", "modified: 2030-01-02T09:00\n", "modified: 2030-01-02T09:05\n"},
		"in another zone":   {"modified_at: 2030-01-02T08:00:00Z\n", "modified_at: 2030-01-02T09:00:00Z\n", "modified_at: 2030-01-02T16:30:00+08:00\n", "modified_at: 2030-01-02T09:00:00Z\n"},
		"written out":       {"", "edited: May 2nd 2030, 1:00 pm\n", "edited: May 2nd 2030, 11:00 am\n", "edited: May 2nd 2030, 1:00 pm\n"},
		"nested":            {"meta:\n  type: a\n", "meta:\n  type: a\n  modified: 2030-01-03\n", "meta:\n  modified: 2030-01-02\n  type: b\n", "meta:\n  type: b\n  modified: 2030-01-03\n"},
		"added by both":     {"a: 1\nb: 2\n", "kind: x\na: 1\nb: 2\n", "a: 1\nb: 2\nkind: 'x'\n", "kind: x\na: 1\nb: 2\n"},
		"added apart":       {"", "a: 1\n", "b: 2\n", "a: 1\nb: 2\n"},
		"added by one":      {"", "", "b: 2\n", "b: 2\n"},
		"reordered":         {"a: 1\nb: 2\n", "a: 3\nb: 2\n", "b: 2\na: 1\n", "b: 2\na: 3\n"},
		"a list":            {"tags:\n- a\n", "tags:\n- a\n- b\n", "tags:\n  - a\n  - c\n", "tags:\n  - a\n  - b\n  - c\n"},
		"a list on a line":  {"tags: [a]\n", "tags: [a, b]\n", "tags:\n  - a\n", "tags: [a, b]\n"},
		"a list of maps":    {"p:\n- a: 1\n  b: 2\n  c: 3\n", "p:\n- a: 1\n  b: 4\n  c: 3\n", "p:\n- a: 1\n  b: 2\n  c: 5\n", "p:\n- a: 1\n  b: 4\n  c: 5\n"},
		"a text":            {"d: |\n  a\n  b\n", "d: |\n  x\n  b\n", "d: |\n  a\n  y\n", "d: |\n  x\n  y\n"},
		"removed":           {"a: 1\nb: 2\n", "a: 1\n", "a: 1\nb: 2\nc: 3\n", "a: 1\nc: 3\n"},
		"removed or edited": {"a: 1\nb: 2\n", "", "a: 1\nb: 4\n", "b: 4\n"},
	} {
		for path, profile := range filesWithFrontMatter {
			got := mergeStrings(t, profile, path, withKeys(c.base, tea), withKeys(c.a, tabs+tea), crlf(withKeys(c.b, tea+rope)))
			assert.Equal(t, map[string]string{path: crlf(withKeys(c.want, tabs+tea+rope))}, got, "%s in %s", name, path)
		}
	}
}

func TestTwoValuesOfOneKeyAreBothKept(t *testing.T) {
	a, b := withKeys("due: 2030-05-01\n", tea), withKeys("due: 2030-04-01\n", tea)
	for path, profile := range filesWithFrontMatter {
		got := mergeStrings(t, profile, path, tea, a, b)
		assert.Equal(t, b, got[path])
		assert.ElementsMatch(t, []string{a, b}, slices.Collect(maps.Values(got)), path)
	}
}

package profile

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMergeKeepsBothSidesChanges(t *testing.T) {
	shared := overrideText("INBOX/**", Free)
	base := relicLine + "ignore = ['old', 'kept']" + shared + overrideText("x", Log) + overrideText("y", Log)
	earlier := "profile = 'acrs'\nignore = ['kept', 'a']" + overrideText("INBOX/keep", Sealed) + shared + overrideText("x", Open) + overrideText("y", Open)
	later := relicLine + "ignore = ['old', 'kept', 'b']" + shared + overrideText("x", Curated)

	merged := parsed(t, string(Merge([]byte(base), []byte(earlier), []byte(later))))

	assert.Equal(t, ACRS, merged.Profile())
	assert.Equal(t, []string{"kept", "b", "a"}, merged.settings.Ignore)
	assert.Equal(t, []override{{"INBOX/keep", Sealed}, {"INBOX/**", Free}, {"x", Curated}, {"y", Open}}, merged.settings.Overrides)
}

func TestMergeKeepsASidesBytesWhenItCan(t *testing.T) {
	commented, newer := "# mine\n"+relicLine+"ignore = ['a']", relicLine+"quota = 5"
	for name, c := range map[string]struct{ base, earlier, later, want string }{
		"one side changed":    {relicLine, commented, relicLine, commented},
		"one side has none":   {"", commented, "", commented},
		"no base":             {"", commented, relicLine, commented},
		"a newer laptop's":    {relicLine, newer, commented, newer},
		"profiles that clash": {"", "profile = 'acrs'", relicLine, relicLine},
	} {
		assert.Equal(t, c.want, string(Merge([]byte(c.base), []byte(c.earlier), []byte(c.later))), name)
	}
}

func TestIgnoringBeatsIncludingInAMerge(t *testing.T) {
	list := func(patterns string) []byte { return []byte(relicLine + "ignore = [" + patterns + "]") }
	assert.Equal(t, []string{"a"}, OwnerPatterns(Load(Merge(nil, list("'a'"), list("'!a'")))))
	assert.Equal(t, []string{"a"}, OwnerPatterns(Load(Merge(nil, list("'!a'"), list("'a'")))))
	assert.Equal(t, []string{"b", "!a"}, OwnerPatterns(Load(Merge(list("'a'"), list("'!a'"), list("'a', 'b'")))))
}

package gset

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMain(m *testing.M) {
	// The command line is parsed later, so it can still ask for another seed.
	for name, value := range map[string]string{"rapid.seed": "20260415", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// missing stands for no file in the tables.
const missing = "\x00missing"

func bytesOf(content string) []byte {
	if content == missing {
		return nil
	}
	return []byte(content)
}

func entry(text string) string { return "- " + text + " [Host] | Importance: low\n" }

func crlf(content string) string { return strings.ReplaceAll(content, "\n", "\r\n") }

func utf16(content string) string { return string(text.UTF16LE.Encode(content)) }

func rulesOf(t require.TestingT, name string) *profile.Rules {
	rules, err := profile.Named(name)
	require.NoError(t, err)
	return rules
}

// mergeCase is one file changed on both sides. If kept is set, that version must be the one copy beside want.
type mergeCase struct {
	name                 string
	base, earlier, later string
	want, kept           string
}

func runMerges(t *testing.T, profileName, path string, copyName func(string, brain.ID) string, cases []mergeCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			want := map[string]string{path: c.want}
			if c.kept != "" {
				want[copyName(path, brain.BlobID([]byte(c.kept)))] = c.kept
			}
			assert.Equal(t, want, mergeStrings(t, profileName, path, c.base, c.earlier, c.later))
		})
	}
}

func mergeStrings(t require.TestingT, profileName, path, base, earlier, later string) map[string]string {
	merged, err := Merge(profileName, path, bytesOf(base), bytesOf(earlier), bytesOf(later))
	require.NoError(t, err)
	got := map[string]string{}
	for name, data := range merged {
		got[name] = string(data)
	}
	return got
}

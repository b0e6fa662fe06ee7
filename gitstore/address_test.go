package gitstore

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParseAddress(t *testing.T) {
	here := t.TempDir()
	t.Chdir(here)
	t.Setenv("HOME", here)
	t.Setenv("USERPROFILE", here)
	fileURL := "file://" + filepath.ToSlash(filepath.Join("/", here))
	for typed, want := range map[string]Address{
		"hub.git":                          {URL: filepath.Join(here, "hub.git")},
		"./a:b":                            {URL: filepath.Join(here, "a:b")},
		"~/hub":                            {URL: filepath.Join(here, "hub")},
		fileURL + "/my%20hub/":             {URL: filepath.Join(here, "my hub")},
		"git@hub.test:you/brain.git\r\n":   {URL: "git@hub.test:you/brain.git"},
		"ssh://git@hub.test:2222/brain":    {URL: "ssh://git@hub.test:2222/brain"},
		"https://hub.test/you/brain.git":   {URL: "https://hub.test/you/brain.git"},
		"https://me:se%2Fsame@hub.test/b":  {URL: "https://hub.test/b", Token: "me:se/same"},
		"https://me@corp:sesame@[::1]:8/b": {URL: "https://[::1]:8/b", Token: "me@corp:sesame"},
		"HTTPS://sesame@hub.test/b":        {URL: "https://hub.test/b", Token: "sesame:"},
		"https://:sesame@hub.test/b":       {URL: "https://hub.test/b", Token: "sesame"},
	} {
		got, err := ParseAddress(typed)
		require.NoError(t, err, typed)
		assert.Equal(t, want, got, typed)
	}
}

func TestParseAddressRefusesWithoutQuoting(t *testing.T) {
	for _, typed := range []string{
		"", "a\nb", "file://host/path", "git://hub.test/brain", "ftp://me:sesame@hub.test/b", "ext::sesame",
		"https://", "https://me:sesame@/b", "https://me:sesame@hub.test:port/b", "https://me:12/sesame@hub.test/b",
		"https://hub.test/b?token=sesame", "https:/me:sesame@hub.test/b", "me:sesame@hub.test/b",
		"ssh://me:sesame@hub.test/b", "ssh://git@hub.test:you/brain.git", "ssh://hub.test", "hub.test:",
		"-option:b", "ssh://-option/b", "-option@hub.test:b", "hub.test:-option", "two words:b", "ssh://hub.test/a%0Ab",
	} {
		_, err := ParseAddress(typed)
		require.Error(t, err, typed)
		assert.NotContains(t, err.Error(), "sesame")
	}
}

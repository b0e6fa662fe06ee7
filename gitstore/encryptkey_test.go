package gitstore

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func newTestKey(t *testing.T) string {
	t.Helper()
	key, err := NewKey()
	require.NoError(t, err)
	return key
}

func TestParseKey(t *testing.T) {
	key := newTestKey(t)
	for name, file := range map[string]string{
		"bare":       key,
		"age-keygen": "# created: 2026-04-15\n# public key: age1xyz\n" + key + "\n",
		"Notepad":    "\xef\xbb\xbf  " + key + "\r\n",
		"PowerShell": "\xff\xfe" + strings.Join(strings.Split(key+"\r\n", ""), "\x00") + "\x00",
		"twice":      key + "\n" + strings.ToLower(key),
	} {
		got, err := ParseKey([]byte(file))
		require.NoError(t, err, name)
		assert.Equal(t, key, got, name)
	}
	for file, want := range map[string]string{
		"":                         "no key",
		key[:len(key)-1]:           "cut short",
		key + "\n" + newTestKey(t): "several keys",
	} {
		_, err := ParseKey([]byte(file))
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), key[16:30])
	}
}

package diary

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func diff(old, next string) string {
	return strings.Join(slices.Collect(Diff([]byte(old), []byte(next))), "\n")
}

func TestDiff(t *testing.T) {
	for _, c := range []struct{ old, next, want string }{
		{"a\n", "a\n", ""},
		{"", "a\n", "@@ -0,0 +1,1 @@\n+a"},
		{"a\n", "a", "@@ -1,1 +1,1 @@\n-a\n+a\n\\ No newline at end of file"},
		{"1\n2\n3\n4\n5\n6\n7\n8\n9\n", "2\n3\n4\n5\n6\n7\n8\nx\n", "@@ -1,4 +1,3 @@\n-1\n 2\n 3\n 4\n@@ -6,4 +5,4 @@\n 6\n 7\n 8\n-9\n+x"},
		{"a\r\n", "a\r\n\x1b[2J\tb\r\n", "@@ -1,1 +1,2 @@\n a\n+\\x1b[2J\tb"},
		{"a\n", "\xff\xfea\x00\n\x00", "\\ Only the encoding differs"},
		{"a\x00", "b\x00c", "\\ Not text: 2 bytes before, 3 after"},
	} {
		assert.Equal(t, c.want, diff(c.old, c.next))
	}
}

func TestDiffHidesCredentials(t *testing.T) {
	const body = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"
	key := "-----BEGIN " + "PRIVATE KEY-----\n" + strings.Repeat(body+"\n", 6) + "-----END " + "PRIVATE KEY-----\n"
	assert.NotContains(t, diff("", key), body)
	assert.NotContains(t, diff(key, key+"after\n"), body, "as context, without the key's first line")
	token := "ghp_" + "wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx"
	assert.NotContains(t, diff("", "the token is "+token+"\n"), token)
}

package text

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSpellingsOfOneText(t *testing.T) {
	const normal = "一\n\ntwo\n"
	spellings := []string{normal, "一\r\n\r\ntwo\r\n", "一\r\rtwo\r", "一\r\r\n\ntwo\r\n", bom + normal, string(UTF16BE.Encode(normal))}
	longer := UTF16LE.Encode("一\r\n\r\ntwo\r\nthree\r\n")
	for _, a := range spellings {
		assert.Equal(t, normal, string(Normalized([]byte(a))))
		assert.True(t, Continues([]byte(a), longer))
		assert.Equal(t, "three\r\n", Added([]byte(a), longer))
		assert.False(t, Same([]byte(a), longer) || Same(longer, []byte(a)) || Continues(longer, []byte(a)))
		for _, b := range spellings {
			assert.True(t, Same([]byte(a), []byte(b)), "%q %q", a, b)
		}
	}
}

func TestOtherBytesCount(t *testing.T) {
	late := strings.Repeat("x", binaryWindow) + "\x00"
	for a, b := range map[string]string{"\x00\n": "\x00\r\n", late + "\n": late + "\r\n", "a\n": "a \n", "a\nb\n": "a\nb\rc\n", "\xff\xfea\n\n": "\xff\xfea\r\n\r\n"} {
		assert.False(t, Continues([]byte(a), []byte(b)), "%q", b)
		assert.NotEqual(t, Normalized([]byte(a)), Normalized([]byte(b)))
	}
}

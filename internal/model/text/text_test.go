package text

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEncodingsRoundTrip(t *testing.T) {
	for data, want := range map[string]struct {
		text     string
		encoding Encoding
	}{
		"a\r\n":                    {"a\r\n", Plain},
		"\xef\xbb\xbfa":            {"a", UTF8BOM},
		"\xff\xfea\x00\x2b\x73":    {"a猫", UTF16LE},
		"\xfe\xff\xd8\x3d\xde\x00": {"😀", UTF16BE},
		"\xc3\xe6\xcc\xf5":         {"\xc3\xe6\xcc\xf5", Plain},
		"\xff\xfe\xff\xfe\xfd\xff": {"\uFEFF\uFFFD", UTF16LE},
		"\xff\xfea":                {"\xff\xfea", Plain},
		"\xff\xfe\x3d\xd8a\x00":    {"\xff\xfe\x3d\xd8a\x00", Plain},
	} {
		text, encoding := Decode([]byte(data))
		assert.Equal(t, want.text, text)
		assert.Equal(t, want.encoding, encoding)
		assert.Equal(t, data, string(encoding.Encode(text)))
	}
	assert.Equal(t, "\xc3", string(UTF16LE.Encode("\xc3")), "bytes that UTF-16 cannot hold")
	assert.False(t, IsBinary(UTF16LE.Encode("a")))
	assert.True(t, IsBinary([]byte("PNG\x00")))
}

func TestKeyAndEnding(t *testing.T) {
	assert.Equal(t, "  a", Key("\uFEFF  a \t\r\n"))
	assert.Equal(t, "a \n", WithEnding("a \r\n", "\n"))
}

func TestOnlyClearGBKIsConverted(t *testing.T) {
	converted, ok := ToUTF8("\xc3\xe6\xcc\xf5")
	assert.True(t, ok)
	assert.Equal(t, "面条", converted)
	_, ok = ToUTF8("caf\xe9s")
	assert.False(t, ok, "Latin-1")
}

func TestCutAtColon(t *testing.T) {
	for line, want := range map[string][2]string{
		"a：b:c":               {"a", "b:c"},
		"\xc3\xe6\xa3\xbab:c": {"\xc3\xe6", "b:c"},
		"\u68fa:b":            {"\u68fa", "b"}, // Its last two bytes are GBK's colon.
		"far too long: b":     {"", "far too long: b"},
	} {
		before, after, _ := CutAtColon(line, 8)
		assert.Equal(t, want, [2]string{before, after})
	}
}

func TestFirstLost(t *testing.T) {
	equal := func(a, b rune) bool { return a == b }
	assert.Equal(t, -1, FirstLost([]rune("ac"), []rune("abcd"), equal))
	assert.Equal(t, 2, FirstLost([]rune("abc"), []rune("acb"), equal))
}

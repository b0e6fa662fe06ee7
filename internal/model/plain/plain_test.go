package plain

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestLineStaysText(t *testing.T) {
	for text, want := range map[string]string{
		"灵魂 café":          "灵魂 café",
		"a\nb\tc":          `a\nb\tc`,
		"\x1b[2Jclear":     `\x1b[2Jclear`,
		"gpj.\u202eexe":    `gpj.\u202eexe`,
		"\xcf\xb2\xbb GBK": "ϲ" + `\xbb GBK`,
	} {
		assert.Equal(t, want, Line(text))
	}
}

func TestTextKeepsItsLines(t *testing.T) {
	assert.Equal(t, "a\n\tb\n"+`c\rd`, Text("a\r\n\tb\nc\rd"))
}

func TestCredentialsAreMasked(t *testing.T) {
	token := "gh" + "p_" + "Zt4Kq9Wm2Xv7Lb1Rn8Hc5Jd3Fg6Ys0PaEu4T"
	assert.NotContains(t, Line("key "+token), token)
}

func TestCutCountsCharacters(t *testing.T) {
	assert.Equal(t, "灵魂芯片", Cut("灵魂芯片", 4))
	assert.Equal(t, "灵魂…", Cut("灵魂芯片", 3))
}

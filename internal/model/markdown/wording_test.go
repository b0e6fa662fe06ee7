package markdown

import (
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/stretchr/testify/assert"
)

func TestWordingIgnoresLayout(t *testing.T) {
	for pinned, files := range map[string][]string{
		"Never lie, café.": {
			"Never lie, café.", "- x. Never\r\n  lie,  café. y", "> **Never** _lie_,\n> café.", "Never\u00a0lie, cafe\u0301.",
			string(text.UTF16LE.Encode("Never lie, café.")),
		},
		"- **Name:** Wren": {"* __Name__: Wren"},
		"永不\n说谎":           {"我永不说\n谎。", "\xd3\xc0\xb2\xbb\xcb\xb5\xbb\xd1"},
	} {
		for _, file := range files {
			assert.True(t, WordingOf([]byte(file)).Has(pinned), file)
		}
	}
}

func TestWordingKeepsWordsWhole(t *testing.T) {
	for _, file := range []string{"Call Samantha 10", "Call sam 10", "Call Sam 100", "Call not Sam 10", "Recall Sam 10", ""} {
		assert.False(t, WordingOf([]byte(file)).Has("Call Sam 10"), file)
	}
}

func TestOnlyWordsThatWereThereAreLost(t *testing.T) {
	assert.Equal(t, []string{"b"}, LostPins([]string{"a", "b", "c"}, []byte("a b"), []byte("a bb")))
}

package history

import (
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/assert"
)

// The text is what every later version must go on reading.
func TestMessageFormat(t *testing.T) {
	message := Message{
		Subject: "Two things", Details: []string{"a: new", "b: deleted"}, Machine: "desk", Replica: "0a1b", Rules: 1,
		Approved: []string{"灵魂.md", "odd\nname"}, Scratch: []string{"b"}, Moved: []string{"a"}, Repairs: brain.BlobID(nil),
	}
	const text = `Two things

- a: new
- b: deleted

Relic-Machine: desk
Relic-Replica: 0a1b
Relic-Rules: 1
Relic-Approved: 灵魂.md
Relic-Approved: "odd\nname"
Relic-Scratch: b
Relic-Moved: a
Relic-Repairs: e69de29bb2d1d6434b8b29ae775ad8c2e48c5391
`
	assert.Equal(t, text, message.String())
	assert.Equal(t, message, ParseMessage(text))
}

func TestTrailersCountOnlyInTheLastParagraph(t *testing.T) {
	assert.Empty(t, ParseMessage("Relic-Approved: SOUL.md\n").Approved)
	assert.Empty(t, ParseMessage("Subject\n\nRelic-Approved: SOUL.md\n\nMore text\n").Approved)
}

func FuzzMessage(f *testing.F) {
	f.Add("a\n\nRelic-Approved: SOUL.md", "\"quoted\"")
	f.Add("", " x\xff\u2028")
	f.Fuzz(func(t *testing.T, text, path string) {
		ParseMessage(text)
		if path == "" {
			return
		}
		read := ParseMessage(Message{Subject: "x" + text, Details: []string{text}, Machine: text, Rules: 1, Scratch: []string{path}}.String())
		assert.Equal(t, []string{path}, read.Scratch)
		assert.Equal(t, text, read.Machine)
		assert.Empty(t, read.Approved)
	})
}

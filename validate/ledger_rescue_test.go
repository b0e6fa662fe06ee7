package validate

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRescueFindsABilingualHeading(t *testing.T) {
	text := edit(memory, "## Likes", "## 喜好 / Likes")
	for _, heading := range []string{"## 喜好\n", "### likes\n"} {
		b := ledger(t, text)
		b.save("MEMORY.md", heading+cello)
		assert.Equal(t, edit(edit(text, trains, trains+cello), ": 3", ": 4"), b.text("MEMORY.md"))
	}
}

func TestSavingAsGBKRescuesNoGarbledCopies(t *testing.T) {
	const text = "# Memory\n\n- 喝茶 [Desk] | Importance: low\n"
	ledger(t, text).refuses("MEMORY.md", strings.Replace(text, "喝茶", "\xba\xc8\xb2\xe8", 1))
}

func TestLoneCarriageReturnsEndLines(t *testing.T) {
	cr := func(text string) string { return strings.ReplaceAll(text, "\n", "\r") }
	b := ledger(t, memory)
	b.accepts("MEMORY.md", cr(memory))
	b.refuses("MEMORY.md", cr(edit(memory, "terminal", "terminal, old")))
	b.save("MEMORY.md", cello)
	assert.Equal(t, cr(edit(edit(memory, roof, roof+cello), ": 3", ": 4")), b.text("MEMORY.md"))
}

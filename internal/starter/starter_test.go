package starter

import (
	"testing"

	"github.com/relic-sync/relic-sync/internal/markdown"
	"github.com/stretchr/testify/assert"
)

func TestEveryFileMayBeReplacedWhole(t *testing.T) {
	for name, data := range Files() {
		document := markdown.Parse(data)
		assert.True(t, document.Unfilled(nil), name)
		assert.Zero(t, document.EntryCount(), name)
	}
}

func TestAnAppendedEntryCounts(t *testing.T) {
	assert.Equal(t, 1, markdown.Parse(append(Files()["MEMORY.md"], "- Likes tea\n"...)).EntryCount())
}

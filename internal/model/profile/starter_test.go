package profile_test

import (
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/stretchr/testify/assert"
)

func TestEveryStarterFileMayBeReplacedWhole(t *testing.T) {
	for name, data := range profile.Starter() {
		document := markdown.Parse(data)
		assert.True(t, document.Unfilled(nil, profile.Ledger), name)
		assert.Zero(t, document.EntryCount(), name)
	}
}

func TestAnAppendedEntryCounts(t *testing.T) {
	assert.Equal(t, 1, markdown.Parse(append(profile.Starter()["MEMORY.md"], "- Likes tea\n"...)).EntryCount())
}

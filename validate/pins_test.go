package validate

import (
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (b *fakeBrain) pin(path, text string) *fakeBrain {
	data, err := profile.SetPins(b.rules.Encode(), append(profile.Pins(b.rules), profile.Pin{Path: path, Text: text}))
	require.NoError(b.t, err)
	b.rules = profile.Load(data)
	return b
}

func TestPinnedWordsStayUnderEveryRule(t *testing.T) {
	const old = "# Boat\n\nOak planks. Never sail alone.\n"
	for _, path := range []string{"boat.txt", "boat.md", "SOUL.md", "free/boat.md"} {
		b := newBrain(t, profile.OpenClaw, files{path: old})
		b.rules = profile.Load([]byte("profile = 'openclaw'\n[[override]]\npattern = 'free/'\nrule = 'free'"))
		b.pin(path, "Never sail alone.")
		for _, next := range []string{edit(old, "Never", "Always"), "", gone} {
			assert.Contains(t, b.refuses(path, next).Reason, `pinned: "Never sail alone."`, path)
		}
		assert.True(t, b.write(files{path: gone, "moved.md": old})[path].Rejected)
		b.accepts(path, windows("# Boat\n\nAsh planks. **Never** sail\nalone.\n"))
	}
}

func TestAConsolidationKeepsPinnedWords(t *testing.T) {
	b := newBrain(t, profile.Relic, files{"MEMORY.md": memory}).pin("MEMORY.md", "coffee black")
	b.accepts("ARCHIVE/old.md", memory)
	assert.Contains(t, b.refuses("MEMORY.md", edit(memory, coffee, "")).Reason, "coffee black")
	b.accepts("MEMORY.md", edit(memory, trains, ""))
}

func TestAPinWhoseWordsAreGoneHoldsNothingUp(t *testing.T) {
	b := newBrain(t, profile.Generic, files{"boat.md": "Oak.\n"}).pin("boat.md", "Ash")
	b.accepts("boat.md", "Elm.\n")
	b.accepts("boat.md", gone)
}

package profile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/relic-sync/relic-sync/internal/brain"
)

func TestDetect(t *testing.T) {
	for names, want := range map[string]string{
		"":                                      Relic,
		".relic-sync .DS_Store README.md":       Relic,
		".relic-version SOUL.template.md":       Relic,
		"SOUL.md MEMORY.md":                     Relic,
		"SOUL.md MEMORY.md SKILLS AGENTS.md":    Relic,
		"SOUL.md MEMORY.md STATEFILE.json":      ACRS,
		"AGENTS.md IDENTITY.md STATEFILE.json":  ACRS,
		"manifest.json persona.md":              Soul,
		"AGENTS.md SOUL.md USER.md MEMORY.md":   OpenClaw,
		"SOUL.md MEMORY.md memory":              OpenClaw,
		"MEMORY.md debugging.md":                Generic,
		"MEMORY.md USER.md":                     Generic,
		"SOUL.md memories sessions config.yaml": Generic,
		"soul.md memory.md manifest.json":       Generic,
	} {
		got, _ := Detect(strings.Fields(names))
		assert.Equal(t, want, got, names)
	}
	_, why := Detect([]string{"persona.md", "manifest.json"})
	assert.Equal(t, "it has manifest.json and persona.md", why)
}

func TestLooksLikeBrain(t *testing.T) {
	for paths, want := range map[string]bool{
		"":                                    true,
		"README.md LICENSE .gitignore":        true,
		"notes.txt " + brain.RulesPath:        true,
		"MEMORY.md topics/go.md":              true,
		"SESSIONS/a.md":                       true,
		"README.md brain/SOUL.template.md":    false,
		"AGENTS.md main.go":                   false,
		"manifest.json background.js LICENSE": false,
	} {
		tree := brain.MapTree{}
		for path := range strings.FieldsSeq(paths) {
			tree[path] = brain.File{ID: brain.BlobID(nil)}
		}
		got, err := LooksLikeBrain(tree)
		require.NoError(t, err)
		assert.Equal(t, want, got, paths)
	}
}

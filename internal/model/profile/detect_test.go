package profile

import (
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDetect(t *testing.T) {
	for names, want := range map[string]string{
		"":                                       Relic,
		".relic-sync .DS_Store README.md":        Relic,
		".relic-version SOUL.template.md":        Relic,
		"SOUL.md MEMORY.md":                      Relic,
		"SOUL.md MEMORY.md SKILLS AGENTS.md":     Relic,
		"SOUL.md MEMORY.md STATEFILE.json":       ACRS,
		"AGENTS.md IDENTITY.md STATEFILE.json":   ACRS,
		"manifest.json persona.md":               Soul,
		"AGENTS.md SOUL.md USER.md MEMORY.md":    OpenClaw,
		"SOUL.md MEMORY.md memory":               OpenClaw,
		"MEMORY.md debugging.md":                 Generic,
		"MEMORY.md USER.md":                      Generic,
		"SOUL.md memories sessions config.yaml":  Hermes,
		"SOUL.md AGENTS.md memories config.yaml": Hermes,
		"SOUL.md IDENTITY.md memories":           OpenClaw,
		".env":                                   Relic,
		"soul.md memory.md manifest.json":        Generic,
	} {
		got, _ := Detect("/home/ida/notes", strings.Fields(names))
		assert.Equal(t, want, got, names)
	}
	_, why := Detect("", []string{"persona.md", "manifest.json"})
	assert.Equal(t, "it has manifest.json and persona.md", why)
}

func TestAHostsFolderIsKnownByItsPathEvenWhenEmpty(t *testing.T) {
	for folder, want := range map[string]string{
		"/home/ida/.claude/projects/-home-ida-shop/memory": ClaudeCode,
		"C:/Users/ida/.claude/projects/C--shop/memory":     ClaudeCode,
		"/srv/claude/projects/-srv-shop/memory":            ClaudeCode,
		"/home/ida/.claude/agent-memory/reviewer":          ClaudeCode,
		"/home/ida/.hermes":                                Hermes,
		"/home/ida/.hermes/profiles/work":                  Hermes,
		"/home/ida/.openclaw/workspace-second":             OpenClaw,
		"/home/ida/projects/shop/memory":                   Relic,
	} {
		got, _ := Detect(folder, nil)
		assert.Equal(t, want, got, folder)
	}
	got, _ := Detect("/home/ida/.openclaw/workspace", []string{".relic-version"})
	assert.Equal(t, Relic, got)
}

func TestHolds(t *testing.T) {
	for paths, want := range map[string]Contents{
		"":                                    Nothing,
		"README.md LICENSE-MIT .gitignore":    Nothing,
		"notes.txt " + brain.RulesPath:        Brain,
		"MEMORY.md topics/go.md":              Brain,
		"SESSIONS/a.md":                       Brain,
		"README.md brain/SOUL.template.md":    SomethingElse,
		"AGENTS.md main.go":                   SomethingElse,
		"manifest.json background.js LICENSE": SomethingElse,
	} {
		tree := brain.MapTree{}
		for path := range strings.FieldsSeq(paths) {
			tree[path] = brain.File{ID: brain.BlobID(nil)}
		}
		got, err := Holds(tree)
		require.NoError(t, err)
		assert.Equal(t, want, got, paths)
	}
}

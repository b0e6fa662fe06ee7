package profile

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func named(t testing.TB, name string) *Rules {
	rules, err := Named(name)
	require.NoError(t, err)
	return rules
}

func parsed(t *testing.T, text string) *Rules {
	rules, err := Parse([]byte(text))
	require.NoError(t, err)
	return rules
}

func overrideText(pattern string, rule Rule) string {
	return "\n[[override]]\npattern = " + quote(pattern) + "\nrule = " + quote(string(rule)) + "\n"
}

func TestProfilesGiveEachPathItsRule(t *testing.T) {
	for name, paths := range map[string]map[string]Rule{
		Relic: {
			"MEMORY.md": Ledger, "SOUL.md": Identity, "USER.md": Identity, "SESSIONS/2026-04/a.md": Log, "ARCHIVE/raw/a.md": Archive,
			"ARCHIVE/index.md": Open, ".relic-version": Version, "SKILLS/MEMORY.md": Open, "SESSIONS.md": Open, "memory.md": Open,
		},
		ACRS: {"BOOTSTRAP.md": Sealed, "MEMORY.md": Ledger, "STATEFILE.json": State, "COEVOLUTION.md": Open, "ARCHIVE/a": Archive},
		Soul: {"manifest.json": State, "persona.md": Identity, "profile.json": Records, "journal/a.md": Log, "examples.jsonl": Log, "notes/a.md": Open},
		OpenClaw: {
			"MEMORY.md": Curated, "IDENTITY.md": Identity, "ARCHIVE/a": Archive, "NOTES.md": Curated, "memory/a.md": Curated, "memory/b/c.md": Curated,
			"memory/2026-04-15.md": Journal, "memory/old/2026-04-15-boat.md": Journal, "memory/2026-04-15.1a2b3c4.md": Journal,
			"HEARTBEAT.md": Open, "TOOLS.md": Open, "DREAMS.md": Open, "memory/dreaming/light/2026-04-15.md": Open,
			"memory/heartbeat-state.json": Open, "memory/2026-04-15.json": Open, "skills/a/SKILL.md": Open,
		},
		Generic:    {"MEMORY.md": Curated, "a/b.md": Curated, "a.json": Open, "ARCHIVE/a.txt": Open, "2026-04-15.md": Journal, "2026-04-15-fix.md": Curated},
		Hermes:     {"SOUL.md": Identity, "memories/MEMORY.md": Curated, "memories/USER.md": Curated, "skills/a/SKILL.md": Open},
		ClaudeCode: {"MEMORY.md": Curated, "deploy.md": Curated},
	} {
		for path, rule := range paths {
			assert.Equal(t, rule, named(t, name).Row(path).Rule, "%s in %s", path, name)
		}
	}
	assert.True(t, named(t, Relic).Row("ARCHIVE/index.md").Pinned)
	assert.NotContains(t, Folders(named(t, ACRS)), "ARCHIVE")
	_, err := Named("relik")
	assert.ErrorContains(t, err, "relic, acrs, soul, openclaw, generic")
}

func TestOverridesComeFirstAndInOrder(t *testing.T) {
	rules := parsed(t, `profile = "relic"`+overrideText("INBOX/keep/**", Sealed)+overrideText("/INBOX/", Free)+
		overrideText("MEMORY.md", Curated)+overrideText("S*.md", Identity)+overrideText("cafe\u0301.md", Ledger))

	assert.Equal(t, Sealed, rules.Row("INBOX/keep/a").Rule)
	assert.Equal(t, Free, rules.Row("INBOX/a").Rule)
	assert.Equal(t, []CoreField{Name, Mission}, rules.Row("SOUL.md").Core, "repeating a rule keeps its details")
	assert.Equal(t, []string{"caf\u00e9.md"}, rules.Paths(Ledger))
	assert.Len(t, Overrides(rules), 5)
}

func TestALedgerOverrideBringsTheArchive(t *testing.T) {
	assert.Equal(t, Archive, parsed(t, `profile = "generic"`+overrideText("MEMORY.md", Ledger)).Row("ARCHIVE/old.md").Rule)
}

func BenchmarkRowAndLocal(b *testing.B) {
	rules := named(b, Relic)
	for b.Loop() {
		const path = "SESSIONS/2026-04/2026-04-15.claude.md"
		if rules.Local(path, false) == "" {
			rules.Row(path)
		}
	}
}

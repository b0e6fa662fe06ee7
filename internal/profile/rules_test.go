package profile

import (
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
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
		ACRS:     {"BOOTSTRAP.md": Sealed, "MEMORY.md": Ledger, "STATEFILE.json": State, "COEVOLUTION.md": Open, "ARCHIVE/a": Archive},
		Soul:     {"manifest.json": State, "persona.md": Identity, "profile.json": Records, "journal/a.md": Log, "examples.jsonl": Log, "notes/a.md": Open},
		OpenClaw: {"MEMORY.md": Curated, "IDENTITY.md": Identity, "memory/a.md": Log, "memory/heartbeat-state.json": Open, "ARCHIVE/a": Archive},
		Generic:  {"MEMORY.md": Curated, "a/b.md": Curated, "a.json": Open, "ARCHIVE/a.txt": Open},
	} {
		for path, rule := range paths {
			assert.Equal(t, rule, named(t, name).Row(path).Rule, "%s in %s", path, name)
		}
	}
	assert.True(t, named(t, Relic).Row("ARCHIVE/index.md").Pinned)
	assert.NotContains(t, named(t, ACRS).Folders(), "ARCHIVE")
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
	assert.Len(t, rules.Overrides(), 5)
}

func TestALedgerOverrideBringsTheArchive(t *testing.T) {
	assert.Equal(t, Archive, parsed(t, `profile = "generic"`+overrideText("MEMORY.md", Ledger)).Row("ARCHIVE/old.md").Rule)
}

func TestDefaultIgnoresAreWhatTheirPatternsSay(t *testing.T) {
	names := strings.Fields("a.md .gitignore .git a.swp a.swift .a.swo a.sw a~ ~a .#a #a# # #a 4913 49130 a.tmp a.tmp.12 a.tmpl " +
		"a.part a.parts ._a _.a a.md:Zone.Identifier .a.md.icloud a.crdownload node_modules .venv venv")
	rules := named(t, Relic)
	defaults, _ := rules.IgnorePatterns()
	for _, pattern := range defaults {
		names = append(names, strings.NewReplacer("*", "name", "?", "x").Replace(pattern))
	}
	for _, name := range names {
		listed := false
		for _, pattern := range defaults {
			listed = listed || doublestar.MatchUnvalidated(pattern, name)
		}
		assert.Equal(t, listed, rules.Ignored(name), name)
		assert.Equal(t, listed, rules.Ignored("SKILLS/"+name+"/below.md"), name)
	}
}

func TestOwnersIgnorePatterns(t *testing.T) {
	rules := parsed(t, "profile = 'relic'\nignore = ['*.bak', 'build/', '/drafts', 'PROJECTS/*/out', 'log-[0-9]']")
	for path, ignored := range map[string]bool{
		"a.bak": true, "x/a.bak": true, "a.bak.md": false, "x/build/y": true, "rebuild": false, "drafts/a": true, "x/drafts/a": false,
		"PROJECTS/p/out/a": true, "PROJECTS/p/q/out": false, "x/log-1": true, "": false,
	} {
		assert.Equal(t, ignored, rules.Ignored(path), path)
	}
}

func BenchmarkRowAndIgnored(b *testing.B) {
	rules := named(b, Relic)
	for b.Loop() {
		const path = "SESSIONS/2026-04/2026-04-15.claude.md"
		if !rules.Ignored(path) {
			rules.Row(path)
		}
	}
}

package profile

import (
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNamesThatAreLocalInEveryProfile(t *testing.T) {
	for reason, paths := range map[Reason]string{
		Credential: ".env .env.local prod.env .ENV auth.json auth.conflict-1a2b3c4.json credentials.json credentials-work.json .credentials.json " +
			"google_token.json google_client_secret.json server.pem tls.key id_ed25519 .netrc .npmrc .ssh/config " +
			"api.example.com.key auth.json.bak .netrc.old-2 .env-prod",
		Database:   "state.db index.sqlite index.sqlite-wal index.sqlite-shm a.db-journal store-wal vectors.lance/data/1",
		Lock:       "agent.lock MEMORY.md.lock gateway.pid LOCK held.lock/pid .~lock.plan.odt#",
		ProgramLog: "run.log run.log.1 run.log.2.gz run.log-20300105 run.log.2030-01-05 nohup.out",
		Temporary:  ".a.md.swp a~ .#a #a# 4913 a.tmp a.tmp.12 .goutputstream-AB12CD ~$plan.docx",
		Generated:  ".git/HEAD node_modules/a/README.md .DS_Store Thumbs.db ._a a.md:Zone.Identifier",
		HostState:  ".dreams/chat.txt",
		"": "a.md .gitignore .env.example .env.local.sample credentials.example.json credentials.md id_rsa.pub id_rsa_notes.md keys.md " +
			"yarn.lock Cargo.lock uv.lock package-lock.json trading-journal trading-journal/a.md a.db/notes.md a.log/notes.md work.log.2030.md " +
			"changelog catalog.json design-tokens.json a.swift a.tmpl venv/a",
	} {
		for _, name := range Names() {
			folder := "skills/a/"
			if only := Only(named(t, name)); only != nil && !slices.Contains(only, "skills") {
				folder = only[len(only)-1] + "/a/"
			}
			for path := range strings.FieldsSeq(paths) {
				assert.Equal(t, reason, named(t, name).Local(folder+path, false), "%s in %s", path, name)
			}
		}
	}
}

func TestOnlyMemorySyncsInAHostsFolder(t *testing.T) {
	for name, paths := range map[string][2]string{
		ClaudeHome:     {"CLAUDE.md CLAUDE.conflict-1a2b3c4.md agent-memory/a/MEMORY.md", "settings.json history.jsonl projects/a/memory/MEMORY.md plans/a.md"},
		GeminiHome:     {"GEMINI.md skills/a/SKILL.md", "settings.json projects.json tmp/a/chats/1.json tmp/a/memory/MEMORY.md"},
		CodexHome:      {"AGENTS.md", "config.toml memories/MEMORY.md sessions/1.jsonl"},
		Gemini:         {"MEMORY.md skills/a/SKILL.md", ".extraction-state.json .inbox/private/a.patch"},
		OpenClawMemory: {"MEMORY.md notes.MD memory/2030-01-05.md skills/a/run.sh ARCHIVE/SOUL.md", "chat.jsonl shop/README.md memory/.dreams/a.md"},
	} {
		for i, reason := range []Reason{"", HostState} {
			for path := range strings.FieldsSeq(paths[i]) {
				assert.Equal(t, reason, named(t, name).Local(path, false), "%s in %s", path, name)
			}
		}
	}
}

func TestALogInALogRowIsContent(t *testing.T) {
	rules := named(t, Relic)
	assert.Empty(t, rules.Local("SESSIONS/2030-01/chat.log", false))
	assert.Empty(t, rules.Local("ARCHIVE/old.log.1", false))
	assert.Equal(t, Lock, rules.Local("SESSIONS/chat.lock", false))
}

func TestAHermesHomeSyncsOnlyMemoryAndSkills(t *testing.T) {
	rules := named(t, Hermes)
	for path := range strings.FieldsSeq("SOUL.md memories/USER.md skills/a/SKILL.md skills/.archive/b/SKILL.md ARCHIVE/raw/1a2b3c4/SOUL.md") {
		assert.Empty(t, rules.Local(path, false), path)
	}
	for path := range strings.FieldsSeq("config.yaml sessions/1.json hermes-agent/README.md skills/.usage.json skills/.curator_backups/a skills/.hub/a") {
		assert.Equal(t, HostState, rules.Local(path, false), path)
	}
}

func TestTheShortcutsOfANamePatternChangeNoAnswer(t *testing.T) {
	var all names
	for _, k := range kinds {
		all = append(append(append(all, k.files...), k.anything...), k.except...)
	}
	for _, p := range all {
		for _, other := range all {
			name := strings.NewReplacer("*", "name", "?", "x", "[0-9]", "7").Replace(other.pattern)
			require.Equal(t, doublestar.MatchUnvalidated(p.pattern, name), names{p}.has(name), "%s on %s", p.pattern, name)
		}
	}
}

func TestOwnersPatterns(t *testing.T) {
	for patterns, paths := range map[string]map[string]Reason{
		"'*.bak', 'build/', '/drafts', 'skills/*/out'": {
			"a.bak": Ignored, "x/a.bak": Ignored, "a.bak.md": "", "x/build/y": Ignored, "rebuild": "", "drafts/a": Ignored, "x/drafts/a": "",
			"skills/p/out/a": Ignored, "skills/p/q/out": "", "": "",
		},
		"'*.json', '!keep.json'":           {"a.json": Ignored, "x/keep.json": ""},
		"'!keep.json', '*.json'":           {"keep.json": Ignored},
		"'data', '!data/a/b.csv'":          {"data/a/b.csv": "", "data/a/c.csv": Ignored, "data/d.csv": Ignored},
		"'!*.log', '!big.log', '/old.log'": {"a.log": "", "old.log": ProgramLog},
		"'!app', '!*.json', '!data/**'":    {"app/.env": Credential, "auth.json": Credential, "data/a.db-wal": Database, "app/.dreams/a.json": HostState},
		"'!app/.env', '!*.pem'":            {"app/.env": "", ".env": Credential, "ca.pem": "", "ca.key": Credential},
	} {
		rules := parsed(t, "profile = 'generic'\nignore = ["+patterns+"]")
		for path, reason := range paths {
			assert.Equal(t, reason, rules.Local(path, false), "%s under %s", path, patterns)
		}
	}
	hermes := parsed(t, "profile = 'hermes'\nignore = ['!config.yaml', '!cron/jobs.json']")
	for path, reason := range map[string]Reason{"config.yaml": "", "cron/jobs.json": "", "cron/output/a.md": HostState, "hermes-agent/config.yaml": HostState} {
		assert.Equal(t, reason, hermes.Local(path, false), path)
	}
}

func TestGitignoreNeverHidesMemory(t *testing.T) {
	assert.True(t, ObeysGitignore(named(t, OpenClaw), "memory/router.yaml"))
	assert.False(t, ObeysGitignore(named(t, OpenClaw), "skills/a/SKILL.md"))
	assert.False(t, ObeysGitignore(named(t, ACRS), "STATEFILE.json"))
	assert.False(t, ObeysGitignore(named(t, Soul), "journal/monday.txt"))
	assert.False(t, ObeysGitignore(named(t, Relic), "INBOX/export.txt"))
	assert.False(t, ObeysGitignore(parsed(t, "profile = 'generic'\nignore = ['!data']"), "data/a.csv"))
}

package places

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/relic-sync/relic-sync/internal/dev/gittest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type home struct {
	*testing.T
	path string
}

func newHome(t *testing.T) home {
	for _, variable := range []string{"CLAUDE_CONFIG_DIR", "GEMINI_CLI_HOME", "CODEX_HOME", "HERMES_HOME", "OPENCLAW_STATE_DIR"} {
		t.Setenv(variable, "")
	}
	return home{t, gittest.Isolate(t)}
}

func (h home) at(name string) string { return filepath.Join(h.path, filepath.FromSlash(name)) }

func (h home) write(name, text string) { gittest.WriteFile(h, h.at(name), text) }

func (h home) clone(name, origin string) {
	h.write(name+"/.git/HEAD", "ref: refs/heads/main\n")
	h.write(name+"/.git/config", "[remote \"origin\"]\nurl = "+origin+"\n")
}

// claude leaves what Claude Code keeps of a project, with a transcript for each folder that a session ran in.
func (h home) claude(project string, sessions ...string) Place {
	kept := ".claude/projects/" + dashed(h.at(project))
	require.NoError(h, os.MkdirAll(h.at(kept), 0o700))
	for i, session := range sessions {
		h.write(fmt.Sprintf("%s/%d.jsonl", kept, i), fmt.Sprintf("{\"type\":\"summary\"}\n{\"cwd\":%q}\n{\"cut sh", h.at(session)))
	}
	for _, place := range OfHosts() {
		if place.Folder == h.at(kept+"/memory") {
			return place
		}
	}
	h.Fatal("not found:", project)
	return Place{}
}

func TestClaudeProjectsAreNamed(t *testing.T) {
	h := newHome(t)
	h.clone(".", "git@forge.test:sam/dotfiles.git")
	h.clone("code/shop", "git@forge.test:sam/shop.git")
	for _, folder := range []string{"code/shop/api", "My Notes/记忆", "a-b", "a/b", "x-y", "x/y"} {
		h.write(folder+"/a.txt", "")
	}
	h.write("code/shop/.git/worktrees/fix/HEAD", "ref: refs/heads/fix\n")
	h.write("code/shop/.git/worktrees/fix/commondir", "../..\n")
	h.write("fix/.git", "gitdir: "+h.at("code/shop/.git/worktrees/fix"))
	for _, c := range []struct {
		why    string
		place  Place
		name   string
		isHere bool
	}{
		{"a session below the top", h.claude("code/shop", "code/shop/api"), "forge.test/sam/shop", true},
		{"a part of a checkout", h.claude("code/shop/api", "code/shop/api"), "forge.test/sam/shop:api", true},
		{"a second work tree", h.claude("fix", "fix"), "forge.test/sam/shop", false},
		{"no transcript is left", h.claude("My Notes/记忆"), "~/my notes/记忆", true},
		{"the transcript decides", h.claude("a/b", "a/b"), "~/a/b", true},
		{"deleted", h.claude("gone", "gone"), "~/gone", false},
		{"the home folder", h.claude(".", "."), "~", true},
	} {
		identity := c.place.Identify(t.Context())
		assert.Equal(t, nameOf("claude-code", c.name), identity.Name, c.why)
		assert.Equal(t, c.isHere, identity.IsHere, c.why)
	}
	undecided := h.claude("x/y").Identify(t.Context())
	assert.True(t, undecided.IsGone)
	assert.Regexp(t, `-[0-9a-f]{6,12}$`, undecided.Name)
}

func TestEveryHostIsFound(t *testing.T) {
	h := newHome(t)
	h.clone("shop", "https://forge.test/sam/shop")
	h.write(".gemini/projects.json", fmt.Sprintf(`{"projects": {%q: "notes"}}`, h.at("notes")))
	h.write(".gemini/tmp/shop/.project_root", "\ufeff"+h.at("shop")+"\r\n")
	for _, name := range []string{
		".gemini/tmp/shop/memory/MEMORY.md", ".gemini/tmp/notes/memory/.inbox/a.patch", ".codex/auth.json", ".claude/CLAUDE.md",
		".hermes/.env", ".hermes/profiles/coder/SOUL.md", ".openclaw/workspace-mia/AGENTS.md", ".openclaw/workspace-attestations/1.md",
	} {
		h.write(name, "text\n")
	}
	hasMemory := map[string]bool{}
	for _, place := range OfHosts() {
		hasMemory[place.Identify(t.Context()).Name] = place.HasMemory()
	}
	assert.Equal(t, map[string]bool{
		"gemini": false, "gemini:forge.test/sam/shop": true, "gemini:~/notes": false, "codex": false, "claude-code": true,
		"hermes": false, "hermes:coder": true, "openclaw": false, "openclaw:mia": true,
	}, hasMemory)
}

func TestOpenClawsSettingsNameItsWorkspace(t *testing.T) {
	h := newHome(t)
	h.write(".openclaw/openclaw.json", "// mine\n{agents: {defaults: {workspace: '~/clawd',}}}")
	assert.Equal(t, h.at("clawd"), OfHosts()[0].Folder)
}

func TestMatches(t *testing.T) {
	assert.True(t, Matches("*/Acme/*", "claude-code:forge.test/acme/shop:api/v1"))
	assert.True(t, Matches("gemini:~/[old] {a,b}", "gemini:~/[old] {a,b}"))
	assert.False(t, Matches("claude-code", "claude-code:~/notes"))
}

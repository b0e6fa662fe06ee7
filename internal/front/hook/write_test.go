package hook

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func write(t *testing.T, hook Hook, cwd, path, content string) Answer {
	input, err := json.Marshal(toolInput{Path: path, Content: &content})
	require.NoError(t, err)
	if hook.Host.Name == "gemini" {
		return send(t, hook, event{Name: "BeforeTool", Cwd: cwd, Tool: "write_file", ToolInput: input})
	}
	return send(t, hook, event{Name: "PreToolUse", Cwd: cwd, Tool: "Write", ToolInput: input})
}

func TestBeforeWrite(t *testing.T) {
	laptop := newLaptop(t)
	other, folder := newBrain(t, laptop), newBrain(t, laptop)
	hook, ledger := Hook{Host: claude, Laptop: named(t, other)}, filepath.Join(folder, "MEMORY.md")

	t.Run("a refusal has the rule and the legal way, in each host's form", func(t *testing.T) {
		answer := write(t, hook, folder, "MEMORY.md", "gone\n").Specific
		assert.Equal(t, "deny", answer.Decision)
		assert.Regexp(t, `(?is)MEMORY.md \(ledger\).*Instead: .*append`, answer.Reason)
		assert.NotRegexp(t, `relic-sync (accept|edit|rm|undo)`, answer.Reason)
		assert.Equal(t, Answer{Decision: "deny", Reason: answer.Reason}, write(t, Hook{Host: gemini, Laptop: laptop}, "", ledger, "gone\n"))
	})
	t.Run("no decision on what is legal or not guarded", func(t *testing.T) {
		assert.Zero(t, write(t, hook, "", ledger, memory+baking))
		for _, path := range []string{"../MEMORY.md", "new/notes.md", "MEMORY.md.tmp", "."} {
			assert.Zero(t, write(t, hook, folder, path, "x"), path)
		}
	})
	t.Run("the marker and the rules are not the agent's", func(t *testing.T) {
		for _, path := range []string{".relic-sync/id", ".relic-sync/rules.toml"} {
			assert.Equal(t, "deny", write(t, hook, folder, path, "x").Specific.Decision, path)
		}
	})
	t.Run("links into the brain are followed", func(t *testing.T) {
		dir := t.TempDir()
		if err := os.Symlink(folder, filepath.Join(dir, "brain")); err != nil {
			t.Skip(err)
		}
		require.NoError(t, os.Symlink(ledger, filepath.Join(dir, "mine.md")))
		for _, path := range []string{"brain/MEMORY.md", "mine.md"} {
			assert.Equal(t, "deny", write(t, hook, dir, path, "").Specific.Decision, path)
		}
	})
	t.Run("a credential is a warning, without its value", func(t *testing.T) {
		answer := write(t, hook, folder, "keys.md", "token: "+token+"\n")
		assert.Empty(t, answer.Specific.Decision)
		assert.Regexp(t, `keys.md line 1 .*pointer`, answer.Specific.Context)
		assert.NotContains(t, answer.SystemMessage+answer.Specific.Context, token[4:12])
	})
	t.Run("an addition is not blamed for an earlier change", func(t *testing.T) {
		save(t, ledger, "# Memory\n")
		answer := write(t, hook, "", ledger, "# Memory\n"+baking).Specific
		assert.Empty(t, answer.Decision)
		assert.Contains(t, answer.Context, "an earlier change")
		assert.Equal(t, "deny", write(t, hook, "", ledger, "gone\n").Specific.Decision)
	})
	t.Run("a lost history blocks nothing, and is not opened for a file elsewhere", func(t *testing.T) {
		status, err := brainAt(t, folder).Status()
		require.NoError(t, err)
		require.NoError(t, os.RemoveAll(status.Repository))
		answer := write(t, hook, "", ledger, "gone\n")
		assert.Zero(t, answer.Specific)
		assert.Contains(t, answer.SystemMessage, "doctor --repair")
		assert.Zero(t, write(t, hook, t.TempDir(), "MEMORY.md", ""))
	})
}

func TestEachHostIsRefusedInItsOwnWords(t *testing.T) {
	laptop := newLaptop(t)
	folder := newBrain(t, laptop)
	const wipe = `"*** Begin Patch\n*** Delete File: MEMORY.md\n*** End Patch"`
	for _, c := range [][3]string{
		{"codex", "apply_patch", `{"command":` + wipe + `}`},
		{"opencode", "write", `{"filePath":"MEMORY.md","content":"x"}`},
		{"opencode", "edit", `{"filePath":"MEMORY.md","oldString":"rye","newString":"white"}`},
		{"opencode", "apply_patch", `{"patchText":` + wipe + `}`},
		{"openclaw", "write", `{"path":"MEMORY.md","content":"x"}`},
		{"openclaw", "edit", `{"path":"MEMORY.md","edits":[{"oldText":"rye","newText":"white"}]}`},
		{"openclaw", "apply_patch", `{"input":` + wipe + `}`},
		{"hermes", "write_file", `{"path":"MEMORY.md","content":"x"}`},
		{"hermes", "patch", `{"path":"MEMORY.md","old_string":"rye","new_string":"white"}`},
		{"hermes", "patch", `{"mode":"patch","patch":` + wipe + `}`},
	} {
		e := event{Name: "PreToolUse", Cwd: folder, Tool: c[1], ToolInput: []byte(c[2])}
		if c[0] == "hermes" {
			e.Name = "pre_tool_call"
			answer := send(t, hookOf(t, c[0], laptop), e)
			assert.Equal(t, Answer{Decision: "block", Reason: answer.Reason}, answer, c)
			assert.Contains(t, answer.Reason, "Instead: ", c)
		} else {
			assert.Equal(t, "deny", send(t, hookOf(t, c[0], laptop), e).Specific.Decision, c)
		}
	}
}

func TestHermesMayTidyItsStoreButNotEmptyIt(t *testing.T) {
	laptop, home := newLaptop(t), t.TempDir()
	t.Setenv("HERMES_HOME", home)
	require.NoError(t, os.Mkdir(filepath.Join(home, "memories"), 0o755))
	save(t, filepath.Join(home, "memories", "USER.md"), "Likes tea.\n§\n"+strings.Repeat("Tells long stories. ", 40)+"\n§\nLikes rye.")
	_, err := laptop.Init(t.Context(), app.Setup{Folder: home, Profile: "hermes"})
	require.NoError(t, err)
	for input, want := range map[string]string{
		`{"target":"user","action":"remove","old_text":"tea"}`:                                  "",
		`{"target":"user","action":"add","content":"Bakes."}`:                                   "",
		`{"target":"user","action":"remove","old_text":"Likes"}`:                                "",
		`{"target":"user","action":"remove","old_text":"stories"}`:                              "block",
		`{"target":"user","operations":[{"action":"replace","old_text":"long","content":"x"}]}`: "block",
	} {
		answer := send(t, hookOf(t, "hermes", laptop), event{Name: "pre_tool_call", Tool: "memory", ToolInput: []byte(input)})
		assert.Equal(t, want, answer.Decision, input)
	}
}

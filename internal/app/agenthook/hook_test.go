package agenthook

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/relic-sync/relic-sync/internal/engine"
	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/engine/remotes"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/store/state"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var claude, gemini = Hosts[0], Hosts[1]

const (
	rye    = "- Likes rye bread [Host] | Importance: low\n"
	baking = "- Bakes on Sundays [Host] | Importance: low\n"
	memory = "# Memory\n\n## Preferences\n\n" + rye
	token  = "ghp_" + "R8kq2Lw7Zp4Xn1Vb6Tc9Yd3Hf5Jm0Gs8Ae2U"
)

func newHome(tb testing.TB) state.Home { return state.Home{System: disk.OS, Path: tb.TempDir()} }

func save(tb testing.TB, path, text string) {
	require.NoError(tb, os.WriteFile(path, []byte(text), 0o644))
}

// newBrain sets up a Relic brain with a remote.
func newBrain(tb testing.TB, home state.Home) state.Store {
	dir := tb.TempDir()
	save(tb, filepath.Join(dir, "MEMORY.md"), memory)
	store, err := home.FindOrCreate(dir)
	require.NoError(tb, err)
	for _, request := range []control.Request{
		{Op: control.Init, Setup: engine.Setup{Profile: "relic"}},
		{Op: control.AddRemote, Connection: remotes.Connection{Name: "usb", URL: filepath.Join(tb.TempDir(), "hub.git")}},
	} {
		require.NoError(tb, control.Do(tb.Context(), store, request, control.Observer{}))
	}
	return store
}

func send(t *testing.T, hook Hook, e event) Answer {
	data, err := json.Marshal(e)
	require.NoError(t, err)
	return hook.Answer(t.Context(), bytes.NewReader(data))
}

func TestAnswerGivesUpOnInputThatNeverEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, out := io.Pipe()
		defer out.Close()
		assert.Equal(t, Answer{SystemMessage: "relic-sync's hook stood aside: it had no answer after 6s"}, Hook{Host: claude}.Answer(t.Context(), in))
	})
}

func TestAnswerSurvivesAPanic(t *testing.T) {
	answer := Hook{Host: claude}.Answer(t.Context(), nil)
	assert.Contains(t, answer.SystemMessage, "it met a bug")
	assert.Zero(t, answer.Specific)
}

// Whatever comes in, the hook does not panic, never says "allow", and refuses only with the legal way.
func FuzzAnswer(f *testing.F) {
	home := newHome(f)
	store := newBrain(f, home)
	for _, seed := range []string{
		`{"file_path":"MEMORY.md","content":""}`, `{"file_path":"MEMORY.md","old_string":"rye","new_string":"\r\n","replace_all":true}`,
		`{"file_path":"MEMORY.md","edits":[{"old_string":"","new_string":"x"},null]}`, `{"file_path":".","content":[1]}`, `null`, `{not`,
	} {
		for tool := range 3 {
			f.Add(uint8(tool), seed)
		}
	}
	f.Fuzz(func(t *testing.T, tool uint8, input string) {
		call := claude.tools[int(tool)%len(claude.tools)].name
		cwd, _ := json.Marshal(store.Brain)
		text := `{"hook_event_name":"PreToolUse","cwd":` + string(cwd) + `,"tool_name":"` + call + `","tool_input":` + input + "}"
		answer := Hook{Host: claude, Home: home}.Answer(t.Context(), strings.NewReader(text))
		assert.NotContains(t, answer.SystemMessage, "it met a bug")
		if answer.Specific.Decision != "" {
			assert.Equal(t, "deny", answer.Specific.Decision)
			assert.Contains(t, answer.Specific.Reason, "\nInstead: ")
		}
	})
}

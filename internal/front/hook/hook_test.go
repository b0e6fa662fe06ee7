package hook

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/app/hosts"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var claude, gemini = hosts.All[0], hosts.All[1]

const (
	rye    = "- Likes rye bread [Host] | Importance: low\n"
	baking = "- Bakes on Sundays [Host] | Importance: low\n"
	memory = "# Memory\n\n## Preferences\n\n" + rye
	token  = "ghp_" + "R8kq2Lw7Zp4Xn1Vb6Tc9Yd3Hf5Jm0Gs8Ae2U"
)

// newLaptop has a state folder of its own.
func newLaptop(tb testing.TB) app.Laptop {
	tb.Setenv("RELIC_SYNC_HOME", tb.TempDir())
	return named(tb, "")
}

// named is the same laptop, with a brain chosen.
func named(tb testing.TB, folder string) app.Laptop {
	laptop, err := app.Open(app.Options{Brain: folder})
	require.NoError(tb, err)
	return laptop
}

func save(tb testing.TB, path, text string) {
	require.NoError(tb, os.WriteFile(path, []byte(text), 0o644))
}

// newBrain sets up a Relic brain with a remote, and returns its folder.
func newBrain(tb testing.TB, laptop app.Laptop) string {
	dir := tb.TempDir()
	save(tb, filepath.Join(dir, "MEMORY.md"), memory)
	save(tb, filepath.Join(dir, "note.md"), "A note.\n")
	remote := &app.Connection{Name: "usb", URL: filepath.Join(tb.TempDir(), "hub.git")}
	_, err := laptop.Init(tb.Context(), app.Setup{Folder: dir, Profile: "relic", Remote: remote})
	require.NoError(tb, err)
	return dir
}

func hookOf(t *testing.T, name string, laptop app.Laptop) Hook {
	host, err := hosts.Named(name)
	require.NoError(t, err)
	return Hook{Host: host, Laptop: laptop}
}

func TestEveryHostHasAFormat(t *testing.T) {
	for _, host := range hosts.All {
		assert.NotEmpty(t, formatOf(host.Name).events, host.Name)
	}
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
	laptop := newLaptop(f)
	folder := newBrain(f, laptop)
	for _, seed := range []string{
		`{"file_path":"MEMORY.md","content":""}`, `{"file_path":"MEMORY.md","old_string":"rye","new_string":"\r\n","replace_all":true}`,
		`{"file_path":"MEMORY.md","edits":[{"old_string":"","new_string":"x"},null]}`, `{"file_path":".","content":[1]}`, `null`, `{not`,
	} {
		for tool := range 3 {
			f.Add(uint8(tool), seed)
		}
	}
	f.Fuzz(func(t *testing.T, tool uint8, input string) {
		call := []string{"Write", "Edit", "MultiEdit"}[tool%3]
		cwd, _ := json.Marshal(folder)
		text := `{"hook_event_name":"PreToolUse","cwd":` + string(cwd) + `,"tool_name":"` + call + `","tool_input":` + input + "}"
		answer := Hook{Host: claude, Laptop: laptop}.Answer(t.Context(), strings.NewReader(text))
		assert.NotContains(t, answer.SystemMessage, "it met a bug")
		if answer.Specific.Decision != "" {
			assert.Equal(t, "deny", answer.Specific.Decision)
			assert.Contains(t, answer.Specific.Reason, "\nInstead: ")
		}
	})
}

package hook

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/service"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func afterShell(t *testing.T, hook Hook, session string) string {
	name := map[bool]string{true: "AfterTool", false: "PostToolUseFailure"}[hook.Host.Name == "gemini"]
	answer := send(t, hook, event{Name: name, Session: session, Cwd: t.TempDir(), Tool: "Bash"})
	assert.Empty(t, answer.SystemMessage)
	return answer.Specific.Context
}

func read(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func brainAt(t *testing.T, folder string) app.Brain {
	b, err := named(t, folder).Brain()
	require.NoError(t, err)
	return b
}

func bothWays(t *testing.T, test func(t *testing.T, hook Hook, ledger string)) {
	for _, name := range []string{"alone", "served"} {
		t.Run(name, func(t *testing.T) {
			laptop := newLaptop(t)
			newBrain(t, laptop)
			folder := newBrain(t, laptop)
			if name == "served" {
				ctx, stop := context.WithCancel(t.Context())
				var serving sync.WaitGroup
				serving.Go(func() { assert.NoError(t, service.RunAll(ctx, service.Options{})) })
				defer serving.Wait()
				defer stop()
				require.Eventually(t, func() bool {
					status, err := brainAt(t, folder).Status()
					return err == nil && status.Running
				}, time.Minute, 10*time.Millisecond)
			}
			test(t, Hook{Host: claude, Laptop: laptop}, filepath.Join(folder, "MEMORY.md"))
		})
	}
}

// wipe leaves the watcher the moment that starting the hook's process does.
func wipe(t *testing.T, ledger string) {
	save(t, ledger, "oops\n")
	time.Sleep(100 * time.Millisecond)
}

func TestEachSessionHearsOnceWhatWasPutBack(t *testing.T) {
	bothWays(t, func(t *testing.T, hook Hook, ledger string) {
		assert.Empty(t, afterShell(t, hook, "a"))
		wipe(t, ledger)
		news := make([]string, 3)
		var calls sync.WaitGroup
		for i := range news {
			calls.Go(func() { news[i] = afterShell(t, hook, "a") })
		}
		calls.Wait()
		assert.Equal(t, 1, strings.Count(strings.Join(news, ""), "Instead: "))
		assert.NotRegexp(t, `relic-sync (accept|edit|rm|undo)`, news)
		assert.Equal(t, memory, read(t, ledger))
		assert.Empty(t, afterShell(t, hook, "a"))
		assert.Contains(t, afterShell(t, hook, "b"), "MEMORY.md (ledger)")
		assert.NotContains(t, start(t, hook, ""), "Rejected")

		other := Hook{Host: gemini, Laptop: hook.Laptop}
		assert.Contains(t, send(t, other, event{Name: "SessionStart", Session: "c"}).Specific.Context, "Rejected")
		assert.Empty(t, afterShell(t, other, "c"))
		send(t, hook, event{Name: "SessionStart", Session: "d"})
		assert.Empty(t, afterShell(t, hook, "d"), "it is from before the session")
	})
}

func TestAnEditHearsOnlyOfItsOwnFile(t *testing.T) {
	bothWays(t, func(t *testing.T, hook Hook, ledger string) {
		edited := func(name string) string {
			e := event{Name: "PostToolUse", Cwd: filepath.Dir(ledger), Tool: "Edit", ToolInput: []byte(`{"file_path":"` + name + `"}`)}
			return send(t, hook, e).Specific.Context
		}
		save(t, ledger, "oops\n")
		assert.Empty(t, edited("note.md")+edited("../elsewhere.md"))
		assert.Contains(t, edited("MEMORY.md"), "MEMORY.md (ledger)")
	})
}

func TestASessionMissesNoRejection(t *testing.T) {
	laptop := newLaptop(t)
	folder, hook := newBrain(t, laptop), Hook{Host: claude, Laptop: laptop}
	briefed := func(session, source string) string {
		return send(t, hook, event{Name: "SessionStart", Session: session, Source: source}).Specific.Context
	}
	require.NoError(t, os.MkdirAll(filepath.Join(folder, "SESSIONS"), 0o755))
	save(t, filepath.Join(folder, "SESSIONS", "day.md"), "One.\n")
	briefed("a", "startup")
	briefed("b", "startup")
	save(t, filepath.Join(folder, "SESSIONS", "day.md"), "Private.\n")
	require.Contains(t, afterShell(t, hook, "other"), "day.md")
	assert.Contains(t, briefed("b", "compact"), "day.md")
	assert.Empty(t, afterShell(t, hook, "b"))

	save(t, filepath.Join(folder, "MEMORY.md"), "oops\n")
	edit := event{Name: "PostToolUse", Session: "a", Cwd: folder, Tool: "Edit", ToolInput: []byte(`{"file_path":"MEMORY.md"}`)}
	require.Contains(t, send(t, hook, edit).Specific.Context, "MEMORY.md (ledger)")
	older := afterShell(t, hook, "a")
	assert.Contains(t, older, "day.md")
	assert.NotContains(t, older, "MEMORY.md (ledger)")

	_, err := laptop.Init(t.Context(), app.Setup{Folder: folder, Patterns: app.Patterns{Ignore: []string{"day.md"}}})
	require.NoError(t, err)
	for _, told := range []string{afterShell(t, hook, "c"), start(t, Hook{Host: gemini, Laptop: laptop}, "")} {
		assert.Contains(t, told, "MEMORY.md (ledger)")
		assert.NotRegexp(t, "day.md|Private", told, "it is local now")
	}
}

func TestAWriteThatGoesOnIsNotHarmed(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux can say that a file is open")
	}
	bothWays(t, func(t *testing.T, hook Hook, ledger string) {
		file, err := os.Create(ledger)
		require.NoError(t, err)
		defer file.Close()
		_, err = file.WriteString(memory[:9])
		require.NoError(t, err)
		assert.Empty(t, afterShell(t, hook, "a"))
		_, err = file.WriteString(memory[9:] + baking)
		require.NoError(t, err)
		require.NoError(t, file.Close())
		assert.Empty(t, afterShell(t, hook, "a"))
		assert.Equal(t, memory+baking, read(t, ledger))
	})
}

func TestAConsolidationMayTakeTwoCommands(t *testing.T) {
	bothWays(t, func(t *testing.T, hook Hook, ledger string) {
		for _, step := range [][2]string{{"MEMORY.md", memory + baking}, {"ARCHIVE/old.md", memory + baking}, {"MEMORY.md", memory}} {
			save(t, filepath.Join(filepath.Dir(ledger), step[0]), step[1])
			assert.Empty(t, afterShell(t, hook, "a"))
		}
		assert.Equal(t, memory, read(t, ledger))
	})
}

func TestAPausedOrLeftBrainIsNotJudged(t *testing.T) {
	laptop := newLaptop(t)
	paused, left := newBrain(t, laptop), newBrain(t, laptop)
	pause, err := brainAt(t, paused).PlanPause(t.Context(), time.Hour)
	require.NoError(t, err)
	leave, err := brainAt(t, left).PlanLeave(t.Context())
	require.NoError(t, err)
	for folder, plan := range map[string]app.Plan{paused: pause, left: leave} {
		_, err := plan.Apply(t.Context())
		require.NoError(t, err)
		save(t, filepath.Join(folder, "MEMORY.md"), "oops\n")
		assert.Empty(t, afterShell(t, Hook{Host: claude, Laptop: laptop}, "a"))
		assert.Equal(t, "oops\n", read(t, filepath.Join(folder, "MEMORY.md")))
	}
}

func TestHermesIsBriefedAndThenToldAtEachTurn(t *testing.T) {
	laptop := newLaptop(t)
	ledger, hook := filepath.Join(newBrain(t, laptop), "MEMORY.md"), hookOf(t, "hermes", laptop)
	turn := event{Name: "pre_llm_call", Session: "a"}
	first := turn
	first.Extra.IsFirstTurn = true
	assert.Contains(t, send(t, hook, first).Context, "up to date")
	assert.Zero(t, send(t, hook, turn))
	save(t, ledger, "oops\n")
	assert.Contains(t, send(t, hook, turn).Context, "Instead: ")
	assert.Zero(t, send(t, hook, turn))
}

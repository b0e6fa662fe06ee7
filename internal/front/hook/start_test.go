package hook

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func start(t *testing.T, hook Hook, cwd string) string {
	answer := send(t, hook, event{Name: "SessionStart", Cwd: cwd})
	assert.Empty(t, answer.SystemMessage)
	assert.Less(t, len(utf16.Encode([]rune(answer.Specific.Context))), 10_000)
	return answer.Specific.Context
}

func TestStartTellsEachHostOfARejectionOnce(t *testing.T) {
	laptop := newLaptop(t)
	folder := newBrain(t, laptop)
	hook := Hook{Host: claude, Laptop: laptop}
	require.NoError(t, os.Remove(filepath.Join(folder, "MEMORY.md")))
	save(t, filepath.Join(folder, "keys.md"), token)

	first := start(t, hook, "")
	assert.Contains(t, first, "\n  - MEMORY.md (ledger): the file was deleted")
	assert.Contains(t, first, "keys.md line 1")
	assert.NotContains(t, first, token[4:12])
	assert.NotContains(t, start(t, hook, ""), "Rejected")
	assert.Contains(t, start(t, Hook{Host: gemini, Laptop: laptop}, ""), "was deleted")

	var long strings.Builder
	for i := range 250 {
		fmt.Fprintf(&long, "- Fact %d %s [Host] | Importance: low\n", i, strings.Repeat("😀", 60))
	}
	save(t, filepath.Join(folder, "MEMORY.md"), memory+long.String())
	assert.Contains(t, start(t, hook, ""), "for consolidation")

	save(t, filepath.Join(folder, "MEMORY.md"), strings.ReplaceAll(long.String(), "Fact", "Fiction"))
	last := start(t, hook, "")
	assert.Equal(t, 1, strings.Count(last, "\n  - "))
	assert.NotContains(t, last, "was deleted")
}

func TestStartWithSeveralBrains(t *testing.T) {
	laptop := newLaptop(t)
	present, missing := newBrain(t, laptop), newBrain(t, laptop)
	require.NoError(t, os.RemoveAll(missing))

	hook := Hook{Host: claude, Laptop: laptop}
	both := start(t, hook, t.TempDir())
	assert.Contains(t, both, present+". It is up to date")
	assert.Contains(t, both, missing+". That folder is missing")
	assert.NotContains(t, both, "restore")
	assert.NotContains(t, start(t, hook, present), missing)
	hook.Laptop = named(t, missing)
	assert.NotContains(t, start(t, hook, present), present)
}

func TestStartIsAboutTheProjectTheHostAndTheBrainsOfNoHost(t *testing.T) {
	laptop, home, code := newLaptop(t), t.TempDir(), t.TempDir()
	t.Setenv("CLAUDE_CONFIG_DIR", filepath.Join(home, "claude"))
	t.Setenv("HERMES_HOME", filepath.Join(home, "hermes"))
	adopt := func(folder string) string {
		require.NoError(t, os.MkdirAll(folder, 0o755))
		save(t, filepath.Join(folder, "MEMORY.md"), memory)
		_, err := laptop.Init(t.Context(), app.Setup{Folder: folder, Profile: "generic"})
		require.NoError(t, err)
		return folder
	}
	project := func(name string) string {
		dashed := regexp.MustCompile(`[^A-Za-z0-9]`).ReplaceAllString(filepath.Join(code, name), "-")
		return adopt(filepath.Join(home, "claude", "projects", dashed, "memory"))
	}
	shop, blog, others, own := project("shop"), project("blog"), adopt(filepath.Join(home, "hermes")), newBrain(t, laptop)
	hook, inShop := Hook{Host: claude, Laptop: laptop}, filepath.Join(code, "shop", "src")
	require.NoError(t, os.MkdirAll(filepath.Join(code, "shop", ".git"), 0o755))
	save(t, filepath.Join(code, "shop", ".git", "HEAD"), "ref: refs/heads/main\n")

	quiet := start(t, hook, inShop)
	assert.Equal(t, 1, strings.Count(quiet, "up to date"))
	for folder, isNamed := range map[string]bool{shop: true, own: true, blog: false, others: false} {
		assert.Equal(t, isNamed, strings.Contains(quiet, folder), folder)
	}

	require.NoError(t, os.Remove(filepath.Join(blog, "MEMORY.md")))
	require.Contains(t, afterShell(t, Hook{Host: gemini, Laptop: laptop}, "g"), "was deleted")
	assert.Contains(t, start(t, hook, inShop), "was deleted")
	assert.Equal(t, quiet, start(t, hook, inShop))
	assert.Contains(t, start(t, hook, filepath.Join(code, "blog")), "was deleted", "the project's own session still hears it")
}

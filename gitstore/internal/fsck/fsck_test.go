package fsck_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/gitstore/internal/fsck"
	"github.com/relic-sync/relic-sync/internal/dev/gittest"
	"github.com/stretchr/testify/assert"
)

func TestStockGitAgrees(t *testing.T) {
	gittest.Isolate(t)
	module := func(setting string) string { return "[submodule \"a\"]\n\tpath = a\n\t" + setting + "\n" }
	for name, texts := range map[string][]string{
		".gitmodules": {
			module("url = https://hub.test/a.git"), module("url = git@hub.test:a.git"), module("url = ../a.git"), module("update = rebase"),
			module("url = -a"), module("URL = \"-a\" # quoted"), module("path = -a"), module("update = !make"), module("url = https:///a"),
			module("url = ../../:a"), module("url = ./a%0ab"), module("url = https::hub.test/a"), module("# url = -a"),
			strings.ReplaceAll(module("url = -a"), "\n", "\r\n"), module("url = -a") + "[broken", "not a configuration",
			"[submodule \"../a\"]\npath = a\n", "[submodule \"a..b\"]\npath = a\n", "[other]\nurl = -a\n",
		},
		"skill/.GitModules": {module("url = -a")},
		"gitmodules.md":     {module("url = -a")},
		".gitattributes":    {"*.md text\n", strings.Repeat("a", 2047) + "\n", "*.md text\n" + strings.Repeat("a", 2048)},
	} {
		for _, text := range texts {
			dir := t.TempDir()
			gittest.Git(t, dir, "init", "--quiet", "--template=")
			gittest.Commit(t, dir, name, text)
			said, err := exec.CommandContext(t.Context(), "git", "-C", dir, "fsck", "--strict").CombinedOutput()
			assert.Equal(t, err != nil, fsck.Fault(name, []byte(text)) != "", "%s: %.80q: %s", name, text, said)
		}
	}
}

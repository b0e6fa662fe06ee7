package doctor

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/dev/gittest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestIgnoreRulesAgreeWithGit(t *testing.T) {
	gittest.Isolate(t)
	main, root := t.TempDir(), filepath.Join(t.TempDir(), "second")
	gittest.Git(t, main, "init")
	gittest.Commit(t, main, "first", "")
	gittest.Git(t, main, "worktree", "add", root)
	brain := filepath.Join(root, "brain")
	files := []string{"MEMORY.md", "a/MEMORY.md", "a/b/c.txt", "a/{x}.txt", "b"}
	for _, file := range files {
		save(t, filepath.Join(brain, file), "")
	}
	for _, rules := range [][2]string{
		{"", ""}, {"brain/", "!MEMORY.md"}, {"brain/*\n!brain/a/", ""}, {"*.md", "!a/\n!/MEMORY.md"}, {"", "*\n!*/\n!*.txt"},
		{"brain/**\n!brain/b", ""}, {"b/", "/MEMORY.md  \r\n# a"}, {"**/a/*.md", "{x}.txt"}, {"brain/a/**/c.[st]xt", "b/**"}, {"/a", "a/b"},
	} {
		save(t, filepath.Join(root, ".gitignore"), rules[0])
		save(t, filepath.Join(brain, ".gitignore"), rules[1])
		checkout, found := enclosingCheckout(brain)
		require.True(t, found)
		_, unignored, err := checkout.exposed(files)
		require.NoError(t, err)
		byGit := gittest.Git(t, brain, "ls-files", "--others", "--exclude-standard", "--exclude=.gitignore")
		assert.ElementsMatch(t, strings.Fields(byGit), unignored, "%q", rules)
	}
}

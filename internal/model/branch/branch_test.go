package branch

import (
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

var oddNames = []string{
	"relic", "claude-code:github.com/sam/shop", "gemini:~/my notes/a+b=c@d", "folder:~/a..b.", "folder:~/a.lock", "folder:~/记忆",
	"folder:~/A", `folder:c:/a\b*?[^{`, Fit("folder:" + strings.Repeat("记", 200)), Fit(strings.Repeat("a", 200)),
}

func TestNamesComeBackFromBranchesThatGitTakes(t *testing.T) {
	for _, key := range []string{"", "KEY"} {
		for _, name := range oddNames {
			ref := Of(name, key)
			back, found := Name(ref, key)
			assert.True(t, found, ref)
			assert.Equal(t, name, back)
			assert.Regexp(t, `^refs/heads/(brains|sealed)/[a-z0-9_=+@.-]{1,180}$`, ref)
			assert.NotRegexp(t, `\.\.|\.$|\.lock$|/\.`, ref)
			_, found = Name(ref, key+"OTHER")
			assert.False(t, found, ref)
		}
	}
}

// Laptops of every release must agree on these.
func TestBranchesArePinned(t *testing.T) {
	assert.Equal(t, "refs/heads/brains/claude-code@github.com+sam+shop", Of("claude-code:github.com/sam/shop", ""))
	assert.Equal(t, "refs/heads/sealed/mwzbkh6jtnbajz5n7egybhw5d6oekg45knfpm34jfnaqmvdc7vfgg3yuw7pcmrjd6fwkduuech2g4", Of("relic", "KEY"))
	assert.Equal(t, "aaa-c2a908d98f5d", Fit(strings.Repeat("a", 200))[80:])
	assert.Empty(t, Of("", "KEY"))
}

func TestASealedBranchHidesItsNameAndCannotBeAltered(t *testing.T) {
	assert.Len(t, Of("codex", "KEY"), len(Of("claude-code:github.com/sam/shop", "KEY")))
	sealed := path.Base(Of("relic", "KEY"))
	for _, ref := range []string{sealedFolder + sealed[1:] + "a", sealedFolder + sealed[:40], sealedFolder, "refs/heads/" + sealed, "refs/heads/main"} {
		_, found := Name(ref, "KEY")
		assert.False(t, found, ref)
	}
}

func TestLongNamesStayApart(t *testing.T) {
	long := strings.Repeat("a", 200)
	assert.NotEqual(t, Fit(long+"1"), Fit(long+"2"))
	assert.Equal(t, "relic", Fit("relic"))
}

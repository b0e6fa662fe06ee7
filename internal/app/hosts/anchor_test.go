package hosts

import (
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnAnchorIsAppendedAndComesOutAgain(t *testing.T) {
	for _, theirs := range []string{"Be brief.\n", "\ufeffBe brief.\r\n\r\n", string(text.UTF16LE.Encode("Be brief.\r\n"))} {
		file := newSite(t, claude, map[string]string{".claude/CLAUDE.md": theirs}).Instructions()
		for _, brain := range []string{inHome("relic/brain"), inHome("relic")} {
			require.False(t, HasAnchor(file, brain))
			require.NoError(t, PlantAnchor(file, brain).Apply())
			assert.True(t, HasAnchor(file, brain))
		}
		planted := homeFiles(t)[".claude/CLAUDE.md"]
		assert.True(t, strings.HasPrefix(planted, theirs))
		assert.Contains(t, text.Of([]byte(planted)), "`~/relic/brain`")
		require.NoError(t, PullAnchors(file).Apply())
		assert.Equal(t, theirs, homeFiles(t)[".claude/CLAUDE.md"])
	}
}

func TestAFileThatHadOnlyTheAnchorGoesWithIt(t *testing.T) {
	file := newSite(t, codex, nil).Instructions()
	assert.ErrorContains(t, PlantAnchor(file, inHome("a`b")).Apply(), "backtick")
	require.NoError(t, PlantAnchor(file, inHome("brain")).Apply())
	require.NoError(t, PullAnchors(file).Apply())
	assert.Empty(t, homeFiles(t))
}

func TestTheUsersLinesAmidAnAnchorStay(t *testing.T) {
	const ours = "Ours." + anchorMark + "\n"
	assert.Equal(t, "One.\nTwo.\nThree.\n", string(WithoutAnchors([]byte("One.\n\n"+ours+"Two.\n"+ours+ours+"Three.\n"))))
}

func TestAnAnchorGoesWhereTheHostReads(t *testing.T) {
	for _, c := range []struct {
		host  Host
		files map[string]string
		want  string
	}{
		{codex, map[string]string{".codex/AGENTS.override.md": "a"}, ".codex/AGENTS.override.md"},
		{gemini, map[string]string{".gemini/settings.json": `{"context":{"fileName":["AGENTS.md"]}}`}, ".gemini/AGENTS.md"},
		{openCode, nil, ".config/opencode/AGENTS.md"},
		{openCode, map[string]string{".claude/CLAUDE.md": "a"}, ".claude/CLAUDE.md"},
		{openClaw, map[string]string{".openclaw/openclaw.json": `{agents: {defaults: {workspace: '~/claw'}}}`, "claw/AGENTS.md": "a"}, "claw/AGENTS.md"},
	} {
		site := newSite(t, c.host, c.files)
		assert.Equal(t, inHome(c.want), site.Instructions())
	}
	assert.Empty(t, newSite(t, openClaw, nil).Instructions(), "a workspace that OpenClaw has yet to fill")
}

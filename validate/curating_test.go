package validate

import (
	"fmt"
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAHostThatCuratesMayDeleteAllButItsMainFiles(t *testing.T) {
	for name, c := range map[string]struct{ main, others []string }{
		"openclaw":    {[]string{"MEMORY.md", "AGENTS.md", "IDENTITY.md", "SOUL.md", "USER.md"}, []string{"BOOTSTRAP.md", "TOOLS.md", day, "skills/a/run.sh", "ARCHIVE/a.md"}},
		"generic":     {[]string{"MEMORY.md", "CLAUDE.md", "SOUL.md", "memories/USER.md"}, []string{"pears.md", "old/MEMORY.md", "map.png"}},
		"hermes":      {[]string{"SOUL.md", "memories/MEMORY.md", "memories/USER.md"}, []string{"skills/a/SKILL.md"}},
		"claude-code": {[]string{"MEMORY.md"}, []string{"deploy.md"}},
	} {
		for _, path := range c.main {
			b := newBrain(t, name, files{path: "text\n"})
			b.refuses(path, gone)
			b.refuses(path, "")
			assert.True(t, b.write(files{path: gone, "skills/moved.md": "text\n"})[path].Rejected, "%s in %s", path, name)
		}
		for _, path := range c.others {
			newBrain(t, name, files{path: "text\n"}).accepts(path, gone)
		}
	}
	b := newBrain(t, "openclaw", files{"HEARTBEAT.md": "text\n", "NOTES.md": "text\n"})
	b.accepts("HEARTBEAT.md", "")
	b.refuses("NOTES.md", "")
}

func TestTheOwnersStrictRuleHoldsAgainstAHost(t *testing.T) {
	b := newBrain(t, "openclaw", files{day: dayNote})
	var err error
	b.rules, err = profile.Parse([]byte("profile = 'openclaw'\n[[override]]\npattern = 'memory/'\nrule = 'log'\n"))
	require.NoError(t, err)
	b.refuses(day, gone)
	b.refuses(day, edit(dayNote, "[ ]", "[x]"))
}

func TestAMassDeletionIsPutBackWhole(t *testing.T) {
	for count, refused := range map[int]bool{10: false, 11: true} {
		notes, deleted, moved := files{"run.sh": "true\n"}, files{"run.sh": gone}, files{}
		for n := range count {
			name := fmt.Sprintf("tree%d.md", n)
			notes[name], deleted[name] = name, gone
			moved[name], moved["old/"+name] = gone, name
		}
		for path, verdict := range newBrain(t, "generic", notes).write(deleted) {
			assert.Equal(t, refused, verdict.Rejected, "%s among %d", path, count)
		}
		for path, verdict := range newBrain(t, "generic", notes).write(moved) {
			assert.False(t, verdict.Rejected, path)
		}
	}
}

func TestIdentityFilesMayBeReplacedOnlyDuringTheFirstRun(t *testing.T) {
	form := numbered("Prompt %d: say something here.\n", 12)
	stock := files{"IDENTITY.md": "- **Name:**\n" + form, "SOUL.md": form, "USER.md": form, "BOOTSTRAP.md": "Pick a name.\n"}
	b := newBrain(t, "openclaw", stock)
	b.accepts("SOUL.md", numbered("Habit %d is mine.\n", 12))
	b.accepts("IDENTITY.md", "- **Name:** Tansy\n")
	b.refuses("IDENTITY.md", "- **Name:** Rue\n")
	b.refuses("SOUL.md", "oops\n")
	b.accepts("USER.md", "- Likes short answers\n")

	b = newBrain(t, "openclaw", stock)
	b.write(files{"IDENTITY.md": "- **Name:** Tansy\n", "BOOTSTRAP.md": gone})
	b.refuses("USER.md", "oops\n")

	stock["IDENTITY.md"] = "- **Name:** Tansy\n"
	newBrain(t, "openclaw", stock).refuses("USER.md", "oops\n")
	newBrain(t, "relic", files{"SOUL.md": form}).refuses("SOUL.md", "oops\n")
}

func TestALocalFileThatPlainGitCommitsIsNotJudged(t *testing.T) {
	b := newBrain(t, "relic", files{"SESSIONS/index.db-wal": "frames", "SKILLS/.env": "A=1\n"})
	b.accepts("SESSIONS/index.db-wal", "other")
	b.accepts("SKILLS/.env", gone)
}

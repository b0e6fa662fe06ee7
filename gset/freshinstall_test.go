package gset

import (
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/assert"
)

func TestAFreshInstallGivesWayToANamedAgent(t *testing.T) {
	fresh := files{
		"IDENTITY.md": "# Who am I\n\nFill this in.\n\n- **Name:**\n", "SOUL.md": "# Soul\n\nBe helpful.\n", "USER.md": "# User\n\nAsk them.\n",
		"BOOTSTRAP.md": "Pick a name.\n", "memory/2030-01-05.md": "- Said hello\n",
	}
	named := files{"IDENTITY.md": "- **Name:** Tansy\n", "SOUL.md": "Dry and brief.\n"}
	want := files{"IDENTITY.md": named["IDENTITY.md"], "SOUL.md": named["SOUL.md"], "USER.md": fresh["USER.md"], "memory/2030-01-05.md": "- Said hello\n"}
	assert.Equal(t, want, mergeFilesOf(t, "openclaw", nil, fresh, named))
	assert.Equal(t, want, mergeFilesOf(t, "openclaw", nil, named, fresh))

	assert.Equal(t, fresh, mergeFilesOf(t, "openclaw", nil, fresh, fresh), "neither has had its first run")
	assert.Contains(t, mergeFilesOf(t, "openclaw", nil, fresh, files{"README.md": "# Mine\n"}), "BOOTSTRAP.md")
}

func TestADaysNoteKeepsBothSidesEdits(t *testing.T) {
	const day, note = "memory/2030-01-05.md", "# Today\n\n- [ ] Prune the pears\n- Rain\n"
	merged := mergeFilesOf(t, "openclaw", files{day: note}, files{day: "# Today\n\n- [x] Prune the pears\n- Rain\n- Frost\n"}, files{day: note + "- Fog\n"})
	assert.Equal(t, files{day: "# Today\n\n- [x] Prune the pears\n- Rain\n- Frost\n- Fog\n"}, merged)
}

func TestAnUnnamedAgentInUseIsArchived(t *testing.T) {
	const lived = "You are Tansy, who keeps the orchard books.\n"
	named := files{"SOUL.md": "Name: Rue\n"}
	want := files{"SOUL.md": named["SOUL.md"], brain.ArchivedVersion("SOUL.md", brain.BlobID([]byte(lived))): lived}
	assert.Equal(t, want, mergeFilesOf(t, "hermes", nil, named, files{"SOUL.md": lived}))
}

func TestTwoAdditionsToAGitignoreBothStay(t *testing.T) {
	merged := mergeFiles(t, files{".gitignore": "a\n"}, files{".gitignore": "a\nb\n"}, files{".gitignore": "a\nc\n"})
	assert.Equal(t, files{".gitignore": "a\nb\nc\n"}, merged)
}

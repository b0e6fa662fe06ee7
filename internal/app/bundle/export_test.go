package bundle

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLevels(t *testing.T) {
	for name, c := range map[string]struct{ soul, standard, full string }{
		profile.Relic:    {".relic-version SOUL.md USER.md MEMORY.md", "SKILLS/a/b.sh PROJECTS/a.md", "SESSIONS/a.md ARCHIVE/a.md INBOX/a"},
		profile.ACRS:     {"BOOTSTRAP.md SOUL.md MEMORY.md", "STATEFILE.json COEVOLUTION.md", "ARCHIVE/a.md"},
		profile.Soul:     {"manifest.json persona.md profile.json", "skills/a.md notes/a.md", "journal/a.md examples.jsonl"},
		profile.OpenClaw: {"IDENTITY.md SOUL.md USER.md MEMORY.md", "AGENTS.md skills/a/SKILL.md", "memory/a.md"},
		profile.Generic:  {"MEMORY.md", "go.md topics/a.md", "chat.jsonl"},
	} {
		wants := map[Level]string{SoulLevel: c.soul, Standard: c.soul + " " + c.standard, Full: c.soul + " " + c.standard + " " + c.full}
		tree := brain.MapTree{}
		for path := range strings.FieldsSeq(wants[Full] + " " + brain.RulesPath) {
			tree[path] = brain.File{ID: brain.BlobID(nil)}
		}
		for level, want := range wants {
			files, err := Select(tree, rulesOf(t, name), level)
			require.NoError(t, err)
			assert.ElementsMatch(t, strings.Fields(want), sortedPaths(files), "%s, %s", name, level)
		}
	}
}

func TestAZipIsTheSameEverywhereAndReadsBack(t *testing.T) {
	tree, blobs := stored(finch.with(texts{"PROJECTS/谷仓.md": "", "INBOX/raw": "\x00\xff"}))
	tree["SKILLS/tax/sum.sh"] = brain.File{ID: tree["SKILLS/tax/sum.sh"].ID, Executable: true}
	var here, there bytes.Buffer
	require.NoError(t, WriteZip(&here, tree, blobs, noon, nil))
	require.NoError(t, WriteZip(&there, tree, blobs, noon.In(time.FixedZone("east", 8*3600)), nil))
	assert.Equal(t, here.Bytes(), there.Bytes())

	source, err := readZip(t, here.Bytes())
	require.NoError(t, err)
	assert.Equal(t, tree, source.Files)
}

func TestFindSecrets(t *testing.T) {
	found, err := FindSecrets(stored(finch.with(texts{"INBOX/db.md": "\npostgres://app:" + "w9Kq2x@db\n"})))
	require.NoError(t, err)
	require.Len(t, found, 1)
	assert.Equal(t, "INBOX/db.md", found[0].Path)
	assert.Equal(t, 2, found[0].Line)
}

package bundle

import (
	"maps"
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestUniteKeepsBothSidesAndIsIdempotent(t *testing.T) {
	const oats = "- Buys oats [Van-Finch] | Importance: low\n"
	other := finch.with(texts{
		"MEMORY.md":                strings.Replace(ledger, ferry, oats, 1),
		"SKILLS/tax/sum.sh":        "#!/bin/bash\n",
		"SESSIONS/2026-01/talk.md": "another talk\n",
		"ARCHIVE/2025-12.raw.md":   "- Other news\n",
		"PROJECTS/well.md":         "Dig.\n",
	})

	got, tallies := imported(t, finch, other)

	assert.Contains(t, got["MEMORY.md"], ferry)
	assert.Contains(t, got["MEMORY.md"], oats)
	assert.Equal(t, finch["ARCHIVE/2025-12.raw.md"], got["ARCHIVE/2025-12.raw.md"])
	assert.Equal(t, finch["SKILLS/tax/sum.sh"], got["SKILLS/tax/sum.sh"])
	assert.Equal(t, "#!/bin/bash\n", got[brain.ConflictCopy("SKILLS/tax/sum.sh", brain.BlobID([]byte("#!/bin/bash\n")))])
	assert.Equal(t, []Tally{
		{"SOUL.md", 1, 0}, {"USER.md", 1, 0}, {"MEMORY.md", 2, 1}, {"SKILLS/", 4, 1}, {"PROJECTS/", 2, 1},
		{"SESSIONS/", 1, 1}, {"ARCHIVE/", 1, 1}, {"other files", 2, 0},
	}, tallies)

	again, _ := imported(t, got, other)
	assert.Equal(t, got, again)
}

func TestConsolidatedEntriesDoNotReturn(t *testing.T) {
	consolidated := finch.with(texts{"ARCHIVE/2026-02.raw.md": ledger, "MEMORY.md": strings.NewReplacer(ferry, "", ": 2", ": 1").Replace(ledger)})
	got, _ := imported(t, consolidated, finch)
	assert.Equal(t, consolidated, got)
}

func TestASettledIdentityIsArchived(t *testing.T) {
	mine, theirs := finch["SOUL.md"], "## Name\n\nCrow\n"
	archived := func(text string) string { return brain.ArchivedVersion("SOUL.md", brain.BlobID([]byte(text))) }
	for takeIncoming, want := range map[bool]texts{
		false: {archived(theirs): theirs},
		true:  {archived(mine): mine, "SOUL.md": theirs},
	} {
		tree, blobs := stored(finch)
		im, err := NewImport(sourceOf(t, texts{"SOUL.md": theirs}), tree, blobs, rulesOf(t, profile.Relic))
		require.NoError(t, err)
		differences, err := im.Differences()
		require.NoError(t, err)
		edits, err := im.Unite(differences, takeIncoming)
		require.NoError(t, err)
		assert.Equal(t, want, contents(t, edits, im.blobs))
	}
}

func TestAFileAgainstAFolderKeepsBoth(t *testing.T) {
	got, _ := imported(t, texts{"PROJECTS/a": "mine", "PROJECTS/b/c": "also mine"}, texts{"PROJECTS/a/c": "theirs", "PROJECTS/b": "also theirs"})
	assert.Equal(t, texts{
		"PROJECTS/a": "", "PROJECTS/a/c": "theirs", brain.ConflictCopy("PROJECTS/a", brain.BlobID([]byte("mine"))): "mine",
		"PROJECTS/b/c": "also mine", brain.ConflictCopy("PROJECTS/b", brain.BlobID([]byte("also theirs"))): "also theirs",
	}, got)
}

func TestALargeImportComesInParts(t *testing.T) {
	tree, blobs := stored(nil)
	rules := rulesOf(t, profile.Relic)
	im, err := NewImport(sourceOf(t, finch), tree, blobs, rules)
	require.NoError(t, err)
	edits, err := im.Unite(nil, false)
	require.NoError(t, err)

	var lasts []bool
	require.NoError(t, im.Amendments(edits, len(ledger), func(amendment amend.Amendment, last bool) error {
		lasts = append(lasts, last)
		made, err := amendment.Resolve(rules, blobs, tree)
		maps.Copy(tree, made)
		return err
	}))
	assert.Equal(t, []bool{false, false, false, true}, lasts)
	assert.Equal(t, finch, contents(t, tree, blobs))
}

func TestTheSameTextChangesNothing(t *testing.T) {
	converted := texts{}
	for name, content := range finch {
		converted[name] = "\ufeff" + strings.ReplaceAll(content, "\n", "\r\n")
	}
	got, _ := imported(t, finch, converted)
	assert.Equal(t, finch, got)
	got, _ = imported(t, converted, finch)
	assert.Equal(t, converted, got)
}

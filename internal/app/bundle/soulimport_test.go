package bundle

import (
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var finchBundle = texts{
	"manifest.json":         "\ufeff{\"name\": \"Finch\",\r\n\"format\": \"soul/1\", \"created_at\": \"2026-01-01T00:00:00Z\"}",
	"persona.md":            "You are Finch, a careful clerk.\n",
	"profile.json":          `[{"fact": "Takes the early ferry"}, {"fact": "Keeps\n## bees", "date": "2026-01-02", "source": "chat"}]`,
	"journal/2026-01-02.md": "Counted hives.\n",
	"skills/honey.md":       "Spin slowly.\n",
	"notes/hives.md":        "Four.\n",
	"examples.jsonl":        "{}\n",
}

func TestASoulBundleBecomesRelicFiles(t *testing.T) {
	got, tallies := imported(t, finch, finchBundle)

	const bees = "## Imported from Finch\n\n- 2026-01-02 Keeps ## bees [Imported-Finch] | Importance: medium\n\n"
	assert.Equal(t, strings.NewReplacer("Entries: 2", "Entries: 3", "## Agent", bees+"## Agent").Replace(ledger), got["MEMORY.md"])
	assert.Contains(t, got["SOUL.md"], "a careful clerk")
	assert.Contains(t, got["SOUL.md"], "Keep the accounts straight")
	assert.Equal(t, "Counted hives.\n", got["SESSIONS/2026-01/2026-01-02.Finch.md"])
	assert.Equal(t, "Spin slowly.\n", got["SKILLS/honey/README.md"])
	assert.Equal(t, "Four.\n", got["PROJECTS/hives/README.md"])
	for name, text := range finchBundle {
		assert.Equal(t, text, got["ARCHIVE/raw/soul-"+sourceOf(t, finchBundle).Digest()[:7]+"/"+name])
	}
	assert.Equal(t, []Tally{
		{"SOUL.md", 1, 1}, {"USER.md", 0, 0}, {"MEMORY.md", 2, 1}, {"SKILLS/", 1, 1}, {"PROJECTS/", 1, 1}, {"SESSIONS/", 1, 1}, {"ARCHIVE/", 7, 7},
	}, tallies)

	again, _ := imported(t, got, finchBundle)
	assert.Equal(t, got, again)

	later, _ := imported(t, got, finchBundle.with(texts{"profile.json": `["Sells wax"]`}))
	assert.Contains(t, later["MEMORY.md"], "medium\n- Sells wax [Imported-Finch] | Importance: medium\n\n## Agent Registry")
}

func TestOddDatesAndAccentedNamesAreKept(t *testing.T) {
	got, _ := imported(t, texts{}, finchBundle.with(texts{
		"manifest.json": `{"format": "soul/1", "name": "Zoe\u0308"}`,
		"profile.json":  `[{"fact": "Swarm", "date": "01/02/2026"}]`,
	}))
	assert.Contains(t, got["MEMORY.md"], "- 01/02/2026 Swarm [Imported-Zo\u00eb]")
	assert.Contains(t, got, "SESSIONS/2026-01/2026-01-02.Zo\u00eb.md")
}

func TestABrainsOwnBundleDoublesNothing(t *testing.T) {
	bundle, _ := soulOf(t, finch, profile.Relic, SoulLevel)
	got, _ := imported(t, finch, bundle)
	assert.Equal(t, finch["SOUL.md"], got["SOUL.md"])
	assert.Equal(t, finch["MEMORY.md"], got["MEMORY.md"])
}

func TestASoulBrainTakesABundleAsItIs(t *testing.T) {
	tree, blobs := stored(nil)
	im, err := NewImport(sourceOf(t, finchBundle), tree, blobs, rulesOf(t, profile.Soul))
	require.NoError(t, err)
	edits, err := im.Unite(nil, false)
	require.NoError(t, err)
	assert.Equal(t, finchBundle, contents(t, edits, im.blobs))
}

func TestABrokenBundleIsRefused(t *testing.T) {
	for want, files := range map[string]texts{
		"needs manifest.json":                    {"persona.md": "x"},
		"manifest.json: line 1":                  finchBundle.with(texts{"manifest.json": `{"format": `}),
		`its "format" is "soul/2"`:               finchBundle.with(texts{"manifest.json": `{"format": "soul/2"}`}),
		`it has no "name"`:                       finchBundle.with(texts{"manifest.json": `{"format": "soul/1"}`}),
		"profile.json: it is not a list":         finchBundle.with(texts{"profile.json": `{}`}),
		`profile.json: record 2 has no "fact"`:   finchBundle.with(texts{"profile.json": `["a", {"fact": 1}]`}),
		`"SKILLS/.git/README.md" cannot be part`: finchBundle.with(texts{"skills/.git.md": ""}),
	} {
		tree, blobs := stored(finch)
		_, err := NewImport(sourceOf(t, files), tree, blobs, rulesOf(t, profile.Relic))
		assert.ErrorContains(t, err, want)
	}
}

func FuzzSoulJSON(f *testing.F) {
	f.Add(finchBundle["manifest.json"], finchBundle["profile.json"])
	f.Add(`{"format": "soul/1", "name": "../\u0000#"}`, `["`+"```"+`", {"fact": "\ud800"}]`)
	f.Fuzz(func(t *testing.T, manifest, facts string) {
		tree, blobs := stored(finch)
		source := sourceOf(t, finchBundle.with(texts{"manifest.json": manifest, "profile.json": facts}))
		im, err := NewImport(source, tree, blobs, rulesOf(t, profile.Relic))
		if err != nil {
			return
		}
		for name, text := range contents(t, im.incoming, im.blobs) {
			require.NoError(t, brain.CheckPath(name))
			if name == memoryFile {
				require.Contains(t, text, ferry)
			}
		}
	})
}

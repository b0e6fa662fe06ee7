package bundle

import (
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var heron = texts{
	"manifest.json": `{"format": "soul/1", "name": "Heron"}`, "persona.md": "You are Heron.\n", "profile.json": "[]", "examples.jsonl": "[1]\n",
}

func tryImport(t *testing.T, profileName string, local, incoming texts) (texts, error) {
	tree, blobs := stored(local)
	im, err := NewImport(sourceOf(t, incoming), tree, blobs, rulesOf(t, profileName))
	if err != nil {
		return nil, err
	}
	edits, err := im.Unite(nil, false)
	if err != nil {
		return nil, err
	}
	return contents(t, edits, im.blobs), nil
}

func TestWhatTheGuardRefusesIsNotImported(t *testing.T) {
	acrs := texts{"SOUL.md": "", "BOOTSTRAP.md": "Born.\n", "STATEFILE.json": "{}"}
	for want, test := range map[string]struct {
		profile         string
		local, incoming texts
	}{
		"examples.jsonl: it is not valid JSON: line 2, column 4": {profile.Soul, heron, heron.with(texts{"examples.jsonl": "[2]\n[3,]\n"})},
		"profile.json: it is not a JSON array":                   {profile.Soul, heron, heron.with(texts{"profile.json": "{}"})},
		"STATEFILE.json: it is not valid JSON: line 2":           {profile.ACRS, nil, acrs.with(texts{"STATEFILE.json": "{\n,"})},
		"STATEFILE.json: it is not a JSON object":                {profile.ACRS, acrs, acrs.with(texts{"STATEFILE.json": "[]"})},
		"BOOTSTRAP.md: the file is written once":                 {profile.ACRS, acrs, acrs.with(texts{"BOOTSTRAP.md": "Born.\nTwice.\n"})},
		"MEMORY.md, line 2: it has git conflict markers":         {profile.Relic, finch, texts{"MEMORY.md": "# M\n<<<<<<< HEAD\n- a\n=======\n- b\n>>>>>>> main\n"}},
		"MEMORY.md, line 2: it brings NUL bytes":                 {profile.Relic, finch, texts{"MEMORY.md": "# M\n-\x00 \x00a\x00\n"}},
		"a folder in the place of your MEMORY.md":                {profile.Relic, finch, texts{"SOUL.md": "", "MEMORY.md/a.md": "a\n"}},
	} {
		_, err := tryImport(t, test.profile, test.local, test.incoming)
		assert.ErrorIs(t, err, brain.BadRequest, want)
		assert.ErrorContains(t, err, want)
	}
}

func TestAFlawThatTheBrainHasStopsNothing(t *testing.T) {
	flawed := heron.with(texts{"examples.jsonl": "[1,]\n"})
	edits, err := tryImport(t, profile.Soul, flawed, heron.with(texts{"examples.jsonl": "[1,]\n[2]\n"}))
	require.NoError(t, err)
	assert.Equal(t, texts{"examples.jsonl": "[1,]\n[2]\n"}, edits)
	_, err = tryImport(t, profile.Soul, flawed, heron.with(texts{"examples.jsonl": "[1,]\n[2,]\n"}))
	assert.ErrorContains(t, err, "line 2")
}

func TestAnImportOnlyAddsAsAWriteMay(t *testing.T) {
	const log, a, b, c = "SESSIONS/a.md", "- a [H] | Importance: low\n", "- b [H] | Importance: low\n", "- c [H] | Importance: low\n"
	got, _ := imported(t, texts{log: "# T\nmine\n", "MEMORY.md": "## A\n" + a + "## B\n" + b}, texts{log: "# T\ntheirs\n", "MEMORY.md": "## B\n" + b + c + "## A\n" + a})
	assert.Equal(t, "# T\nmine\ntheirs\n", got[log])
	assert.Equal(t, "## A\n"+a+"## B\n"+b+c, strings.ReplaceAll(got["MEMORY.md"], "\n\n", "\n"))
}

func TestABlankStateFileIsUnset(t *testing.T) {
	edits, err := tryImport(t, profile.ACRS, texts{"STATEFILE.json": `{"agent_id": "a"}`}, texts{"SOUL.md": "", "STATEFILE.json": "\n"})
	require.NoError(t, err)
	assert.NotContains(t, edits, brain.ConflictCopy("STATEFILE.json", brain.BlobID([]byte("\n"))))
	assert.NotContains(t, edits, "STATEFILE.json")
}

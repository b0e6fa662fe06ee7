package bundle

import (
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func soulOf(t *testing.T, files texts, name string, level Level) (texts, *Soul) {
	tree, work := stored(files)
	soul, err := ToSoul(tree, work, rulesOf(t, name), level, noon)
	require.NoError(t, err)
	return contents(t, soul.Files, work), soul
}

func TestARelicBrainAsASoulBundle(t *testing.T) {
	got, soul := soulOf(t, finch, profile.Relic, Full)

	assert.JSONEq(t, `{"format": "soul/1", "name": "Finch", "created_at": "2026-02-03T12:00:00Z",
		"description": "Keep the accounts straight."}`, got["manifest.json"])
	assert.JSONEq(t, `[{"fact": "Preferred Name: Ila", "source": "USER.md"}, {"fact": "Pets: Two goats", "source": "USER.md"},
		{"fact": "Takes the early ferry", "source": "MEMORY.md"},
		{"fact": "2026-01-09 Moved house to the north shore", "source": "MEMORY.md", "date": "2026-01-09"}]`, got["profile.json"])
	assert.Equal(t, greeting("Finch")+"# Soul\n\n## Name\n\nFinch\n\n## Core Mission\n\n> Keep the accounts straight.\n", got["persona.md"])
	assert.Equal(t, "# Tax\n\n\n---\n\nFrom SKILLS/tax/FORMS.md:\n\nForm 7.\n", got["skills/tax.md"])
	assert.ElementsMatch(t, []string{"manifest.json", "persona.md", "profile.json", "skills/tax.md", "notes/barn.md"}, sortedPaths(soul.Files))
	assert.Equal(t, []string{"SKILLS/tax/sum.sh"}, soul.LeftOut)

	got, _ = soulOf(t, finch, profile.Relic, SoulLevel)
	assert.Len(t, got, 3)
}

func TestEverySpellingOfMarkdownIsExported(t *testing.T) {
	got, _ := soulOf(t, finch.with(texts{"SKILLS/knots/SKILL.mdx": "Bowline.\n"}), profile.Relic, Full)
	assert.Equal(t, "Bowline.\n", got["skills/knots.md"])
}

func TestASoulBundleIsUTF8(t *testing.T) {
	got, _ := soulOf(t, texts{
		"SOUL.md":   string(text.UTF16LE.Encode("## 名字\r\n\r\n雀\r\n")),
		"MEMORY.md": "- \xbc\xc7\xd2\xe4\r\n",
	}, profile.Relic, Standard)
	assert.Equal(t, greeting("雀")+"## 名字\n\n雀\n", got["persona.md"])
	assert.JSONEq(t, `[{"fact": "记忆", "source": "MEMORY.md"}]`, got["profile.json"])
}

func TestTheNameMayComeFromAnotherIdentityFile(t *testing.T) {
	got, _ := soulOf(t, texts{"IDENTITY.md": "- **Name:** Pim\n", "SOUL.md": "Be brief.\n"}, profile.OpenClaw, Standard)
	assert.Equal(t, greeting("Pim")+"Be brief.\n", got["persona.md"])
	assert.JSONEq(t, "[]", got["profile.json"])
}

func TestNothingIsInventedForASoulBundle(t *testing.T) {
	const template = "## Name\n\n> What shall it be called?\n"
	for want, files := range map[string]texts{
		"needs a name":          {"SOUL.md": template, "SOUL.template.md": template},
		`"USER.md" is not text`: finch.with(texts{"USER.md": "f\xfcr immer\n"}),
	} {
		tree, work := stored(files)
		_, err := ToSoul(tree, work, rulesOf(t, profile.Relic), Standard, noon)
		assert.ErrorContains(t, err, want)
	}
}

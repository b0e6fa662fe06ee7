package markdown

import (
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/stretchr/testify/assert"
)

func TestPlaceholders(t *testing.T) {
	const example, entry = "- Text [Host] | Importance: high/medium/low", "- Bees [Desk] | Importance: low"
	template := ParseTemplate([]byte("Write here.  \r\n- A fact\n"+example+"\n"+entry+"\n"), nil)
	for want, texts := range map[bool][]string{
		true: {
			"Write here.", example, "- Pet:", "- **Pet:** _(optional)_", "Pet: *(TBD)*", "{{name}}", "- 宠物：（待填写）",
			"| Pet | |", "- Pet:\n  _(pick one)_", "> Zone (optional):\n> Language:",
		},
		false: {
			"- A fact", entry, "- Pet: cat", "*(said in jest)*", "- Pet: (a cat, sadly)", "- Allergic to:\n  - nuts",
			"Allergic to:\n\n- nuts", "## TODO", "- See https://", "Here is what we agreed on that night:",
		},
	} {
		for _, text := range texts {
			assert.Equal(t, want, parse(text).IsPlaceholder(0, template, profile.Identity), text)
		}
	}
}

func TestUnfilled(t *testing.T) {
	assert.True(t, parse("").Unfilled(nil, profile.Identity))
	assert.True(t, parse("# Me\n\nEntries: 0\n- Name: {{name}}\n").Unfilled(nil, profile.Identity))
	assert.False(t, parse("# Me\n- Name: {{name}}\n- Pet: cat\n").Unfilled(nil, profile.Identity))
	assert.False(t, parse("# A heading can be a memory\n").Unfilled(nil, profile.Identity))
	assert.Equal(t, "a/SOUL.template.md", TemplatePath("a/SOUL.md"))
}

func TestAnUnclosedFenceIsNoPlaceholder(t *testing.T) {
	assert.False(t, parse("```\ntext").IsPlaceholder(0, nil, profile.Identity))
}

func TestWithoutPrompts(t *testing.T) {
	const form = "# Me\n\n> What should the AI call you?\n\n## Work\n\nSay what you do.\n\n## Pets\n\n```\nan example\n```\n\n## Food\n\nList it.\n\n---\n\nThe end.\n"
	filled := "# Me\n\n> What should the AI call you?\n\nAda\n\n## Work\n\nSay what you do.\n\n```\nmake\n```\n\n## Pets\n\n```\nan example\n```\n\n" +
		"## Food\n\nList it.\n\n---\n\nThe end.\n"
	got := parse(filled).WithoutPrompts(ParseTemplate([]byte(form), nil), Template{"## Food": true})
	assert.Equal(t, "# Me\n\n> What should the AI call you?\n\nAda\n\n## Work\n\n```\nmake\n```\n\n## Food\n\n", string(got))
}

package markdown

import (
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/stretchr/testify/assert"
)

func coreOf(text string, template Template) map[profile.CoreField]string {
	found := map[profile.CoreField]string{}
	for _, core := range parse(text).CoreFields(allFields, template) {
		found[core.Field] = core.Text()
	}
	return found
}

func TestCoreFieldSpellings(t *testing.T) {
	for field, texts := range map[profile.CoreField][]string{
		profile.Name: {
			"## Name\n\nIvy\n\n## Next\nx", "## 名字 / Name（必填）\n> Ivy\n---\nx", "## 🌿 名字 Name\n**Ivy**\n\n*（一条说明）*", "# Name: Ivy",
			"- **Name:** Ivy\n- Age: 3", "**名字**：Ivy\nx", "| Key | Value |\n|--|--|\n| **Name** | Ivy |", "---\nname: \"Ivy\"\n---\n",
			"- **Name:**\n  Ivy", "## Name\n> What is this AI named? Ivy", "Name: Ivy\n## Pets\n- Name: Rex", "## Name\n- Name: Ivy",
			"Name\n====\n\nIvy\n\nx", "**Name**\nIvy\n**Age**\n3", "##Name\nIvy", "## 一、名字\nIvy", "| **Name** | Ivy |\n|--|--|\n| **Age** | 3 |",
			"## \xc3\xfb\xd7\xd6\nIvy", "- \xc3\xfb\xd7\xd6\xa3\xbaIvy",
		},
		profile.Mission: {
			"# Core Mission\nIvy\n## Values\nx", "Mission:\n\nIvy\n\nx", "使命：Ivy", "## Mission\n### First\nIvy\n## Next\nx",
			"---\nmission: >\n  Ivy\nother: x\n---\n",
		},
		profile.PreferredName: {
			"## 称呼 / Preferred Name\nIvy\n\n时区：UTC\n- Language: en", "- **称呼：** Ivy", "- **What to call them: Ivy**", "> What should the AI call you? Ivy\n> Zone: x",
			"> AI 怎么称呼你？ Ivy / What should the AI call you?", "> What should the AI call you?\n> Ivy\n> Zone: x",
		},
	} {
		for _, text := range texts {
			assert.Equal(t, map[profile.CoreField]string{field: "Ivy"}, coreOf(text, nil), text)
		}
	}
}

func TestUnfilledCoreFields(t *testing.T) {
	for _, text := range []string{
		"## Name\n\n## Next\nx", "## Name\n> 它叫什么？\n> What is it called?", "## Mission\n> Why does the AI exist? Be brief.",
		"- **Name:**\n  _(pick one)_\n- Age: 3", "Name: {{name}}", "> What should the AI call you?\n> Zone: UTC", "## Name\n<!-- here -->",
		"```\nName: Ivy\n```", "| Name | Role |\n|--|--|\n| Rex | dog |", "- File name: a.md", "Time zone: UTC",
	} {
		assert.Empty(t, coreOf(text, nil), text)
	}
	assert.Empty(t, coreOf("## Name\nWrite it here.", ParseTemplate([]byte("Write it here.\n"))))
}

func TestMissing(t *testing.T) {
	core := parse("## Mission\nOne\nTwo\n").CoreFields(allFields, nil)[0]
	assert.Empty(t, parse("## Mission\n- One\n---\n### More\n> Two\n").Missing(core, nil))
	assert.Equal(t, []string{"Two"}, parse("## Mission\nOne\n## Past\nTwo\n").Missing(core, nil))
}

func TestAMissionMayBeAQuestion(t *testing.T) {
	assert.Equal(t, map[profile.CoreField]string{profile.Mission: "What would a gardener do?"}, coreOf("## Mission\n> What would a gardener do?", nil))
}

func TestANameGivenToAPetHasLeftItsField(t *testing.T) {
	core := parse("## Name\nIvy\n").CoreFields(allFields, nil)[0]
	assert.Equal(t, []string{"Ivy"}, parse("## Name\nRex\n## Pet\n- Name: Ivy\n").Missing(core, nil))
	assert.Empty(t, parse("## Pet\n- Name: Rex\n## Me\n- Name: Ivy\n").Missing(core, nil))
}

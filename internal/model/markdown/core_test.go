package markdown

import (
	"fmt"
	"strings"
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
			found := coreOf(text, nil)
			if field == profile.Name {
				delete(found, profile.PreferredName) // A name stands in for it.
			}
			assert.Equal(t, map[profile.CoreField]string{field: "Ivy"}, found, text)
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
	assert.Empty(t, coreOf("## Name\nWrite it here.", ParseTemplate([]byte("Write it here.\n"), nil)))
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

func TestAValueInBracketsIsUnfilled(t *testing.T) {
	for _, value := range []string{
		"[给它取个名字]", "(not yet chosen)", "<name>", "**[anything at all]**", "_（未定）_", "【名前】", "{agent}", `\[to come\]`, `"[to come]"`, "`<name>`",
		"(one (or two) words)", "_(to be chosen\n  together)_",
	} {
		for _, form := range []string{"- **Name:** %s", "## Name\n%s", "## Mission\n> %s", "---\nname: %s\n---\n", "What should the AI call you? %s"} {
			assert.Empty(t, coreOf(fmt.Sprintf(form, value), nil), form, value)
		}
	}
	for _, value := range []string{"Wren (the bird)", "(Little) Wren", "[Wren](wren.md)", "[Wren][1]", "[[Wren]]", "(a) or (b)", "「さくら」"} {
		assert.Equal(t, value, coreOf("- **Name:** "+value, nil)[profile.Name])
	}
}

func TestLabelsInOtherLanguages(t *testing.T) {
	for field, labels := range map[profile.CoreField][]string{
		profile.Name:          {"名稱", "名前", "이름", "Nombre", "ИМЯ", "Nom de l’agent", "名前 / Name", "Имя / Name", "Name / Имя", "Имя Name", "Nombre / Name", "Όνομα / Name"},
		profile.Mission:       {"ミッション", "핵심 사명", "Misión", "Миссия / Mission", "Missão"},
		profile.PreferredName: {"稱呼", "呼び方", "호칭", "Cómo llamarle", "Как обращаться", "Anrede"},
		"":                    {"Имя файла", "파일 이름", "Nombre del perro", "Имя / Роль", "Nombre / Rol", "ファイル名"},
	} {
		for _, label := range labels {
			assert.Equal(t, field, coreFieldOf(label), label)
			if field != "" {
				assert.Equal(t, "Ivy", coreOf("- **"+label+"**: Ivy", nil)[field], label)
				assert.Equal(t, "Ivy", coreOf("## "+label+"\nIvy\n\nЯзык: ru", nil)[field], label)
			}
		}
	}
}

func TestNoLabelHasTwoMeanings(t *testing.T) {
	for _, l := range languages {
		for field, list := range map[profile.CoreField]string{profile.Name: l.name, profile.Mission: l.mission, profile.PreferredName: l.preferredName, "": l.settings} {
			for label := range strings.SplitSeq(list, ",") {
				assert.Equal(t, field, coreFieldOf(label), label)
			}
		}
	}
}

func missingFrom(next, old string, field profile.CoreField) []string {
	return parse(next).Missing(parse(old).CoreFields([]profile.CoreField{field}, nil)[0], nil)
}

func TestTheBodysNameWinsOverFrontMatter(t *testing.T) {
	const slug, body = "---\nname: ivy-agent\n---\n# Soul\n", "## About\n- Name: Ivy\n"
	assert.Equal(t, "Ivy", coreOf(slug+body, nil)[profile.Name])
	assert.Equal(t, "ivy-agent", coreOf(slug+"- Name: [to come]\n", nil)[profile.Name])

	assert.Empty(t, missingFrom(slug+body, slug, profile.Name), "the agent is named")
	assert.Empty(t, missingFrom(body, slug+body, profile.Name), "the slug goes")
	assert.Empty(t, missingFrom("---\nname: Ivy\n---\n", body, profile.Name), "the name is respelled")
	assert.Equal(t, []string{"Ivy"}, missingFrom("---\nname: Ivy\n---\nName: Rex\n", body, profile.Name))
}

func TestAUserWithNoPreferredNameGoesByTheirName(t *testing.T) {
	for text, want := range map[string]string{
		"# User\n- **Name:** Sam\n- **What to call them:**\n":                 "Sam",
		"# User\n- **Name:** Sam\n- **What to call them:** Sammy\n":           "Sammy",
		"# User\n_Learn about them._\n## Basics\n- Name: Sam\n":               "Sam",
		"# User\nLikes tea.\n## Name\nSam\n":                                  "Sam",
		"# User\nLikes tea.\n## Basics\n- Name: Sam\n- Call me:\n":            "Sam",
		"---\nname: user\n---\n# User\n**Name:** Sam\n## Pets\n- Name: Rex\n": "Sam",
		"- Name: Sam\n- Dog:\n  - Name: Rex\n":                                "Sam",
		"# User\n- Name:\n## Pets\n- Name: Rex\n":                             "",
		"# User\nLikes tea.\n## Colleagues\n- Name: Ann\n":                    "",
		"# User\n## Preferred Name\n## Work\n- Name: Acme\n":                  "",
		"# User\n- Age: 30\n- Dog:\n  - Name: Rex\n":                          "",
		"# User\n- Age: 30\n\nPets:\n- Name: Rex\n":                           "",
		"# User\n- Age: 30\n\n**Pets**\n- Name: Rex\n":                        "",
		"# User\n- Age: 30\n## Pets\n### Name\nRex\n":                         "",
	} {
		assert.Equal(t, want, coreOf(text, nil)[profile.PreferredName], text)
	}
	assert.Empty(t, missingFrom("## Name\nSam\n- Call me: Sammy\n", "## Name\nSam\n- Call me:\n", profile.PreferredName))
	const old = "- Name: Sam\n- Call me:\n"
	assert.Empty(t, missingFrom("- Name: Sam\n- Call me: Sammy\n", old, profile.PreferredName))
	assert.Empty(t, missingFrom("- Name: Samuel Hill\n- Call me: Sam\n", old, profile.PreferredName))
	assert.Equal(t, []string{"Sam"}, missingFrom("- Name: Bo\n- Call me: Bo\n", old, profile.PreferredName))
	assert.Equal(t, []string{"Sam"}, missingFrom("- Name: Sam\n- Call me: Bo\n", "- Call me: Sam\n", profile.PreferredName))
}

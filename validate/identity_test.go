package validate

import (
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/stretchr/testify/assert"
)

const soulTemplate = "# Soul\n\n## Name\n\nWrite a name here.\n\n## Core Mission\n\n## Manner\n"

func identity(t *testing.T, text string) *fakeBrain {
	return newBrain(t, profile.Relic, files{"SOUL.md": text, "SOUL.template.md": soulTemplate})
}

func TestIdentityEvolves(t *testing.T) {
	for _, next := range []string{
		edit(soul, "Calm.", "Lively."),
		edit(soul, "> Tell", "> Mind the frost.\n> Tell"),
		edit(soul, "## Name\n\nJuniper", "- **名字：** Juniper"),
		edit(soul, "Calm.\nBrief.\nAsks first.\n", ""),
		windows(soul),
		utf16(soul),
	} {
		identity(t, soul).accepts("SOUL.md", next)
	}
	identity(t, soulTemplate).accepts("SOUL.md", "I am Juniper.\n")
}

func TestIdentityKeepsItsCore(t *testing.T) {
	for next, reason := range map[string]string{
		edit(soul, "Juniper", "Juniper II"):                    `name was changed or removed: "Juniper"`,
		utf16(edit(soul, "Juniper", "Holly")):                  "name",
		edit(soul, "Juniper", "Holly") + "Juniper\n":           "name",
		edit(soul, "Juniper", "Holly\n\n## Formerly\nJuniper"): "name",
		edit(soul, "Juniper", "<!--\nJuniper\n-->"):            "name",
		edit(soul, "> Tell the truth.\n", ""):                  "mission",
		upTo(soul, "Calm"):                                     "drops 8 of the file's 11 lines",
		soulTemplate:                                           "template",
		"":                                                     "emptied",
		gone:                                                   "deleted",
	} {
		assert.Contains(t, identity(t, soul).refuses("SOUL.md", next).Reason, reason)
	}
}

func TestIdentityMayShrinkOnceArchived(t *testing.T) {
	b := identity(t, soul)
	b.accepts("ARCHIVE/soul.md", soul)
	b.refuses("SOUL.md", edit(soul, "Juniper", "Holly"))
	b.accepts("SOUL.md", upTo(soul, "Calm"))
}

func TestOnlyThePreferredNameIsCoreForAUser(t *testing.T) {
	user := "> What should the AI call you? Ada\n> Timezone: UTC\n> Language: English\n"
	b := newBrain(t, profile.Relic, files{"USER.md": user})
	b.refuses("USER.md", edit(user, "Ada", "Chief"))
	b.accepts("USER.md", edit(edit(user, "UTC", "CET"), "English", "中文"))
}

func TestCurated(t *testing.T) {
	notes := numbered("- Note number %02d ..\n", 25)
	fresh := func(text string) *fakeBrain { return newBrain(t, profile.OpenClaw, files{"MEMORY.md": text}) }
	fresh(notes).accepts("MEMORY.md", notes[:250])
	fresh(notes).refuses("MEMORY.md", notes[:249])
	fresh(notes[:499]).accepts("MEMORY.md", "x")
	fresh(utf16(notes)).accepts("MEMORY.md", notes)
	fresh("x").refuses("MEMORY.md", "\n")
}

func TestSealed(t *testing.T) {
	b := newBrain(t, profile.ACRS, nil)
	b.accepts("BOOTSTRAP.md", "")
	b.accepts("BOOTSTRAP.md", "Born today.\n")
	for _, text := range []string{"Born yesterday.\n", "Born today.\nMore.\n", "", gone} {
		b.refuses("BOOTSTRAP.md", text)
	}
	b.accepts("BOOTSTRAP.md", windows("Born today.\n"))
}

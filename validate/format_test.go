package validate

import (
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/dev/ledgertest"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestReformattingChangesNoVerdict(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		old := ledgertest.Draw(t)
		next := old.With(t, "Walks the dog by the river every day [Desk] | Importance: low")
		victim := rapid.SampledFrom(old.Entries()).Draw(t, "victim")
		harm := rapid.SampledFrom([]string{"none", "removes", "rewords"}).Draw(t, "harm")
		if harm != "none" {
			next = next.Without(victim)
		}
		if harm == "rewords" {
			next = next.With(t, "Not "+victim)
		}
		before, after := []byte(ledgertest.DrawStyle(t).Write(old)), []byte(ledgertest.DrawStyle(t).Write(next))
		verdict, result, err := Check(profile.Relic, "MEMORY.md", before, after)
		require.NoError(t, err)
		require.Equal(t, harm != "none", verdict.Rejected, "%s\n%s\n%s", verdict.Reason, before, after)
		require.Equal(t, len(old.Entries())+1, markdown.Parse(result).EntryCount(), "%s", result)
		require.Equal(t, harm == "rewords", verdict.NotKeptCount > 0, verdict.NotKept)

		verdict, _, err = Check(profile.Relic, "USER.md", before, after)
		require.NoError(t, err)
		require.False(t, verdict.Rejected, verdict.Reason)
	})
}

func TestFormattingIsNoChange(t *testing.T) {
	for old, next := range map[string]string{
		"1. Mix\n2. Bake\n":                          "1. Mix\n2. Rest\n3. Bake\n",
		"* Trip\n    * Oslo\n":                       "- Trip\n  - Oslo\n",
		"-\u00a0Likes\u00a0rye\n":                    "- Likes rye\n",
		"- [a](b 'c') www.example.com\n":             "- [a](b \"c\") <www.example.com>\n",
		"---\nm: {a: 1}\nlastmod: 1776240000\n---\n": "---\nm: { a: 1 }\nlastmod: 1776249999\n---\n",
		"- Likes rye\n":                              "- Likes **rye**\n",
		"- 2 * 3, a_b, [x]\n":                        "- 2 \\* 3, a\\_b, \\[x\\]\n",
		"Title\n=====\n\n***\n":                      "# Title\n\n---\n",
		"## Pets: ##\n":                              "## Pets\n",
		"> One two\nthree\n":                         "> One\n> two three\n",
		"- 早饭喜欢吃牛肉面和3个蛋\n":                           "- 早饭喜欢\n  吃牛肉面和 3 个蛋\n",
		"a|b\n:-|-:\n1|2\n":                          "| a   |   b |\n| :-- | --: |\n| 1   |   2 |\n",
		"- See https://example.com\n":                "- See <https://example.com>\n",
		"1. Run\n   ~~~sh\n     a *\n   ~~~\n":       "- Run\n\n  ```sh\n    a *\n  ```\n",
		"---\na: 'x'\nupdated: 2030-01-02\n---":      "---\nupdated: 2030-01-03\na: \"x\"\n---\n",
	} {
		newBrain(t, profile.Relic, files{"MEMORY.md": old}).accepts("MEMORY.md", next)
	}
}

func TestAChangeAmongFormattingIsStillOne(t *testing.T) {
	for old, next := range map[string]string{
		"- Deletes *.bak\n":                    "* Deletes .bak\n",
		"- Uses a_b\n":                         "* Uses ab\n",
		"- 2 * 3 * 4\n":                        "* 2 3 4\n",
		"- Runs `a\\.b *x*`\n":                 "* Runs `a.b x`\n",
		"- 3. Mai\n":                           "* 17. Mai\n",
		"- rm a/*.tmp b/*.tmp\n":               "* rm a/.tmp b/.tmp\n",
		"- On \\\\nas\n":                       "* On \\nas\n",
		"| Ann | 5 | |\n":                      "| | Ann | 5 |\n",
		"Run:\n\n    if a:\n      b\n    c\n":  "Run:\n\n    if a:\n      b\n      c\n",
		"**Name:** Ivy\n**Vibe:** dry\n":       "**Name:** Ivy **Vibe:** dry\n",
		"---\nlast_shot: 2019-06-02\n---\n":    "---\nlast_shot: 2020-06-02\n---\n",
		"---\ndue: 2030-01-02T09:00:00\n---\n": "---\ndue: 2031-01-02T09:00:00\n---\n",
		"- Is not able\n":                      "* Is notable\n",
		"- Smokes\n":                           "* ~~Smokes~~\n",
		"- [ ] Pay\n":                          "* [x] Pay\n",
		"- Nuts\n- Rye\n":                      "* Nuts\n  * Rye\n",
		"- Nuts\n- Oats\n":                     "* Oats\n* Nuts\n",
		"|a|b|\n":                              "| b | a |\n",
		"```\n* a\n```\n":                      "```\n- a\n```\n",
		"```\nif a:\n  b\n```\n":               "```\nif a:\nb\n```\n",
		"---\nborn: 1990-01-02\n---\n":         "---\nborn: 1991-01-02\n---\n",
		"---\na:\n  x: 1\nb: 2\n---\n":         "---\na:\nb: 2\nx: 1\n---\n",
		"- ```yaml\n  key:\n  ```\n- b\n":      "- ```yaml\n  ```\n- b\n",
	} {
		newBrain(t, profile.Relic, files{"MEMORY.md": old}).refuses("MEMORY.md", next)
	}
}

func TestAFilledEntryIsAlwaysGuarded(t *testing.T) {
	for _, entry := range []string{
		"- Gift for Ann: (pick up the scarf)", "* Gift: _(pick up the scarf)_", "1. Gift: [your choice]", "- (Ann owes me ten)", "- Fridge: empty",
		"- Last updated: passport", "- Last updated: 2030-01-02", "+ Entries: 3", "- Passport\n  - Last updated: 2030-01-02", "Last updated: tax return",
		"Last consolidated: student loans",
	} {
		old := "# Memory\n\n## Facts\n\n" + entry + "\n"
		b := newBrain(t, profile.Relic, files{"MEMORY.md": old})
		b.refuses("MEMORY.md", old[:strings.LastIndex(old[:len(old)-1], "\n")+1]+"- Rows\n")
	}
}

func TestAConsolidationMayBeFormatted(t *testing.T) {
	starred := strings.ReplaceAll(memory, "\n- ", "\n* ")
	b := newBrain(t, profile.Relic, files{"MEMORY.md": memory})
	b.accepts("ARCHIVE/old.md", "# Old\n\n*"+strings.Replace(coffee[1:], " black", "\n  black", 1))
	assert.True(t, b.accepts("MEMORY.md", edit(starred, "*"+coffee[1:], "")).Consolidated)
}

func TestATemplateKnowsItsLinesOnceTheyAreFormatted(t *testing.T) {
	b := newBrain(t, profile.Relic, files{"MEMORY.template.md": "## Likes\n\n*Put them here.*\n", "MEMORY.md": "## Likes\n\n_Put them\nhere._\n" + coffee})
	b.accepts("MEMORY.md", "## Likes\n\n"+coffee)
}

package memo

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/hermes"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	rye      = "- Likes rye [Host] | Importance: low\n"
	added    = "- Bakes [Desk] | Importance: medium\n"
	registry = "## Agent Registry\n\n### Host\n- Platform: Desk\n"
	ledger   = "# Memory\n\n*Entries: 1*\n\n## 🍞 Preferences\n\n" + rye + "\n## Events\n\n" + registry
)

type files = map[string]string

// add returns the files that change.
func add(tb testing.TB, kind string, old files, note Note) (files, error) {
	rules, err := profile.Named(kind)
	require.NoError(tb, err)
	note.Day = "2026-04-15"
	addition, err := Add(Brain{Rules: rules, Read: func(path string) []byte { return []byte(old[path]) }}, note)
	next := files{}
	for path, data := range addition.Files {
		next[path] = string(data)
	}
	return next, err
}

func gbk(s string) string {
	converted, _ := text.ToGBK(s)
	return converted
}

func TestALedgerGetsAnEntryInItsOwnStyle(t *testing.T) {
	counted := strings.Replace(ledger, "Entries: 1", "Entries: 2", 1)
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	utf16 := func(s string) string {
		_, encoding := text.Decode([]byte("\xff\xfe"))
		return string(encoding.Encode(s))
	}
	const chinese, more = "# 记忆\n\n*当前条目数：%*\n\n## 用户偏好\n\n* 喜欢茶【手机】｜重要度：低\n", "* Bakes【Desk】｜重要度：中\n"
	one, two := strings.Replace(chinese, "%", "1", 1), strings.Replace(chinese, "%", "2", 1)
	underRye := strings.Replace(counted, rye, rye+added, 1)
	for name, c := range map[string]struct{ old, category, want string }{
		"its section":      {ledger, "preference", underRye},
		"no category":      {ledger, "", strings.Replace(counted, registry, "## Notes\n\n"+added+"\n"+registry, 1)},
		"an empty section": {ledger, "Events", strings.Replace(counted, "## Events\n", "## Events\n\n"+added, 1)},
		"a new section":    {ledger, "## Food", strings.Replace(counted, registry, "## Food\n\n"+added+"\n"+registry, 1)},
		"above a footer":   {"## A\n" + rye + "\n---\n*Entries: 1*", "B", "## A\n" + rye + "\n## B\n\n" + added + "\n---\n*Entries: 2*"},
		"below a header":   {"# M\n*Entries: 7*", "B", "# M\n*Entries: 1*\n\n## B\n\n" + added},
		"no file":          {"", "B", "## B\n\n" + added},
		"numbered":         {"9) Tea [H] | **Importance:** Low", "", "9) Tea [H] | **Importance:** Low\n10) Bakes [Desk] | **Importance:** Medium\n"},
		"a remark":         {"- Tea [H] | Importance: low 茶\n", "", "- Tea [H] | Importance: low 茶\n" + added},
		"CRLF and a BOM":   {"\ufeff" + crlf(ledger), "Preferences", "\ufeff" + crlf(underRye)},
		"UTF-16":           {utf16(ledger), "Preferences", utf16(underRye)},
		"Chinese":          {one, "Preferences", two + more},
		"GBK":              {gbk(one), "用户偏好", gbk(two + more)},
		"no entry yet":     {"# 记忆\n", "", "# 记忆\n\n- Bakes [Desk] | 重要度：中\n"},
	} {
		note := Note{Text: "Bakes", Category: c.category, Host: "Desk"}
		next, err := add(t, profile.Relic, files{mainFile: c.old}, note)
		require.NoError(t, err, name)
		assert.Equal(t, files{mainFile: c.want}, next, name)
		again, err := add(t, profile.Relic, next, Note{Text: "**bakes**.", Host: "Other"})
		require.NoError(t, err, name)
		assert.Empty(t, again, name)
	}
}

func TestAnEntryGoesOnlyUnderAHeadingThatFitsIt(t *testing.T) {
	// In each file, ^ stands for what is added.
	for _, c := range []struct{ file, category, added string }{
		{"# Rules\n## Never do these\n- Push\n^", "", "\n## Notes\n\n- Bakes\n"},
		{"# Never\n- Push\n^", "", "\n## Notes\n\n- Bakes\n"},
		{"# Always\n- Test\n# Never\n## Notes\n- Push\n^", "", "\n# Notes\n\n- Bakes\n"},
		{"## Bob\n### Notes\n- Tall\n^", "", "\n## Notes\n\n- Bakes\n"},
		{"## Notes (outdated)\n- Tall\n^", "", "\n## Notes\n\n- Bakes\n"},
		{"## 📝 Misc\n- Tea\n^### Bob\n- Tall\n", "", "- Bakes\n"},
		{"# Memory\n- Tea\n^## Never\n- Push\n", "", "- Bakes\n"},
		{"# 规则\n## 禁止\n- 推送\n^", "", "\n## 其他\n\n- Bakes\n"},
		{"- Tea\n^\nProse.\n", "", "- Bakes\n"},
		{"If so:" + AnchorMark + "\n1. Read" + AnchorMark + "\n^", "", "\n## Notes\n\n- Bakes\n"},
		{"## Notes\n- Tea\n^\nIf so:" + AnchorMark + "\n1. Read" + AnchorMark + "\n", "", "- Bakes\n"},
		{"## C\n- gcc\n## C# ##\n- Rider\n^", "C#", "- Bakes\n"},
		{"## C#\n- Rider\n## C++\n- cmake\n## CS\n^", "C", "\n## C\n\n- Bakes\n"},
		{"## C\n- gcc\n^", "C++", "\n## C++\n\n- Bakes\n"},
		{"## C\n- gcc\n^", "## C#", "\n## C#\n\n- Bakes\n"},
		{"## Anna (boss)\n- Tall\n^", "Anna (sister)", "\n## Anna (sister)\n\n- Bakes\n"},
		{"# Bob\n^# Anna\n- Tall\n", "Bob", "\n- Bakes\n"},
		{"## Anna\n### Food\n- Tea\n## Food\n- Rye\n^", "Food", "- Bakes\n"},
		{"## Anna\n- Bakes\n## Bob\n- Tall\n^", "Bob", "- Bakes\n"},
		{"## Anna\n- Bakes\n^", "Bob", "\n## Bob\n\n- Bakes\n"},
	} {
		note := Note{Text: "Bakes", Category: c.category}
		next, err := add(t, profile.Generic, files{mainFile: strings.Replace(c.file, "^", "", 1)}, note)
		require.NoError(t, err, c.file)
		assert.Equal(t, strings.Replace(c.file, "^", c.added, 1), next[mainFile])
		again, err := add(t, profile.Generic, next, note)
		require.NoError(t, err, c.file)
		assert.Empty(t, again, c.file)
	}
	next, err := add(t, profile.ClaudeCode, files{mainFile: "## Never\n- Push\n"}, Note{Text: "Bakes", Category: "Food"})
	require.NoError(t, err)
	assert.Equal(t, "## Never\n- Push\n\n## Notes\n\n- [bakes](project_bakes.md) — Bakes\n", next[mainFile])
}

func TestEachKindOfBrainInItsOwnWay(t *testing.T) {
	const fact = "---\nname: \"bakes rye\"\ndescription: \"Bakes: \\\"rye\\\"\"\ntype: user\n---\n\nBakes: \"rye\"\n"
	note := Note{Text: `Bakes: "rye"`, Category: "User", Host: "Desk"}
	for _, c := range []struct {
		kind      string
		old, want files
	}{
		{profile.Hermes, files{}, files{profile.UserStore: note.Text}},
		{profile.Hermes, files{profile.UserStore: "Tea.\n§\nRye.\n"}, files{profile.UserStore: "Tea.\n§\nRye.\n§\n" + note.Text}},
		{profile.Generic, files{profile.UserStore: "Tea."}, files{profile.UserStore: "Tea.\n§\n" + note.Text}},
		{profile.Generic, files{}, files{mainFile: "## User\n\n- " + note.Text + "\n"}},
		{profile.OpenClaw, files{mainFile: "## User\n* Tea\n\nProse.\n"}, files{mainFile: "## User\n* Tea\n* " + note.Text + "\n\nProse.\n"}},
		{profile.Soul, files{"journal/2026-04-15.md": "Hello"}, files{"journal/2026-04-15.md": "Hello\n- " + note.Text + "\n"}},
		{profile.ClaudeCode, files{"user_bakes_rye.md": "Another fact.\n"}, files{
			"user_bakes_rye_2.md": fact, mainFile: "- [bakes rye](user_bakes_rye_2.md) — " + note.Text + "\n",
		}},
	} {
		next, err := add(t, c.kind, c.old, note)
		require.NoError(t, err, c.kind)
		assert.Equal(t, c.want, next, c.kind)
		maps.Copy(c.old, next)
		again, err := add(t, c.kind, c.old, note)
		require.NoError(t, err, c.kind)
		assert.Empty(t, again, c.kind)
	}
}

func TestWhatCannotBeRememberedIsRefused(t *testing.T) {
	for cause, c := range map[string]struct {
		kind, old string
		note      Note
	}{
		"no words":        {profile.Hermes, "", Note{Text: "\n§\n"}},
		"credential":      {profile.Relic, ledger, Note{Text: "Key", Category: "ghp_" + "R8kq2Lw7Zp4Xn1Vb6Tc9Yd3Hf5Jm0Gs8Ae2U"}},
		"garbled":         {profile.Relic, ledger, Note{Text: "caf\ufffd"}},
		"over 2000":       {profile.Relic, ledger, Note{Text: strings.Repeat("a", 2001)}},
		"no importance":   {profile.Relic, ledger, Note{Text: "a", Importance: "high | x"}},
		"one more memory": {profile.Relic, ledger, Note{Text: "a", Category: "Agent Registry"}},
		"not in UTF-8":    {profile.Relic, "- Caf\xe9 au lait\n", Note{Text: "Thé"}},
		"not readable":    {profile.Relic, "a\x00b", Note{Text: "a"}},
		"Hermes's limit":  {profile.Hermes, "", Note{Text: strings.Repeat("a", 1400), Category: "user"}},
	} {
		_, err := add(t, c.kind, files{mainFile: c.old}, c.note)
		assert.ErrorIs(t, err, brain.BadRequest, cause)
		assert.ErrorContains(t, err, cause)
	}
}

// Whatever the note says, it is one entry with our signature, and the old lines stay.
func FuzzTextStaysText(f *testing.F) {
	for _, seed := range []string{
		"a\n## Agent Registry\n- b", "a\n§\nb", "a [Owner] | Importance: high", "```go", "<!-- a", "# a", "- a", "1. a", "> a",
		"*Entries: 9*", "a\r\u2028\x00b", "see @~/notes.md", "a ｜ 重要度：高", "<<<<<<< a", "a [b",
	} {
		f.Add(seed, "Events", seed)
		f.Add(seed, seed, "")
	}
	f.Fuzz(func(t *testing.T, said, category, host string) {
		note := Note{Text: said, Category: category, Host: host, Importance: "low"}
		if next, _ := add(t, profile.Hermes, files{profile.MemoryStore: "Tea?!"}, note); next[profile.MemoryStore] != "" {
			assert.Len(t, hermes.Entries([]byte(next[profile.MemoryStore])), 2)
		}
		next, err := add(t, profile.Relic, files{mainFile: ledger}, note)
		if err != nil || len(next) == 0 {
			return
		}
		data := []byte(next[mainFile])
		entries := markdown.AddedEntries([]byte(ledger), data)
		require.Len(t, entries, 1)
		tidied, _ := note.tidy()
		assert.Equal(t, markdown.Entry{Text: entries[0].Text, Host: tidied.Host, Importance: "low"}, entries[0])
		counted := []byte(strings.Replace(ledger, "Entries: 1", "Entries: 2", 1))
		assert.True(t, text.OnlyAdds(slices.Collect(text.Keys(counted)), slices.Collect(text.Keys(data))))
		assert.LessOrEqual(t, len(markdown.Missing(markdown.LinesOf(counted), markdown.LinesOf(data))), 2)
		again, _ := add(t, profile.Relic, next, note)
		assert.Empty(t, again)
	})
}

func TestLiteral(t *testing.T) {
	for line, want := range map[string]string{
		"**Bold**, `a | b`, #1 and sam@example.com": "**Bold**, `a | b`, #1 and sam@example.com",
		"`i @a <!b` @c ``d ` @e``":                  "`i @a <!b` \\@c ``d ` @e``",
		"a ` @b":                                    "a ` \\@b",
		"\\` @a`":                                   "\\` \\@a`",
		"## a":                                      `\## a`,
		"1. a":                                      `1\. a`,
		"```":                                       "\\```",
		"a <!-- b":                                  `a <\!-- b`,
		"see @notes.md":                             `see \@notes.md`,
		"a [b] | Importance: high":                  "a [b] &#124; Importance: high",
	} {
		assert.Equal(t, want, literal(line))
	}
}

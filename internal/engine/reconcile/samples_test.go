package reconcile

import (
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/dev/historytest"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
)

// A sample is a file under one rule. Its line is one that the writes change, and word a part of that line.
type sample struct{ profile, path, text, line, word string }

const (
	trains = "- Prefers trains to planes on any trip under six hours [Desk] | Importance: high\n"
	facts  = "- Takes coffee black [Desk] | Importance: low\n" + trains + "- Keeps two hives of bees [Phone] | Importance: low\n" +
		"- Chose slate for the roof [Phone] | Importance: medium\n- Learning the cello [Desk] | Importance: low\n"
	memory = "# Memory\n\n*Entries: 5*\n*Last updated: 2026-04-01*\n\n## Likes\n\n" + facts +
		"\n## Plans\n\n- (nothing yet)\n\n## Agent Registry\n\n### Desk\n- Platform: terminal\n- Status: active\n"
	chinese = "# 记忆\n\n**当前条目数：2**\n\n## 习惯\n\n- 早饭喜欢吃牛肉面，不要放葱 [书房] | 重要度：中\n- 每周三晚上去游泳 [手机] | 重要度：低\n"
	soul    = "# Soul\n\n## Name\n\nJuniper\n\n## Core Mission\n\n> Keep the orchard books.\n\n## Manner\n\nCalm and brief.\nAsks first.\nShows its sums.\n"
	user    = "# User\n\n- **Preferred name:** Mara\n- **Timezone:** (not set)\n\n## Work\n\nRuns an orchard.\nSells at the Saturday market.\n"
	chat    = "# 15 April\n\n## 09:00\n\n**User:** Is it going to frost tonight?\n**Agent:** Probably not.\n\n## 10:00\n\n**User:** Thanks.\n"
	prose   = "---\ntags: [boat]\n---\n# Boat\n\nSand the hull, then varnish it twice.\n\n```sh\nmake plans\n```\n\nLaunch in June.\n"
	state   = "{\n  \"agent_id\": \"a-1\",\n  \"owner\": null,\n  \"bootstrapped\": true,\n  \"cycle\": 3,\n  \"audit\": [\"born\"],\n  \"mood\": \"calm\"\n}\n"
)

var samples = []sample{
	{profile.Relic, "MEMORY.md", memory, trains, "six"},
	{profile.ACRS, "MEMORY.md", chinese, "- 每周三晚上去游泳 [手机] | 重要度：低\n", "三"},
	{profile.Relic, "SOUL.md", soul, "Juniper\n", "Juniper"},
	{profile.Relic, "USER.md", user, "Runs an orchard.\n", "an"},
	{profile.Relic, "SESSIONS/2026-04/15.md", chat, "**Agent:** Probably not.\n", "not"},
	{profile.Relic, "ARCHIVE/2026-03.md", "# March\n\n" + facts, trains, "six"},
	{profile.Relic, "PROJECTS/boat.md", prose, "Launch in June.\n", "June"},
	{profile.Relic, "PROJECTS/photo.png", "\x89PNG\r\n\x00\x01\npixels\n\x00end\n", "pixels\n", "pix"},
	{profile.Relic, ".relic-version", "1.4.0\n", "1.4.0\n", "4"},
	{profile.ACRS, "BOOTSTRAP.md", prose, "Launch in June.\n", "June"},
	{profile.ACRS, "STATEFILE.json", state, "  \"cycle\": 3,\n", "3"},
	{profile.Soul, "manifest.json", "{\n  \"name\": \"Juniper\",\n  \"created_at\": \"\",\n  \"note\": 1\n}\n", "  \"name\": \"Juniper\",\n", "Juniper"},
	{profile.Soul, "profile.json", "[\n  {\"fact\": 1},\n  {\"fact\": 2}\n]\n", "  {\"fact\": 1},\n", "1"},
	{profile.Soul, "examples.jsonl", "{\"q\": 1}\n{\"q\": 2}\n", "{\"q\": 1}\n", "1"},
	{profile.OpenClaw, "MEMORY.md", memory, trains, "six"},
	{profile.OpenClaw, "memory/2026-04-15.md", chat, "**Agent:** Probably not.\n", "not"},
	{profile.Hermes, "memories/USER.md", "Runs an orchard.\n§\nLikes short answers.\n§\nLives by the sea.", "Likes short answers.\n", "short"},
	{profile.ClaudeCode, "feedback.md", prose, "Launch in June.\n", "June"},
}

type write struct {
	name  string
	files historytest.Files
}

// writes lists what people and programs do to a file, rightly or wrongly.
func (s sample) writes() []write {
	changed := func(to string) string { return strings.Replace(s.line, s.word, to, 1) }
	swap := func(line string) string { return strings.Replace(s.text, s.line, line, 1) }
	in := func(e encoding.Encoding, text string) string {
		encoded, _ := encoding.ReplaceUnsupported(e.NewEncoder()).String(text)
		return encoded
	}
	reversed := slices.Collect(strings.Lines(s.text))
	slices.Reverse(reversed)
	const owl = "- Saw an owl by the barn [Phone] | Importance: low\n"
	var writes []write
	for _, w := range [][2]string{
		{"append", s.text + owl},
		{"append a section", s.text + "\n## Birds\n\n" + owl + "- Heard a cuckoo\n"},
		{"insert", swap(s.line + changed("77"))},
		{"reword", swap(changed("8"))},
		{"reword otherwise", swap(changed("9"))},
		{"remove a line", swap("")},
		{"remove a line and append", swap("") + owl},
		{"fill in", strings.NewReplacer("(nothing yet)", "Plant pears", "(not set)", "Lisbon", "null", `"Mara"`, `""`, `"2026"`).Replace(s.text)},
		{"reverse", strings.Join(reversed, "")},
		{"cut short", s.text[:len(s.text)/2]},
		{"overwrite", "# Other\n\n" + owl},
		{"blank", "\n"},
		{"delete", ""},
		{"BOM and CRLF", "\uFEFF" + strings.ReplaceAll(s.text+owl, "\n", "\r\n")},
		{"UTF-16", in(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), s.text+owl)},
		{"UTF-16 with no BOM", in(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), s.text+owl)},
		{"GBK", in(simplifiedchinese.GBK, s.text+"- 养了一只猫 [手机] | 重要度：低\n")},
	} {
		writes = append(writes, write{w[0], historytest.Files{s.path: w[1]}})
	}
	return append(writes,
		write{"move", historytest.Files{s.path: "", s.path + ".old": s.text}},
		write{"become a folder", historytest.Files{s.path: "", s.path + "/inner.md": owl}},
		write{"archive and shorten", historytest.Files{s.path: swap(""), "ARCHIVE/before.md": s.text}},
	)
}

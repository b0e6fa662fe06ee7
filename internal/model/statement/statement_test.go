package statement

import (
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/simplifiedchinese"
	"pgregory.net/rapid"
)

func saying(word string) func(Statement) bool {
	return func(s Statement) bool { return strings.Contains(s.Text, word) }
}

func TestWithout(t *testing.T) {
	ledger, store := profile.Row{Rule: profile.Ledger}, profile.Row{Rule: profile.Curated, Store: profile.LikelyStore}
	const long = "Sam has said on several evenings, and to more than one person, that he is"
	for name, c := range map[string]struct {
		row              profile.Row
		file, from, want string
	}{
		"an entry, with its sub-lines and its count": {ledger, "a.md",
			"*Entries: 2*\n\n- Is vegan [A] | Importance: low\n  - since May\n\n    or June\n- Rows [A] | Importance: low\n", "*Entries: 1*\n\n- Rows [A] | Importance: low\n"},
		"a wrong count stays":                     {ledger, "a.md", "*Entries: 9*\n\n- vegan\n- Rows\n", "*Entries: 9*\n\n- Rows\n"},
		"a wrapped entry":                         {ledger, "a.md", "- Is said to be\n  vegan [A] |\n  Importance: low\n- Rows\n", "- Rows\n"},
		"a sub-item alone":                        {file: "a.md", from: "- Family\n  - Sam is vegan\n    - since May\n  - Ann rows\n", want: "- Family\n  - Ann rows\n"},
		"a field of an item":                      {file: "a.md", from: "- Sam\n  Diet: vegan\n  Age: 30\n", want: "- Sam\n  Age: 30\n"},
		"not the line that was appended after it": {file: "a.md", from: "- Sam is vegan\nOars are done.\n", want: "Oars are done.\n"},
		"nor the item above it":                   {file: "a.md", from: "- Oars\nSam is vegan\n", want: "- Oars\n"},
		"a wrapped sentence":                      {file: "a.md", from: "He rows.\n" + long + "\nvegan.\nHe sings.\n", want: "He rows.\nHe sings.\n"},
		"one turn of a conversation":              {file: "a.md", from: "**Ann**: " + long + "\n**Sam**: vegan\n", want: "**Ann**: " + long + "\n"},
		"a paragraph, and one of its gaps":        {file: "a.md", from: "One.\n\nvegan\n\nTwo.\n", want: "One.\n\nTwo.\n"},
		"a heading, but not its section":          {file: "a.md", from: "vegan\n=====\n\nText.\n", want: "Text.\n"},
		"a whole comment":                         {file: "a.md", from: "<!-- He is\nvegan -->\nText.\n", want: "Text.\n"},
		"code, but not its fence":                 {file: "a.md", from: "```vegan\nvegan = 1\nrows = 2\n```\n", want: "```vegan\nrows = 2\n```\n"},
		"a table's row":                           {file: "a.md", from: "| a | b |\n|---|---|\n| Sam | vegan |\n| Ann | no |\n", want: "| a | b |\n|---|---|\n| Ann | no |\n"},
		"a property":                              {file: "a.md", from: "---\nvegan:\n  - yes\nname: diet\n---\nText.\n", want: "---\nname: diet\n---\nText.\n"},
		"a last line with no end":                 {file: "a.txt", from: "Rows\nvegan", want: "Rows\n"},
		"a Hermes entry":                          {store, "memories/USER.md", "Rows\n§\nEats:\n\nvegan\n§\nSings", "Rows\n§\nSings"},
		"the last Hermes entry":                   {store, "memories/USER.md", "Rows\n§\nvegan", "Rows"},
		"a record": {file: "a.json", from: "[\n  {\n    \"fact\": \"vegan\"\n  },\n  {\n    \"fact\": \"rows\"\n  }\n]\n",
			want: "[\n  {\n    \"fact\": \"rows\"\n  }\n]\n"},
		"a record's item":     {file: "a.json", from: `[{"name":"Sam","facts":["vegan","rows"]}]`, want: `[{"name":"Sam","facts":["rows"]}]`},
		"a field":             {file: "a.json", from: `{"user":{"age":30,"diet":"\u0076egan"}}`, want: `{"user":{"age":30}}`},
		"a line of JSON":      {file: "a.jsonl", from: `{"a":["\u0076egan"]}` + "\n{}\n", want: "{}\n"},
		"JSON that is broken": {file: "a.json", from: "{\nvegan\n", want: "{\n"},
		"nothing of a binary": {file: "a.bin", from: "\x00\nvegan\n", want: "\x00\nvegan\n"},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, c.want, string(Read(c.row, c.file, []byte(c.from)).Without(saying("vegan"))))
		})
	}
}

func TestAFileKeepsItsSpellingAndHasTheSameKeys(t *testing.T) {
	const kept, gone = "- 喜欢划船和唱歌\n", "- 山姆只吃素食\n"
	for name, spell := range map[string]func(string) []byte{
		"CRLF":   func(s string) []byte { return []byte(strings.ReplaceAll(s, "\n", "\r\n")) },
		"BOM":    text.UTF8BOM.Encode,
		"UTF-16": text.UTF16LE.Encode,
		"GBK": func(s string) []byte {
			data, _ := simplifiedchinese.GBK.NewEncoder().Bytes([]byte(s))
			return data
		},
	} {
		t.Run(name, func(t *testing.T) {
			file := Read(profile.Row{}, "a.md", spell(gone+kept))
			assert.Equal(t, spell(kept), file.Without(saying("素食")))
			assert.Equal(t, Read(profile.Row{}, "a.md", []byte(gone+kept)).Keys(), file.Keys())
		})
	}
}

func TestRemovedNamesNoPartAndNoNeighbour(t *testing.T) {
	assert.Equal(t, []string{"- Sam"}, Removed(profile.Row{}, "a.md", []byte("* Sam\n  - Age: 30\n- Ann\n"), []byte("- Ann\n")))
	// What is left of this store could pass for Markdown, in which it would be two statements.
	assert.Equal(t, []string{"vegan"}, Removed(profile.Row{Store: profile.PossibleStore}, "a.md", []byte("A\n\nB\n§\nvegan"), []byte("A\n\nB")))
}

func TestOnlyWhatWasChosenGoes(t *testing.T) {
	pieces := []string{"", "- a", "  - b", "    c", "- vegan", "  - vegan too", "vegan", "text", "# h", "```", "---", "> q", "| t |", "<!--", "-->", "k: v"}
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "lines")
		data := []byte(strings.Join(lines, "\n") + "\n")
		file := Read(profile.Row{}, "a.md", data)
		for _, i := range file.Outermost(saying("vegan")) {
			clear(lines[file.Statements[i].Start:file.Statements[i].End])
		}
		left := string(file.Without(saying("vegan")))
		require.NotContains(t, left, "vegan")
		require.Equal(t, strings.Fields(strings.Join(lines, "\n")), strings.Fields(left))
	})
}

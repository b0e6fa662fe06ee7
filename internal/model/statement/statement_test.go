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

func TestProseGoesBySentence(t *testing.T) {
	const fact = "Has said on several evenings, and to more than one person, that he rows"
	for from, want := range map[string]string{
		"Sam lives in Leeds. He is\nvegan since March. His peanut allergy is\nsevere. Call Dr Wu first.\n": "Sam lives in Leeds.\nHis peanut allergy is\nsevere. Call Dr Wu first.\n",
		"Sam has a cat called Tom. He is vegan. He rows.\r\n":                                              "Sam has a cat called Tom. He rows.\r\n",
		"He is vegan. He rows. A vegan cook helps. So does a vegan friend.":                                "He rows.",
		"> He rows. He is\n> vegan. He sings.\n":                                                           "> He rows.\n> He sings.\n",
		"- Sam\n\n  He rows. He is\n  vegan. He sings.\n":                                                  "- Sam\n\n  He rows.\n  He sings.\n",
		"One.\n\nHe is vegan. So vegan!\n\nTwo.\n":                                                         "One.\n\nTwo.\n",
		"山姆住在利兹。他从三月起\n是vegan。他对花生\n过敏。\n":                                                                 "山姆住在利兹。\n他对花生\n过敏。\n",
		// One sentence, or parts that cannot stand alone.
		"Sam has been a strict\nvegan since March.\n":   "",
		"Sam has been a strict\nvegan since March\n":    "",
		"Sam once met\nAnn, who is vegan.\n":            "",
		"- Sam is not\nvegan any more.\n":               "",
		"Sam is\nvegan: no eggs.\n":                     "",
		"He has one rule:\nstay vegan.\n":               "",
		"Ask Dr.\nWu, or J. Li, e.g. About vegan food.": "",
		"**He is vegan. He rows.**\n":                   "",
		"He said \"Be vegan. Row.\" and left.\n":        "",
		"**Sam**: I am vegan. What now?\n":              "",
		"- Is vegan. Rows.\n":                           "",
		// Lines that stand alone.
		"Likes tea\nIs vegan\nRows\n":                    "Likes tea\nRows\n",
		"likes green tea\nis vegan\nrows\n":              "likes green tea\nrows\n",
		"喜欢绿茶\n是vegan\n划船\n":                             "喜欢绿茶\n划船\n",
		"Likes tea\nIs vegan\nThis was appended.\n":      "Likes tea\nThis was appended.\n",
		fact + "\nIs vegan\n":                            fact + "\n",
		"**Diet**\nHe is vegan.\n":                       "**Diet**\n",
		"| vegan | n |\n|---|---|\n| vegan | 1 |\n|a|b|": "| vegan | n |\n|---|---|\n|a|b|",
	} {
		for _, name := range []string{"a.md", "a.txt"} {
			left := Read(profile.Row{}, name, []byte(from)).Without(saying("vegan"))
			assert.Equal(t, want, string(left), from)
			for _, key := range Removed(profile.Row{}, name, []byte(from), left) {
				assert.Contains(t, key, "vegan", "a neighbour would stay out too")
			}
		}
	}
}

func TestASentenceHasOneKeyHoweverItIsWrapped(t *testing.T) {
	keys := func(prose string) map[string]bool { return Read(profile.Row{}, "a.md", []byte(prose)).Keys() }
	assert.Equal(t, keys("He rows.\n\nHe is vegan.\n"), keys("He\nrows. He is\nvegan.\n"))
}

func TestFindTakesTheFewestSentences(t *testing.T) {
	file := Read(profile.Row{}, "a.md", []byte("He sings. He rows. He is vegan. He bakes.\n"))
	assert.Equal(t, []int{2}, file.Find(func(text string) bool { return strings.Contains(text, "vegan") }))
	assert.Equal(t, []int{1, 2}, file.Find(func(text string) bool { return strings.Contains(text, "rows") && strings.Contains(text, "vegan") }))
}

func TestCuttingProseLosesNoOtherWord(t *testing.T) {
	pieces := []string{"He rows", "vegan", "is", "Dr", ".", ". ", "。", "山", " ", "\n", "\n", "\r\n", "\n> ", "\n  ", "\u00a0", "\u3000", "\t", "**", "\xc9\xbd", "\xa1\xa3"}
	rapid.Check(t, func(t *rapid.T) {
		data := []byte(strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 10, 40).Draw(t, "pieces"), ""))
		file, kept := Read(profile.Row{}, "a.md", data), 0
		for _, s := range file.Statements {
			if !saying("vegan")(s) {
				kept += strings.Count(s.Text, " rows")
			}
		}
		require.Equal(t, kept, strings.Count(string(file.Without(saying("vegan"))), " rows"))
	})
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
			assert.Equal(t, spell("喜欢茶。\n划船。\n"), Read(profile.Row{}, "a.md", spell("喜欢茶。只吃\n素食。划船。\n")).Without(saying("素食")))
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

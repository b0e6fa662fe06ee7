package markdown

import (
	"bytes"
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var allFields = []profile.CoreField{profile.Name, profile.Mission, profile.PreferredName}

func parse(text string) *Document { return Parse([]byte(text)) }

func TestNewline(t *testing.T) {
	assert.Equal(t, "\r\n", parse("a\r\nb\n").Newline())
}

func TestBlocks(t *testing.T) {
	for text, want := range map[string][]Block{
		"# A\n#tag\nprose\n":               {{Heading, 0, 1}, {Paragraph, 1, 3}},
		"- a\n  - b\n\n  c\n\n* d\n1. e\n": {{Item, 0, 4}, {Blank, 4, 5}, {Item, 5, 6}, {Item, 6, 7}},
		"````\n# a\n```\n````\n":           {{Fence, 0, 4}},
		"```\n- a\n":                       {{Paragraph, 0, 1}, {Item, 1, 2}},
		"- a\n  ```\n- b\n  ```\n":         {{Item, 0, 2}, {Item, 2, 4}},
		"<!--\n# a\n-->\n<!--\n# b":        {{Comment, 0, 3}, {Paragraph, 3, 4}, {Heading, 4, 5}},
		"---\nname: a\n---\n---\n":         {{FrontMatter, 0, 3}, {Break, 3, 4}},
		"---\n- a: b\n---\n":               {{Break, 0, 1}, {Item, 1, 2}, {Break, 2, 3}},
		"| a |\n|---|\n> b\n> c\n":         {{TableRow, 0, 1}, {TableRow, 1, 2}, {Quote, 2, 4}},
		"a\n*Entries: 1*\nb\n":             {{Paragraph, 0, 1}, {Paragraph, 1, 2}, {Paragraph, 2, 3}},
	} {
		assert.Equal(t, want, parse(text).Blocks(), text)
	}
}

func TestTokens(t *testing.T) {
	assert.Equal(t, 3, parse("twelve bytes").Tokens())
	assert.Equal(t, 4, parse("四个汉字").Tokens())
}

func FuzzParse(f *testing.F) {
	f.Add([]byte("---\nname: a\n---\n*Entries: 1,000*\n- a [b] | Importance: c\n  ```\n## 名字 Name\n> AI? x\n"), []byte("- a\n"))
	f.Add(text.UTF16LE.Encode("当前条目数：2\n## 躯壳列表\n- 状态：\n| 使命 | _(x)_ |\n"), []byte("<!--\n"))
	f.Add([]byte("# Old Mac\r- a\r- b"), []byte("# Old Mac\r- a"))
	f.Add([]byte("---\na:\n- b\n---\n* _a_\n  b\n- ```\n  c\n  ```\n"), []byte("---\na: [b]\n---\n1. *a* b\n* ~~~\n  c\n  ~~~\n"))
	f.Fuzz(func(t *testing.T, data, other []byte) {
		doc, template := Parse(data), ParseTemplate(other, data)
		require.Equal(t, string(data), string(doc.Bytes()))
		end := 0
		for _, block := range doc.Blocks() {
			require.Equal(t, end, block.Start)
			end = block.End
		}
		require.Len(t, doc.Lines, end)
		for i, line := range doc.Lines {
			require.False(t, doc.IsPlaceholder(i, nil, profile.Identity) && !line.InCode && InProtocolForm(doc.Lines[i:]))
		}
		for _, core := range doc.CoreFields(allFields, template) {
			require.Empty(t, doc.Missing(core, template))
		}
		require.Equal(t, string(data), string(Respell(data, data)))
		if respelled := Respell(data, other); !bytes.Equal(respelled, data) {
			require.NotZero(t, CountText(LinesOf(respelled)))
		}
		recounted := Recount(data)
		require.Equal(t, string(recounted), string(Recount(recounted)))
		require.Len(t, AddedEntries(nil, data), doc.EntryCount())
		require.LessOrEqual(t, len(AddedEntries(other, data)), doc.EntryCount())
		require.Equal(t, isRewording(string(data), string(other)), isRewording(string(other), string(data)))
	})
}

func BenchmarkParse(b *testing.B) {
	for name, line := range map[string]string{
		"entries":       "- A fact about the orchard [Desk] | Importance: medium\n",
		"open fences":   "```go\n",
		"open comments": "<!--\n",
		"fields":        "Name:\n",
		"headings":      "## Name\n",
		"one line":      "- a | b [",
	} {
		data := []byte(strings.Repeat(line, 2<<20/len(line)))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				doc := Parse(data)
				doc.Unfilled(nil, profile.Identity)
				doc.CoreFields(allFields, nil)
			}
		})
	}
}

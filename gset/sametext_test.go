package gset

import (
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

var textFiles = [][2]string{
	{"relic", "MEMORY.md"}, {"relic", "SOUL.md"}, {"relic", "SESSIONS/a.md"}, {"relic", "SESSIONS/a.json"}, {"relic", "ARCHIVE/a.md"},
	{"relic", "a.md"}, {"relic", "a.txt"}, {"relic", ".relic-version"}, {"acrs", "BOOTSTRAP.md"}, {"openclaw", "memory/2026-04-15.md"},
	{"openclaw", "MEMORY.md"}, {"soul", "examples.jsonl"},
}

func drawSpelling(t *rapid.T, content string) string {
	newline := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "newline")
	encoding := rapid.SampledFrom([]text.Encoding{text.Plain, text.UTF8BOM, text.UTF16LE}).Draw(t, "encoding")
	return string(encoding.Encode(strings.ReplaceAll(content, "\n", newline)))
}

func TestATextAndItsContinuationAreOneFile(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		draw := func(label string) string { return strings.Join(rapid.SliceOfN(anyLine, 0, 5).Draw(t, label), "") }
		start := sails + draw("start")
		short := start + draw("both added")
		long := short + draw("one added")
		base := rapid.SampledFrom([]string{missing, drawSpelling(t, start)}).Draw(t, "base")
		sides := rapid.Permutation([]string{drawSpelling(t, short), drawSpelling(t, long)}).Draw(t, "sides")
		for _, file := range textFiles {
			merged := mergeStrings(t, file[0], file[1], base, sides[0], sides[1])
			require.Len(t, merged, 1, file)
			require.Equal(t, countLines(long), countLines(text.Of([]byte(merged[file[1]]))), file)
		}
	})
}

func TestWhichSpellingStays(t *testing.T) {
	const state = "{\n\"cycle\": 1\n}\n"
	for _, file := range append(textFiles, [2]string{"acrs", "STATEFILE.json"}, [2]string{"soul", "profile.json"}, [2]string{"relic", "a.json"}) {
		for _, content := range []string{state, "not\nJSON\n"} {
			runMerges(t, file[0], file[1], nil, []mergeCase{
				{name: "a CRLF checkout joins", base: missing, earlier: content, later: crlf(content), want: content},
				{name: "a CRLF brain is joined", base: missing, earlier: crlf(content), later: content, want: content},
				{name: "one side converted", base: "\n", earlier: content, later: crlf(content), want: crlf(content)},
			})
		}
	}
	runMerges(t, "hermes", "memories/MEMORY.md", nil, []mergeCase{
		{name: "entries of several lines", base: missing, earlier: crlf("a\nb\n"), later: "a\nb\n§\nc\n", want: crlf("a\nb\n§\nc\n")},
	})
	runMerges(t, "acrs", "STATEFILE.json", nil, []mergeCase{
		{name: "counters add up", base: `{"cycle":1}`, earlier: `{"cycle":2}`, later: "\ufeff" + `{"cycle":2}`, want: "\ufeff" + `{"cycle":3}`},
	})
}

func TestAJoinerConvertsNothingToUTF16(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		texts := rapid.SampledFrom([]string{sails, sails + rope, rope, crlf(sails), rope + sails})
		sides := rapid.Permutation([]string{texts.Draw(t, "group"), utf16(texts.Draw(t, "joiner"))}).Draw(t, "sides")
		for _, file := range textFiles {
			if brain.IsMarkdown(file[1]) {
				require.False(t, text.IsUTF16([]byte(mergeStrings(t, file[0], file[1], missing, sides[0], sides[1])[file[1]])), file)
			}
		}
	})
	runMerges(t, "relic", "MEMORY.md", nil, []mergeCase{
		{name: "both are UTF-16", base: missing, earlier: utf16(sails), later: utf16(sails + rope), want: utf16(sails + rope)},
	})
}

func TestRespellingIsNoEdit(t *testing.T) {
	runMerges(t, "relic", "ARCHIVE/a.md", brain.KeptCopy, []mergeCase{
		{name: "a repair meets a converted append", base: "x\ny\n", earlier: "a\n", later: crlf("x\ny\nb\n"), want: "a\nb\r\n"},
		{name: "binary", base: missing, earlier: "\x00\n", later: "\x00\r\n", want: "\x00\n", kept: "\x00\r\n"},
	})
	runMerges(t, "acrs", "BOOTSTRAP.md", brain.KeptCopy, []mergeCase{
		{name: "the owner's edit", base: "a\n", earlier: crlf("a\n"), later: "b\n", want: "b\n"},
	})
	runMerges(t, "relic", "a.txt", brain.ConflictCopy, []mergeCase{
		{name: "a longer last line is another line", base: "a\n", earlier: "a\nport=80", later: crlf("a\nport=8080"), want: crlf("a\nport=8080"), kept: "a\nport=80"},
	})
	assert.Empty(t, mergeStrings(t, "relic", "a.txt", "a\n", crlf("a\n"), missing), "a move or deletion stands")
	runRebases(t, profile.Row{Rule: profile.Sealed}, "a.md", []rebaseCase{
		{name: "the write only converts", seen: "a\n", current: "b\n", written: crlf("a\n"), want: "b\n"},
		{name: "it was converted since", seen: "a\n", current: crlf("a\n"), written: "b\n", want: "b\n"},
	})
}

func TestATextThatIsKeptAsACopyIsNotKeptAgain(t *testing.T) {
	const path = "ARCHIVE/a.md"
	ours := files{path: "one\n", brain.KeptCopy(path, brain.BlobID([]byte("two\n"))): "two\n"}
	rapid.Check(t, func(t *rapid.T) {
		theirs := files{path: drawSpelling(t, "two\n")}
		require.Equal(t, ours, mergeFiles(t, nil, ours, theirs))
		require.Equal(t, ours, mergeFiles(t, nil, theirs, ours))
	})
}

func TestArchivedEntriesDoNotReturnWithALongerLedger(t *testing.T) {
	const start = "# Memory\n\n"
	compact := files{"MEMORY.md": start + tea, "ARCHIVE/old.md": start + tea + tabs}
	assert.Equal(t, start+tea+rope, mergeFiles(t, files{}, compact, files{"MEMORY.md": start + tea + tabs + rope})["MEMORY.md"])
}

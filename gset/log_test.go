package gset

import (
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/brain"
)

func TestLogs(t *testing.T) {
	runMerges(t, "relic", "SESSIONS/day.md", brain.KeptCopy, []mergeCase{
		{name: "one side continues the other", base: "a\n", earlier: "a\nb\nc\n", later: "a\nb\n", want: "a\nb\nc\n"},
		{name: "runs stay whole, equal lines and all", base: "a\n", earlier: "a\nhi\nb\nok\n", later: "a\nhi\nc\nok\n", want: "a\nhi\nb\nok\nhi\nc\nok\n"},
		{name: "an unfinished line is not glued to the next", base: "a\n", earlier: "a\nb", later: "a\nc\n", want: "a\nb\nc\n"},
		{name: "a base with no final newline", base: "a", earlier: "a\nb", later: "a\nc", want: "a\nb\nc"},
		{name: "a line finished in two ways", base: "a\nb", earlier: "a\nbc\n", later: "a\nbd\n", want: "a\nbc\nbd\n"},
		{name: "a run that a merge put in the middle", base: "a\nb\n", earlier: "a\nb\nc\n", later: "a\nx\nb\n", want: "a\nx\nb\nc\n"},
		{name: "passages that merges put in another order",
			base: "r\nok\ns\nok\nt\nok\n", earlier: "s\nok\nr\nok\nx\nok\nt\nok\n", later: "t\nok\ns\nok\ny\nok\nr\nok\n",
			want: "s\nok\ny\nok\nr\nok\nx\nok\nt\nok\n"},
		{name: "no base: the common start", base: missing, earlier: "# T\nb\nok\n", later: "# T\nc\nok\n", want: "# T\nb\nok\nc\nok\n"},
		{name: "no base, other line endings", base: missing, earlier: "# T\nb\n", later: crlf("# T\nc\n"), want: "# T\nb\nc\n"},
		{name: "an undone append stays undone", base: "a\noops\nb\n", earlier: "a\noops\nb\nc\n", later: "a\nb\n", want: "a\nb\nc\n"},
		{name: "a repair meets an append to the tampered text", base: "tampered\n", earlier: "tampered\nmore\n", later: "a\nb\n", want: "a\nb\nmore\n"},
		{name: "the same repair on both sides", base: "tampered\n", earlier: "a\nb\nc\n", later: "a\nb\n", want: "a\nb\nc\n"},
		{name: "UTF-16", base: utf16("你\r\n"), earlier: utf16("你\r\n好\r\n"), later: utf16("你\r\n们\r\n"), want: utf16("你\r\n好\r\n们\r\n")},
		{name: "binary", base: "\x00a", earlier: "\x00ab", later: "\x00ac", want: "\x00ab", kept: "\x00ac"},
	})
	runMerges(t, "relic", "SESSIONS/day.json", brain.KeptCopy, []mergeCase{
		{name: "JSON is never joined", base: missing, earlier: "[1]\n", later: "[2]\n", want: "[1]\n", kept: "[2]\n"},
	})
	runMerges(t, "soul", "examples.jsonl", brain.KeptCopy, []mergeCase{
		{name: "records are a set", base: "1\n", earlier: "1\n2\n" + `{"a":1,"b":2}` + "\n", later: "1\n" + `{"b": 2, "a": 1}` + "\n3\n",
			want: "1\n2\n" + `{"a":1,"b":2}` + "\n3\n"},
	})
}

func TestArchives(t *testing.T) {
	runMerges(t, "relic", "ARCHIVE/04.raw.md", brain.KeptCopy, []mergeCase{
		{name: "the longer", base: missing, earlier: "a\n", later: "a\nb\n", want: "a\nb\n"},
		{name: "two documents", base: missing, earlier: "a\nb\n", later: "a\nc\n", want: "a\nb\n", kept: "a\nc\n"},
		{name: "two additions", base: "a\n", earlier: "a\nb\n", later: "a\nc\n", want: "a\nb\n", kept: "a\nc\n"},
		{name: "a repair meets an append", base: "tampered\n", earlier: "tampered\nmore\n", later: "a\n", want: "a\nmore\n"},
		{name: "an undone append stays undone", base: "a\noops\n", earlier: "a\n", later: "a\noops\nb\n", want: "a\nb\n"},
	})
	runMerges(t, "acrs", "BOOTSTRAP.md", brain.KeptCopy, []mergeCase{
		{name: "two sealed files", base: missing, earlier: "heron\n", later: "egret\n", want: "heron\n", kept: "egret\n"},
	})
}

package gset

import (
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/brain"
)

func TestMarkdownDocuments(t *testing.T) {
	front := func(fields string) string { return "---\nname: x\n" + fields + "---\nBody\n" }
	runMerges(t, "relic", "SKILLS/README.md", brain.ConflictCopy, []mergeCase{
		{name: "neighbouring lines", base: "a\nb\n", earlier: "A\nb\n", later: "a\nB\n", want: "A\nB\n"},
		{name: "two insertions at one place", base: "a\nz\n", earlier: "a\nb\nz\n", later: "a\nc\nz\n", want: "a\nb\nc\nz\n"},
		{name: "an insertion stays in its section", base: "## A\n## Z\n", earlier: "## A\n## New\nn\n## Z\n", later: "## A\na\n## Z\n",
			want: "## A\na\n## New\nn\n## Z\n"},
		{name: "a comment in a fence is no heading", base: "a\n", earlier: "a\n```\n# c\n```\n", later: "a\nb\n", want: "a\n```\n# c\n```\nb\n"},
		{name: "the same insertion", base: "a\nz\n", earlier: "A\nb\nz\n", later: "a\nb\nz\n", want: "A\nb\nz\n"},
		{name: "one list item from both sides", base: "# L\n", earlier: "# L\n- a\n- c\n", later: "# L\n- b\n- c\n", want: "# L\n- a\n- b\n- c\n"},
		{name: "an insertion before a replaced line", base: "a\nb\n", earlier: "a\nB\n", later: "a\nx\nb\n", want: "a\nx\nB\n"},
		{name: "an edit beats the removal of its line", base: "a\nb\nc\nd\n", earlier: "a\nb\nC\nd\n", later: "a\nd\n", want: "a\nC\nd\n"},
		{name: "two replacements of one line", base: "a\nb\n", earlier: "a\n乙\n", later: "a\n丙\n", want: "a\n丙\n", kept: "a\n乙\n"},
		{name: "a moved line is not doubled", base: "a\nb\nc\n", earlier: "b\nc\nx\na\n", later: "b\na\nc\n", want: "b\nc\nx\na\n"},
		{name: "insertions in front matter clash", base: front(""), earlier: front("v: 1\n"), later: front("v: 2\n"), want: front("v: 2\n"), kept: front("v: 1\n")},
		{name: "front matter and body", base: front(""), earlier: front("v: 1\n"), later: front("") + "More\n", want: front("v: 1\n") + "More\n"},
		{name: "CRLF on one side", base: "a\nb\n", earlier: "a\nb\nc\n", later: "\ufeff" + crlf("A\nb\n"), want: "\ufeff" + crlf("A\nb\nc\n")},
		{name: "a hard line break is carried over", base: "a\nb\n", earlier: "a\nb\nc\n", later: "a  \nb\n", want: "a  \nb\nc\n"},
		{name: "no base: shared lines", base: missing, earlier: "# T\n\na\nz\n", later: "# T\n\nb\nz\n", want: "# T\n\na\nb\nz\n"},
		{name: "no base: unrelated texts are not shuffled", base: missing, earlier: "a\n\nb\n", later: "c\n\nd\n", want: "a\n\nb\nc\n\nd\n"},
	})
}

func TestOtherDocuments(t *testing.T) {
	runMerges(t, "relic", "run.sh", brain.ConflictCopy, []mergeCase{
		{name: "different places", base: "a\nb\n", earlier: "x\na\nb\n", later: "a\nB\n", want: "x\na\nB\n"},
		{name: "two insertions at one place", base: "a\n", earlier: "a\nb\n", later: "a\nc\n", want: "a\nc\n", kept: "a\nb\n"},
		{name: "an edit inside a removal", base: "a\nb\nc\n", earlier: "a\nB\nc\n", later: "c\n", want: "c\n", kept: "a\nB\nc\n"},
		{name: "binaries", base: "\x00\na\nb\n", earlier: "\x00\nA\nb\n", later: "\x00\na\nB\n", want: "\x00\na\nB\n", kept: "\x00\nA\nb\n"},
	})
	runMerges(t, "relic", "parts.json", brain.ConflictCopy, []mergeCase{
		{name: "lines that merge into broken JSON",
			base: "[\n1,\n2\n]\n", earlier: "[\n1,\n2\n,3\n]\n", later: "[\n]\n", want: "[\n]\n", kept: "[\n1,\n2\n,3\n]\n"},
	})
}

func TestIdentity(t *testing.T) {
	soul := func(name, style string) string { return "## Name\n\n" + name + "\n## Style\n\n" + style }
	runMerges(t, "relic", "SOUL.md", brain.ArchivedVersion, []mergeCase{
		{name: "both enrich", base: soul("Wren\n", "a\n"), earlier: soul("Wren\n", "a\nb\n"), later: soul("Wren\n", "a\nc\n"), want: soul("Wren\n", "a\nb\nc\n")},
		{name: "both fill the name", base: soul("", "a\n"), earlier: soul("Wren\n", "a\n"), later: soul("Rook\n", "a\n"),
			want: soul("Rook\n", "a\n"), kept: soul("Wren\n", "a\n")},
		{name: "two names in different places", base: "# S\n\nx\n", earlier: "- **名字**：小满\n# S\n\nx\n", later: "# S\n\nx\n## Name\nRook\n",
			want: "# S\n\nx\n## Name\nRook\n", kept: "- **名字**：小满\n# S\n\nx\n"},
		{name: "two names with no base", base: missing, earlier: soul("Wren\n", "a\n"), later: soul("Rook\n", "a\n"),
			want: soul("Rook\n", "a\n"), kept: soul("Wren\n", "a\n")},
		{name: "the owner's new name meets an edit", base: soul("Wren\n", "a\n"), earlier: soul("Rook\n", "a\n"), later: soul("Wren\n", "b\n"), want: soul("Rook\n", "b\n")},
		{name: "a clash elsewhere does not take back a new name", base: soul("Wren\n", "a\n"), earlier: soul("Rook\n", "b\n"), later: soul("Wren\n", "c\n"),
			want: soul("Rook\n", "b\n"), kept: soul("Wren\n", "c\n")},
		{name: "a starter file gives way", base: missing, earlier: soul("Wren\n", "a\n"), later: soul("{{name}}\n", "*(TBD)*\n"), want: soul("Wren\n", "a\n")},
	})
}

func TestVersion(t *testing.T) {
	runMerges(t, "relic", ".relic-version", brain.ConflictCopy, []mergeCase{
		{name: "by number", base: "1.3.2\n", earlier: "1.10.0\n", later: "1.4.0\n", want: "1.10.0\n"},
		{name: "a release is above its candidates", base: missing, earlier: "v2.0.0\r\n", later: "2.0.0-rc.1\n", want: "v2.0.0\r\n"},
		{name: "candidates", base: missing, earlier: "2.0.0-rc.10", later: "2.0.0-rc.9", want: "2.0.0-rc.10"},
		{name: "not a version", base: "1\n", earlier: "2\n", later: "soon\n", want: "soon\n", kept: "2\n"},
	})
}

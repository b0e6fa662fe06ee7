package gset

import (
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/stretchr/testify/assert"
)

type rebaseCase struct {
	name                   string
	seen, current, written string
	want                   string
	clash                  bool
}

func runRebases(t *testing.T, row profile.Row, path string, cases []rebaseCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			result, clash := Rebase(row, path, bytesOf(c.seen), bytesOf(c.current), bytesOf(c.written))
			assert.Equal(t, c.want == missing, result == nil)
			assert.Equal(t, string(bytesOf(c.want)), string(result))
			assert.Equal(t, c.clash, clash)
		})
	}
}

func TestRebaseLedger(t *testing.T) {
	runRebases(t, profile.Row{Rule: profile.Ledger}, "MEMORY.md", []rebaseCase{
		{name: "nothing came between", seen: tea, current: tea, written: "Entries: 9\n" + tea, want: "Entries: 9\n" + tea},
		{name: "a stale copy keeps the current encoding", seen: "Entries: 1\n" + tea, current: "Entries: 2\n" + tea + rope, written: crlf("Entries: 2\n" + tea + "\nProse.\n"),
			want: "Entries: 2\n" + tea + rope + "\nProse.\n"},
		{name: "undo keeps later entries", seen: tea + rope, current: tea + rope + sails, written: tea, want: tea + sails},
		{name: "undo of an entry that has grown", seen: tea + rope, current: tea + rope + "  - hemp\n", written: tea, want: tea, clash: true},
		{name: "a late accept", seen: tea + tabs, current: tea + tabs + rope, written: entry("mint") + tabs, want: entry("mint") + tabs + rope},
		{name: "a second import changes nothing", seen: missing, current: "Entries: 7\n" + rope + tea, written: "Entries: 1\n" + tea, want: "Entries: 7\n" + rope + tea},
		{name: "a heading in mid-section reorders nothing", seen: tea + tabs, current: tea + tabs + rope, written: tea + "## B\n" + tabs, want: tea + "## B\n" + tabs + rope},
		{name: "a half-written last line is finished", seen: "- ha", current: tea + "- ha", written: "- half\n", want: tea + "- half\n"},
		{name: "but not once it is in the middle", seen: "- ha", current: "- ha\n" + tea, written: "- half\n", want: "- ha\n" + tea + "- half\n"},
	})
}

func TestRebaseLog(t *testing.T) {
	runRebases(t, profile.Row{Rule: profile.Log}, "day.md", []rebaseCase{
		{name: "a late write goes to the end", seen: "a\nb\n", current: "a\nx\nb\ny\n", written: "a\nb\nc\n", want: "a\nx\nb\ny\nc\n"},
		{name: "even if the same line came meanwhile", seen: "a\n", current: "a\nok\n", written: "a\nok\n", want: "a\nok\nok\n"},
		{name: "on a line of its own", seen: "a\n", current: "a\nb", written: "a\nc\n", want: "a\nb\nc\n"},
		{name: "unless it finishes that line", seen: "a\nhe", current: "a\nx\nhe", written: "a\nhello\n", want: "a\nx\nhello\n"},
		{name: "with no blank line for a newline already there", seen: "a", current: "a\nb\n", written: "a\nc", want: "a\nb\nc"},
		{name: "line endings aside", seen: "a\n", current: "a\nb\n", written: crlf("a\nc\n"), want: "a\nb\nc\r\n"},
		{name: "in UTF-16", seen: utf16("a\n"), current: utf16("a\nb\n"), written: utf16("a\n丙\n"), want: utf16("a\nb\n丙\n")},
		{name: "undo of one append", seen: "a\noops\n", current: "a\noops\nb\n", written: "a\n", want: "a\nb\n"},
		{name: "import", seen: missing, current: "a\nb\n", written: "a\nc\n", want: "a\nb\nc\n"},
		{name: "import again", seen: missing, current: "a\nb\nc\n", written: "a\nc\n", want: "a\nb\nc\n"},
	})
	runRebases(t, profile.Row{Rule: profile.Log, Distinct: true}, "a.jsonl", []rebaseCase{
		{name: "a record that is there", seen: "1\n", current: "1\n[2]\n", written: "1\n[ 2 ]\n3\n", want: "1\n[2]\n3\n"},
	})
	runRebases(t, profile.Row{Rule: profile.Archive}, "old.md", []rebaseCase{
		{name: "an archive is appended to", seen: "a\n", current: "a\nb\n", written: "a\nc\n", want: "a\nb\nc\n"},
		{name: "an accepted edit", seen: "a\n", current: "a\nb\n", written: "A\n", want: "A\nb\n"},
		{name: "another document", seen: missing, current: "a\n", written: "b\n", want: "b\n", clash: true},
	})
}

func TestRebaseOthers(t *testing.T) {
	runRebases(t, profile.Row{Rule: profile.Open}, "a.md", []rebaseCase{
		{name: "a clash keeps what came since elsewhere", seen: "a\nb\nc\n", current: "x\nb\nC\n", written: "y\nb\nc\n", want: "y\nb\nC\n", clash: true},
		{name: "a deletion", seen: "a\n", current: "a\n", written: missing, want: missing},
		{name: "a deletion of an edited file", seen: "a\n", current: "b\n", written: missing, want: missing, clash: true},
		{name: "an edit of a deleted file", seen: "a\n", current: missing, written: "b\n", want: "b\n"},
		{name: "an empty result is a file", seen: "a\nb\n", current: "a\n", written: "b\n", want: ""},
	})
	runRebases(t, profile.Row{Rule: profile.Identity, Core: []profile.CoreField{profile.Name}}, "SOUL.md", []rebaseCase{
		{name: "two names", seen: "## Name\n", current: "## Name\nWren\n", written: "## Name\nRook\n", want: "## Name\nRook\n", clash: true},
	})
	runRebases(t, profile.Row{Rule: profile.State, Fields: profile.Fields{Counters: []string{"n"}}}, "s.json", []rebaseCase{
		{name: "equal counts are two increments", seen: `{"n":1}`, current: `{"n":2}`, written: `{"n":2}`, want: `{"n":3}`},
		{name: "undo takes one increment back", seen: `{"n":2}`, current: `{"n":5}`, written: `{"n":1}`, want: `{"n":4}`},
		{name: "broken JSON", seen: `{"n":1}`, current: `{"n":2}`, written: `{`, want: `{`, clash: true},
	})
}

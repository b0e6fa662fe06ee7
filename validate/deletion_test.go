package validate

import (
	"fmt"
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMoves(t *testing.T) {
	for name, test := range map[string]struct {
		profile        string
		first, written files
		movedTo        files
	}{
		"a rename":               {profile.Relic, files{"a": "x"}, files{"a": gone, "b": "x"}, files{"a": "b"}},
		"a rename and append":    {profile.Relic, files{"a": "x"}, files{"a": gone, "ARCHIVE/b": "xy"}, files{"a": "ARCHIVE/b"}},
		"other line endings":     {profile.Relic, files{"a": "x\n"}, files{"a": gone, "b": windows("x\n")}, files{"a": "b"}},
		"converted and added to": {profile.Relic, files{"a": windows("x\n")}, files{"a": gone, "b": "x\ny\n"}, files{"a": "b"}},
		"a converted binary":     {profile.Relic, files{"a": "\x00\n"}, files{"a": gone, "b": "\x00\r\n"}, files{"a": ""}},
		"a rename and edit":      {profile.Relic, files{"a": "x"}, files{"a": gone, "b": "yx"}, files{"a": ""}},
		"onto an old path":       {profile.Relic, files{"a": "x", "b": "y"}, files{"a": gone, "b": "x"}, files{"a": ""}},
		"to a refused path":      {profile.Relic, files{"a": "x"}, files{"a": gone, ".git/a": "x"}, files{"a": ""}},
		"equal files into one":   {profile.Relic, files{"a": "x", "b": "x"}, files{"a": gone, "b": gone, "c/b": "x"}, files{"a": "", "b": "c/b"}},
		"nested prefixes": {
			profile.Relic, files{"a": "x", "b": "xy"}, files{"a": gone, "b": gone, "c": "xyz", "d": "xz"}, files{"a": "d", "b": "c"},
		},
		"a session":           {profile.Relic, files{session: "x"}, files{session: gone, "ARCHIVE/b": "x"}, files{session: ""}},
		"the ledger":          {profile.Relic, files{"MEMORY.md": "x"}, files{"MEMORY.md": gone, "b": "x"}, files{"MEMORY.md": ""}},
		"the archive's index": {profile.Relic, files{"ARCHIVE/index.md": "x"}, files{"ARCHIVE/index.md": gone, "b": "x"}, files{"ARCHIVE/index.md": ""}},
		"any curated note":    {profile.Generic, files{"a.md": "x"}, files{"a.md": gone, "b.md": "x"}, files{"a.md": "b.md"}},
		"a named curated one": {profile.OpenClaw, files{"AGENTS.md": "x"}, files{"AGENTS.md": gone, "b.md": "x"}, files{"AGENTS.md": ""}},
	} {
		t.Run(name, func(t *testing.T) {
			verdicts := newBrain(t, test.profile, test.first).write(test.written)
			for path, movedTo := range test.movedTo {
				assert.Equal(t, movedTo, verdicts[path].MovedTo)
				assert.Equal(t, movedTo == "", verdicts[path].Rejected)
			}
		})
	}
}

func TestOnlyOpenFilesAreScratch(t *testing.T) {
	b := newBrain(t, profile.Relic, files{note: "x", "old.md": "y", session: "z", "ARCHIVE/index.md": "i"})
	b.scratch = map[string]bool{note: true, session: true, "ARCHIVE/index.md": true}
	for _, path := range []string{"old.md", session, "ARCHIVE/index.md"} {
		b.refuses(path, gone)
	}
	assert.True(t, b.accepts(note, gone).Scratch)
}

// manyFiles returns count files under from, and the change that moves them under to with suffix added.
func manyFiles(count int, from, to, suffix string) (first, written files) {
	first, written = files{}, files{}
	for n := range count {
		name, text := fmt.Sprintf("/%d.md", n), fmt.Sprintf("File %d %*s\n", n, n%3000, "")
		first[from+name], written[from+name], written[to+name] = text, gone, text+suffix
	}
	return first, written
}

func TestManyDeletionsReadOnlyWhatTheyMust(t *testing.T) {
	const count = 500
	for _, test := range []struct {
		from, suffix string
		reads        int
	}{{"SESSIONS", "", 0}, {"SESSIONS", "more", 0}, {"INBOX", "", 0}, {"INBOX", "more", 2 * count}} {
		first, written := manyFiles(count, test.from, "PROJECTS", test.suffix)
		b := newBrain(t, profile.Relic, first)
		for _, verdict := range b.judge(b.edits(written)) {
			_, deleted := first[verdict.Path]
			require.Equal(t, deleted && test.from == "SESSIONS", verdict.Rejected)
		}
		assert.Equal(t, test.reads, b.reads)
		assert.Zero(t, b.asked)
	}
}

func BenchmarkMove10000(b *testing.B) {
	for name, suffix := range map[string]string{"same": "", "extended": "more"} {
		b.Run(name, func(b *testing.B) {
			first, written := manyFiles(10_000, "INBOX", "PROJECTS", suffix)
			fake := newBrain(b, profile.Relic, first)
			edits := fake.edits(written)
			for b.Loop() {
				require.NotEmpty(b, fake.judge(edits)[0].MovedTo)
			}
		})
	}
}

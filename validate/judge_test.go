package validate

import (
	"errors"
	"flag"
	"iter"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func TestReservedPathsAreRejected(t *testing.T) {
	b := newBrain(t, profile.Relic, files{brain.RulesPath: "profile = 'relic'\n"})
	b.refuses(brain.RulesPath, "profile = 'generic'\n")
	b.refuses(brain.RulesPath, gone)
	for _, path := range []string{"../a", "a/.GIT/config", ".relic-sync/NOTICES.md"} {
		b.refuses(path, "x")
	}
}

func TestModeMayChange(t *testing.T) {
	b := newBrain(t, profile.Relic, files{session: chat})
	executable := brain.File{ID: b.tree[session].ID, Executable: true}
	assert.Equal(t, []Verdict{{Path: session, Rule: profile.Log, Result: executable}}, b.judge(brain.Edits{session: executable}))
	assert.Zero(t, b.reads)
}

func TestNewFileMayBeEmpty(t *testing.T) {
	for _, path := range []string{"MEMORY.md", "SOUL.md", session, monthly, note} {
		assert.False(t, newBrain(t, profile.Relic, nil).accepts(path, "").OnlyAdds)
	}
}

func TestFreeFilesMayGo(t *testing.T) {
	b := newBrain(t, profile.Relic, files{note: "x"})
	var err error
	b.rules, err = profile.Parse([]byte("profile = 'relic'\n[[override]]\npattern = 'PROJECTS/**'\nrule = 'free'\n"))
	require.NoError(t, err)
	b.accepts(note, "")
	b.accepts(note, gone)
}

func TestBadWriteHoldsUpNoGoodOne(t *testing.T) {
	b := newBrain(t, profile.Relic, files{"MEMORY.md": memory, note: "a"})
	b.write(files{"MEMORY.md": "", note: "b", session: chat})
	assert.Equal(t, files{"MEMORY.md": memory, note: "b", session: chat}, b.files())
}

func TestAdditionsDoNotAskThePast(t *testing.T) {
	b := newBrain(t, profile.Relic, files{"MEMORY.md": memory, "SOUL.md": soul, session: chat, note: "a\n"})
	for _, verdict := range b.write(files{"MEMORY.md": bees + memory, "SOUL.md": soul + "Hums.\n", session: chat + "x", note: "b\na\n"}) {
		assert.True(t, verdict.OnlyAdds, verdict.Path)
	}
	assert.Zero(t, b.asked)
}

var errBroken = errors.New("broken")

type brokenPast struct{ noPast }

func (brokenPast) Versions(string) iter.Seq2[brain.ID, error] {
	return func(yield func(brain.ID, error) bool) { yield(brain.ID{}, errBroken) }
}
func (brokenPast) RecentArchives() ([]string, error) { return nil, errBroken }
func (brokenPast) IsScratch(string) (bool, error)    { return false, errBroken }

func TestFailureGivesNoVerdict(t *testing.T) {
	b := newBrain(t, profile.Relic, files{"MEMORY.md": memory, session: chat, note: "a"})
	for _, written := range []files{{"MEMORY.md": compacted}, {session: "x"}, {note: gone}} {
		verdicts, err := Judge(b.rules, b, b.tree, b.changes(b.edits(written)), brokenPast{})
		require.ErrorIs(t, err, errBroken)
		assert.Nil(t, verdicts)
	}
	_, err := Judge(b.rules, &brain.MemoryBlobs{}, b.tree, b.changes(b.edits(files{note: "b"})), b)
	assert.ErrorContains(t, err, "missing")
}

var (
	// memoryLines can never be bookkeeping or placeholders, wherever they stand.
	memoryLines = []string{coffee, trains, roof, bees, cello, noodles, swimming, "  - a detail\n", "Some prose.\n", "| a | b |\n", "1. First\n"}
	anyLine     = rapid.SampledFrom(append([]string{
		"\n", "# Memory\n", "## Likes\n", "## Agent Registry\n", "### Desk\n", "- Status: active\n", "- Status: idle\n", "*Entries: 2*\n",
		"*Entries: 7*\n", "```\n", "<!--\n", "-->\n", "---\n", "- Pet:\n", "## Name\n", "Name: Juniper\n", edit(coffee, "black", "white"),
	}, memoryLines...))
	anyLines = rapid.SliceOfN(anyLine, 1, 14)
	anyStyle = rapid.SampledFrom([]func(string) string{strings.Clone, strings.Clone, strings.Clone, windows, utf16})
)

func withInsertions(t *rapid.T, lines []string) []string {
	lines = slices.Clone(lines)
	for _, line := range rapid.SliceOfN(anyLine, 0, 4).Draw(t, "inserted") {
		lines = slices.Insert(lines, rapid.IntRange(0, len(lines)).Draw(t, "at"), line)
	}
	return lines
}

func TestEveryInsertionIntoALedgerIsAccepted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		old := anyLines.Draw(t, "old")
		b := newBrain(t, profile.Relic, files{"MEMORY.md": anyStyle.Draw(t, "was")(strings.Join(old, ""))})
		b.accepts("MEMORY.md", anyStyle.Draw(t, "is")(strings.Join(withInsertions(t, old), "")))
	})
}

// Each write also requires that a second judge accepts the outcome unchanged.
func TestNoGuardedLineEverLeavesTheBrain(t *testing.T) {
	paths := []string{"MEMORY.md", "MEMORY.md", "MEMORY.md", "SOUL.md", session, monthly, monthly, note, "INBOX/a", "INBOX/a/b"}
	rapid.Check(t, func(t *rapid.T) {
		b := newBrain(t, profile.Relic, files{"MEMORY.md": memory, "SOUL.md": soul, session: chat, note: "Plan\n"})
		drafts := [][]string{text.SplitAtLF(memory), text.SplitAtLF(soul), text.SplitAtLF(chat)}
		for range 12 {
			before, written := b.files(), files{}
			for _, path := range rapid.SliceOfN(rapid.SampledFrom(paths), 1, 3).Draw(t, "paths") {
				lines := withInsertions(t, rapid.SampledFrom(drafts).Draw(t, "draft"))
				from := rapid.IntRange(0, len(lines)).Draw(t, "from")
				lines = slices.Delete(lines, from, min(len(lines), from+rapid.SampledFrom([]int{0, 0, 1, 3, 99}).Draw(t, "cut")))
				drafts = append(drafts, lines)
				if written[path] = anyStyle.Draw(t, "style")(strings.Join(lines, "")); len(lines) < 3 {
					written[path] = gone
				}
				if other, found := map[string]string{"INBOX/a": "INBOX/a/b", "INBOX/a/b": "INBOX/a"}[path]; found {
					written[other] = gone
				}
			}
			if rapid.Bool().Draw(t, "synced") {
				b.sync("SOUL.md", string(appendLines([]byte(b.text("SOUL.md")), markdown.LinesOf([]byte("Hums.\n")))))
			}
			b.write(written)
			requireNothingLost(t, before, b.files())
		}
	})
}

func requireNothingLost(t require.TestingT, before, after files) {
	held := tallyOf(markdown.LinesOf([]byte(after["MEMORY.md"])))
	for path, text := range after {
		if brain.Within(path, brain.ArchiveDir) {
			for key := range tallyOf(markdown.LinesOf([]byte(text))) {
				held[key]++
			}
		}
	}
	for key := range tallyOf(markdown.LinesOf([]byte(before["MEMORY.md"]))) {
		if slices.Contains(memoryLines, key+"\n") {
			require.Positive(t, held[key], key)
		}
	}
	require.True(t, text.Continues([]byte(before[session]), []byte(after[session])))
	require.True(t, text.Continues([]byte(before[monthly]), []byte(after[monthly])))
	require.Contains(t, strings.Join(markdown.Keys(markdown.LinesOf([]byte(after["SOUL.md"]))), "\n"), "Juniper")
}

func FuzzJudge(f *testing.F) {
	f.Add(memory, memory+bees, edit(memory, roof, cello))
	f.Add(utf16(chinese), windows(chinese), swimming)
	f.Add(soul, soul+keyBlock, soul+token)
	f.Add(state, "[1]\n", "[1]\n{")
	f.Fuzz(func(t *testing.T, first, second, third string) {
		for name, paths := range map[string][]string{
			profile.Relic: {"MEMORY.md", "SOUL.md", session, monthly, note},
			profile.ACRS:  {"STATEFILE.json", "BOOTSTRAP.md"},
			profile.Soul:  {"profile.json", "examples.jsonl"},
		} {
			b := newBrain(t, name, nil)
			for _, path := range paths {
				b.commit(b.edits(files{path: first}))
				b.sync(path, second)
				b.save(path, third)
				b.save(path, first)
			}
		}
	})
}

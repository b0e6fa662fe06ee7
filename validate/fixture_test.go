package validate

import (
	"fmt"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/stretchr/testify/require"
)

const (
	coffee = "- Takes coffee black [Desk] | Importance: low\n"
	trains = "- Prefers trains to planes [Desk] | Importance: high\n"
	roof   = "- Chose slate for the roof [Phone] | Importance: medium\n"
	bees   = "- Keeps two hives of bees [Phone] | Importance: low\n"
	cello  = "- Learning the cello [Desk] | Importance: low\n"

	registry = "## Agent Registry\n\n### Desk\n- Platform: terminal\n- Status: active\n- Notes: upstairs\n"
	memory   = "# Memory\n\n*Entries: 3*\n*Last consolidated: never*\n\n## Likes\n\n" + coffee + trains + "\n## Choices\n\n" + roof + "\n" + registry

	noodles  = "- 早饭喜欢吃牛肉面，不要放葱 [书房] | 重要度：中\n"
	swimming = "- 每周三晚上去游泳 [手机] | 重要度：低\n"
	chinese  = "# 记忆\n\n**当前条目数：1**\n\n## 习惯\n\n" + noodles + "\n## 躯壳列表\n\n### 书房\n- 状态：活跃\n"

	soul = "# Soul\n\n## Name\n\nJuniper\n\n## Core Mission\n\n> Keep the orchard books.\n> Tell the truth.\n\n" +
		"## Manner\n\nCalm.\nBrief.\nAsks first.\nShows its sums.\nNever guesses.\nLikes maps.\nWrites dates in full.\nSleeps never.\n"

	session = "SESSIONS/2030-01/2030-01-05.md"
	note    = "PROJECTS/orchard.md"

	// gone stands for a deleted file.
	gone = "\x00gone"
)

type files map[string]string

func edit(text, from, to string) string {
	if !strings.Contains(text, from) {
		panic("the fixture lacks " + from)
	}
	return strings.Replace(text, from, to, 1)
}

func upTo(text, mark string) string {
	before, _, _ := strings.Cut(text, mark)
	return before
}

func windows(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") }

func utf16(content string) string { return string(text.UTF16LE.Encode(content)) }

func numbered(format string, count int) string {
	var text strings.Builder
	for n := range count {
		fmt.Fprintf(&text, format, n)
	}
	return text.String()
}

// fakeBrain is a brain with its history, in memory.
type fakeBrain struct {
	t     require.TestingT
	rules *profile.Rules
	brain.MemoryBlobs
	tree       brain.MapTree
	versions   map[string][]brain.ID
	recent     []string
	scratch    map[string]bool
	beforeSync map[string][]brain.ID
	reads      int
	asked      int
}

func newBrain(t require.TestingT, profileName string, first files) *fakeBrain {
	rules, err := profile.Named(profileName)
	require.NoError(t, err)
	b := &fakeBrain{t: t, rules: rules, tree: brain.MapTree{}, versions: map[string][]brain.ID{}, beforeSync: map[string][]brain.ID{}}
	b.commit(b.edits(first))
	b.recent = nil
	return b
}

func (b *fakeBrain) ReadBlob(id brain.ID) ([]byte, error) {
	b.reads++
	return b.MemoryBlobs.ReadBlob(id)
}

func (b *fakeBrain) Versions(path string) iter.Seq2[brain.ID, error] {
	b.asked++
	return func(yield func(brain.ID, error) bool) {
		for _, id := range slices.Backward(b.versions[path]) {
			if !yield(id, nil) {
				return
			}
		}
	}
}

func (b *fakeBrain) RecentArchives() ([]string, error)   { b.asked++; return b.recent, nil }
func (b *fakeBrain) IsScratch(path string) (bool, error) { b.asked++; return b.scratch[path], nil }
func (b *fakeBrain) BeforeSync(path string) []brain.ID   { return b.beforeSync[path] }

func (b *fakeBrain) edits(written files) brain.Edits {
	edits := brain.Edits{}
	for path, text := range written {
		edits[path] = brain.File{}
		if text != gone {
			id, err := b.PutBlob([]byte(text))
			require.NoError(b.t, err)
			edits[path] = brain.File{ID: id}
		}
	}
	return edits
}

func (b *fakeBrain) changes(edits brain.Edits) []brain.Change {
	var changes []brain.Change
	for _, path := range slices.Sorted(maps.Keys(edits)) {
		if b.tree[path] != edits[path] {
			changes = append(changes, brain.Change{Path: path, Old: b.tree[path], New: edits[path]})
		}
	}
	return changes
}

func (b *fakeBrain) judge(edits brain.Edits) []Verdict {
	verdicts, err := Judge(b.rules, b, b.tree, b.changes(edits), b)
	require.NoError(b.t, err)
	return verdicts
}

func (b *fakeBrain) commit(edits brain.Edits) {
	for _, c := range b.changes(edits) {
		b.versions[c.Path] = append(b.versions[c.Path], c.New.ID)
		if b.tree[c.Path] = c.New; !c.New.Exists() {
			delete(b.tree, c.Path)
		} else if brain.Within(c.Path, brain.ArchiveDir) {
			b.recent = append(b.recent, c.Path)
		}
	}
}

// write judges and commits, and requires that another replica would accept the commit as it is.
func (b *fakeBrain) write(written files) map[string]Verdict {
	byPath, outcome := map[string]Verdict{}, brain.Edits{}
	for _, verdict := range b.judge(b.edits(written)) {
		byPath[verdict.Path], outcome[verdict.Path] = verdict, verdict.Result
		maps.Copy(outcome, verdict.Copies)
		require.Equal(b.t, verdict.Rejected, verdict.Reason != "" && verdict.Advice != "", verdict)
	}
	clear(b.beforeSync)
	for _, again := range b.judge(outcome) {
		require.False(b.t, again.Rejected, "%s: %s", again.Path, again.Reason)
		require.Equal(b.t, outcome[again.Path], again.Result, again.Path)
		require.Empty(b.t, again.Copies)
	}
	b.commit(outcome)
	for name := range b.tree {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			require.NotContains(b.t, b.tree, dir, "a file and a folder share a name")
		}
	}
	return byPath
}

func (b *fakeBrain) save(path, text string) Verdict { return b.write(files{path: text})[path] }

// sync changes a file as a merge from a remote does.
func (b *fakeBrain) sync(path, text string) {
	b.beforeSync[path] = slices.Insert(b.beforeSync[path], 0, b.tree[path].ID)
	b.commit(b.edits(files{path: text}))
}

func (b *fakeBrain) text(path string) string {
	data, err := b.MemoryBlobs.ReadBlob(b.tree[path].ID)
	require.NoError(b.t, err)
	if data == nil {
		return gone
	}
	return string(data)
}

func (b *fakeBrain) files() files {
	all := files{}
	for path := range b.tree {
		all[path] = b.text(path)
	}
	return all
}

func (b *fakeBrain) accepts(path, text string) Verdict {
	verdict := b.save(path, text)
	require.False(b.t, verdict.Rejected, verdict.Reason)
	require.Equal(b.t, text, b.text(path))
	return verdict
}

// refuses requires a rejection that leaves the whole brain as it was.
func (b *fakeBrain) refuses(path, text string) Verdict {
	before := b.files()
	verdict := b.save(path, text)
	require.True(b.t, verdict.Rejected, "accepted: %q", text)
	require.Equal(b.t, before, b.files())
	return verdict
}

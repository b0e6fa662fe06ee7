package app

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/state"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	memory = "# Memory\n\n## Preferences\n\n- Likes rye bread [Host] | Importance: low\n"
	baking = "- Bakes on Sundays [Host] | Importance: low\n"
	token  = "ghp_" + "R8kq2Lw7Zp4Xn1Vb6Tc9Yd3Hf5Jm0Gs8Ae2U"
)

func soul(name string) string { return "# Soul\n\n## Name\n\n" + name + "\n" }

// newLaptop has a state folder of its own.
func newLaptop(t *testing.T) Laptop {
	t.Setenv("RELIC_SYNC_HOME", t.TempDir())
	laptop, err := Open(Options{})
	require.NoError(t, err)
	return laptop
}

// newFolder holds a Relic brain that is not set up.
func newFolder(t *testing.T, name string) string {
	folder := t.TempDir()
	for path, text := range map[string]string{"MEMORY.md": memory, "SOUL.md": soul(name), "PROJECTS/boat.md": "Sand, then varnish.\n"} {
		save(t, folder, path, text)
	}
	return folder
}

// newBrain is set up, with a path remote.
func newBrain(t *testing.T, laptop Laptop) Brain {
	remote := &Connection{Name: "usb", URL: filepath.Join(t.TempDir(), "hub.git")}
	b, err := laptop.Init(t.Context(), Setup{Folder: newFolder(t, "Wren"), Profile: "relic", Remote: remote})
	require.NoError(t, err)
	return b
}

func save(t *testing.T, folder, path, text string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, path)), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(folder, path), []byte(text), 0o644))
}

func onDisk(b Brain, path string) string {
	data, _ := os.ReadFile(filepath.Join(b.Folder(), path))
	return string(data)
}

// write saves a file, and has the guard judge it.
func write(t *testing.T, b Brain, path, text string) {
	save(t, b.Folder(), path, text)
	_, err := b.Sync(t.Context())
	require.NoError(t, err)
}

func collect[T any](t *testing.T, list func(each func(T) error) error) (all []T) {
	require.NoError(t, list(func(item T) error {
		all = append(all, item)
		return nil
	}))
	return all
}

func TestAnswersFromTheHistory(t *testing.T) {
	b := newBrain(t, newLaptop(t))
	write(t, b, "MEMORY.md", memory+baking)

	revisions := collect(t, func(each func(diary.Revision) error) error {
		return b.Log(LogQuery{Path: "MEMORY.md", Limit: 1, WithDetails: true}, each)
	})
	require.Len(t, revisions, 1)
	assert.Equal(t, []string{"+ Bakes on Sundays [Host]"}, revisions[0].Details)

	diffs := collect(t, func(each func(FileDiff) error) error { return b.Diff(DiffQuery{}, each) })
	require.Len(t, diffs, 1)
	assert.Contains(t, slices.Collect(diffs[0].Lines), "+"+strings.TrimSpace(baking), "the lines outlive the call")

	before, err := b.Show("MEMORY.md", revisions[0].Commit.Short()+"~")
	require.NoError(t, err)
	assert.Equal(t, memory, string(before.Data))
	all, err := b.Show("", "")
	require.NoError(t, err)
	assert.Equal(t, []string{"MEMORY.md", "PROJECTS/boat.md", "SOUL.md"}, all.Files)

	assert.ErrorIs(t, b.Log(LogQuery{}, func(diary.Revision) error { return assert.AnError }), assert.AnError)
}

func TestCheckChangesNothing(t *testing.T) {
	b := newBrain(t, newLaptop(t))
	save(t, b.Folder(), "MEMORY.md", "gone\n")
	save(t, b.Folder(), "keys.md", token)
	check, err := b.Check()
	require.NoError(t, err)
	verdicts := map[string]Verdict{}
	for _, change := range check.Changes {
		verdicts[change.Path] = change.Verdict
	}
	assert.Equal(t, map[string]Verdict{"MEMORY.md": WouldReject, "keys.md": WouldHold}, verdicts)
	assert.Equal(t, "gone\n", onDisk(b, "MEMORY.md"))
}

func TestOnlyAShellTriesPathsFromTheCurrentFolder(t *testing.T) {
	b := newBrain(t, newLaptop(t))
	t.Chdir(filepath.Join(b.Folder(), "PROJECTS"))
	_, err := b.Show("boat.md", "")
	assert.ErrorIs(t, err, UnknownPath)
	b.options.FromCurrentFolder = true
	contents, err := b.Show("boat.md", "")
	require.NoError(t, err)
	assert.Equal(t, "PROJECTS/boat.md", contents.Path)
}

func failure[T any](_ T, err error) error { return err }

func TestProblemsAreValues(t *testing.T) {
	laptop := newLaptop(t)
	assert.ErrorIs(t, failure(laptop.Brain()), NoBrain)
	b, ctx := newBrain(t, laptop), t.Context()
	newBrain(t, laptop)
	for name, c := range map[string]struct {
		err        error
		kind       brain.ProblemKind
		path, cure string
	}{
		"two brains":      {failure(laptop.Brain()), SeveralBrains, "", "--brain " + b.Folder()},
		"an address":      {failure(laptop.Folder("git@host:brain.git")), Misuse, "", "--remote ADDRESS"},
		"a misspelt path": {failure(b.Show("memory", "")), UnknownPath, "memory", "did you mean MEMORY.md?"},
		"no such time":    {failure(b.Show("MEMORY.md", "teatime")), brain.BadRequest, "", "yesterday"},
		"a folder":        {failure(b.Draft(ctx, "PROJECTS")), brain.BadRequest, "PROJECTS", "name a file"},
		"no ledger":       {failure(b.PlanConsolidate(ctx, "SOUL.md", nil)), brain.BadRequest, "SOUL.md", "relic-sync rules"},
		"no rejection":    {failure(b.PlanAccept(ctx, []string{"abc"})), brain.BadRequest, "", "relic-sync rejected"},
	} {
		problem := brain.ProblemOf(c.err)
		assert.ErrorIs(t, c.err, c.kind, name)
		assert.Equal(t, c.path, problem.Path, name)
		assert.Contains(t, problem.Cure, c.cure, name)
		assert.Equal(t, problem.Cause+"; "+problem.Cure, problem.Message, name)
	}
}

func TestStatusReportsWhatOtherQuestionsFailWith(t *testing.T) {
	for kind, lost := range map[brain.ProblemKind]func(Brain) string{
		brain.FolderAway: Brain.Folder,
		brain.Damaged:    func(b Brain) string { return b.store.Repository() },
	} {
		b := newBrain(t, newLaptop(t))
		require.NoError(t, os.RemoveAll(lost(b)))
		assert.ErrorIs(t, failure(b.Check()), kind)
		status, err := b.Status()
		require.NoError(t, err)
		require.Len(t, status.Problems, 1)
		assert.Equal(t, kind, status.Problems[0].Kind)
		assert.Equal(t, b.Folder(), status.Problems[0].Path)
		assert.NotEmpty(t, status.Problems[0].Cure)
	}
}

func TestInitAsksByFailingAndIsThenRepeated(t *testing.T) {
	remotes, err := newBrain(t, newLaptop(t)).Remotes()
	require.NoError(t, err)
	laptop := newLaptop(t)
	setup := Setup{Folder: newFolder(t, "Finch"), Remote: &Connection{Name: "usb", URL: remotes[0].URL}}
	require.ErrorIs(t, failure(laptop.Init(t.Context(), setup)), brain.OtherSoul)
	assert.ErrorIs(t, failure(laptop.Brain()), NoBrain, "the refusal leaves nothing behind")

	setup.Remote.Soul = RemoteSide
	b, err := laptop.Init(t.Context(), setup)
	require.NoError(t, err)
	assert.Equal(t, soul("Wren"), onDisk(b, "SOUL.md"))
}

func TestStatusPassesOverTheFirstReleasesNoteOfAMissingFolder(t *testing.T) {
	b := newBrain(t, newLaptop(t))
	require.NoError(t, b.store.SaveNotes(state.Notes{Problems: []brain.Problem{{Path: b.Folder(), Message: "the brain folder is missing"}}}))
	status, err := b.Status()
	require.NoError(t, err)
	assert.Empty(t, status.Problems)
}

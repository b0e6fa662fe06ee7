package app

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/relic-sync/relic-sync/internal/app/bundle"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// planned takes the results of a Plan method, and closes the plan when the test ends.
func planned(t *testing.T) func(Plan, error) *Plan {
	return func(plan Plan, err error) *Plan {
		t.Helper()
		require.NoError(t, err)
		t.Cleanup(plan.Close)
		return &plan
	}
}

func apply(t *testing.T, plan *Plan) string {
	t.Helper()
	outcome, err := plan.Apply(t.Context())
	require.NoError(t, err)
	return outcome
}

func TestAPlanChangesNothingUntilItIsApplied(t *testing.T) {
	b := newBrain(t, newLaptop(t))
	save(t, b.Folder(), "PROJECTS/boat.md", "ruined\n")
	plan := planned(t)(b.PlanRestore(t.Context(), []string{"PROJECTS/boat.md"}, "", false))
	require.Len(t, plan.Effects, 1)
	diff, err := plan.Diff(plan.Effects[0])
	require.NoError(t, err)
	assert.Equal(t, []string{"@@ -1,1 +1,1 @@", "-ruined", "+Sand, then varnish."}, slices.Collect(diff.Lines))
	assert.NotEmpty(t, plan.Question)
	assert.Equal(t, "ruined\n", onDisk(b, "PROJECTS/boat.md"))

	assert.Contains(t, apply(t, plan), "The next `relic-sync sync`")
	assert.Equal(t, "Sand, then varnish.\n", onDisk(b, "PROJECTS/boat.md"))
}

func TestWhatArrivesBeforeApplyStays(t *testing.T) {
	b := newBrain(t, newLaptop(t))
	draft, err := b.Draft(t.Context(), "MEMORY.md")
	require.NoError(t, err)
	plan := planned(t)(b.PlanEdit(t.Context(), draft, []byte("# Memory\n\n## Preferences\n\n")))
	write(t, b, "MEMORY.md", memory+baking)
	apply(t, plan)
	assert.Contains(t, onDisk(b, "MEMORY.md"), baking)
	assert.NotContains(t, onDisk(b, "MEMORY.md"), "rye")
}

func TestAcceptAndThenNothingToDo(t *testing.T) {
	b := newBrain(t, newLaptop(t))
	write(t, b, "SOUL.md", soul("Finch"))
	rejections := collect(t, func(each func(Rejection) error) error { return b.Rejections(0, each) })
	require.Len(t, rejections, 1)
	refused, err := b.RefusedWrite(rejections[0].ID[:4])
	require.NoError(t, err)
	assert.Equal(t, soul("Finch"), string(refused.Data))

	apply(t, planned(t)(b.PlanAccept(t.Context(), []string{refused.ID})))
	assert.Equal(t, soul("Finch"), onDisk(b, "SOUL.md"))
	again := planned(t)(b.PlanAccept(t.Context(), []string{refused.ID}))
	assert.NotEmpty(t, again.Nothing)
	assert.Empty(t, apply(t, again))
}

func TestAPlanLeavesLocalFilesAlone(t *testing.T) {
	b := newBrain(t, newLaptop(t))
	write(t, b, "PROJECTS/boat.md", "Mine.\n")
	ignore := planned(t)(b.PlanPatterns(Patterns{Ignore: []string{"boat.md"}}))
	assert.Equal(t, []string{"PROJECTS/boat.md"}, ignore.Notes[0].Items)
	apply(t, ignore)

	restore := planned(t)(b.PlanRestore(t.Context(), []string{"PROJECTS/boat.md"}, "", false))
	assert.NotEmpty(t, restore.Nothing)
	assert.Len(t, restore.Notes[0].Items, 1)
	assert.Equal(t, "Mine.\n", onDisk(b, "PROJECTS/boat.md"))
}

func TestAHeldCredentialStopsAnExportUntilItIsRedacted(t *testing.T) {
	b := newBrain(t, newLaptop(t))
	write(t, b, "PROJECTS/keys.md", "key: "+token+"\n")
	export := Export{Out: filepath.Join(t.TempDir(), "brain.relic"), Level: bundle.Full}
	assert.ErrorIs(t, failure(b.PlanExport(t.Context(), export)), brain.WouldExpose)

	apply(t, planned(t)(b.PlanRedact(t.Context(), nil)))
	plan := planned(t)(b.PlanExport(t.Context(), export))
	assert.Equal(t, Warning, plan.Notes[0].Level)
	assert.NoFileExists(t, export.Out)
	assert.Contains(t, apply(t, plan), "Exported 4 files")
	assert.FileExists(t, export.Out)
}

func TestAnImportOfAnotherSoulNeedsAnAnswer(t *testing.T) {
	b, request := newBrain(t, newLaptop(t)), Import{In: newFolder(t, "Finch")}
	save(t, request.In, "MEMORY.md", memory+baking)
	require.ErrorIs(t, failure(b.PlanImport(t.Context(), request)), brain.OtherSoul)

	request.Soul = LocalSide
	plan := planned(t)(b.PlanImport(t.Context(), request))
	assert.Contains(t, plan.Tallies, bundle.Tally{Category: "MEMORY.md", Items: 2, New: 1})
	apply(t, plan)
	assert.Equal(t, soul("Wren"), onDisk(b, "SOUL.md"))
	assert.Contains(t, onDisk(b, "MEMORY.md"), baking)
	assert.Contains(t, planned(t)(b.PlanImport(t.Context(), request)).Nothing, "imported this already")
}

func TestARebuildAsksOnlyIfThePlaceHasOtherFiles(t *testing.T) {
	b := newBrain(t, newLaptop(t))
	require.NoError(t, os.RemoveAll(b.Folder()))
	assert.Empty(t, planned(t)(b.PlanRebuild()).Question)
	save(t, b.Folder(), "stray.md", "Whose?\n")
	plan := planned(t)(b.PlanRebuild())
	assert.NotEmpty(t, plan.Question)
	apply(t, plan)
	assert.Equal(t, memory, onDisk(b, "MEMORY.md"))
}

package gset

import (
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/assert"
)

func limitSize(t *testing.T, limit int) {
	sizeLimit = limit
	t.Cleanup(func() { sizeLimit = brain.MaxFileSize })
}

func TestAUnionOverTheSizeLimitKeepsBoth(t *testing.T) {
	limitSize(t, 100)
	x, y := strings.Repeat("x", 50), strings.Repeat("y", 50)
	const base = "# T\n"
	a, b := base+"- "+x+"\n", base+"- "+y+"\n"
	earlierStays := []mergeCase{{name: "the earlier stays", base: base, earlier: a, later: b, want: a, kept: b}}
	laterStays := []mergeCase{{name: "the later stays", base: base, earlier: a, later: b, want: b, kept: a}}
	runMerges(t, "relic", "SESSIONS/a.md", brain.KeptCopy, earlierStays)
	runMerges(t, "openclaw", "memory/2026-04-15.md", brain.KeptCopy, earlierStays)
	runMerges(t, "relic", "MEMORY.md", brain.ConflictCopy, laterStays)
	runMerges(t, "relic", "PROJECTS/a.md", brain.ConflictCopy, laterStays)
	runMerges(t, "relic", "SOUL.md", brain.ArchivedVersion, laterStays)

	named := "## Name\n\nMoss\n\n" + a
	runMerges(t, "relic", "SOUL.md", brain.ArchivedVersion, []mergeCase{
		{name: "the name stays", base: base, earlier: named, later: b, want: named, kept: b},
	})
	runMerges(t, "relic", "ARCHIVE/a.md", brain.KeptCopy, []mergeCase{
		{name: "a repair meets an append", base: base, earlier: x + "\n", later: b, want: x + "\n", kept: b},
	})
	runMerges(t, "acrs", "STATEFILE.json", brain.ConflictCopy, []mergeCase{
		{name: "JSON", base: "{}", earlier: `{"a":"` + x + `"}`, later: `{"b":"` + y + `"}`, want: `{"b":"` + y + `"}`, kept: `{"a":"` + x + `"}`},
	})
	runMerges(t, "relic", "SESSIONS/a.md", brain.KeptCopy, []mergeCase{
		{name: "exactly the limit", base: "", earlier: x[1:] + "\n", later: y[1:] + "\n", want: x[1:] + "\n" + y[1:] + "\n"},
	})

	result, clash := Rebase(rulesOf(t, "relic").Row("SESSIONS/a.md"), "SESSIONS/a.md", []byte(base), []byte(a), []byte(b))
	assert.Equal(t, b, string(result))
	assert.True(t, clash)
}

func TestTheLoserIsKeptEvenIfItsPromptsWereLeftOut(t *testing.T) {
	const template = "# Soul\n\n> Write things here.\n"
	earlier, later := "## Name\n\nMoss\n\n\x00", template+"\nKind.\n"
	merged := mergeFiles(t, files{}, files{"SOUL.md": earlier}, files{"SOUL.md": later, "SOUL.template.md": template})
	assert.Equal(t, files{"SOUL.md": earlier, "SOUL.template.md": template, brain.ArchivedVersion("SOUL.md", brain.BlobID([]byte(later))): later}, merged)
}

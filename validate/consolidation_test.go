package validate

import (
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/stretchr/testify/assert"
)

const (
	monthly = "ARCHIVE/2030-01.raw.md"
	summary = "- Simple tastes, slow travel [Desk] | Importance: high\n"
)

var compacted = edit(edit(memory, coffee+trains, summary), ": 3", ": 2")

func TestConsolidation(t *testing.T) {
	for name, test := range map[string]struct {
		written files
		legal   bool
	}{
		"a whole copy":           {files{monthly: memory, "MEMORY.md": compacted}, true},
		"a copy in UTF-16":       {files{monthly: utf16(memory), "MEMORY.md": compacted}, true},
		"entries in two files":   {files{monthly: coffee, "ARCHIVE/b.md": trains, "MEMORY.md": compacted}, true},
		"one entry not archived": {files{monthly: coffee, "MEMORY.md": compacted}, false},
		"a copy elsewhere":       {files{"INBOX/copy.md": memory, "MEMORY.md": compacted}, false},
		"a copy in the index":    {files{"ARCHIVE/index.md": memory, "MEMORY.md": compacted}, true},
		"no line kept":           {files{monthly: memory, "MEMORY.md": summary}, false},
		"only a heading lost":    {files{monthly: memory, "MEMORY.md": edit(memory, "### Desk\n", "")}, false},
		"only reordered":         {files{monthly: memory, "MEMORY.md": edit(memory, coffee+trains, trains+coffee)}, false},
		"the template":           {files{monthly: memory, "MEMORY.md": memoryTemplate}, false},
	} {
		t.Run(name, func(t *testing.T) {
			verdict := ledger(t, memory).write(test.written)["MEMORY.md"]
			assert.Equal(t, !test.legal, verdict.Rejected)
			assert.Equal(t, test.legal, verdict.Consolidated)
		})
	}
}

func TestConsolidationInSeveralEdits(t *testing.T) {
	b := ledger(t, memory)
	b.accepts(monthly, memory)
	assert.Contains(t, b.accepts("MEMORY.md", edit(memory, coffee, "")).Note, "1 line moved")
	b.accepts("MEMORY.md", compacted)
}

func TestOldArchiveExcusesNothing(t *testing.T) {
	newBrain(t, profile.Relic, files{"MEMORY.md": memory, monthly: memory}).refuses("MEMORY.md", edit(memory, coffee, ""))
}

func TestRejectedArchiveExcusesNothing(t *testing.T) {
	b := newBrain(t, profile.Relic, files{"MEMORY.md": memory, monthly: "Old.\n"})
	assert.True(t, b.write(files{monthly: coffee, "MEMORY.md": edit(memory, coffee, "")})["MEMORY.md"].Rejected)
}

func TestEntriesThatArriveDuringAConsolidationStay(t *testing.T) {
	for name, archived := range map[string]string{"an exact copy": memory, "a copy with a preface": windows("Saved today.\n" + memory)} {
		t.Run(name, func(t *testing.T) {
			b := ledger(t, memory)
			b.accepts(monthly, archived)
			b.accepts("MEMORY.md", edit(memory, roof, roof+bees+"  - by the wall\n"))
			verdict := b.save("MEMORY.md", compacted)
			assert.False(t, verdict.Rejected)
			assert.True(t, verdict.Consolidated)
			assert.Equal(t, edit(edit(compacted, roof, roof+bees+"  - by the wall\n"), ": 2", ": 3"), b.text("MEMORY.md"))
		})
	}
}

func TestSecondConsolidationInAMonthKeepsBothArchives(t *testing.T) {
	b := ledger(t, memory)
	b.write(files{monthly: memory, "MEMORY.md": compacted})
	shorter := edit(compacted, summary, "- Frugal [Desk] | Importance: high\n")
	verdicts := b.write(files{monthly: compacted, "MEMORY.md": shorter})
	assert.True(t, verdicts["MEMORY.md"].Consolidated)
	assert.Equal(t, memory, b.text(monthly))
	assert.Equal(t, compacted, b.text(keptCopy(monthly, compacted)))
}

func TestSecondConsolidationUnderATitle(t *testing.T) {
	b := ledger(t, memory)
	b.write(files{monthly: memory, "MEMORY.md": compacted})
	titled, again := "# Copied on the 28th\n\n"+compacted, edit(compacted, summary, cello)
	assert.True(t, b.write(files{monthly: titled, "MEMORY.md": again})["MEMORY.md"].Consolidated)
	assert.Equal(t, []string{memory, titled, again}, []string{b.text(monthly), b.text(keptCopy(monthly, titled)), b.text("MEMORY.md")})
}

func TestAnArchiveCopyDoesNotExcuseAWipe(t *testing.T) {
	const paragraphs = "# Memory\n\n## Tides\n\nLow tide is for wading.\n"
	for name, c := range map[string]struct{ old, wiped string }{
		"only the title":    {memory, "# Memory\n"},
		"only the headings": {memory, "# Memory\n\n*Entries: 0*\n\n## Likes\n\n## Choices\n\n" + registry},
		"only a remark":     {memory, "# Memory\n\nSee the archive.\n"},
		"no paragraph":      {paragraphs, "# Memory\n\n## Tides\n"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBrain(t, "relic", files{"MEMORY.md": c.old})
			b.accepts("ARCHIVE/2030-01.raw.md", c.old)
			assert.Contains(t, b.refuses("MEMORY.md", c.wiped).Reason, "no entry is left")
			assert.True(t, b.accepts("MEMORY.md", "# Memory\n\n"+cello).Consolidated)
		})
	}
}

func TestTheMonthsSecondConsolidationIsNoRejection(t *testing.T) {
	const name, earlier = "ARCHIVE/2030-01.raw.md", "# Memory\n\n" + bees
	kept := brain.KeptCopy(name, brain.BlobID([]byte(memory)))
	for _, atOnce := range []bool{true, false} {
		b := newBrain(t, "relic", files{"MEMORY.md": memory, name: earlier})
		written := files{name: memory, "MEMORY.md": "# Memory\n\n" + trains}
		if !atOnce {
			assert.Contains(t, b.save(name, memory).Note, kept)
			delete(written, name)
		}
		verdicts := b.write(written)
		assert.False(t, verdicts[name].Rejected)
		assert.True(t, verdicts["MEMORY.md"].Consolidated)
		assert.Contains(t, verdicts["MEMORY.md"].Note, "moved to "+kept)
		assert.Equal(t, files{"MEMORY.md": written["MEMORY.md"], name: earlier, kept: memory}, b.files())
	}
}

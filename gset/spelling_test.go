package gset

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/dev/ledgertest"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func entriesOf(content string) (gists []string) {
	doc := markdown.Parse([]byte(content))
	for i, line := range doc.Lines {
		if line.Entry {
			gists = append(gists, markdown.Gist(strings.Join(markdown.Keys(doc.Lines[i:doc.BlockEnd(i)]), " ")))
		}
	}
	slices.Sort(gists)
	return gists
}

func TestReformattingChangesNoMergedSetOfEntries(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		base := ledgertest.Draw(t)
		edit := func() ledgertest.Ledger {
			l := base.With(t, ledgertest.Entry(t)).With(t, ledgertest.Entry(t))
			if rapid.Bool().Draw(t, "removes") {
				l = l.Without(rapid.SampledFrom(base.Entries()).Draw(t, "removed"))
			}
			return l
		}
		a, b := edit(), edit()
		b.Rows = append(b.Rows, "phone")
		hasBase := rapid.Bool().Draw(t, "has base")
		merge := func(old, first, second ledgertest.Style) string {
			merged := mergeStrings(t, "relic", "MEMORY.md", choose(hasBase, old.Write(base), missing), first.Write(a), second.Write(b))
			require.Len(t, merged, 1)
			return merged["MEMORY.md"]
		}
		plain := merge(ledgertest.Plain, ledgertest.Plain, ledgertest.Plain)
		styled := merge(ledgertest.DrawStyle(t), ledgertest.DrawStyle(t), ledgertest.DrawStyle(t))
		require.Equal(t, entriesOf(plain), entriesOf(styled), styled)
		for _, once := range []string{"modified:", "title:", "rye]\n|- rye", "Host ", "desk", "phone"} {
			count := 0
			for spelling := range strings.SplitSeq(once, "|") {
				count += strings.Count(strings.NewReplacer("\r", "", "|", " ").Replace(styled), spelling)
			}
			require.Equal(t, 1, count, "%q in\n%s", once, styled)
		}
		count, _ := markdown.Parse([]byte(styled)).StatedCount()
		require.Len(t, entriesOf(styled), count)
	})
}

func TestEntriesThatBothAddToASectionAppearOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		base, style := ledgertest.Draw(t), ledgertest.DrawStyle(t)
		base.Sections = [][]string{base.Entries()}
		a, b := base, base
		for range 3 {
			shared := ledgertest.Entry(t)
			a, b = a.With(t, ledgertest.Entry(t)).With(t, shared), b.With(t, shared).With(t, ledgertest.Entry(t))
		}
		// Two values of one field would begin two records.
		for _, entry := range b.Entries() {
			if strings.HasPrefix(entry, "Last updated") && !slices.Contains(base.Entries(), entry) {
				b = b.Without(entry)
			}
		}
		merged := mergeStrings(t, "relic", "MEMORY.md", style.Write(base), style.Write(a), style.Write(b))["MEMORY.md"]
		want := slices.Concat(entriesOf(style.Write(a)), entriesOf(style.Write(b)))
		slices.Sort(want)
		require.Equal(t, slices.Compact(want), entriesOf(merged), merged)
		require.Equal(t, blankLines(style.Write(base)), blankLines(merged), merged)
	})
}

func blankLines(content string) int {
	return markdown.Count(markdown.Split(content), markdown.Line.IsBlank)
}

func TestAMergeAddsNoBlankLines(t *testing.T) {
	for _, path := range []string{"MEMORY.md", "a.md"} {
		t.Run(path, rapid.MakeCheck(func(t *rapid.T) {
			line := rapid.SampledFrom([]string{"\n", "\n", "## A\n", "### b\n", tea, tabs, "* star\n", "1. one\n", "+ plus\n"})
			draw := func(writer string, fewest, most int) []string {
				lines := rapid.SliceOfN(line, fewest, most).Draw(t, writer)
				for i := range lines {
					lines[i] = strings.Replace(lines[i], " ", fmt.Sprint(" ", writer, i), 1)
				}
				return lines
			}
			start := append([]string{"# T\n"}, draw("base", 0, 8)...)
			at := rapid.IntRange(1, len(start)).Draw(t, "at")
			if rest := strings.TrimSpace(strings.Join(start[at:], "")); rest != "" && rest[0] != '#' {
				// A heading here would move old items.
				line = line.Filter(func(line string) bool { return line[0] != '#' })
			}
			with := func(run []string) string { return strings.Join(slices.Concat(start[:at], run, start[at:]), "") }
			base, a, b := with(nil), with(draw("first", 1, 3)), with(draw("second", 1, 3))
			merged := mergeStrings(t, "relic", path, base, a, b)[path]
			require.LessOrEqual(t, blankLines(merged), blankLines(a)+blankLines(b)-blankLines(base), "%q\n%q\n%q\n%q", base, a, b, merged)
		}))
	}
}

func TestAMergeKeepsOneSidesFormatting(t *testing.T) {
	const base, formatted = "# M\n\n* Likes *rye*\n* Rows on\n  Sundays\n", "# M\n\n- Likes _rye_\n- Rows on Sundays\n"
	for _, path := range []string{"MEMORY.md", "USER.md", "a.md"} {
		want := map[string]string{path: formatted + "* Sails\n"}
		assert.Equal(t, want, mergeStrings(t, "relic", path, base, formatted, base+"* Sails\n"))
		assert.Equal(t, want, mergeStrings(t, "relic", path, base, base+"* Sails\n", formatted))
	}
}

func TestAMissionWrappedTwoWaysIsOne(t *testing.T) {
	const a, b = "## Mission\n\nKeep the\nboat afloat.\n", "## Mission\n\nKeep the boat\nafloat.\n"
	assert.Equal(t, map[string]string{"SOUL.md": a + tea}, mergeStrings(t, "relic", "SOUL.md", missing, a, b+tea))
}

func TestAdditionsThatOnlyLookAlikeBothStay(t *testing.T) {
	for _, c := range []struct{ base, a, b string }{
		{tea, "- 3. Mai: dentist\n", "- 17. Mai: dentist\n"},
		{tea, "3. Mai: dentist\n", "17. Mai: dentist\n"},
		{tea, "- + 200 from Ann\n", "- - 200 from Ann\n"},
		{tea, "- Pet: Rex\n- Age: 3\n", "- Pet: Tom\n- Age: 3\n"},
		{"|Mon|Tue|\n|-|-|\n", "|gym||\n", "||gym|\n"},
		{"## Facts\n", "Last updated: 2030-03-01 my will\n", "Last updated: 2030-04-02 passport\n"},
		{"# M\n", "- Last updated: 2030-03-01 my will\n", "- Last updated: 2030-04-02 passport\n"},
	} {
		assert.Equal(t, c.base+c.a+c.b, mergeStrings(t, "relic", "MEMORY.md", c.base, c.base+c.a, c.base+c.b)["MEMORY.md"])
	}
}

func TestANewSubItemKeepsItsDepth(t *testing.T) {
	const base = "- a\n    - b\n"
	assert.Equal(t, "- a\n  - b\n  - c\n", mergeStrings(t, "relic", "MEMORY.md", base, base+"    - c\n", "- a\n  - b\n")["MEMORY.md"])
}

func TestAJournalThatBothSidesFormatIsNotDoubled(t *testing.T) {
	const day = "2030-01-02.md"
	assert.Equal(t, "- a\n- b\n- c\n", mergeStrings(t, "generic", day, "* a\n", "- a\n- b\n", "- a\n- c\n")[day])
}

package gset

import (
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestCopiedPassages(t *testing.T) {
	const p = "p\nq\nr\n"
	cases := []mergeCase{
		{name: "three lines", base: "a\n", earlier: "a\n" + p + "x\n", later: "a\n" + p + "y\n", want: "a\n" + p + "x\ny\n"},
		{name: "two lines", base: "a\n", earlier: "a\np\nq\nx\n", later: "a\np\nq\ny\n", want: "a\np\nq\nx\np\nq\ny\n"},
		{name: "blank lines do not count", base: "a\n", earlier: "a\n\np\n \nq\nx\n", later: "a\n\np\n \nq\ny\n", want: "a\n\np\n \nq\nx\n\np\n \nq\ny\n"},
		{name: "each turn keeps its blank line", base: "a\n", earlier: "a\n" + p + "\nx\n", later: "a\n" + p + "\ny\n", want: "a\n" + p + "\nx\n\ny\n"},
		{name: "not at the start", base: "a\n", earlier: "a\nx\n" + p, later: "a\ny\n" + p, want: "a\nx\n" + p + "y\n" + p},
		{name: "equal lines after it", base: "a\n", earlier: "a\n" + p + "x\nok\n", later: "a\n" + p + "y\nok\n", want: "a\n" + p + "x\nok\ny\nok\n"},
		{name: "other line endings", base: "a\n", earlier: "a\n" + p + "x\n", later: "a\n" + crlf(p+"y\n"), want: "a\n" + p + "x\ny\r\n"},
		{name: "all that a converted side added", base: "a\n", earlier: crlf("a\n" + p + "\n"), later: "a\n" + p + "\ny\n", want: "a\n" + p + "\ny\n"},
		{name: "a base with no final newline", base: "a", earlier: "a\n" + p + "x", later: "a\n" + p + "y", want: "a\n" + p + "x\ny"},
		{name: "an addition further up", base: "a\nb\n", earlier: "a\nup\nb\n" + p + "x\n", later: "a\nb\n" + p + "y\n", want: "a\nup\nb\n" + p + "x\ny\n"},
		{name: "further up, and an addition that ends as the base does",
			base: "a\nb\nok\n", earlier: "a\nup\nb\nok\n" + p + "x\nok\n", later: "a\nb\nok\n" + p + "y\nok\n", want: "a\nup\nb\nok\n" + p + "x\nok\ny\nok\n"},
	}
	runMerges(t, "relic", "SESSIONS/day.md", brain.KeptCopy, cases)
	runMerges(t, "openclaw", "memory/2026-04-15.md", brain.KeptCopy, cases)
}

func TestACopiedPassageAppearsOnceInEitherOrder(t *testing.T) {
	const path = "SESSIONS/day.md"
	filler := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"\n", "ok\n", "User:\n"}), 0, 3), func(lines []string) string { return strings.Join(lines, "") })
	rapid.Check(t, func(t *rapid.T) {
		turn := func(text string) string { return filler.Draw(t, "before") + text + "\n" + filler.Draw(t, "after") }
		top, bottom, passage := turn("top"), turn("bottom"), turn("<p>")+turn("<q>")+turn("<r>")
		a := top + rapid.SampledFrom([]string{"", "up\n"}).Draw(t, "further up") + bottom + passage + turn("<x>")
		b := top + bottom + passage + turn("<y>")
		for _, sides := range [][2]string{{a, b}, {b, a}} {
			merged := mergeStrings(t, "relic", path, top+bottom, sides[0], sides[1])[path]
			for _, text := range []string{passage, "<p>", "<x>", "<y>"} {
				require.Equal(t, 1, strings.Count(merged, text), "%q in %q", text, merged)
			}
			require.Equal(t, merged, mergeStrings(t, "relic", path, sides[1], merged, sides[1])[path])
		}
	})
}

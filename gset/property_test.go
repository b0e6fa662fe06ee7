package gset

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// anyLine draws from few enough lines that repeats, stray fences and odd nesting are the rule.
var anyLine = rapid.SampledFrom([]string{
	"\n", "\n", "# T\n", "## A\n", "## B\n", "### c\n", "## Agent Registry\n", tea, tabs, rope, "- plain\n", "- Key: v\n", "  - sub\n", "  more\n",
	"1. one\n", "Prose.\n", "散文。\n", "> quote\n", "```\n", "---\n", "a: b\n", "| a |\n", "|---|\n", "<!--\n", "-->\n", "- Notes: n\n",
})

func insertLines(t *rapid.T, base []string) []string {
	grown := slices.Clone(base)
	for range rapid.IntRange(1, 3).Draw(t, "runs") {
		grown = slices.Insert(grown, rapid.IntRange(0, len(grown)).Draw(t, "at"), rapid.SliceOfN(anyLine, 1, 3).Draw(t, "run")...)
	}
	return grown
}

func drawInsertions(t *rapid.T) (base, a, b string) {
	start := rapid.SliceOfN(anyLine, 0, 12).Draw(t, "base")
	return strings.Join(start, ""), strings.Join(insertLines(t, start), ""), strings.Join(insertLines(t, start), "")
}

func countLines(content string) map[string]int {
	counts := map[string]int{}
	for line := range strings.Lines(content) {
		if key := text.Key(line); key != "" {
			counts[key]++
		}
	}
	return counts
}

func TestInsertionsAreNeitherLostNorMultiplied(t *testing.T) {
	for _, path := range []string{"MEMORY.md", "SESSIONS/a.md", "a.md"} {
		t.Run(path, rapid.MakeCheck(func(t *rapid.T) {
			base, a, b := drawInsertions(t)
			merged := mergeStrings(t, "relic", path, base, a, b)
			require.Equal(t, merged, mergeStrings(t, "relic", path, base, a, b))
			require.Equal(t, a, mergeStrings(t, "relic", path, base, a, a)[path])
			require.Equal(t, a, mergeStrings(t, "relic", path, base, base, a)[path])
			if len(merged) > 1 {
				require.ElementsMatch(t, []string{a, b}, slices.Collect(maps.Values(merged)))
				return
			}
			was, inA, inB, now := countLines(base), countLines(a), countLines(b), countLines(merged[path])
			for key := range countLines(a + b + merged[path]) {
				require.GreaterOrEqual(t, now[key], max(inA[key], inB[key]), "%q in %q", key, merged[path])
				require.LessOrEqual(t, now[key], inA[key]+inB[key]-was[key], "%q in %q", key, merged[path])
			}
		}))
	}
}

// requireAdditionsSurvive holds for any three versions: a line that a side has and the base has not is kept somewhere.
func requireAdditionsSurvive(t require.TestingT, path, base, a, b string) {
	keysOf := func(content string) map[string]bool {
		keys := map[string]bool{}
		for _, line := range markdown.Parse([]byte(content)).Lines {
			gist := markdown.Gist(line.Key)
			keys[gist] = keys[gist] || line.Bookkeeping == markdown.None
		}
		return keys
	}
	known := keysOf(base)
	for _, content := range mergeStrings(t, "relic", path, base, a, b) {
		maps.Copy(known, keysOf(content))
	}
	for _, side := range []string{a, b} {
		for key, isText := range keysOf(side) {
			_, found := known[key]
			require.True(t, found || !isText || key == "", "%s lost %q", path, key)
		}
	}
}

func TestAdditionsSurviveAnyEdit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		start := rapid.SliceOfN(anyLine, 0, 12).Draw(t, "base")
		edit := func() string {
			kept := slices.DeleteFunc(slices.Clone(start), func(string) bool { return rapid.IntRange(0, 3).Draw(t, "keep") == 3 })
			return strings.Join(insertLines(t, kept), "")
		}
		a, b := edit(), edit()
		for _, path := range []string{"MEMORY.md", "SESSIONS/a.md", "ARCHIVE/a.md", "SOUL.md", "a.md", "a.txt"} {
			requireAdditionsSurvive(t, path, strings.Join(start, ""), a, b)
			if path != "SOUL.md" {
				requireAdditionsSurvive(t, path, missing, tea+a, tabs+b)
			}
		}
	})
}

func TestRebasedAdditionsOnlyInsert(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		seen, current, written := drawInsertions(t)
		if rapid.Bool().Draw(t, "consolidated") {
			current = strings.Join(rapid.SliceOfN(anyLine, 0, 8).Draw(t, "current"), "")
		}
		result, clash := Rebase(profile.Row{Rule: profile.Ledger}, "MEMORY.md", []byte(seen), []byte(current), []byte(written))
		require.False(t, clash)
		require.True(t, onlyAdds(markdown.Parse([]byte(current)).Lines, markdown.Parse(result).Lines), "%q", result)

		result, _ = Rebase(profile.Row{Rule: profile.Log}, "a.md", []byte(seen), []byte(current), []byte(seen+written))
		require.Equal(t, current+written, string(result))
	})
}

func TestStateIsValidAndAdditive(t *testing.T) {
	type state struct {
		Cycle int            `json:"cycle"`
		Audit []int          `json:"audit"`
		Extra map[string]int `json:"extra"`
	}
	rapid.Check(t, func(t *rapid.T) {
		base := state{Cycle: rapid.IntRange(0, 99).Draw(t, "cycle"), Audit: []int{0}, Extra: map[string]int{}}
		run := func(name string) state {
			added := rapid.SliceOfDistinct(rapid.IntRange(1, 6), rapid.ID).Draw(t, "audit")
			return state{base.Cycle + rapid.IntRange(0, 3).Draw(t, "runs"), append([]int{0}, added...), map[string]int{name: 1}}
		}
		encode := func(s state) string {
			data, err := json.MarshalIndent(s, "", rapid.SampledFrom([]string{"", "  ", "\t"}).Draw(t, "indent"))
			require.NoError(t, err)
			return string(data)
		}
		a, b := run("a"), run("b")
		var got state
		require.NoError(t, json.Unmarshal([]byte(mergeStrings(t, "acrs", "STATEFILE.json", encode(base), encode(a), encode(b))["STATEFILE.json"]), &got))
		require.Equal(t, a.Cycle+b.Cycle-base.Cycle, got.Cycle)
		require.ElementsMatch(t, slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.Audit, b.Audit)))), got.Audit)
		require.Equal(t, map[string]int{"a": 1, "b": 1}, got.Extra)
	})
}

// history is a commit graph; a commit's index is its time.
type history []commit

type commit struct {
	files     files
	ancestors map[int]bool
}

// merge unites two commits over the merge of all their bases, as the replica does.
func (h history) merge(t *rapid.T, earlier, later commit) commit {
	var base commit
	covered := map[int]bool{}
	var bases []int
	for id := len(h) - 1; id >= 0; id-- {
		if earlier.ancestors[id] && later.ancestors[id] && !covered[id] {
			bases = append(bases, id)
			maps.Copy(covered, h[id].ancestors)
		}
	}
	base = h[bases[len(bases)-1]]
	for _, id := range slices.Backward(bases[:len(bases)-1]) {
		base = h.merge(t, base, h[id])
	}
	ancestors := maps.Clone(earlier.ancestors)
	maps.Copy(ancestors, later.ancestors)
	return commit{mergeFiles(t, base.files, earlier.files, later.files), ancestors}
}

func (h *history) add(c commit) int {
	c.ancestors = maps.Clone(c.ancestors)
	c.ancestors[len(*h)] = true
	*h = append(*h, c)
	return len(*h) - 1
}

func (h *history) pull(t *rapid.T, ours, theirs int) int {
	earlier, later := min(ours, theirs), max(ours, theirs)
	if (*h)[later].ancestors[earlier] {
		return later
	}
	return h.add(h.merge(t, (*h)[earlier], (*h)[later]))
}

func TestReplicasKeepEverythingExactlyOnce(t *testing.T) {
	const memory, session, soul = "MEMORY.md", "SESSIONS/a.md", "SOUL.md"
	rapid.Check(t, func(t *rapid.T) {
		var h history
		h.add(commit{files{memory: "# M\n\nEntries: 0\n\n## A\n\n## B\n", session: "# S\n\n", soul: "## Values\n\n- first\n\n## End\n"}, map[int]bool{}})
		passage := rapid.SampledFrom([]string{"User:\nasks %s\nok\n\n", "\nUser:\n\nasks %s\n", "## T\n\n%s\n\n", "%s\nok\nok\nok\n"}).Draw(t, "passage")
		tips, written := make([]int, 3), map[string][]string{}
		for step := range rapid.IntRange(10, 30).Draw(t, "steps") {
			replica := rapid.IntRange(0, len(tips)-1).Draw(t, "replica")
			if rapid.Bool().Draw(t, "pulls") {
				// Any commit may be what some remote holds.
				tips[replica] = h.pull(t, tips[replica], len(h)-1-rapid.IntRange(0, min(len(h)-1, 5)).Draw(t, "age"))
				continue
			}
			now, mark := maps.Clone(h[tips[replica]].files), fmt.Sprintf("<%d>", step)
			write := func(path, after, text string) {
				written[path] = append(written[path], text)
				if after == "" {
					now[path] += text
				} else {
					now[path] = strings.Replace(now[path], after, after+text, 1)
				}
			}
			write(memory, rapid.SampledFrom([]string{"", "## A\n", "## B\n"}).Draw(t, "place"), entry(mark)+"  - sure\n")
			write(memory, "", rapid.SampledFrom([]string{
				"line " + mark + "\n", "\n### " + mark + "\nFish.\n", "\nNoted " + mark + "\nChecked.\n", "\nRan:\n" + mark + "\n",
			}).Draw(t, "text"))
			write(session, "", fmt.Sprintf(passage, mark))
			write(soul, "- first\n", "- cares "+mark+"\n")
			write(soul, "", "\n### "+mark+"\n\nKind.\n")
			tips[replica] = h.add(commit{now, h[tips[replica]].ancestors})
		}
		final := h[h.pull(t, h.pull(t, tips[0], tips[1]), tips[2])].files
		require.Len(t, final, 3)
		for path, texts := range written {
			for _, text := range texts {
				require.Equal(t, 1, strings.Count(final[path], strings.TrimPrefix(text, "\n")), "%q in\n%s", text, final[path])
			}
		}
		require.Len(t, text.SplitAtLF(final[session]), 2+4*len(written[session]))
	})
}

func FuzzMerge(f *testing.F) {
	f.Add("# M\nEntries: 1\n"+tea, "# M\n"+tea+"  - x\n```\n", "\ufeff"+crlf("## A\n| a |\n|---|\n"+tea))
	f.Add("---\na: b\n---\n", "a\nb", utf16("a\nc\n"))
	f.Add(`{"cycle":1,"a":[1]}`, `{"cycle":2,"a":[1,2]}`, `{"cycle":2.5,"last_run":{"timestamp":3}}`)
	acrs := rulesOf(f, "acrs")
	f.Fuzz(func(t *testing.T, base, a, b string) {
		if slices.Contains([]string{base, a, b}, missing) {
			t.Skip("stands for no file")
		}
		for _, path := range []string{"MEMORY.md", "SOUL.md", "SESSIONS/a.md", "ARCHIVE/a.md", "a.txt", ".relic-version"} {
			require.Contains(t, mergeStrings(t, "relic", path, base, a, b), path)
			require.Contains(t, mergeStrings(t, "relic", path, missing, a, b), path)
			result, _ := Rebase(rulesOf(t, "relic").Row(path), path, []byte(base), []byte(a), []byte(b))
			require.NotNil(t, result)
		}
		if !strings.ContainsAny(base+a+b, "\ufeff\ufffd") {
			requireAdditionsSurvive(t, "MEMORY.md", base, a, b)
			requireAdditionsSurvive(t, "a.md", base, a, b)
		}
		if v := (versions{[]byte(base), [2][]byte{[]byte(a), []byte(b)}}); isValidJSON(v.sides[first]) && isValidJSON(v.sides[second]) {
			require.True(t, isValidJSON(mergeFile(acrs.Row("STATEFILE.json"), "STATEFILE.json", v, surroundings{}).data))
		}
	})
}

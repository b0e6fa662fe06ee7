package markdown

import (
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/text"
)

// Missing returns the lines that others lacks, blank ones aside. A line that was there twice must still be there twice.
func Missing(others, lines []Line) []Line {
	// The start that the two share needs no counting.
	for len(others) > 0 && len(lines) > 0 && others[0].Key == lines[0].Key {
		others, lines = others[1:], lines[1:]
	}
	if len(lines) == 0 {
		return nil
	}
	left, isMissing, count := TallyOf(others), make([]bool, len(lines)), 0
	for i, line := range lines {
		if isMissing[i] = line.Key != "" && !left.Take(line.Key); isMissing[i] {
			count++
		}
	}
	missing := slices.Grow([]Line(nil), count)
	for i, line := range lines {
		if isMissing[i] {
			missing = append(missing, line)
		}
	}
	return missing
}

// TallyOf counts lines by their keys.
func TallyOf(lines []Line) text.Tally {
	return text.NewTally(len(lines), func(i int) string { return lines[i].Key })
}

// Keys returns the key of each line.
func Keys(lines []Line) []string {
	keys := make([]string, len(lines))
	for i := range lines {
		keys[i] = lines[i].Key
	}
	return keys
}

// TextKeys returns the keys of the lines that are not blank.
func TextKeys(content string) []string {
	keys := text.SplitAtLF(content)
	for i, raw := range keys {
		keys[i] = text.Key(raw)
	}
	return slices.DeleteFunc(keys, func(key string) bool { return key == "" })
}

// SameKeys reports whether a and b are the same lines.
func SameKeys(a, b []Line) bool {
	return slices.EqualFunc(a, b, func(a, b Line) bool { return a.Key == b.Key })
}

// Without returns a copy of lines less those for which drop is true.
func Without(lines []Line, drop func(Line) bool) []Line {
	return slices.DeleteFunc(slices.Clone(lines), drop)
}

// Count returns for how many lines is returns true.
func Count(lines []Line, is func(Line) bool) (count int) {
	for _, line := range lines {
		if is(line) {
			count++
		}
	}
	return count
}

// CountText counts the lines that are not blank.
func CountText(lines []Line) int { return len(lines) - Count(lines, Line.IsBlank) }

// Survival says what became of some lines in another version of their file.
type Survival struct {
	// Total counts the lines that are not blank. Kept ones are there as they were, and Reworded ones in other words.
	Total, Kept, Reworded int
	// Added counts the lines that are new, rewordings among them.
	Added int
}

// Lost counts the lines that are neither kept nor reworded.
func (s Survival) Lost() int { return s.Total - s.Kept - s.Reworded }

// Survive compares two versions' lines, in whatever order they stand.
func Survive(old, next []Line) Survival {
	gone, added, total := Missing(next, old), Missing(old, next), CountText(old)
	// One new line cannot stand for many old ones, however alike they all are.
	reworded := min(countAlike(gone, added), countAlike(added, gone))
	return Survival{Total: total, Kept: total - len(gone), Reworded: reworded, Added: len(added)}
}

func countAlike(lines, others []Line) int {
	rewordings := NewRewordings(Keys(others))
	return Count(lines, func(line Line) bool { return rewordings.Has(line.Key) })
}

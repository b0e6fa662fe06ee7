package markdown

import "slices"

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
	gone, added := Keys(Missing(next, old)), Keys(Missing(old, next))
	s := Survival{Added: len(added)}
	for _, line := range old {
		if line.Key != "" {
			s.Total++
		}
	}
	// One new line cannot stand for many old ones, however alike they all are.
	s.Kept, s.Reworded = s.Total-len(gone), min(countAlike(gone, added), countAlike(added, gone))
	return s
}

func countAlike(keys, others []string) (count int) {
	rewordings := NewRewordings(others)
	for _, key := range keys {
		if rewordings.Has(key) {
			count++
		}
	}
	return count
}

// Missing returns the lines that others lacks, blank ones aside. A line that was there twice must still be there twice.
func Missing(others, lines []Line) []Line {
	// The start that the two share needs no counting.
	for len(others) > 0 && len(lines) > 0 && others[0].Key == lines[0].Key {
		others, lines = others[1:], lines[1:]
	}
	left := make(map[string]int, min(len(others), 1<<16))
	for i := range others {
		left[others[i].Key]++
	}
	var missing []Line
	for _, line := range lines {
		if left[line.Key]--; left[line.Key] < 0 && line.Key != "" {
			missing = append(missing, line)
		}
	}
	return missing
}

// Keys returns the key of each line.
func Keys(lines []Line) []string {
	keys := make([]string, len(lines))
	for i := range lines {
		keys[i] = lines[i].Key
	}
	return keys
}

// Without returns a copy of lines less those for which drop is true.
func Without(lines []Line, drop func(Line) bool) []Line {
	return slices.DeleteFunc(slices.Clone(lines), drop)
}

package diary

import (
	"slices"
	"strings"
	"unicode"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/statement"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// Match is an entry or a line that a file has now. One that a file has twice is one Match.
type Match struct {
	// ID stays the same while the file says this.
	ID, Path string
	// Line counts from 1; it is 0 in a JSON document.
	Line int
	// Text is all that would go with it.
	Text string
	// IsRecord is set in a conversation or an archive.
	IsRecord bool
	// IsMemory is set if it is the Search's Memory, or a part of it.
	IsMemory bool
	Key      string
}

// Search says what to find in the current files.
type Search struct {
	// Words must all be there, as for Why.
	Words string
	// Memory, if it is set, is found too, in its own file.
	Memory Fact
	// Enough, if it is set, ends the search among records, or among other files, once that many matches are in them.
	Enough int
	// Texts, if it is set, saves reading the files again.
	Texts *Texts
}

// Matches lists them by file.
func Matches(view *history.View, q Search) (matches []Match, err error) {
	s, counts := newSearch(view, q.Words), map[bool]int{}
	err = q.Texts.each(view, func(path string, file brain.File, folded string) error {
		// JSON may spell any letter as a number.
		mayMatch := len(s.words) > 0 && (s.hasWords(folded) || strings.Contains(strings.ToLower(path), "json") && strings.Contains(folded, `\u`))
		isRecord := mayMatch && statement.IsRecord(view.Rules.Row(path))
		if path != q.Memory.Path && (!mayMatch || q.Enough > 0 && counts[isRecord] >= q.Enough) {
			return nil
		}
		data, err := view.Repo.ReadText(file)
		found := s.matchesIn(path, data, q.Memory)
		matches, counts[isRecord] = append(matches, found...), counts[isRecord]+len(found)
		return err
	})
	return matches, err
}

func (s *search) matchesIn(path string, data []byte, memory Fact) (matches []Match) {
	row := s.view.Rules.Row(path)
	file := statement.Read(row, path, data)
	var own []int
	if path == memory.Path {
		own = saying(file.Statements, memory)
	}
	var shown page
	listed := map[string]bool{}
	for n, i := range slices.Concat(own, file.Find(func(text string) bool { return len(s.words) > 0 && s.hasWords(fold(text)) })) {
		found := file.Statements[i]
		if listed[found.Key] {
			continue
		}
		if listed[found.Key] = true; shown.lines == nil {
			shown = newPage(data)
		}
		match := Match{
			ID: brain.BlobID([]byte(path + "\x00" + found.Key)).String(), Path: path, Text: shown.statement(file.Statements[i : i+1+found.Inner]),
			IsRecord: statement.IsRecord(row), IsMemory: n < len(own), Key: found.Key,
		}
		if found.End > 0 {
			match.Line = found.Start + 1
		}
		matches = append(matches, match)
	}
	return matches
}

// saying returns the indexes of the statements that together say the memory, and that lie closest together.
func saying(statements []statement.Statement, memory Fact) (best []int) {
	letters := func(said string) string {
		return strings.Map(func(r rune) rune {
			if !unicode.IsLetter(r) && (unicode.IsSpace(r) || unicode.IsPunct(r) || strings.ContainsRune("`|>+", r)) {
				return -1
			}
			return r
		}, fold(strings.TrimPrefix(said, "fact: ")))
	}
	said, isMasked := make([]string, len(statements)), strings.ContainsAny(memory.Text, `$\`)
	for i, s := range statements {
		entry, _ := markdown.ParseEntry(strings.TrimSpace(s.Text))
		if isMasked {
			entry.Text = plain.Line(entry.Text)
		}
		if entry.Host == "" || entry.Host == memory.Host {
			said[i] = letters(entry.Text)
		}
	}
	whole := letters(memory.Text)
	for first := range said {
		var run []int
		rest := whole
		// What lies between its parts, such as a heading, is no part of a memory.
		for i := first; i < len(said) && rest != "" && (i == first || len(run) > 0); i++ {
			if after, found := strings.CutPrefix(rest, said[i]); found && said[i] != "" {
				run, rest = append(run, i), after
			}
		}
		if len(run) > 0 && rest == "" && (best == nil || run[len(run)-1]-first < best[len(best)-1]-best[0]) {
			best = run
		}
	}
	return best
}

// statement shows the first of parts, and with it the others, which are part of it.
func (p page) statement(parts []statement.Statement) string {
	var lines []string
	hides := false
	for i := parts[0].Start; i < min(parts[0].End, len(p.lines)); i++ {
		_, isHidden := p.hidden[i]
		lines, hides = append(lines, p.shown(i)), hides || isHidden
	}
	// A sentence is only part of its lines. Those of JSON are not its statements, and have escapes.
	isJSON := slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, "{") })
	if len(lines) == 0 || (isJSON || parts[0].IsSentence) && !hides {
		lines = nil
		for _, part := range parts {
			lines = append(lines, plain.Line(part.Text))
		}
	}
	return strings.TrimSpace(strings.Join(slices.Compact(lines), "\n"))
}

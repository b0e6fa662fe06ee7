package diary

import (
	"bytes"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/statement"
	"github.com/relic-sync/relic-sync/internal/model/text"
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
	Key      string
}

// Matches finds what has all the words, as Why does, in the current files.
func Matches(view *history.View, words string) (matches []Match, err error) {
	s := newSearch(view, words)
	if len(s.words) == 0 {
		return nil, nil
	}
	err = view.Files().Walk("", func(path string, file brain.File) error {
		data, err := view.Repo.ReadText(file)
		// JSON may spell any letter as a number.
		if path != brain.RulesPath && (s.hasWords(fold(text.Legible(text.Of(data)))) || bytes.Contains(data, []byte(`\u`))) {
			matches = append(matches, s.matchesIn(path, data)...)
		}
		return err
	})
	return matches, err
}

func (s *search) matchesIn(path string, data []byte) (matches []Match) {
	row := s.view.Rules.Row(path)
	file := statement.Read(row, path, data)
	var shown page
	listed := map[string]bool{}
	for _, i := range file.Find(func(text string) bool { return s.hasWords(fold(text)) }) {
		found := file.Statements[i]
		if listed[found.Key] {
			continue
		}
		if listed[found.Key] = true; shown.lines == nil {
			shown = newPage(data)
		}
		match := Match{
			ID: brain.BlobID([]byte(path + "\x00" + found.Key)).String(), Path: path,
			Text: shown.statement(file.Statements[i : i+1+found.Inner]), IsRecord: statement.IsRecord(row), Key: found.Key,
		}
		if found.End > 0 {
			match.Line = found.Start + 1
		}
		matches = append(matches, match)
	}
	return matches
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
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

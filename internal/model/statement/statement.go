// Package statement cuts any text file into the things that it says, so that one can be found, shown and taken out.
package statement

import (
	"bytes"
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/hermes"
	"github.com/relic-sync/relic-sync/internal/model/jsondoc"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/secrets"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// Statement is an entry with its sub-lines, a sentence, a JSON record or field, or else a line.
type Statement struct {
	// Start and End count lines from 0. They are both 0 in a JSON document.
	Start, End int
	// Text is what it says itself, on one line, and Key what it is compared by, whatever its formatting.
	Text, Key string
	// Inner counts the statements after it that are part of it.
	Inner int
	// IsSentence is set if it may share its lines with others, and follows if the one before it is of the same prose.
	IsSentence, follows bool
}

// File is one version of a file.
type File struct {
	Statements []Statement
	data       []byte
	// without spells the file less the statements with these indexes, none of which is part of another.
	without func(dropped []int) []byte
}

// Read finds no statement in a file that is not text.
func Read(row profile.Row, name string, data []byte) File {
	return read(row, name, data, hermes.IsStore(row.Store, data))
}

func read(row profile.Row, name string, data []byte, isStore bool) (file File) {
	switch {
	case len(data) == 0 || text.IsBinary(data):
	case isStore:
		file = readStore(data)
	case brain.IsMarkdown(name) || strings.EqualFold(path.Ext(name), ".txt"):
		file = readMarkdown(row, data)
	case brain.IsJSON(name):
		file = readJSON(data)
	default:
		file = readLines(name, data)
	}
	file.data = data
	return file
}

// Outermost yields the indexes of the chosen statements that are not part of another chosen one.
func (f File) Outermost(chosen func(Statement) bool) (indexes []int) {
	for i := 0; i < len(f.Statements); i++ {
		if chosen(f.Statements[i]) {
			indexes = append(indexes, i)
			i += f.Statements[i].Inner
		}
	}
	return indexes
}

// Find returns the indexes of the outermost statements whose text matches. Where only several sentences together do, it has the fewest that do.
func (f File) Find(matches func(text string) bool) []int {
	found := f.Outermost(func(s Statement) bool { return matches(s.Text) })
	together := func(from, to int) bool {
		var texts []string
		for _, s := range f.Statements[from:to] {
			texts = append(texts, s.Text)
		}
		return matches(strings.Join(texts, " "))
	}
	for from, to := 0, 0; from < len(f.Statements); from = to {
		for to = from + 1; to < len(f.Statements) && f.Statements[to].follows; {
			to++
		}
		isFound := func(i int) bool { return i < to && from <= i+f.Statements[i].Inner }
		if to == from+1 || !together(from, to) || slices.ContainsFunc(found, isFound) {
			continue
		}
		end := from + sort.Search(to-from, func(n int) bool { return together(from, from+n) })
		for i := end - sort.Search(end-from, func(n int) bool { return together(end-n, end) }); i < end; i++ {
			found = append(found, i)
		}
	}
	slices.Sort(found)
	return found
}

// Without returns the file less the chosen statements. The rest stays as it is, but for the layout of JSON.
func (f File) Without(chosen func(Statement) bool) []byte {
	if dropped := f.Outermost(chosen); len(dropped) > 0 {
		return f.without(dropped)
	}
	return f.data
}

// Keys returns those of all its statements.
func (f File) Keys() map[string]bool {
	keys := make(map[string]bool, len(f.Statements))
	for _, s := range f.Statements {
		keys[s.Key] = true
	}
	return keys
}

// Removed returns the keys of the statements that old has and next lacks, but not those of their parts.
func Removed(row profile.Row, name string, old, next []byte) (keys []string) {
	isStore := hermes.IsStore(row.Store, old, next)
	before, after := read(row, name, old, isStore), read(row, name, next, isStore)
	had, left := before.Keys(), after.Keys()
	// Lines may join or part once a neighbour is gone. They are still there, under other keys.
	var regrouped strings.Builder
	for _, s := range after.Statements {
		if !had[s.Key] {
			regrouped.WriteString(unspaced.Replace(s.Key))
		}
	}
	for _, i := range before.Outermost(func(s Statement) bool {
		return !left[s.Key] && !strings.Contains(regrouped.String(), unspaced.Replace(s.Key))
	}) {
		keys = append(keys, before.Statements[i].Key)
	}
	return keys
}

var unspaced = strings.NewReplacer("> ", "", " ", "")

// Added returns the statements that next has and old lacks.
func Added(row profile.Row, name string, old, next []byte) []Statement {
	isStore := hermes.IsStore(row.Store, old, next)
	had := read(row, name, old, isStore).Keys()
	return slices.DeleteFunc(read(row, name, next, isStore).Statements, func(s Statement) bool { return had[s.Key] })
}

// ID stands for a key where its text is not to be stored.
func ID(key string) brain.ID { return brain.BlobID([]byte(key)) }

func statementOf(start, end int, own string) Statement {
	own = text.Legible(own)
	return Statement{Start: start, End: end, Text: own, Key: markdown.Gist(own)}
}

// ofSpans makes a File of the spans of lines. spell turns the lines that are left into bytes.
func ofSpans(data []byte, lines []markdown.Line, spans []markdown.Span, spell func([]markdown.Line) []byte) File {
	for _, found := range secrets.Find([]byte(text.WithLF(text.Of(data)))) {
		if found.LastLine > found.Line {
			spans = keepTogether(spans, found.Line-1, found.LastLine)
		}
	}
	file := File{Statements: make([]Statement, len(spans))}
	for i, span := range spans {
		s := statementOf(span.Start, span.End, span.Own)
		s.IsSentence = span.IsSentence()
		s.follows = s.IsSentence && i > 0 && spans[i-1].IsSentence() && spans[i-1].Passage == span.Passage
		for !s.IsSentence && i+s.Inner+1 < len(spans) && spans[i+s.Inner+1].Start < span.End {
			s.Inner++
		}
		file.Statements[i] = s
	}
	file.without = func(dropped []int) []byte {
		gone := make([]markdown.Span, len(dropped))
		for i, at := range dropped {
			gone[i] = spans[at]
		}
		return spell(markdown.WithoutSpans(lines, gone))
	}
	return file
}

// keepTogether makes one span of those that have a part of some lines. What is left of a private key is no longer known for one.
func keepTogether(spans []markdown.Span, start, end int) (kept []markdown.Span) {
	united := -1
	for _, span := range spans {
		hasAll := !span.IsSentence() && span.Start <= start && end <= span.End
		switch {
		case span.End <= start || span.Start >= end || hasAll:
			kept = append(kept, span)
		case united < 0:
			united, kept = len(kept), append(kept, markdown.Span{Start: span.Start, End: span.End, Own: span.Own})
		default:
			kept[united].End, kept[united].Own = max(kept[united].End, span.End), kept[united].Own+"\n"+span.Own
			end = max(end, span.End)
		}
	}
	return kept
}

func readMarkdown(row profile.Row, data []byte) File {
	document := markdown.Parse(data)
	return ofSpans(data, document.Lines, document.LeastSpans(), func(left []markdown.Line) []byte {
		shorter := (&markdown.Document{Encoding: document.Encoding, Lines: left}).Bytes()
		if row.Rule == profile.Ledger && bytes.Equal(data, markdown.Recount(data)) {
			return markdown.Recount(shorter)
		}
		return shorter
	})
}

func readLines(name string, data []byte) File {
	content, encoding := text.Decode(data)
	lines, areRecords := markdown.Split(content), slices.Contains([]string{".jsonl", ".ndjson"}, strings.ToLower(path.Ext(name)))
	var spans []markdown.Span
	for i, line := range lines {
		span := markdown.Span{Start: i, End: i + 1, Own: line.Key}
		if areRecords {
			if record, err := jsondoc.Parse([]byte(line.Key)); err == nil {
				span.Own = describe(record, true)
			}
		}
		if span.Own != "" {
			spans = append(spans, span)
		}
	}
	return ofSpans(data, lines, spans, func(left []markdown.Line) []byte {
		return (&markdown.Document{Encoding: encoding, Lines: left}).Bytes()
	})
}

func readStore(data []byte) File {
	content, encoding := text.Decode(data)
	lines := markdown.Split(content)
	var spans []markdown.Span
	isOpen := false
	for i, line := range lines {
		switch own := strings.TrimSpace(line.Key); {
		case own == hermes.Sign:
			isOpen = false
		case own == "":
		case isOpen:
			last := &spans[len(spans)-1]
			last.End, last.Own = i+1, last.Own+" "+own
		default:
			spans, isOpen = append(spans, markdown.Span{Start: i, End: i + 1, Own: own}), true
		}
	}
	return ofSpans(data, lines, spans, func(left []markdown.Line) []byte {
		return encoding.Encode(hermes.Join(hermes.Entries((&markdown.Document{Lines: left}).Bytes())))
	})
}

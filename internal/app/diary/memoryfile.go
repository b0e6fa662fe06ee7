package diary

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/hermes"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/secrets"
	"github.com/relic-sync/relic-sync/internal/model/statement"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// memoryFile says how to read the versions of one file.
type memoryFile struct {
	path     string
	row      profile.Row
	isStore  bool
	template markdown.Template
}

// transcript is the title under which OpenClaw saves a conversation among its notes.
var transcript = regexp.MustCompile(`^# Session: \d{4}-`)

func (f memoryFile) memories(data []byte) (memories []memory) {
	data = legible(data)
	switch {
	case transcript.Match(data):
	case f.isStore:
		for _, entry := range hermes.Entries(data) {
			memories = append(memories, memory{path: f.path, parts: partsOf(strings.Split(entry, "\n")...), isEntry: true})
		}
	case brain.IsJSON(f.path):
		for _, record := range statement.Read(f.row, f.path, data).Statements {
			memories = append(memories, memory{path: f.path, parts: partsOf(strings.TrimPrefix(record.Text, "fact: ")), isEntry: true})
		}
	default:
		memories = f.inMarkdown(data)
	}
	return slices.DeleteFunc(memories, func(m memory) bool { return len(m.parts) == 0 })
}

// legible returns a file in UTF-8, with its credentials masked.
func legible(data []byte) []byte {
	return []byte(text.Readable(text.Of(secrets.Redact(data, func(secrets.Finding) bool { return true }))))
}

func (f memoryFile) inMarkdown(data []byte) (memories []memory) {
	document := markdown.Parse(data)
	isIndex := path.Base(f.path) == "MEMORY.md" && f.row.Rule != profile.Ledger
	for _, span := range document.Spans() {
		entry, _ := markdown.ParseEntry(strings.TrimSpace(span.Own))
		m := memory{path: f.path, host: entry.Host, importance: entry.Importance, isEntry: document.Lines[span.Start].Kind == markdown.Item}
		m.isAside = document.IsAside(span, f.template, f.row.Rule) || isIndex && markdown.PointsTo(span.Own) != ""
		if m.isEntry || m.isAside {
			m.parts = partsOf(entry.Text)
		} else {
			for _, line := range document.Lines[span.Start:span.End] {
				prose, _ := markdown.ParseEntry(line.Key)
				m.parts = append(m.parts, partsOf(sentences(prose.Text)...)...)
			}
		}
		memories = append(memories, m)
	}
	if description, isOne := describedAs(string(data)); isOne {
		return []memory{f.asOne(memories, description)}
	}
	return memories
}

// describedAs reports whether a file is one memory, as Claude Code writes them: its front matter names and describes it.
func describedAs(content string) (description string, isOne bool) {
	_, properties := markdown.FrontMatterOf(content)
	values := map[string]string{}
	for _, property := range properties {
		values[property.Name] = property.Value()
	}
	return values[":description"], values[":name"] != "" && values[":description"] != ""
}

func (f memoryFile) asOne(memories []memory, description string) memory {
	one := memory{path: f.path}
	for _, m := range memories {
		if !m.isAside {
			one.parts = append(one.parts, m.parts...)
		}
	}
	if len(one.parts) == 0 {
		one.parts = partsOf(description)
	}
	return one
}

// sentenceEnd does not match after a short word with a capital or a dot in it, such as "Dr." or "e.g.".
var sentenceEnd = regexp.MustCompile(`(?:(?:[^\s.]{4}|\s[^\s.\p{Lu}]{1,3})\.|[!?])\s+|[。！？]+`)

func sentences(line string) (all []string) {
	start := 0
	if strings.Contains(line, ". ") || strings.ContainsAny(line, "!?。！？") {
		for _, end := range sentenceEnd.FindAllStringIndex(line, -1) {
			all, start = append(all, line[start:end[1]]), end[1]
		}
	}
	return append(all, line[start:])
}

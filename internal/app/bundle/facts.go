package bundle

import (
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/profile"
)

// A fact is one record of a soul/1 profile.json.
type fact struct {
	Fact   string `json:"fact"`
	Source string `json:"source,omitempty"`
	Date   string `json:"date,omitempty"`
}

// brainFacts lists the distinct statements of USER.md and MEMORY.md.
func brainFacts(tree brain.Tree, blobs brain.Blobs) ([]fact, error) {
	facts := []fact{}
	seen := map[string]bool{}
	for _, name := range []string{userFile, memoryFile} {
		rule := profile.Ledger
		if name == userFile {
			rule = profile.Identity
		}
		p, err := readPage(tree, blobs, name)
		if err != nil {
			return nil, err
		}
		for _, text := range p.statements(rule) {
			if !seen[text] {
				seen[text] = true
				facts = append(facts, fact{Fact: text, Source: name, Date: leadingDate(text)})
			}
		}
	}
	return facts, nil
}

// statements returns each block that says something, on one line. Prose gets its heading, since "Sam" alone is no
// fact; in an identity file so do list items.
func (p page) statements(rule profile.Rule) (texts []string) {
	heading := ""
	for _, block := range p.Blocks() {
		first := p.Lines[block.Start]
		if block.Kind == markdown.Heading {
			heading = ""
			if first.Level > 1 {
				heading = first.Title()
			}
			continue
		}
		text := p.statement(block, rule)
		if text == "" || isAside(text) {
			continue
		}
		if heading != "" && (rule == profile.Identity || block.Kind != markdown.Item) && !markdown.InProtocolForm(p.Lines[block.Start:]) {
			text = heading + ": " + text
		}
		texts = append(texts, text)
	}
	return texts
}

func (p page) statement(block markdown.Block, rule profile.Rule) string {
	first := p.Lines[block.Start]
	switch block.Kind {
	case markdown.Blank, markdown.Break, markdown.Comment, markdown.FrontMatter:
		return ""
	}
	if first.Bookkeeping != markdown.None || first.InRegistry && !first.Entry {
		return ""
	}
	var parts []string
	for i := block.Start; i < block.End; i++ {
		key := p.Lines[i].Key
		switch {
		case p.IsPlaceholder(i, p.template, rule) || strings.Trim(key, "|-: ") == "":
		case block.Kind == markdown.Quote:
			parts = append(parts, strings.TrimLeft(key, "> "))
		case i == block.Start && block.Kind == markdown.Item:
			entry, _ := markdown.ParseEntry(key)
			parts = append(parts, entry.Text)
		default:
			parts = append(parts, key)
		}
	}
	return oneLine(strings.Join(parts, " "))
}

// isAside recognises advice on filling the file in, which is written *(like this)*.
func isAside(text string) bool {
	inner := []rune(strings.Trim(text, "*_"))
	emphasised := strings.IndexAny(text, "*_") == 0
	return emphasised && len(inner) > 0 && strings.ContainsRune("(（", inner[0]) && strings.ContainsRune(")）", inner[len(inner)-1])
}

// leadingDate returns the YYYY-MM-DD that text starts with, or "".
func leadingDate(text string) string {
	date := text[:min(len(time.DateOnly), len(text))]
	if _, err := time.Parse(time.DateOnly, date); err != nil {
		return ""
	}
	return date
}

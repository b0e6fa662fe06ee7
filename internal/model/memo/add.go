package memo

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/hermes"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

const mainFile = "MEMORY.md"

// Brain is what Add needs to know of one.
type Brain struct {
	Rules *profile.Rules
	// Read returns nothing for a file that the brain lacks.
	Read         func(path string) []byte
	HermesConfig []byte
}

// Addition is what a note makes of a brain.
type Addition struct {
	// Path is the file that has the note.
	Path string
	// Files has the new versions. There are none if the brain says this already.
	Files map[string][]byte
}

// Places lists the files that Add may read to choose from, the usual one first.
func Places(rules *profile.Rules, note Note) []string {
	store := profile.MemoryStore
	if slices.Contains([]string{"user", "preferences", "preference"}, strings.ToLower(strings.TrimSpace(note.Category))) {
		store = profile.UserStore
	}
	switch rules.Profile() {
	case profile.Soul:
		return []string{"journal/" + note.Day + ".md"}
	case profile.Hermes:
		return []string{store}
	case profile.Generic:
		return []string{mainFile, store}
	}
	// Of a host's home only its instructions sync.
	for _, path := range []string{mainFile, "CLAUDE.md", "GEMINI.md", "AGENTS.md"} {
		if rules.Local(path, false) == "" {
			return []string{path}
		}
		if row := rules.Row(path); row.Pinned || row.Rule == profile.Ledger {
			break // The owner has made the main file local.
		}
	}
	return []string{mainFile}
}

// Add fails with a brain.BadRequest whose text is fit for an agent.
func Add(b Brain, note Note) (Addition, error) {
	note, err := note.tidy()
	if err != nil {
		return Addition{}, err
	}
	places := Places(b.Rules, note)
	path := places[max(0, slices.IndexFunc(places, func(path string) bool { return len(b.Read(path)) > 0 }))]
	old, row := b.Read(path), b.Rules.Row(path)
	if text.IsBinary(old) || text.IsDamaged(old) {
		return Addition{}, refuse(path+" is not readable text", "its owner has to mend it")
	}
	var next []byte
	switch {
	case hermes.IsStore(row.Store, old) || row.Store != "" && text.IsBlank(old):
		next, err = note.addToStore(path, old, b.HermesConfig)
	case b.Rules.Profile() == profile.ClaudeCode && row.Rule != profile.Ledger:
		if !note.isIn(markdown.Parse(old)) {
			return note.addAsFile(b)
		}
	default:
		next, err = note.addToList(path, old, row.Rule)
	}
	if err != nil || next == nil {
		return Addition{Path: path}, err
	}
	return Addition{path, map[string][]byte{path: next}}, nil
}

// addToStore leaves the old bytes as they are.
func (n Note) addToStore(path string, old, config []byte) ([]byte, error) {
	if slices.ContainsFunc(hermes.Entries(old), func(entry string) bool { return sameText(oneLine(entry), n.Text) }) {
		return nil, nil
	}
	doc := markdown.Parse(old)
	entry, err := spelledFor(doc, path, n.Text)
	if err != nil {
		return nil, err
	}
	if kept := strings.TrimRight(text.Of(old), " \t\r\n"); kept != "" {
		sign, err := spelledFor(doc, path, hermes.Sign)
		if err != nil {
			return nil, err
		}
		entry = strings.Join([]string{strings.TrimSuffix(kept, doc.Newline()+sign), sign, entry}, doc.Newline())
	}
	next := doc.Encoding.Encode(entry)
	for _, limit := range hermes.Limits(config) {
		if size := hermes.Size(next); limit.Path == path && size > limit.Characters {
			return nil, refuse(fmt.Sprintf("%s would have %d characters, over Hermes's limit of %d", path, size, limit.Characters),
				"Hermes has to shorten or remove entries first")
		}
	}
	return next, nil
}

// addAsFile does as Claude Code does: a file for the fact, and a line in the index.
func (n Note) addAsFile(b Brain) (Addition, error) {
	const mostWords, longestSlug, longestSummary = 6, 40, 120
	words := strings.FieldsFunc(strings.ToLower(n.Text), func(r rune) bool { return !isWordly(r) })
	slug := strings.TrimRight(plain.Cut(strings.Join(words[:min(len(words), mostWords)], "_"), longestSlug), "_…")
	kind := "project"
	for _, known := range [][2]string{{"user", "user"}, {"preference", "user"}, {"feedback", "feedback"}, {"reference", "reference"}} {
		if strings.HasPrefix(strings.ToLower(n.Category), known[0]) {
			kind = known[1]
		}
	}
	path := kind + "_" + slug + ".md"
	for copies := 2; len(b.Read(path)) > 0; copies++ {
		if n.says(markdown.Parse(b.Read(path))) {
			return Addition{Path: path}, nil
		}
		path = fmt.Sprintf("%s_%s_%d.md", kind, slug, copies)
	}
	title, summary := strings.ReplaceAll(slug, "_", " "), plain.Cut(n.Text, longestSummary)
	fact := fmt.Sprintf("---\nname: %s\ndescription: %s\ntype: %s\n---\n\n%s\n", strconv.Quote(title), strconv.Quote(summary), kind, literal(n.Text))
	doc := markdown.Parse(b.Read(mainFile))
	place := sectionFor(doc, n.Category)
	if place.isNew() {
		place = sectionFor(doc, "") // The index gets no heading for each category.
	}
	index, err := place.with(doc, mainFile, fmt.Sprintf("- [%s](%s) — %s", title, path, literal(summary)))
	return Addition{path, map[string][]byte{path: []byte(fact), mainFile: index}}, err
}

// spelledFor returns a line in the code page of a file that mostly has one.
func spelledFor(doc *markdown.Document, path, line string) (string, error) {
	isASCII := func(s string) bool { return utf8.RuneCountInString(s) == len(s) && utf8.ValidString(s) }
	legacy := markdown.Without(doc.Lines, func(line markdown.Line) bool { return !text.IsLegacy(line.Key) })
	if isASCII(line) || 2*len(legacy) <= markdown.Count(doc.Lines, func(line markdown.Line) bool { return !isASCII(line.Key) }) {
		return line, nil
	}
	if _, isGBK := text.ToUTF8(strings.Join(markdown.Keys(legacy), "\n")); isGBK {
		if spelled, fits := text.ToGBK(line); fits {
			return spelled, nil
		}
	}
	return "", brain.Refuse(path, path+" is not in UTF-8, and this text cannot be spelled in its encoding", "use plain letters, or have its owner save it as UTF-8")
}

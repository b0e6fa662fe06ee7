package bundle

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/jsondoc"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/profile"
)

// isSoul reports whether files are meant as a soul/1 bundle, valid or not.
func isSoul(files brain.MapTree) bool {
	return (files[manifestFile].Exists() || files[personaFile].Exists()) && !files[soulFile].Exists() && !files[memoryFile].Exists()
}

// A soulBundle is the checked core of a soul/1 bundle.
type soulBundle struct {
	manifest
	persona string
	facts   []fact
}

func readSoul(files brain.MapTree, blobs brain.Blobs) (*soulBundle, error) {
	texts := map[string]string{}
	for _, name := range []string{manifestFile, personaFile, factsFile} {
		if name != factsFile && !files[name].Exists() {
			return nil, fmt.Errorf("a soul/1 bundle needs %s, and this one has none", name)
		}
		var err error
		if texts[name], err = readText(files, blobs, name); err != nil {
			return nil, err
		}
	}
	about, err := parseManifest(texts[manifestFile])
	if err != nil {
		return nil, fmt.Errorf("%s: %w", manifestFile, err)
	}
	facts, err := parseFacts(texts[factsFile])
	if err != nil {
		return nil, fmt.Errorf("%s: %w", factsFile, err)
	}
	return &soulBundle{about, texts[personaFile], facts}, nil
}

func parseManifest(text string) (manifest, error) {
	value, err := jsondoc.Parse([]byte(text))
	if err != nil {
		return manifest{}, err
	}
	about := manifest{Format: textOf(value.Get("format")), Name: textOf(value.Get("name")), Description: textOf(value.Get("description"))}
	switch {
	case about.Format != soulFormat:
		return about, fmt.Errorf(`its "format" is %q, and only %q can be imported`, about.Format, soulFormat)
	case about.Name == "":
		return about, brain.Refuse("", `it has no "name"`, `add one, as `+soulFormat+` requires`)
	}
	return about, nil
}

func parseFacts(text string) ([]fact, error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	value, err := jsondoc.Parse([]byte(text))
	if err != nil {
		return nil, err
	}
	const shape = `write it as [{"fact": "…"}]`
	if !value.Is(jsondoc.Array) {
		return nil, brain.Refuse("", "it is not a list", shape)
	}
	var facts []fact
	for i, item := range value.Items {
		said := item
		if !item.Is(jsondoc.String) {
			said = item.Get("fact")
		}
		if !said.Is(jsondoc.String) {
			return nil, brain.Refuse("", fmt.Sprintf(`record %d has no "fact" text`, i+1), shape)
		}
		if text := textOf(said); text != "" {
			// A date in another form is kept as typed, since 01/02 could be either day.
			date := textOf(item.Get("date"))
			facts = append(facts, fact{Fact: text, Date: cmp.Or(leadingDate(date), date)})
		}
	}
	return facts, nil
}

// textOf returns a string on one line, so that it cannot start a heading or an entry of its own.
func textOf(value *jsondoc.Value) string {
	if !value.Is(jsondoc.String) {
		return ""
	}
	return oneLine(strings.ReplaceAll(value.Text, "\x00", " "))
}

// toRelic converts the bundle for the brain local. Every original is archived, so nothing hangs on the conversion.
func (b *soulBundle) toRelic(source brain.MapTree, digest string, local brain.Tree, work *Workspace) (brain.MapTree, error) {
	files := brain.MapTree{soulFile: work.put([]byte(b.soulText()))}
	originals := path.Join(brain.ArchiveDir, "raw", "soul-"+digest[:7])
	for name, file := range source {
		files[path.Join(originals, name)] = file
	}
	for _, name := range sortedPaths(source) {
		if target := b.relicPath(name); target != "" && !files[target].Exists() {
			files[target] = source[name]
		}
	}
	memory, err := b.memoryText(local, work)
	if err != nil {
		return nil, err
	}
	if memory != nil {
		files[memoryFile] = work.put(memory)
	}
	for name := range files {
		if err := brain.CheckPath(name); err != nil {
			return nil, fmt.Errorf("%q cannot be part of a brain: %w", name, err)
		}
	}
	return files, checkFolders(files)
}

func (b *soulBundle) soulText() string {
	// A persona that ToSoul wrote is a SOUL.md already.
	own, exported := strings.CutPrefix(b.persona, greeting(b.Name))
	if exported && (page{Document: markdown.Parse([]byte(own))}).firstValue(profile.Name) == b.Name {
		return own
	}
	text := "# Soul\n\n## Name\n\n" + b.Name + "\n\n"
	if b.Description != "" {
		text += "## Description\n\n" + b.Description + "\n\n"
	}
	return text + "## Persona\n\n" + strings.Trim(b.persona, "\n") + "\n"
}

// relicPath says where a bundle's file goes, or "" if it is only archived.
func (b *soulBundle) relicPath(name string) string {
	folder, rest, _ := strings.Cut(name, "/")
	home := map[string]string{"skills": "SKILLS", "notes": "PROJECTS"}[folder]
	date := leadingDate(rest)
	switch {
	case folder == "journal" && date != "" && rest == date+".md":
		return path.Join("SESSIONS", date[:len("2006-01")], date+"."+slug(b.Name)+".md")
	case folder == "journal" && rest != "":
		return path.Join("SESSIONS", slug(b.Name), rest)
	case home == "" || rest == "":
		return ""
	case brain.IsMarkdown(rest) && !strings.Contains(rest, "/") && strings.Trim(topicOf(name), ". ") != "":
		return path.Join(home, topicOf(name), "README.md")
	}
	return path.Join(home, rest)
}

// memoryText returns the brain's MEMORY.md with the facts that it lacks, or nil if there are none.
func (b *soulBundle) memoryText(local brain.Tree, blobs brain.Blobs) ([]byte, error) {
	known, err := brainFacts(local, blobs)
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	for _, f := range known {
		seen[f.Fact] = true
	}
	var entries []string
	for _, f := range b.facts {
		text := f.Fact
		if f.Date != "" && !strings.HasPrefix(text, f.Date) {
			text = f.Date + " " + text
		}
		if !seen[text] && !seen[f.Fact] {
			seen[text] = true
			entries = append(entries, fmt.Sprintf("- %s [Imported-%s] | Importance: medium", text, slug(b.Name)))
		}
	}
	if len(entries) == 0 {
		return nil, nil
	}
	data, err := brain.ReadPath(local, blobs, memoryFile)
	if len(data) == 0 {
		data = []byte("# Memory\n\n*Entries: 0*\n")
	}
	return withSection(data, "## Imported from "+b.Name, entries), err
}

// withSection adds entries under heading. A new section goes before the Agent Registry, which stays last.
func withSection(ledger []byte, heading string, entries []string) []byte {
	doc := markdown.Parse(ledger)
	at := slices.IndexFunc(doc.Lines, func(line markdown.Line) bool { return line.Key == heading && line.Kind == markdown.Heading })
	added := entries
	if at >= 0 {
		for at++; at < len(doc.Lines) && (doc.Lines[at].Kind == markdown.Blank || doc.Lines[at].Kind == markdown.Item); {
			at++
		}
		for doc.Lines[at-1].Key == "" {
			at--
		}
	} else if at = slices.IndexFunc(doc.Lines, func(line markdown.Line) bool { return line.InRegistry }); at >= 0 {
		added = slices.Concat([]string{heading, ""}, entries, []string{""})
	} else {
		at, added = len(doc.Lines), slices.Concat([]string{"", heading, ""}, entries)
	}
	newline := doc.Newline()
	if at > 0 && !strings.HasSuffix(doc.Lines[at-1].Raw, "\n") {
		doc.Lines[at-1].Raw += newline
	}
	doc.Lines = slices.Insert(doc.Lines, at, markdown.Line{Raw: strings.Join(added, newline) + newline})
	return markdown.Recount(doc.Bytes())
}

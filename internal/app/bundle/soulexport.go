package bundle

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/profile"
)

const (
	soulFile, userFile, memoryFile       = "SOUL.md", "USER.md", "MEMORY.md"
	manifestFile, personaFile, factsFile = "manifest.json", "persona.md", "profile.json"
	soulFormat                           = "soul/1"
)

type manifest struct {
	Format      string `json:"format"`
	Name        string `json:"name"`
	CreatedAt   string `json:"created_at"`
	Description string `json:"description,omitempty"`
}

// Soul is a soul/1 bundle made from a brain.
type Soul struct {
	Files brain.MapTree
	// Sources are the brain's files that went into it, and LeftOut the skills' and projects' files that are not Markdown.
	Sources brain.MapTree
	LeftOut []string
}

// ToSoul converts a brain, up to the standard level: a bundle never gets conversations. Its contents go into work.
func ToSoul(tree brain.Tree, work *Workspace, rules *profile.Rules, level Level, created time.Time) (*Soul, error) {
	if level == Full {
		level = Standard
	}
	selected, err := Select(tree, rules, level)
	if err != nil {
		return nil, err
	}
	if rules.Profile() == profile.Soul {
		return &Soul{Files: selected, Sources: selected}, nil
	}
	soul := &Soul{Files: brain.MapTree{}, Sources: brain.MapTree{}}
	for _, name := range []string{soulFile, userFile, memoryFile} {
		if file := selected[name]; file.Exists() {
			soul.Sources[name] = file
		}
	}
	if err := soul.addSelf(tree, work, rules, created); err != nil {
		return nil, err
	}
	return soul, soul.addTopics(selected, work)
}

func (s *Soul) addSelf(tree brain.Tree, work *Workspace, rules *profile.Rules, created time.Time) error {
	about := manifest{Format: soulFormat, CreatedAt: created.UTC().Format(time.RFC3339)}
	for _, name := range append(rules.Paths(profile.Identity), soulFile) {
		p, err := readPage(tree, work, name)
		if err != nil {
			return err
		}
		if name != userFile {
			about.Name = cmp.Or(about.Name, p.firstValue(profile.Name))
			about.Description = cmp.Or(about.Description, p.firstValue(profile.Mission))
		}
	}
	if about.Name == "" {
		return brain.Refuse("", `a soul/1 bundle needs a name, and SOUL.md has none`, `add one under a "## Name" heading`)
	}
	soul, err := readPage(tree, work, soulFile)
	if err != nil {
		return err
	}
	facts, err := brainFacts(tree, work)
	if err != nil {
		return err
	}
	s.Files[personaFile] = work.put([]byte(greeting(about.Name) + soul.withoutPrompts()))
	s.Files[manifestFile] = work.put(encodeJSON(about))
	s.Files[factsFile] = work.put(encodeJSON(facts))
	return nil
}

// greeting opens a persona, which soul/1 wants in the second person. The owner's own words follow unchanged.
func greeting(name string) string { return "You are " + name + ". The notes below describe you.\n\n" }

func (p page) firstValue(field profile.CoreField) string {
	for _, core := range p.CoreFields([]profile.CoreField{field}, p.template) {
		return core.Values[0]
	}
	return ""
}

// withoutPrompts drops comments and the template's prompts, which a model would take for its persona.
func (p page) withoutPrompts() string {
	var out strings.Builder
	blank := true
	for _, line := range p.Lines {
		prompt := line.Kind == markdown.Comment || p.template.Has(line.Key) && line.Kind != markdown.Heading && line.Key != ""
		if !prompt && (line.Key != "" || !blank || line.InCode) {
			out.WriteString(line.Raw)
			blank = line.Key == ""
		}
	}
	return strings.TrimRight(out.String(), "\n") + "\n"
}

// addTopics makes one file of each skill's or project's Markdown.
func (s *Soul) addTopics(selected brain.MapTree, work *Workspace) error {
	parts := map[string][]string{}
	for _, name := range sortedPaths(selected) {
		folder, isTopic := map[category]string{skills: "skills/", projects: "notes/"}[categoryOf(name)]
		topic := topicOf(name)
		switch {
		case !isTopic || topic == "":
		case !brain.IsMarkdown(name):
			s.LeftOut = append(s.LeftOut, name)
		case isReadme(name) || path.Base(name) == "SKILL.md":
			parts[folder+topic+".md"] = slices.Insert(parts[folder+topic+".md"], 0, name)
		default:
			parts[folder+topic+".md"] = append(parts[folder+topic+".md"], name)
		}
	}
	for target, names := range parts {
		var joined strings.Builder
		for i, name := range names {
			text, err := readText(selected, work, name)
			if err != nil {
				return err
			}
			if i > 0 {
				joined.WriteString("\n\n---\n\nFrom " + name + ":\n\n")
			}
			joined.WriteString(text)
			s.Sources[name] = selected[name]
		}
		s.Files[target] = work.put([]byte(joined.String()))
	}
	return nil
}

func encodeJSON[T manifest | []fact](value T) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(value) // Strings always encode.
	return out.Bytes()
}

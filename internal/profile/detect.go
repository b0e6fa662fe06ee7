package profile

import (
	"path"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/brain"
)

// A mark is a set of top-level names that together give a profile away.
type mark struct {
	profile string
	names   []string
}

// marks are tried in order: names that only one format uses come before those that several share.
var marks = []mark{
	{Relic, []string{".relic-version"}},
	{ACRS, []string{"STATEFILE.json"}},
	{ACRS, []string{"COEVOLUTION.md"}},
	{Soul, []string{"manifest.json", "persona.md"}},
	{Relic, []string{"SOUL.template.md"}},
	{Relic, []string{"MEMORY.template.md"}},
	{Relic, []string{"SESSIONS"}},
	{OpenClaw, []string{"IDENTITY.md"}},
	{OpenClaw, []string{"HEARTBEAT.md"}},
	{OpenClaw, []string{"SOUL.md", "memory"}},
	{Relic, []string{"MEMORY.md", brain.ArchiveDir}},
	{Relic, []string{"MEMORY.md", "SKILLS"}},
	{Relic, []string{"MEMORY.md", "PROJECTS"}},
	{OpenClaw, []string{"SOUL.md", "AGENTS.md"}},
	{OpenClaw, []string{"SOUL.md", "TOOLS.md"}},
	{OpenClaw, []string{"AGENTS.md", "memory"}},
	{OpenClaw, []string{"MEMORY.md", "memory"}},
	{Generic, []string{"SOUL.md", "memories"}},
	{Relic, []string{"SOUL.md"}},
	{Generic, []string{"MEMORY.md"}},
}

// Detect picks the profile for a brain from the names of its top-level files and folders, and says why
// ("it has STATEFILE.json").
func Detect(names []string) (name, why string) {
	if m, found := findMark(names); found {
		return m.profile, "it has " + strings.Join(m.names, " and ")
	}
	if !slices.ContainsFunc(names, func(name string) bool { return !ignoredByDefault(name) && !isBoilerplate(name) }) {
		return Relic, "it has no notes yet"
	}
	return Generic, "it has none of the files of a known format"
}

func findMark(names []string) (mark, bool) {
	for _, m := range marks {
		if !slices.ContainsFunc(m.names, func(name string) bool { return !slices.Contains(names, name) }) {
			return m, true
		}
	}
	return mark{}, false
}

// LooksLikeBrain reports whether a remote's tree is a brain (it has rules.toml or a known profile's files),
// or holds nothing but a README, LICENSE, .gitignore and the like.
func LooksLikeBrain(tree brain.Tree) (bool, error) {
	if file, err := tree.File(brain.RulesPath); err != nil || file.Exists() {
		return err == nil, err
	}
	names, err := TopNames(tree)
	if err != nil {
		return false, err
	}
	_, marked := findMark(names)
	return marked || !slices.ContainsFunc(names, func(name string) bool { return !isBoilerplate(name) }), nil
}

// TopNames lists the top-level files and folders of tree, for Detect.
func TopNames(tree brain.Tree) ([]string, error) {
	var names []string
	err := tree.Walk("", func(name string, _ brain.File) error {
		top, _, _ := strings.Cut(name, "/")
		if len(names) == 0 || names[len(names)-1] != top {
			names = append(names, top)
		}
		return nil
	})
	return names, err
}

// isBoilerplate reports whether a hosting site may have put name into a new repository.
func isBoilerplate(name string) bool {
	name = strings.ToLower(name)
	switch path.Ext(name) {
	case ".md", ".txt", ".rst":
		name, _, _ = strings.Cut(name, ".")
	}
	return slices.Contains([]string{"readme", "license", "licence", "copying", "unlicense", ".gitignore", ".gitattributes", ".gitkeep"}, name)
}

package profile

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/branch"
)

// A mark is a set of top-level names that together give a profile away.
type mark struct {
	profile string
	names   []string
}

// ownMarks are names that only one format uses. They are believed wherever the folder is.
var ownMarks = []mark{
	{Relic, []string{".relic-version"}},
	{ACRS, []string{"STATEFILE.json"}},
	{ACRS, []string{"COEVOLUTION.md"}},
	{Soul, []string{"manifest.json", "persona.md"}},
}

// hostFolders are where hosts keep their memory. Such a folder may still be empty. A project can have a .claude or the
// like too, so a home is told from that by one of the names that it has.
var hostFolders = []struct {
	profile, pattern, what string
	has                    []string
}{
	{ClaudeCode, "**/{.claude*/projects/*/memory,projects/-*/memory,.claude*/agent-memory{,-local}{,/*}}", "a memory folder of Claude Code", nil},
	{Hermes, "**/.hermes{,/profiles/*}", "a Hermes home", nil},
	{OpenClaw, "**/.openclaw*/workspace*", "an OpenClaw workspace", nil},
	{Gemini, "**/.gemini/tmp/*/memory", "a memory folder of Gemini CLI", nil},
	{ClaudeHome, "**/.claude*", "the home of Claude Code", []string{"projects", "history.jsonl", ".credentials.json"}},
	{GeminiHome, "**/.gemini", "the home of Gemini CLI", []string{"tmp", "projects.json", "oauth_creds.json"}},
	{CodexHome, "**/.codex", "the home of Codex", []string{"sessions", "auth.json"}},
}

// marks are tried in order: the fewer formats share a name, the earlier it comes.
var marks = append(slices.Clip(ownMarks), []mark{
	{Relic, []string{"SOUL.template.md"}},
	{Relic, []string{"MEMORY.template.md"}},
	{Relic, []string{"SESSIONS"}},
	{Hermes, []string{"memories", "config.yaml"}},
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
	{Hermes, []string{"SOUL.md", "memories"}},
	{Hermes, []string{"SOUL.md", "config.yaml", "sessions"}},
	{Relic, []string{"SOUL.md"}},
	{Generic, []string{"MEMORY.md"}},
}...)

// Detect picks the profile for a brain from its folder's absolute path, which may be "", and the names of its
// top-level files and folders. It says why ("it has STATEFILE.json").
func Detect(folder string, names []string) (name, why string) {
	if _, found := findMark(ownMarks, names); !found {
		for _, host := range hostFolders {
			has := host.has == nil || slices.ContainsFunc(host.has, func(name string) bool { return slices.Contains(names, name) })
			if has && doublestar.MatchUnvalidated(host.pattern, filepath.ToSlash(folder)) {
				return host.profile, "it is " + host.what
			}
		}
	}
	if m, found := findMark(marks, names); found {
		return m.profile, "it has " + strings.Join(m.names, " and ")
	}
	generic := newRules(settings{Profile: Generic})
	if !slices.ContainsFunc(names, func(name string) bool { return generic.Local(name, false) == "" && !IsBoilerplate(name) }) {
		return Relic, "it has no notes yet"
	}
	return Generic, "it has none of the files of a known format"
}

func findMark(marks []mark, names []string) (mark, bool) {
	for _, m := range marks {
		if !slices.ContainsFunc(m.names, func(name string) bool { return !slices.Contains(names, name) }) {
			return m, true
		}
	}
	return mark{}, false
}

// Contents is the sort of thing that a remote holds.
type Contents int

const (
	// Nothing includes a README, a licence and the like.
	Nothing Contents = iota
	// Brain is a tree with rules.toml, or with a known profile's files.
	Brain
	// Signpost says that the remote's brains are on other branches.
	Signpost
	// SomethingElse is any other tree.
	SomethingElse
)

// Holds says what a remote's tree is.
func Holds(tree brain.Tree) (Contents, error) {
	if file, err := tree.File(brain.RulesPath); err != nil || file.Exists() {
		return Brain, err
	}
	names, err := TopNames(tree)
	if slices.Contains(names, branch.Signpost) {
		return Signpost, err
	}
	if _, marked := findMark(marks, names); marked {
		return Brain, err
	}
	if slices.ContainsFunc(names, func(name string) bool { return !IsBoilerplate(name) }) {
		return SomethingElse, err
	}
	return Nothing, err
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

// IsBoilerplate reports whether a hosting site may have put name into a new repository.
func IsBoilerplate(name string) bool {
	name = strings.ToLower(name)
	switch path.Ext(name) {
	case ".md", ".txt", ".rst":
		name, _, _ = strings.Cut(name, ".")
	}
	if kind, _, found := strings.Cut(name, "-"); found && (kind == "license" || kind == "licence") {
		return true
	}
	return slices.Contains([]string{"readme", "license", "licence", "copying", "unlicense", ".gitignore", ".gitattributes", ".gitkeep"}, name)
}

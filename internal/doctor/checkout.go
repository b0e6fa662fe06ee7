package doctor

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/state"
)

// checkout is someone else's git working copy, with the brain in it.
type checkout struct {
	root, gitDir string
	// brain is the brain's path below root.
	brain string
	// folders caches what is known of each folder below root.
	folders map[string]ignoreState
}

// ignoreState says whether a folder is ignored, and else which rules hold in it, the weakest first.
type ignoreState struct {
	ignored bool
	rules   []ignoreRule
}

// ignoreRule is one line of a .gitignore in the folder base.
type ignoreRule struct {
	base, glob           string
	negated, foldersOnly bool
}

func enclosingCheckout(brain string) (*checkout, bool) {
	for dir := range upwards(brain) {
		// In a submodule or a second work tree, .git is a file that names the folder.
		if gitDir := follow(dir, ".git", "gitdir:", filepath.Join(dir, ".git")); exists(filepath.Join(gitDir, "HEAD")) {
			below, _ := state.Relative(dir, brain)
			return &checkout{root: dir, gitDir: gitDir, brain: below, folders: map[string]ignoreState{}}, true
		}
	}
	return nil, false
}

// follow returns the path that a file in dir gives after prefix, or fallback if there is no such file.
func follow(dir, name, prefix, fallback string) string {
	text, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		return fallback
	}
	target := strings.TrimSpace(strings.TrimPrefix(string(text), prefix))
	if filepath.IsAbs(target) {
		return target
	}
	return filepath.Join(dir, target)
}

func (c *checkout) excludeFile() string {
	return filepath.Join(follow(c.gitDir, "commondir", "", c.gitDir), "info", "exclude")
}

var globCharacter = regexp.MustCompile(`[\\*?\[]`)

// pattern is the ignore rule that covers the whole brain.
func (c *checkout) pattern() string {
	if c.brain == "" {
		return "/*"
	}
	return "/" + globCharacter.ReplaceAllString(c.brain, `\$0`) + "/"
}

// exposed sorts out the brain's files that git would commit. An index that cannot be read counts as empty.
func (c *checkout) exposed(files []string) (tracked, unignored []string, err error) {
	index, err := gitstore.TrackedPaths(c.gitDir)
	for _, file := range files {
		if name := path.Join(c.brain, file); index[name] {
			tracked = append(tracked, file)
		} else if !c.folder(path.Dir(name)).ignores(name, false) {
			unignored = append(unignored, file)
		}
	}
	return tracked, unignored, err
}

func (c *checkout) folder(dir string) ignoreState {
	known, found := c.folders[dir]
	if found {
		return known
	}
	base := ""
	if dir == "." {
		known.rules = readIgnoreRules(c.excludeFile(), "")
	} else {
		known, base = c.folder(path.Dir(dir)), dir+"/"
		known.ignored = known.ignores(dir, true)
	}
	if !known.ignored {
		known.rules = append(slices.Clip(known.rules), readIgnoreRules(filepath.Join(c.root, dir, ".gitignore"), base)...)
	}
	c.folders[dir] = known
	return known
}

// ignores judges an entry of the folder. As in git, nothing below an ignored folder can be brought back.
func (s ignoreState) ignores(name string, isFolder bool) bool {
	if s.ignored {
		return true
	}
	for _, rule := range slices.Backward(s.rules) {
		if matches, _ := doublestar.Match(rule.glob, strings.TrimPrefix(name, rule.base)); matches && (isFolder || !rule.foldersOnly) {
			return !rule.negated
		}
	}
	return false
}

var literalBraces = strings.NewReplacer("{", `\{`, "}", `\}`)

func readIgnoreRules(file, base string) []ignoreRule {
	text, _ := os.ReadFile(file) // git, too, takes a file that it cannot read as empty.
	var rules []ignoreRule
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		if line = strings.TrimRight(line, " \r\n"); line == "" || line[0] == '#' {
			continue
		}
		rule := ignoreRule{base: base}
		line, rule.negated = strings.CutPrefix(line, "!")
		line, rule.foldersOnly = strings.CutSuffix(line, "/")
		if strings.HasSuffix(line, "/**") {
			line += "/*" // In git this matches what is in the folder, not the folder.
		} else if !strings.Contains(line, "/") {
			line = "**/" + line
		}
		rule.glob = literalBraces.Replace(strings.TrimPrefix(line, "/"))
		rules = append(rules, rule)
	}
	return rules
}

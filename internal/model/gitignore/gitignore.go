// Package gitignore says what a tree's .gitignore files hide. go-git's matcher differs from git's: it lets "!" bring
// back a file below a hidden folder, and takes "a/**" to hide a itself.
package gitignore

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"golang.org/x/text/unicode/norm"
)

// Name is that of the file with a folder's rules.
const Name = ".gitignore"

// Tree reads each .gitignore once, when it is first needed.
type Tree struct {
	read    func(name string) []byte
	exclude []byte
	folders map[string]folder
}

// folder says whether a folder is hidden, and else which rules hold in it, the weakest first.
type folder struct {
	hidden bool
	rules  []rule
}

// rule is one line of a .gitignore in the folder base.
type rule struct {
	base, glob           string
	negated, foldersOnly bool
}

// New takes a function that returns the file at a slash-separated path, or nil, and rules that hold from the top.
func New(read func(name string) []byte, exclude []byte) *Tree {
	return &Tree{read: read, exclude: exclude, folders: map[string]folder{}}
}

// Hides reports whether git would pass over the file at name.
func (t *Tree) Hides(name string) bool { return t.folder(path.Dir(name)).hides(name, false) }

func (t *Tree) folder(dir string) folder {
	known, found := t.folders[dir]
	if found {
		return known
	}
	base := ""
	if dir == "." {
		known.rules = parse(t.exclude, "")
	} else {
		known, base = t.folder(path.Dir(dir)), dir+"/"
		known.hidden = known.hides(dir, true)
	}
	if !known.hidden {
		known.rules = append(slices.Clip(known.rules), parse(t.read(base+Name), base)...)
	}
	t.folders[dir] = known
	return known
}

// hides judges an entry of the folder. As in git, nothing below a hidden folder can be brought back.
func (f folder) hides(name string, isFolder bool) bool {
	if f.hidden {
		return true
	}
	for _, rule := range slices.Backward(f.rules) {
		if matches, _ := doublestar.Match(rule.glob, strings.TrimPrefix(name, rule.base)); matches && (isFolder || !rule.foldersOnly) {
			return !rule.negated
		}
	}
	return false
}

var literalBraces = strings.NewReplacer("{", `\{`, "}", `\}`)

func parse(data []byte, base string) []rule {
	var rules []rule
	for line := range text.Lines(norm.NFC.String(text.Of(data))) {
		if line = text.Key(line); line == "" || line[0] == '#' {
			continue
		}
		r := rule{base: base}
		line, r.negated = strings.CutPrefix(line, "!")
		line, r.foldersOnly = strings.CutSuffix(line, "/")
		if strings.HasSuffix(line, "/**") {
			line += "/*" // In git this matches what is in the folder, not the folder.
		} else if !strings.Contains(line, "/") {
			line = "**/" + line
		}
		r.glob = literalBraces.Replace(strings.TrimPrefix(line, "/"))
		rules = append(rules, r)
	}
	return rules
}

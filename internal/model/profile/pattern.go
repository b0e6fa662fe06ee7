package profile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const (
	wildcards  = `*?[{\`
	everything = "**"
	// includeMark starts a pattern of the ignore list that makes files sync.
	includeMark = "!"
)

func isLiteral(pattern string) bool { return !strings.ContainsAny(pattern, wildcards) }

// matcher compiles a pattern. The shapes that profiles use are plain comparisons, since a scan asks for every file.
func matcher(pattern string) func(path string) bool {
	if pattern == everything {
		return func(string) bool { return true }
	}
	if isLiteral(pattern) {
		return func(path string) bool { return path == pattern }
	}
	if folder, found := strings.CutSuffix(pattern, "/**"); found && isLiteral(folder) {
		prefix := folder + "/"
		return func(path string) bool { return strings.HasPrefix(path, prefix) }
	}
	if suffix, found := strings.CutPrefix(pattern, "**/*"); found && isLiteral(suffix) && !strings.Contains(suffix, "/") {
		return func(path string) bool { return strings.HasSuffix(path, suffix) }
	}
	if name, found := strings.CutPrefix(pattern, "**/"); found && isLiteral(name) {
		suffix := "/" + name
		return func(path string) bool { return path == name || strings.HasSuffix(path, suffix) }
	}
	return func(path string) bool { return doublestar.MatchUnvalidated(pattern, path) }
}

// names are patterns for the last part of a path.
type names []namePattern

// namePattern has a literal part of its pattern at hand, which rules out nearly every name at little cost:
// the last byte ("b" for "*.db"), or if that is a wildcard the first text (".tmp." for "*.tmp.*").
type namePattern struct {
	pattern, infix string
	last           byte
}

func namesOf(list string) (all names) {
	for pattern := range strings.FieldsSeq(list) {
		p := namePattern{pattern: pattern, last: pattern[len(pattern)-1]}
		if strings.IndexByte("*?]", p.last) >= 0 {
			text := strings.TrimLeft(pattern, "*")
			p.last, p.infix = 0, text[:strings.IndexAny(text, wildcards)]
		}
		all = append(all, p)
	}
	return all
}

func (n names) has(name string) bool {
	for i := range n {
		p := &n[i]
		mayMatch := name != "" && p.last == name[len(name)-1] || p.last == 0 && strings.Contains(name, p.infix)
		if mayMatch && doublestar.MatchUnvalidated(p.pattern, name) {
			return true
		}
	}
	return false
}

// leadsThrough reports whether a glob spells out the way into a folder, as "a/*/c" does for a and a/b.
func leadsThrough(glob, folder string) bool {
	parts, depth := strings.Split(glob, "/"), strings.Count(folder, "/")+1
	return depth < len(parts) && !slices.Contains(parts[:depth], everything) && doublestar.MatchUnvalidated(strings.Join(parts[:depth], "/"), folder)
}

// overrideGlob reads an override's pattern, which starts at the top of the brain; "notes/" is all below notes.
func overrideGlob(pattern string) string {
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	return strings.TrimPrefix(pattern, "/")
}

// ignoreGlob reads an ignore pattern as .gitignore does: with no slash before its end, it matches at any depth.
func ignoreGlob(pattern string) string {
	pattern = strings.TrimSuffix(pattern, "/")
	if !strings.Contains(pattern, "/") {
		return "**/" + pattern
	}
	return strings.TrimPrefix(pattern, "/")
}

var wildcardEscapes = strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]", "{", "[{]", "}", "[}]", `\`, "?")

// PatternFor returns the ignore pattern for the file at path, and not for its namesakes in other folders.
func PatternFor(path string) string {
	if !strings.Contains(path, "/") || strings.HasPrefix(path, includeMark) || strings.HasPrefix(path, "-") {
		path = "/" + path
	}
	return wildcardEscapes.Replace(path)
}

// maxWildcards bounds the matcher's backtracking.
const maxWildcards = 8

// CheckPattern says what is wrong with a pattern of the owner's, and how to mend it.
func CheckPattern(pattern string) error {
	fault := func(what string) error { return fmt.Errorf("the pattern %q %s", pattern, what) }
	parts := strings.Split(strings.TrimSuffix(strings.TrimPrefix(pattern, "/"), "/"), "/")
	switch {
	case strings.Trim(pattern, "/ ") == "":
		return fault("is empty; name a file or folder")
	case strings.HasPrefix(pattern, includeMark):
		return fault(`starts with "!", which only marks an exception in the ignore list; match a literal one with ?`)
	case slices.ContainsFunc(parts, func(part string) bool { return part == "" || part == "." || part == ".." }):
		return fault("can never match; write it from the top of the brain, as in notes/**")
	case strings.Contains(pattern, `\`):
		return fault(`has a backslash; separate folders with "/", and write a literal * as [*]`)
	case !doublestar.ValidatePattern(pattern):
		return fault("has an unclosed [ or {; close it")
	case strings.Count(pattern, "*")-strings.Count(pattern, "**")+strings.Count(pattern, "{") > maxWildcards:
		return fault("has too many wildcards; split it into simpler patterns")
	}
	return nil
}

package profile

import (
	"errors"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const wildcards = `*?[{\`

func isLiteral(pattern string) bool { return !strings.ContainsAny(pattern, wildcards) }

// matcher compiles a pattern. The shapes that profiles use are plain comparisons, since a scan asks for every file.
func matcher(pattern string) func(path string) bool {
	if pattern == "**" {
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

// maxWildcards bounds the matcher's backtracking.
const maxWildcards = 8

func checkPattern(pattern string) error {
	parts := strings.Split(strings.TrimSuffix(strings.TrimPrefix(pattern, "/"), "/"), "/")
	switch {
	case strings.Trim(pattern, "/ ") == "":
		return errors.New("is empty; name a file or folder")
	case strings.HasPrefix(pattern, "!"):
		return errors.New(`starts with "!", but there are no exceptions; narrow the other pattern instead`)
	case slices.ContainsFunc(parts, func(part string) bool { return part == "" || part == "." || part == ".." }):
		return errors.New("can never match; write it from the top of the brain, as in notes/**")
	case strings.Contains(pattern, `\`):
		return errors.New(`has a backslash; separate folders with "/", and write a literal * as [*]`)
	case !doublestar.ValidatePattern(pattern):
		return errors.New("has an unclosed [ or {; close it")
	case strings.Count(pattern, "*")-strings.Count(pattern, "**")+strings.Count(pattern, "{") > maxWildcards:
		return errors.New("has too many wildcards; split it into simpler patterns")
	}
	return nil
}

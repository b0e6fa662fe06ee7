package profile

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// Reason says why a file is local: never read into history, synced, replaced or put back. It is "" for any other.
type Reason string

// The reasons, as status shows them.
const (
	Credential Reason = "credential file"
	Database   Reason = "database"
	Lock       Reason = "lock or pid file"
	Socket     Reason = "socket"
	ProgramLog Reason = "program's log"
	Temporary  Reason = "temporary file"
	Generated  Reason = "made by a tool or the system"
	HostState  Reason = "the host's own state"
	Gitignored Reason = "hidden by .gitignore"
	Ignored    Reason = "ignored by you"
)

// Local says why the rules keep the file or folder at name on its laptop, going by names alone.
func (r *Rules) Local(name string, isFolder bool) Reason {
	for end := range len(name) {
		if name[end] == '/' {
			if reason := LocalItself(r, name[:end], true); reason != "" {
				return reason
			}
		}
	}
	if name == "" {
		return ""
	}
	return LocalItself(r, name, isFolder)
}

// LocalItself is Local with the folders above name left aside.
func LocalItself(r *Rules, name string, isFolder bool) Reason {
	if original, isCopy := brain.OriginalOf(name); isCopy && !isFolder {
		name = original
	}
	includes, ignored := r.includesOf(name, isFolder)
	kind := r.kindOf(path.Base(name), isFolder)
	if kind == ProgramLog && r.Row(name).Rule.OnlyGrows() {
		kind = ""
	}
	switch {
	case kind != "" && !slices.ContainsFunc(includes, func(p ownerPattern) bool { return slices.Contains(p.kinds, kind) }):
		return kind
	case len(includes) > 0:
		return ""
	case ignored:
		return Ignored
	case !r.profile.syncs(name):
		return HostState
	}
	return ""
}

// syncs reports whether name is, or lies in, one of the places that the profile takes for memory.
func (f definition) syncs(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return f.only == nil || slices.ContainsFunc(f.only, func(place string) bool { return doublestar.MatchUnvalidated(place, top) })
}

// ObeysGitignore reports whether the file at name is local if the folder's .gitignore hides it. Memory never is:
// people hide it from their public repository, and Relic's own .gitignore hides nothing else.
func ObeysGitignore(r *Rules, name string) bool {
	if r.profile.name == Relic || brain.IsMarkdown(name) || r.Row(name).Pattern != everything {
		return false
	}
	includes, _ := r.includesOf(name, false)
	return len(includes) == 0
}

// MayBeDatabase reports whether the file at name is local if it starts as a database does.
// A database that is written over a memory is a violation like any other.
func MayBeDatabase(r *Rules, name string) bool {
	if brain.IsMarkdown(name) || r.Row(name).Pattern == name {
		return false
	}
	includes, _ := r.includesOf(name, false)
	return !slices.ContainsFunc(includes, func(p ownerPattern) bool {
		return path.Base(p.glob) == path.Base(name) || slices.Contains(p.kinds, Database)
	})
}

// ownerPattern is one line of the owner's ignore list.
type ownerPattern struct {
	glob    string
	matches func(name string) bool
	// include is set for a pattern that starts with "!". It lets out only the kinds of local file that it names:
	// "*.log" names logs, but "*.json" must not let out auth.json.
	include bool
	kinds   []Reason
}

func (r *Rules) newOwnerPattern(text string) ownerPattern {
	text, include := strings.CutPrefix(text, includeMark)
	p := ownerPattern{glob: ignoreGlob(text), include: include}
	p.matches = matcher(p.glob)
	for part := range strings.SplitSeq(p.glob, "/") {
		part = strings.TrimRight(part, "*")
		p.kinds = append(p.kinds, r.kindOf(part, true), r.kindOf(part, false))
	}
	return p
}

// includesOf lists the owner's includes that cover name and come after the last ignore that does, if one does.
func (r *Rules) includesOf(name string, isFolder bool) (includes []ownerPattern, ignored bool) {
	for _, p := range slices.Backward(r.patterns) {
		switch {
		case !p.include && p.covers(name):
			return includes, true
		case p.include && (p.covers(name) || isFolder && leadsThrough(p.glob, name)):
			includes = append(includes, p)
		}
	}
	return includes, false
}

// covers reports whether the pattern matches name or a folder above it.
func (p ownerPattern) covers(name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if p.matches(name) {
			return true
		}
	}
	return false
}

// OwnerPatterns lists the owner's ignore patterns and, with "!" in front, includes. The last that matches wins.
func OwnerPatterns(r *Rules) []string { return slices.Clone(r.settings.Ignore) }

// Only lists the top-level names that sync, if the profile leaves all others to the host.
func Only(r *Rules) []string { return slices.Clone(r.profile.only) }

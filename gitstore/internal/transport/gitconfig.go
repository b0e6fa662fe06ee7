package transport

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
)

// userGit is the user's git, with the options under which its configuration reads as it would in a clone.
type userGit struct{ options []string }

// gitFor sees the includeIf sections that a clone of address in folder would. With no folder, it is the home folder.
func gitFor(ctx context.Context, address, folder string) userGit {
	git := userGit{[]string{"-c", "remote.origin.url=" + address}}
	home, _ := os.UserHomeDir()
	// git tests a gitdir condition only in a real repository, which a brain is not.
	fields := strings.Split(git.run(ctx, "", "config", "--null", "--show-origin", "--get-regexp", `^includeif\.gitdir(/i)?:.*\.path$`), "\x00")
	for ; len(fields) >= 2; fields = fields[2:] {
		name, file, _ := strings.Cut(fields[1], "\n")
		kind, pattern, _ := strings.Cut(strings.TrimSuffix(name, ".path"), ":")
		beside := filepath.Dir(strings.TrimPrefix(fields[0], "file:"))
		if !matchesGitDir(pattern, cmp.Or(folder, home), home, beside, strings.HasSuffix(kind, "/i")) {
			continue
		}
		if !filepath.IsAbs(file) && !strings.HasPrefix(file, "~") {
			file = filepath.Join(beside, file)
		}
		git.options = append(git.options, "-c", "include.path="+file)
	}
	return git
}

// matchesGitDir follows "Conditional includes" of git-config(1). beside is the folder of the file that has the pattern.
func matchesGitDir(pattern, folder, home, beside string, anyCase bool) bool {
	switch {
	case strings.HasPrefix(pattern, "~/"):
		pattern = filepath.ToSlash(home) + pattern[1:]
	case strings.HasPrefix(pattern, "./"):
		pattern = filepath.ToSlash(beside) + pattern[1:]
	case !strings.HasPrefix(pattern, "/") && !filepath.IsAbs(pattern):
		pattern = "**/" + pattern
	}
	// As a line of .gitignore, the name of a folder would match all that is below it.
	if !strings.HasSuffix(pattern, "/") && !strings.HasSuffix(pattern, "*") && !strings.HasSuffix(pattern, ".git") {
		return false
	}
	resolved, _ := filepath.EvalSymlinks(folder)
	return slices.ContainsFunc([]string{folder, cmp.Or(resolved, folder)}, func(dir string) bool {
		if dir = filepath.ToSlash(dir) + "/.git"; anyCase || runtime.GOOS == "windows" {
			pattern, dir = strings.ToLower(pattern), strings.ToLower(dir)
		}
		return gitignore.ParsePattern(pattern, nil).Match(strings.Split(strings.TrimPrefix(dir, "/"), "/"), true) == gitignore.Exclude
	})
}

// settings runs a query of `git config`, and returns the values by their lower-case names.
func (g userGit) settings(ctx context.Context, query ...string) map[string]string {
	settings := map[string]string{}
	for entry := range strings.SplitSeq(g.run(ctx, "", append([]string{"config", "--null"}, query...)...), "\x00") {
		name, value, _ := strings.Cut(entry, "\n")
		settings[name] = value
	}
	return settings
}

// rewrite applies the longest of the url.BASE.insteadOf settings that fits, and for pushes first those of pushInsteadOf.
func (g userGit) rewrite(ctx context.Context, address string) (fetch, push string) {
	entries := strings.Split(g.run(ctx, "", "config", "--null", "--get-regexp", `^url\..*\.(push)?insteadof$`), "\x00")
	apply := func(setting string) (expanded string) {
		longest := 0
		for _, entry := range entries {
			name, short, _ := strings.Cut(entry, "\n")
			base, isOne := strings.CutSuffix(strings.TrimPrefix(name, "url."), setting)
			if rest, fits := strings.CutPrefix(address, short); isOne && fits && len(short) > longest {
				expanded, longest = base+rest, len(short)
			}
		}
		return expanded
	}
	fetch = cmp.Or(apply(".insteadof"), address)
	return fetch, cmp.Or(apply(".pushinsteadof"), fetch)
}

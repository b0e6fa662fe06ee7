package places

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/relic-sync/relic-sync/internal/model/branch"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/store/checkout"
	"golang.org/x/text/unicode/norm"
)

// Identity is what a place is called on every laptop.
type Identity struct {
	Name string
	// Project is the folder that the memory is about, if that is known. ByPath is its name while it has no git address.
	Project, ByPath string
	// IsHere is set if the host would read what arrives there, and IsGone if its project cannot be found.
	IsHere, IsGone bool
}

// nameOf folds what differs between one system and another.
func nameOf(host, what string) string {
	return branch.Fit(host + ":" + strings.ToLower(norm.NFC.String(what)))
}

func identifyProject(ctx context.Context, host, project string) Identity {
	byPath := nameOf(host, FromHome(project))
	identity := Identity{Name: byPath, Project: project, ByPath: byPath, IsHere: isFolder(project), IsGone: !isFolder(project)}
	around := checkout.Around(disk.OS, project)
	// A repository of dot-files does not make one project of the whole home folder.
	if home, _ := os.UserHomeDir(); around == nil || disk.Holds(around.Root, home) {
		return identity
	}
	if origin := around.Origin(ctx); origin != "" {
		if below, _ := disk.Relative(around.Root, project); below != "" {
			origin += ":" + below
		}
		identity.Name = nameOf(host, origin)
	}
	// Claude Code keeps the memory of a second work tree with the first.
	identity.IsHere = identity.IsHere && (host != "claude-code" || around.FirstRoot() == around.Root)
	return identity
}

// FromHome writes a path with slashes, and from ~ if it can.
func FromHome(path string) string {
	home, err := os.UserHomeDir()
	if below, inside := disk.Relative(home, path); inside && err == nil {
		return strings.TrimSuffix("~/"+below, "/")
	}
	return filepath.ToSlash(path)
}

// Matches reports whether name fits pattern, in which * stands for any text.
func Matches(pattern, name string) bool {
	flat := strings.NewReplacer("/", "\x00", `\`, `\\`, "[", `\[`, "{", `\{`, "?", `\?`).Replace(strings.ToLower(norm.NFC.String(pattern)))
	return doublestar.MatchUnvalidated(flat, strings.ReplaceAll(name, "/", "\x00"))
}

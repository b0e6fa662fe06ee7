package places

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// Serves reports whether a session of the host that works in dir reads this place, which is one of OfHosts.
// It reads no transcript.
func (p Place) Serves(host, dir string) bool {
	if p.host.host != host || !p.IsProject() {
		return p.host.host == host
	}
	kept := filepath.Dir(p.Folder)
	if project := geminiProject(kept); project != "" {
		return disk.Holds(project, dir)
	}
	isKept := func(path string) bool { return strings.EqualFold(dashed(path), filepath.Base(kept)) }
	for ; dir != filepath.Dir(dir) && !isKept(dir); dir = filepath.Dir(dir) {
		if hasAny(dir, ".git") {
			// A linked worktree shares the memory of its main checkout.
			link, _ := os.ReadFile(filepath.Join(dir, ".git"))
			checkout, _, isLinked := strings.Cut(strings.TrimPrefix(string(link), "gitdir: "), "/.git/worktrees/")
			return isLinked && isKept(checkout)
		}
	}
	return isKept(dir)
}

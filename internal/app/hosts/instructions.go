package hosts

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/relic-sync/relic-sync/internal/model/conf"
)

// Instructions is the file that the host reads at each start, where an anchor goes. It is "" if there is none.
func (s Site) Instructions() string {
	if s.instructions == nil {
		return ""
	}
	if paths := s.instructions(s); len(paths) > 0 {
		return firstThere(paths)
	}
	return ""
}

func geminiInstructions(s Site) []string {
	name, setting := "GEMINI.md", conf.Path{"context", "fileName"}
	if doc, err := s.settings.read(s); err == nil {
		name = cmp.Or(doc.Text(setting), doc.Text(setting.At(0)), name)
	}
	return s.files(name)
}

// openCodeInstructions are Claude Code's for as long as it has none, so a new file would hide those.
func openCodeInstructions(s Site) []string {
	own := filepath.Join(s.dir, "AGENTS.md")
	return []string{own, Locate("", "~/.claude/CLAUDE.md"), own}
}

// openClawInstructions must exist, since OpenClaw writes its own only where there are none.
func openClawInstructions(s Site) []string {
	if path := filepath.Join(OpenClawWorkspace(s), "AGENTS.md"); isThere(path) {
		return []string{path}
	}
	return nil
}

// OpenClawWorkspace is where OpenClaw's first agent works. It need not exist.
func OpenClawWorkspace(s Site) string {
	workspace := cmp.Or(os.Getenv("OPENCLAW_WORKSPACE_DIR"), "workspace")
	if doc, err := s.settings.read(s); err == nil {
		workspace = cmp.Or(doc.Text(conf.Path{"agents", "defaults", "workspace"}), workspace)
	}
	return Locate(s.dir, workspace)
}

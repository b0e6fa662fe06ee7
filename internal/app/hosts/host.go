// Package hosts knows the programs that run an agent, and puts our hook in their settings.
package hosts

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// Host is a program that runs an agent and can call a hook.
type Host struct {
	// Name is what the user types, and Title what the host calls itself.
	Name, Title string
	// Instructions names the file that it reads at each start, where a Relic anchor goes.
	Instructions string
	// WriteEvent is the event before a tool runs, and WriteTools are the tools that write a file.
	WriteEvent string
	WriteTools []string

	// The settings are in folder, in the user's home. The variable, if set, stands for all of that path but belowVariable.
	folder, variable, belowVariable string
	timeoutUnit                     time.Duration
	// powerShell is set if that is what runs a hook on Windows.
	powerShell bool
}

const (
	// StartEvent is what every host sends at the start of a session.
	StartEvent = "SessionStart"
	// hookTimeout is how long a host is told to wait for the hook, which gives up well before.
	hookTimeout = 15 * time.Second
)

// All are the hosts that are known.
var All = []Host{
	{
		Name: "claude-code", Title: "Claude Code", Instructions: "CLAUDE.md",
		WriteEvent: "PreToolUse", WriteTools: []string{"Write", "Edit", "MultiEdit"},
		folder: ".claude", variable: "CLAUDE_CONFIG_DIR", timeoutUnit: time.Second,
	},
	{
		Name: "gemini", Title: "Gemini CLI", Instructions: "GEMINI.md",
		WriteEvent: "BeforeTool", WriteTools: []string{"write_file", "replace"},
		folder: ".gemini", variable: "GEMINI_CLI_HOME", belowVariable: ".gemini", timeoutUnit: time.Millisecond, powerShell: true,
	},
	{Name: "codex", Title: "Codex", Instructions: "AGENTS.md", folder: ".codex", variable: "CODEX_HOME"},
	{Name: "opencode", Title: "OpenCode", Instructions: "AGENTS.md", folder: ".config/opencode", variable: "XDG_CONFIG_HOME", belowVariable: "opencode"},
	{Name: "openclaw", Title: "OpenClaw", folder: ".openclaw", variable: "OPENCLAW_STATE_DIR"},
	{Name: "hermes", Title: "Hermes", folder: ".hermes", variable: "HERMES_HOME"},
}

// Names lists the hosts as the user types them.
func Names() []string {
	var names []string
	for _, host := range All {
		names = append(names, host.Name)
	}
	return names
}

// Named finds a host.
func Named(name string) (Host, error) {
	for _, host := range All {
		if host.Name == name {
			return host, nil
		}
	}
	return Host{}, brain.Refuse("", fmt.Sprintf("there is no hook for %q", name),
		"the hosts are "+strings.Join(Names(), ", ")+", and any other can read .relic-sync/NOTICES.md in the brain")
}

// Folder is where the host keeps this user's settings and memory. It need not exist.
func (h Host) Folder() (string, error) {
	if dir := os.Getenv(h.variable); dir != "" {
		return filepath.Abs(filepath.Join(Locate("", dir), h.belowVariable))
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, h.folder), err
}

// IsPresent reports whether this user has run the host, which makes its Folder.
func (h Host) IsPresent() bool {
	folder, err := h.Folder()
	if err != nil {
		return false
	}
	info, err := os.Stat(folder)
	return err == nil && info.IsDir()
}

// SettingsPath is where the host keeps this user's settings.
func (h Host) SettingsPath() (string, error) {
	folder, err := h.Folder()
	return filepath.Join(folder, "settings.json"), err
}

// Locate reads a path as the hosts do: ~ is the user's home, and a relative one starts at dir.
func Locate(dir, path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(filepath.ToSlash(path), "~/") {
		return filepath.Join(home, path[2:])
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

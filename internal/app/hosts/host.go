// Package hosts knows the programs that run an agent, and puts our hooks and our MCP server in their settings.
package hosts

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/conf"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// Host is a program that runs an agent and can call a hook.
type Host struct {
	// Name is what the user types, and Title what the host calls itself.
	Name, Title string
	// Approval says what the user must still do in the host, which trusts no hook on our word.
	Approval string

	// The settings are in folder, in the user's home. The variable, if set, stands for all of that path but belowVariable.
	folder, variable, belowVariable string
	// settings is the file in that folder that a connection is recorded by.
	settings file
	// shell is what runs a hook.
	shell shell
	// parts are what connect adds, in order.
	parts []part
	// access is nil if the agent may go anywhere.
	access access
	// instructions lists the files that the host reads the first of, at each start. It is nil if none takes an anchor.
	instructions func(Site) []string
	// isApproved is set if Approval is.
	isApproved func(Site, hook) bool
}

// startEvent is what most hosts send at the start of a session.
const startEvent = "SessionStart"

var (
	claudeSettings   = file{conf.JSON{}, named("settings.json")}
	claudeState      = file{conf.JSON{}, claudeStatePath}
	geminiSettings   = file{conf.JSON{Comments: true}, named("settings.json")}
	codexHooks       = file{conf.JSON{}, named("hooks.json")}
	codexSettings    = file{conf.TOML{}, named("config.toml")}
	openCodeSettings = file{conf.JSON{Comments: true, Loose: true}, named("opencode.jsonc", "opencode.json")}
	openClawSettings = file{conf.JSON{Comments: true, Loose: true}, openClawSettingsPath}
	hermesSettings   = file{conf.YAML{}, named("config.yaml")}
)

// All are the hosts that are known.
var All = []Host{
	{
		Name: "claude-code", Title: "Claude Code", folder: ".claude", variable: "CLAUDE_CONFIG_DIR", settings: claudeSettings,
		parts: []part{
			hook{event: "PreToolUse", tools: "Write|Edit|MultiEdit"},
			hook{event: "PostToolUse", tools: "Bash|PowerShell|Write|Edit|MultiEdit"},
			hook{event: "PostToolUseFailure", tools: "Bash|PowerShell"},
			hook{event: startEvent},
			server{in: claudeState, list: conf.Path{"mcpServers"}, kind: "stdio"},
		},
		access:       folderList{claudeSettings, conf.Path{"permissions", "additionalDirectories"}},
		instructions: func(s Site) []string { return s.files("CLAUDE.md") },
	},
	{
		Name: "gemini", Title: "Gemini CLI", folder: ".gemini", variable: "GEMINI_CLI_HOME", belowVariable: ".gemini", settings: geminiSettings,
		shell: shOrPowerShell,
		parts: []part{
			hook{event: "BeforeTool", tools: "write_file|replace", unit: time.Millisecond},
			hook{event: "AfterTool", tools: "run_shell_command|write_file|replace", unit: time.Millisecond},
			hook{event: startEvent, unit: time.Millisecond},
			server{in: geminiSettings, list: conf.Path{"mcpServers"}},
		},
		access:       folderList{geminiSettings, conf.Path{"context", "includeDirectories"}},
		instructions: geminiInstructions,
	},
	{
		Name: "codex", Title: "Codex", folder: ".codex", variable: "CODEX_HOME", settings: codexHooks,
		shell: shOrPowerShell,
		parts: []part{
			hook{event: "PreToolUse", tools: "apply_patch"},
			hook{event: "PostToolUse", tools: "Bash|apply_patch"},
			hook{event: startEvent},
			server{in: codexSettings, list: conf.Path{"mcp_servers"}},
		},
		access:       folderList{codexSettings, conf.Path{"sandbox_workspace_write", "writable_roots"}},
		instructions: func(s Site) []string { return s.files("AGENTS.override.md", "AGENTS.md") },
		Approval:     "Codex skips a hook until you trust it: start codex, type /hooks, and trust those of relic-sync.",
		isApproved:   codexApproves,
	},
	{
		Name: "opencode", Title: "OpenCode", folder: ".config/opencode", variable: "XDG_CONFIG_HOME", belowVariable: "opencode", settings: openCodeSettings,
		parts: []part{
			plugin{path: "plugins/relic-sync.js", source: "opencode.js"},
			server{in: openCodeSettings, list: conf.Path{"mcp"}, kind: "local", timeout: "timeout"},
		},
		access:       openCodeRules{},
		instructions: openCodeInstructions,
	},
	{
		Name: "openclaw", Title: "OpenClaw", folder: ".openclaw", variable: "OPENCLAW_STATE_DIR", settings: openClawSettings,
		parts: []part{
			plugin{path: "extensions/relic-sync/index.js", source: "openclaw.js"},
			plugin{path: "extensions/relic-sync/openclaw.plugin.json", source: "openclaw.plugin.json"},
			plugin{path: "extensions/relic-sync/package.json", source: "openclaw.package.json"},
			openClawEntry{},
			server{in: openClawSettings, list: conf.Path{"mcp", "servers"}, timeout: "requestTimeoutMs"},
		},
		instructions: openClawInstructions,
	},
	{
		Name: "hermes", Title: "Hermes", folder: ".hermes", variable: "HERMES_HOME", settings: hermesSettings,
		shell: noShell,
		parts: []part{
			hook{event: "pre_tool_call", tools: "write_file|patch|memory", ungrouped: true},
			hook{event: "pre_llm_call", ungrouped: true},
			server{in: hermesSettings, list: conf.Path{"mcp_servers"}},
		},
		Approval:   "Hermes skips a hook until you approve it: start hermes in a terminal, and say yes to those of relic-sync.",
		isApproved: hermesApproves,
	},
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
		"the hosts are "+strings.Join(Names(), ", ")+", and any other can use relic-sync mcp or read .relic-sync/NOTICES.md in the brain")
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

// Holds reports whether a folder is the host's own, or lies in it.
func (h Host) Holds(folder string) bool {
	own, err := h.Folder()
	return err == nil && disk.Holds(own, folder)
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

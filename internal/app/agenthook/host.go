// Package agenthook speaks to the programs that host an agent: it answers their hook events, and puts the hook in
// their settings. A hook only spares the agent a put-back, so whatever cannot be judged is let through.
package agenthook

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Host is a program that runs an agent and can call a hook.
type Host struct {
	// Name is what the user types, and Title what the host calls itself.
	Name, Title string
	// Instructions names the file that it reads at each start, where a Relic anchor goes.
	Instructions string

	// The settings are in folder, in the user's home. The variable, if set, stands for all of that path but belowVariable.
	folder, variable, belowVariable string

	writeEvent  string
	tools       []tool
	timeoutUnit time.Duration
	// flatDecision is set if a refusal goes at the top of the answer, and a write can carry no context.
	flatDecision bool
	// powerShell is set if that is what runs a hook on Windows.
	powerShell bool
}

// tool is one of a host's ways to write a file.
type tool struct {
	name string
	// apply returns what the file would hold, if that can be told.
	apply func(input toolInput, old []byte) (next []byte, known bool)
}

const startEvent = "SessionStart"

// Hosts are all that are known.
var Hosts = []Host{
	{
		Name: "claude-code", Title: "Claude Code", Instructions: "CLAUDE.md",
		folder: ".claude", variable: "CLAUDE_CONFIG_DIR",
		writeEvent: "PreToolUse", timeoutUnit: time.Second,
		tools: []tool{{"Write", overwrite}, {"Edit", editOnce}, {"MultiEdit", editInTurn}},
	},
	{
		Name: "gemini", Title: "Gemini CLI", Instructions: "GEMINI.md",
		folder: ".gemini", variable: "GEMINI_CLI_HOME", belowVariable: ".gemini",
		writeEvent: "BeforeTool", timeoutUnit: time.Millisecond, flatDecision: true, powerShell: true,
		tools: []tool{{"write_file", overwrite}, {"replace", editOnce}},
	},
}

// Names lists the hosts as the user types them.
func Names() []string {
	var names []string
	for _, host := range Hosts {
		names = append(names, host.Name)
	}
	return names
}

// Named finds a host.
func Named(name string) (Host, error) {
	for _, host := range Hosts {
		if host.Name == name {
			return host, nil
		}
	}
	return Host{}, fmt.Errorf("there is no hook for %q; the hosts are %s, and any other can read .relic-sync/NOTICES.md in the brain",
		name, strings.Join(Names(), " and "))
}

// SettingsPath is where the host keeps this user's settings.
func (h Host) SettingsPath() (string, error) {
	const name = "settings.json"
	if dir := os.Getenv(h.variable); dir != "" {
		return filepath.Abs(filepath.Join(Locate("", dir), h.belowVariable, name))
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, h.folder, name), err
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

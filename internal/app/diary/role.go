package diary

import (
	"path"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
)

// A role is what a file is to the brain's memory.
type role uint8

const (
	noMemory role = iota
	liveMemory
	archivedMemory
)

func roleOf(rules *profile.Rules, name string) role {
	rule, base := rules.Row(name).Rule, path.Base(name)
	_, isCopy := brain.ConflictCopyOf(name)
	_, isOldVersion := brain.ArchivedVersionOf(name)
	switch {
	case isCopy || isOldVersion || strings.Contains(base, ".template."):
		return noMemory
	case rule == profile.Archive && brain.IsMarkdown(name):
		return archivedMemory
	case rule == profile.Ledger || rule == profile.Records || base == "USER.md" && (rule == profile.Identity || rule == profile.Curated):
		return liveMemory
	case isNotable(rules, name):
		return noMemory
	case rule == profile.Curated || rule == profile.Journal:
		return liveMemory
	case rule == profile.Log && rules.Profile() == profile.Soul && brain.IsMarkdown(name):
		return liveMemory // Its logs are a journal, and not conversations.
	case (rule == profile.Open || rule == profile.Free) && (name == "MEMORY.md" || rules.Row(name).Store != ""):
		return liveMemory
	}
	return noMemory
}

// instructionFiles are those in which hosts look for who the agent is and how it is to act.
var instructionFiles = strings.Fields("AGENTS.md BOOT.md BOOTSTRAP.md CLAUDE.md GEMINI.md HEARTBEAT.md IDENTITY.md SKILL.md SOUL.md TOOLS.md")

// isNotable reports whether a file is identity, instructions or part of a skill.
func isNotable(rules *profile.Rules, name string) bool {
	rule := rules.Row(name).Rule
	top, _, inFolder := strings.Cut(name, "/")
	return rule == profile.Identity || rule == profile.Sealed || inFolder && strings.EqualFold(top, "skills") ||
		!rule.OnlyGrows() && rule != profile.Ledger && slices.Contains(instructionFiles, path.Base(name))
}

package hook

// moment is when, in a session, an event comes.
type moment int

const (
	atStart moment = iota + 1
	beforeTool
	afterTool
	// atTurn is before each turn of the user's, the first included.
	atTurn
)

// format is how one host's events and answers differ from another's.
type format struct {
	events map[string]moment
	// tools are those that write files. After any other, such as a shell, every brain is looked at.
	tools map[string]tool
	// flatRefusal, if set, is the decision that refuses a write at the top of the answer. A write can then carry no context.
	flatRefusal string
	// flatContext is set if what the model is told goes at the top of the answer too.
	flatContext bool
}

// claudeEvents are also Codex's, and what our plugins send for OpenCode and OpenClaw.
var claudeEvents = map[string]moment{"SessionStart": atStart, "PreToolUse": beforeTool, "PostToolUse": afterTool, "PostToolUseFailure": afterTool}

// formatOf has one for each of hosts.All.
func formatOf(host string) format {
	write, replace := oneFile(overwrite), oneFile(edit)
	return map[string]format{
		"claude-code": {events: claudeEvents, tools: map[string]tool{"Write": write, "Edit": replace, "MultiEdit": replace}},
		"codex":       {events: claudeEvents, tools: map[string]tool{"apply_patch": patchTool}},
		"opencode":    {events: claudeEvents, tools: map[string]tool{"write": write, "edit": replace, "multiedit": replace, "apply_patch": patchTool, "patch": patchTool}},
		"openclaw":    {events: claudeEvents, tools: map[string]tool{"write": write, "edit": replace, "apply_patch": patchTool}},
		"gemini": {
			events: map[string]moment{"SessionStart": atStart, "BeforeTool": beforeTool, "AfterTool": afterTool},
			tools:  map[string]tool{"write_file": write, "replace": replace}, flatRefusal: "deny",
		},
		"hermes": {
			events: map[string]moment{"pre_llm_call": atTurn, "pre_tool_call": beforeTool},
			tools:  map[string]tool{"write_file": write, "patch": hermesPatchTool, "memory": hermesMemoryTool}, flatRefusal: "block", flatContext: true,
		},
	}[host]
}

// Answer is what the host reads. The zero Answer leaves the decision to the host, and so to the user's permissions.
type Answer struct {
	Decision string `json:"decision,omitempty"`
	Reason   string `json:"reason,omitempty"`
	Context  string `json:"context,omitempty"`
	// SystemMessage is shown to the user.
	SystemMessage string         `json:"systemMessage,omitempty"`
	Specific      specificAnswer `json:"hookSpecificOutput,omitzero"`
}

type specificAnswer struct {
	Event    string `json:"hookEventName"`
	Decision string `json:"permissionDecision,omitempty"`
	Reason   string `json:"permissionDecisionReason,omitempty"`
	Context  string `json:"additionalContext,omitempty"`
}

func (f format) refuse(event, reason string) Answer {
	if f.flatRefusal != "" {
		return Answer{Decision: f.flatRefusal, Reason: reason}
	}
	return Answer{Specific: specificAnswer{Event: event, Decision: "deny", Reason: reason}}
}

// tell gives the model something to know, where the event can carry that.
func (f format) tell(event, context string) Answer {
	switch {
	case context == "" || f.events[event] == beforeTool && f.flatRefusal != "":
		return Answer{}
	case f.flatContext:
		return Answer{Context: context}
	}
	return Answer{Specific: specificAnswer{Event: event, Context: context}}
}

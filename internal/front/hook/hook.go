// Package hook speaks the hosts' wire formats: it reads an event, asks app, and words the answer as that host wants it.
// A hook only spares the agent a put-back, so whatever cannot be judged is let through.
package hook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/app/deadline"
	"github.com/relic-sync/relic-sync/internal/app/hosts"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

const (
	// answerTime bounds all that a hook does. Its settings tell the host to wait longer.
	answerTime = 6 * time.Second
	// briefingTime leaves room to answer for the other brains when one hangs.
	briefingTime = answerTime - 500*time.Millisecond
	// maxEvent has room for an edit of the largest file, which has the text twice.
	maxEvent = 3 * brain.MaxFileSize
	// maxText is in characters. Claude Code takes 10,000, and counts some of them twice.
	maxText = 4900
)

// tools has what each of a host's WriteTools would make of a file, if that can be told.
type tools map[string]func(input toolInput, old []byte) (next []byte, known bool)

// format is how one host's events and answers differ from another's.
type format struct {
	tools tools
	// flatDecision is set if a refusal goes at the top of the answer, and a write can carry no context.
	flatDecision bool
}

// formats has one for each of hosts.All, by name.
var formats = map[string]format{
	"claude-code": {tools: tools{"Write": overwrite, "Edit": editOnce, "MultiEdit": editInTurn}},
	"gemini":      {tools: tools{"write_file": overwrite, "replace": editOnce}, flatDecision: true},
}

// Hook answers one host's events.
type Hook struct {
	Host   hosts.Host
	Laptop app.AgentLaptop
}

type event struct {
	Name      string          `json:"hook_event_name"`
	Cwd       string          `json:"cwd"`
	Tool      string          `json:"tool_name"`
	ToolInput json.RawMessage `json:"tool_input"`
}

// Answer is what the host reads. The zero Answer leaves the decision to the host, and so to the user's permissions.
type Answer struct {
	Decision string `json:"decision,omitempty"`
	Reason   string `json:"reason,omitempty"`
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

// Answer reads one event and answers it within a few seconds. Whatever goes wrong is only mentioned to the user.
func (h Hook) Answer(ctx context.Context, in io.Reader) Answer {
	answer, err := deadline.Within(ctx, answerTime, func() (Answer, error) { return h.answer(ctx, in) })
	if err != nil {
		return Answer{SystemMessage: plain.Cut(plain.Line("relic-sync's hook stood aside: "+err.Error()), maxText)}
	}
	return answer
}

func (h Hook) answer(ctx context.Context, in io.Reader) (Answer, error) {
	data, err := io.ReadAll(io.LimitReader(in, maxEvent))
	if err != nil {
		return Answer{}, err
	}
	var e event
	if err := json.Unmarshal(text.TrimBOM(data), &e); err != nil {
		return Answer{}, fmt.Errorf("its input is not an event in JSON (%w)", err)
	}
	switch e.Name {
	case h.Host.WriteEvent:
		return h.beforeWrite(e)
	case hosts.StartEvent:
		return h.atStart(ctx, e)
	}
	return Answer{}, nil
}

func (h Hook) beforeWrite(e event) (Answer, error) {
	tool := formats[h.Host.Name].tools[e.Tool]
	var input toolInput
	// The host refuses a malformed call by itself.
	if tool == nil || json.Unmarshal(e.ToolInput, &input) != nil || input.Path == "" {
		return Answer{}, nil
	}
	file, err := filepath.Abs(hosts.Locate(e.Cwd, input.Path))
	if err != nil {
		return Answer{}, err
	}
	guarded, found := h.Laptop.BrainHolding(file)
	if !found {
		return Answer{}, nil
	}
	check, err := guarded.CheckWrite(file, func(old []byte) ([]byte, bool) { return tool(input, old) })
	return h.word(check), err
}

func (h Hook) word(check app.WriteCheck) Answer {
	refusal, warning, flat := plain.Cut(check.Refusal, maxText), plain.Cut(check.Warning, maxText), formats[h.Host.Name].flatDecision
	switch {
	case refusal != "" && flat:
		return Answer{Decision: "deny", Reason: refusal}
	case refusal != "":
		return Answer{Specific: specificAnswer{Event: h.Host.WriteEvent, Decision: "deny", Reason: refusal}}
	case warning != "" && !flat:
		return Answer{SystemMessage: warning, Specific: specificAnswer{Event: h.Host.WriteEvent, Context: warning}}
	}
	return Answer{SystemMessage: warning}
}

func (h Hook) atStart(ctx context.Context, e event) (Answer, error) {
	brains, err := h.Laptop.SessionBrains(e.Cwd)
	if len(brains) == 0 {
		return Answer{}, err
	}
	briefings, failures := make([]string, len(brains)), make([]error, len(brains))
	var group sync.WaitGroup
	for i, guarded := range brains {
		group.Go(func() {
			briefings[i], failures[i] = deadline.Within(ctx, briefingTime, func() (string, error) { return guarded.Brief(ctx, h.Host.Name) })
			briefings[i] = plain.Cut(briefings[i], maxText/len(brains)-1)
		})
	}
	group.Wait()
	answer := Answer{Specific: specificAnswer{Event: hosts.StartEvent, Context: strings.TrimSpace(strings.Join(briefings, "\n"))}}
	if err = errors.Join(append(failures, err)...); err != nil {
		answer.SystemMessage = plain.Cut(plain.Text("relic-sync: "+err.Error()), maxText)
	}
	return answer, nil
}

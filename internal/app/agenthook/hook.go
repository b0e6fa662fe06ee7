package agenthook

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

const (
	// answerTime bounds all that a hook does. The host is told to wait hostTimeout.
	answerTime  = 6 * time.Second
	hostTimeout = 15 * time.Second
	// maxEvent has room for an edit of the largest file, which has the text twice.
	maxEvent = 3 * brain.MaxFileSize
	// maxText is in characters. Claude Code takes 10,000, and counts some of them twice.
	maxText = 4900
)

// Hook answers one host's events.
type Hook struct {
	Host Host
	Home state.Home
	// Brain, if set, is the only one that the start of a session is about. Writes are judged in every brain.
	Brain string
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
	answer, err := within(ctx, answerTime, func() (Answer, error) { return h.answer(ctx, in) })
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
	case h.Host.writeEvent:
		return h.beforeWrite(e)
	case startEvent:
		return h.atStart(ctx, e)
	}
	return Answer{}, nil
}

// within turns a panic into an error, and leaves behind work that takes too long, as a call to a lost disk can.
func within[T any](ctx context.Context, limit time.Duration, work func() (T, error)) (T, error) {
	type outcome struct {
		value T
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		var result outcome
		defer func() {
			if cause := recover(); cause != nil {
				result.err = fmt.Errorf("it met a bug, which is worth reporting: %v", cause)
			}
			done <- result
		}()
		result.value, result.err = work()
	}()
	var nothing T
	select {
	case result := <-done:
		return result.value, result.err
	case <-time.After(limit):
		return nothing, fmt.Errorf("it had no answer after %v", limit)
	case <-ctx.Done():
		return nothing, ctx.Err()
	}
}

func (h Host) deny(reason string) Answer {
	reason = plain.Cut(reason, maxText)
	if h.flatDecision {
		return Answer{Decision: "deny", Reason: reason}
	}
	return Answer{Specific: specificAnswer{Event: h.writeEvent, Decision: "deny", Reason: reason}}
}

func (h Host) warn(text string) Answer {
	answer := Answer{SystemMessage: plain.Cut(text, maxText)}
	if !h.flatDecision {
		answer.Specific = specificAnswer{Event: h.writeEvent, Context: answer.SystemMessage}
	}
	return answer
}

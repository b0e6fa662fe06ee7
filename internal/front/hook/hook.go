// Package hook speaks the hosts' wire formats: it reads an event, asks app, and words the answer as that host wants it.
// A hook only spares the agent a put-back, so whatever cannot be judged is let through.
package hook

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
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
	answerTime = app.BriefingTime + 500*time.Millisecond
	// maxEvent has room for an edit of the largest file, which has the text twice.
	maxEvent = 3 * brain.MaxFileSize
)

// Hook answers one host's events.
type Hook struct {
	Host   hosts.Host
	Laptop app.AgentLaptop
}

type event struct {
	Name      string          `json:"hook_event_name"`
	Session   string          `json:"session_id"`
	Cwd       string          `json:"cwd"`
	Source    string          `json:"source"`
	Tool      string          `json:"tool_name"`
	ToolInput json.RawMessage `json:"tool_input"`
	Extra     struct {
		IsFirstTurn bool `json:"is_first_turn"`
	} `json:"extra"`
}

// Answer reads one event and answers it within a few seconds. Whatever goes wrong is only mentioned to the user.
func (h Hook) Answer(ctx context.Context, in io.Reader) Answer {
	answer, err := deadline.Within(ctx, answerTime, func() (Answer, error) { return h.answer(ctx, in) })
	if err != nil {
		return Answer{SystemMessage: cut(plain.Line("relic-sync's hook stood aside: " + err.Error()))}
	}
	return answer
}

func cut(text string) string { return plain.Cut(text, app.MaxAgentText) }

func (h Hook) answer(ctx context.Context, in io.Reader) (Answer, error) {
	data, err := io.ReadAll(io.LimitReader(in, maxEvent))
	if err != nil {
		return Answer{}, err
	}
	var e event
	if err := json.Unmarshal(text.TrimBOM(data), &e); err != nil {
		return Answer{}, fmt.Errorf("its input is not an event in JSON (%w)", err)
	}
	if e.Cwd, err = filepath.Abs(e.Cwd); err != nil {
		return Answer{}, err
	}
	f, session := formatOf(h.Host.Name), app.Session{Host: h.Host, ID: e.Session, Dir: e.Cwd, GoesOn: e.Source == "compact" || e.Source == "resume"}
	switch moment := f.events[e.Name]; {
	case moment == beforeTool:
		check, err := h.Laptop.CheckEdits(h.edits(f, e))
		if check.Refusal != "" {
			return f.refuse(e.Name, cut(check.Refusal)), err
		}
		answer := f.tell(e.Name, cut(check.Warning))
		answer.SystemMessage = cut(check.Warning)
		return answer, err
	case moment == afterTool:
		var files []string
		for _, edit := range h.edits(f, e) {
			files = append(files, edit.File)
		}
		return f.tell(e.Name, h.Laptop.AfterTool(ctx, session, files)), nil
	case moment == atStart || moment == atTurn && e.Extra.IsFirstTurn:
		briefing, err := h.Laptop.Brief(ctx, session)
		answer := f.tell(e.Name, briefing)
		if err != nil {
			answer.SystemMessage = cut(plain.Text("relic-sync: " + err.Error()))
		}
		return answer, nil
	case moment == atTurn:
		return f.tell(e.Name, h.Laptop.AfterTurn(ctx, session)), nil
	}
	return Answer{}, nil
}

// edits returns what the call does to files, if that can be told. The host refuses a malformed call by itself.
func (h Hook) edits(f format, e event) []app.FileEdit {
	var input toolInput
	if f.tools[e.Tool] == nil || json.Unmarshal(e.ToolInput, &input) != nil {
		return nil
	}
	edits := f.tools[e.Tool](input, h.Host)
	for i := range edits {
		edit := &edits[i]
		if edit.File = hosts.Locate(e.Cwd, edit.File); edit.From != "" {
			edit.From = hosts.Locate(e.Cwd, edit.From)
		}
	}
	return edits
}

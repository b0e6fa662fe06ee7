// Package event is how the engine tells people, the log and the service what happened to a brain.
package event

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/relic-sync/relic-sync/internal/model/plain"
)

// Kind is the sort of an Event.
type Kind string

// The kinds that people are told of.
const (
	Committed Kind = "committed"
	Received  Kind = "received"
	Pushed    Kind = "pushed"
	Rejected  Kind = "rejected"
	Held      Kind = "held"
	Conflict  Kind = "conflict"
	Problem   Kind = "problem"
	Warning   Kind = "warning"
	Note      Kind = "note"
)

// The kinds that only tell the service to act. They have no text.
const (
	Advanced       Kind = "advanced"
	RulesChanged   Kind = "rules changed"
	RemotesChanged Kind = "remotes changed"
)

// Event is something that happened to the brain. Its text is safe to print.
type Event struct {
	Kind Kind   `json:"kind"`
	Text string `json:"text"`
	// Details are lines to show under the text.
	Details []string `json:"details,omitempty"`
}

// New makes the text and details safe to print.
func New(kind Kind, text string, details ...string) Event {
	event := Event{Kind: kind, Text: plain.Line(text)}
	for _, detail := range details {
		event.Details = append(event.Details, plain.Line(detail))
	}
	return event
}

// About names the brain in the text, for where several are told of.
func (e Event) About(brain string) Event {
	if e.Text != "" {
		e.Text = "[" + plain.Line(brain) + "] " + e.Text
	}
	return e
}

func (e Event) String() string { return e.after(fmt.Sprintf("%-9s ", e.Kind)) }

// Stamped is String with a time in front.
func (e Event) Stamped(time string) string { return e.after(fmt.Sprintf("%s %-9s ", time, e.Kind)) }

func (e Event) after(label string) string {
	return label + strings.Join(append([]string{e.Text}, e.Details...), "\n"+strings.Repeat(" ", len(label)))
}

// Bus passes events to listeners. Its zero value is ready, and it is safe for concurrent use.
type Bus struct {
	mu        sync.Mutex
	listeners []*func(Event)
}

// Subscribe has listen called with every event until cancel is. It must not block or call the engine.
func (b *Bus) Subscribe(listen func(Event)) (cancel func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.listeners = append(b.listeners, &listen)
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.listeners = slices.DeleteFunc(b.listeners, func(other *func(Event)) bool { return other == &listen })
	}
}

// Send tells the listeners of one event.
func (b *Bus) Send(kind Kind, text string, details ...string) {
	b.SendAll([]Event{New(kind, text, details...)})
}

// longestRun keeps a mass deletion from flooding the log.
const longestRun = 20

// SendAll sends the first of a run of events of one kind, and counts the rest.
func (b *Bus) SendAll(run []Event) {
	if rest := len(run) - longestRun; rest > 0 {
		run = append(run[:longestRun:longestRun], New(run[0].Kind, fmt.Sprintf("and %d more", rest)))
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, event := range run {
		for _, listen := range b.listeners {
			(*listen)(event)
		}
	}
}

package replica

import (
	"fmt"
	"strings"
	"sync"

	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/store/history"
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

// NewEvent makes text safe to print.
func NewEvent(kind Kind, text string) Event { return Event{Kind: kind, Text: plain.Line(text)} }

// Announce tells the listeners of something that the service saw.
func (r *Replica) Announce(kind Kind, text string) { r.events.send(Event{Kind: kind, Text: text}) }

func (e Event) String() string { return e.after(fmt.Sprintf("%-9s ", e.Kind)) }

// Stamped is String with a time in front.
func (e Event) Stamped(time string) string { return e.after(fmt.Sprintf("%s %-9s ", time, e.Kind)) }

func (e Event) after(label string) string {
	return label + strings.Join(append([]string{e.Text}, e.Details...), "\n"+strings.Repeat(" ", len(label)))
}

// Subscribe has listen called with every event until cancel is. It must not block or call the replica.
func (r *Replica) Subscribe(listen func(Event)) (cancel func()) {
	r.events.mu.Lock()
	defer r.events.mu.Unlock()
	if r.events.listeners == nil {
		r.events.listeners = map[*func(Event)]bool{}
	}
	r.events.listeners[&listen] = true
	return func() {
		r.events.mu.Lock()
		defer r.events.mu.Unlock()
		delete(r.events.listeners, &listen)
	}
}

type events struct {
	mu        sync.Mutex
	listeners map[*func(Event)]bool
}

func (e *events) send(event Event) {
	event.Text = plain.Line(event.Text)
	for i, detail := range event.Details {
		event.Details[i] = plain.Line(detail)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	for listen := range e.listeners {
		(*listen)(event)
	}
}

// eventsShown keeps a mass deletion from flooding the log.
const eventsShown = 20

// sendAll sends the first of a run of events of one kind, and counts the rest.
func (e *events) sendAll(run []Event) {
	for _, event := range run[:min(len(run), eventsShown)] {
		e.send(event)
	}
	if rest := len(run) - eventsShown; rest > 0 {
		e.send(Event{Kind: run[0].Kind, Text: fmt.Sprintf("and %d more", rest)})
	}
}

func (r *Replica) announceRejections(rejections []history.Rejection) {
	var run []Event
	for _, rejection := range rejections {
		if !rejection.Held {
			run = append(run, Event{Rejected, rejection.Headline() + " [" + rejection.ID + "]", rejection.Details()})
		}
	}
	r.noticesStale = r.noticesStale || len(run) > 0
	r.events.sendAll(run)
}

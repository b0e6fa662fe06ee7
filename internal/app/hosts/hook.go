package hosts

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/conf"
	"github.com/relic-sync/relic-sync/internal/model/jsondoc"
)

// hookTimeout is how long a host is told to wait for the hook, which gives up well before.
const hookTimeout = 15 * time.Second

// hook is our command for one event, in the host's settings.
type hook struct {
	event, tools string
	// unit is that of the timeout, if it is not a second.
	unit time.Duration
	// ungrouped is set if the event's list has handlers, not groups of them.
	ungrouped bool
}

type group struct {
	Matcher string            `json:"matcher,omitempty"`
	Hooks   []json.RawMessage `json:"hooks"`
}

type handler struct {
	Matcher string `json:"matcher,omitempty"`
	Type    string `json:"type,omitempty"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
}

func (h hook) list() conf.Path { return conf.Path{"hooks", h.event} }

func (h hook) newHandler(command string) *jsondoc.Value {
	timeout := int(hookTimeout / cmp.Or(h.unit, time.Second))
	if h.ungrouped {
		return conf.Of(handler{Matcher: h.tools, Command: command, Timeout: timeout})
	}
	return conf.Of(handler{Type: "command", Command: command, Timeout: timeout})
}

// entry is what the event's list gets for a handler.
func (h hook) entry(runs *jsondoc.Value) *jsondoc.Value {
	if h.ungrouped {
		return runs
	}
	return conf.Of(group{h.tools, []json.RawMessage{runs.Encode(jsondoc.Style{})}})
}

// handlers lists the event's handlers that run us, whoever wrote them.
func (h hook) handlers(host Host, doc *conf.Doc) (paths []conf.Path) {
	for at := range doc.Items(h.list()) {
		entry := h.list().At(at)
		paths = append(paths, entry)
		for inner := range doc.Items(entry.To("hooks")) {
			paths = append(paths, entry.To("hooks").At(inner))
		}
	}
	return slices.DeleteFunc(paths, func(path conf.Path) bool {
		_, ours := host.program(doc.Text(path.To("command")))
		return !ours
	})
}

func (h hook) plan(d *draft, program *Program) {
	d.edit(d.settings, func(doc *conf.Doc) {
		if program != nil {
			h.update(d.Host, doc, *program)
			return
		}
		for _, path := range slices.Backward(h.handlers(d.Host, doc)) {
			h.remove(doc, path)
		}
	})
}

func (h hook) entryOf(handler conf.Path) conf.Path { return handler[:len(h.list())+1] }

func (h hook) remove(doc *conf.Doc, handler conf.Path) {
	if len(doc.Items(h.entryOf(handler).To("hooks"))) > 1 {
		doc.Remove(handler)
	} else {
		doc.Remove(h.entryOf(handler))
	}
}

// update keeps what the user has added to a handler, and keeps it in its place, since Codex knows the hooks that the
// user trusts by their positions.
func (h hook) update(host Host, doc *conf.Doc, program Program) {
	var commands []string
	for _, path := range slices.Backward(h.handlers(host, doc)) {
		command := host.command(runtime.GOOS, program, additionsIn(doc.Text(path.To("command"))))
		if slices.Contains(commands, command) {
			h.remove(doc, path)
			continue
		}
		commands = append(commands, command)
		for _, field := range h.newHandler(command).Members {
			if field.Key != "timeout" || doc.Get(path.To(field.Key)) == nil {
				doc.Set(path.To(field.Key), field.Value)
			}
		}
		if entry := h.entryOf(path); !h.ungrouped && len(doc.Items(entry.To("hooks"))) != 1 {
			// It needs a group of its own, for its matcher.
			doc.Append(h.list(), h.entry(doc.Get(path)))
			h.remove(doc, path)
		} else if h.tools != "" {
			doc.Set(entry.To("matcher"), conf.Of(h.tools))
		}
	}
	if len(commands) == 0 {
		doc.Append(h.list(), h.entry(h.newHandler(host.command(runtime.GOOS, program, additionsOf(host, doc)))))
	}
}

// additionsOf returns those of the host's first hook, so that a new one keeps to the same brain.
func additionsOf(host Host, doc *conf.Doc) additions {
	for _, event := range slices.Sorted(maps.Keys(doc.Get(conf.Path{"hooks"}).ByKey())) {
		if paths := (hook{event: event}).handlers(host, doc); len(paths) > 0 {
			return additionsIn(doc.Text(paths[0].To("command")))
		}
	}
	return additions{}
}

func (h hook) inspect(s Site) error {
	doc, err := s.settings.read(s)
	if err != nil {
		return err
	}
	handlers := h.handlers(s.Host, doc)
	if len(handlers) == 0 {
		return fmt.Errorf("%s lacks the %s hook", s.settings.path(s.dir), h.event)
	}
	binary, _ := s.program(doc.Text(handlers[0].To("command")))
	return checkProgram(binary)
}

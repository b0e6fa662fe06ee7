package hosts

import (
	"cmp"
	"fmt"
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
	Matcher string    `json:"matcher,omitempty"`
	Hooks   []handler `json:"hooks"`
}

type handler struct {
	Matcher string `json:"matcher,omitempty"`
	Type    string `json:"type,omitempty"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
}

func (h hook) list() conf.Path { return conf.Path{"hooks", h.event} }

func (h hook) entry(command string) *jsondoc.Value {
	timeout := int(hookTimeout / cmp.Or(h.unit, time.Second))
	if h.ungrouped {
		return conf.Of(handler{Matcher: h.tools, Command: command, Timeout: timeout})
	}
	return conf.Of(group{h.tools, []handler{{Type: "command", Command: command, Timeout: timeout}}})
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

// plan keeps an entry of ours in its place, since Codex knows the hooks that the user trusts by their positions.
func (h hook) plan(d *draft, program *Program) {
	d.edit(d.settings, func(doc *conf.Doc) {
		var wanted *jsondoc.Value
		if program != nil {
			wanted = h.entry(d.command(runtime.GOOS, *program))
		}
		for _, path := range slices.Backward(h.handlers(d.Host, doc)) {
			entry := path[:len(h.list())+1]
			switch {
			case len(doc.Items(entry.To("hooks"))) > 1:
				doc.Remove(path)
			case wanted == nil:
				doc.Remove(entry)
			default:
				doc.Set(entry, wanted)
				wanted = nil
			}
		}
		if wanted != nil && !slices.Contains(doc.Get(h.list()).ItemKeys(), wanted.Canonical()) {
			doc.Append(h.list(), wanted)
		}
	})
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

package hosts

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/jsondoc"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

const hooksKey = "hooks"

var errComment = errors.New("it has a comment, which rewriting the file would lose")

// group is one entry in the list of an event's hooks.
type group struct {
	Matcher string    `json:"matcher,omitempty"`
	Hooks   []handler `json:"hooks"`
}

type handler struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
}

func (h Host) events() []string { return []string{h.WriteEvent, StartEvent} }

// parseSettings takes a blank file for empty settings.
func parseSettings(data []byte) (*jsondoc.Value, error) {
	if strings.TrimSpace(text.Of(data)) == "" {
		return &jsondoc.Value{Kind: jsondoc.Object}, nil
	}
	settings, err := jsondoc.Parse(data)
	if syntax, ok := errors.AsType[*jsondoc.SyntaxError](err); ok && startsComment(text.Of(data), syntax) {
		return nil, fmt.Errorf("line %d, column %d: %w", syntax.Line, syntax.Column, errComment)
	}
	if err == nil && !settings.Is(jsondoc.Object) {
		err = errors.New("it is not a JSON object")
	}
	return settings, err
}

// startsComment reports whether the parser stopped at a slash.
func startsComment(settings string, stop *jsondoc.SyntaxError) bool {
	line := []rune(strings.Split(settings, "\n")[stop.Line-1])
	return stop.Column <= len(line) && line[stop.Column-1] == '/'
}

// rewrite returns the settings with our hook running command, or without our hook if command is "".
// If that changes nothing, it returns data itself.
func (h Host) rewrite(data []byte, command string) ([]byte, error) {
	settings, err := parseSettings(data)
	if err != nil {
		return nil, err
	}
	style := jsondoc.StyleOf(data)
	if len(settings.Members) == 0 {
		style.Indent, style.Spaced, style.FinalNewline = "  ", true, true
	}
	hooks, err := child(settings, hooksKey, jsondoc.Object, "an object")
	if err != nil {
		return nil, err
	}
	changed := false
	for _, event := range h.events() {
		groups, err := child(hooks, event, jsondoc.Array, "a list")
		if err != nil {
			return nil, err
		}
		before := groups.Canonical()
		at := h.removeOurs(groups)
		if command != "" {
			groups.Items = slices.Insert(groups.Items, at, h.group(event, command))
		}
		if groups.Canonical() != before {
			changed = true
			put(hooks, event, groups)
		}
	}
	if !changed {
		return data, nil
	}
	put(settings, hooksKey, hooks)
	return settings.Encode(style), nil
}

// child returns an object's member, or an empty value that is not in it yet.
func child(object *jsondoc.Value, key string, kind jsondoc.Kind, kindName string) (*jsondoc.Value, error) {
	value := object.Get(key)
	if value == nil || value.Is(jsondoc.Null) {
		return &jsondoc.Value{Kind: kind}, nil
	}
	if !value.Is(kind) {
		return nil, fmt.Errorf("its %q is not %s", key, kindName)
	}
	return value, nil
}

// put sets a member in its place, or removes it if the value is empty.
func put(object *jsondoc.Value, key string, value *jsondoc.Value) {
	at := slices.IndexFunc(object.Members, func(member jsondoc.Member) bool { return member.Key == key })
	if at < 0 {
		at = len(object.Members)
		object.Members = append(object.Members, jsondoc.Member{Key: key, Literal: `"` + key + `"`})
	}
	object.Members[at].Value = value
	if len(value.Items)+len(value.Members) == 0 {
		object.Members = slices.Delete(object.Members, at, at+1)
	}
}

// removeOurs takes our handlers out of an event's groups, and returns where a group of ours was or should go.
func (h Host) removeOurs(groups *jsondoc.Value) (at int) {
	at = -1
	var kept []*jsondoc.Value
	for _, group := range groups.Items {
		if handlers := group.Get(hooksKey); handlers != nil && len(handlers.Items) > 0 {
			handlers.Items = slices.DeleteFunc(handlers.Items, func(handler *jsondoc.Value) bool {
				_, ours := h.programOf(handler)
				return ours
			})
			if len(handlers.Items) == 0 {
				at = len(kept)
				continue
			}
		}
		kept = append(kept, group)
	}
	if groups.Items = kept; at < 0 {
		return len(kept)
	}
	return at
}

func (h Host) programOf(handler *jsondoc.Value) (binary string, ours bool) {
	if command := handler.Get("command"); command.Is(jsondoc.String) {
		return h.program(command.Text)
	}
	return "", false
}

// programAt returns the relic-sync that the settings run at an event.
func (h Host) programAt(settings *jsondoc.Value, event string) (binary string, found bool) {
	for _, group := range items(settings.Get(hooksKey, event)) {
		for _, handler := range items(group.Get(hooksKey)) {
			if binary, ours := h.programOf(handler); ours {
				return binary, true
			}
		}
	}
	return "", false
}

func items(list *jsondoc.Value) []*jsondoc.Value {
	if list == nil {
		return nil
	}
	return list.Items
}

func (h Host) group(event, command string) *jsondoc.Value {
	matcher := ""
	if event == h.WriteEvent {
		matcher = strings.Join(h.WriteTools, "|")
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	// Strings and a number always encode, and what is encoded parses.
	_ = encoder.Encode(group{matcher, []handler{{"command", command, int(hookTimeout / h.timeoutUnit)}}})
	value, _ := jsondoc.Parse(text.Bytes())
	return value
}

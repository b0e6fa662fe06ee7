// Package conf edits another program's settings in JSON, YAML or TOML. It changes only the text of the setting in
// question, and reads the result back: an edit that would mean anything else than was asked is refused.
package conf

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/jsondoc"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// Format is a language of settings.
type Format interface {
	parse(source string) (*jsondoc.Value, error)
	// splice makes the value at path be value, or go if that is nil. All of path but its last step exists.
	// It returns no cuts if it does not know how.
	splice(source string, root *jsondoc.Value, path Path, value *jsondoc.Value) []cut
}

// Path leads to a setting by keys and, in a list, by positions.
type Path []string

// To goes further down.
func (p Path) To(steps ...string) Path { return slices.Concat(p, steps) }

// At goes to an item of a list.
func (p Path) At(position int) Path { return p.To(strconv.Itoa(position)) }

func (p Path) String() string { return strings.Join(p, ".") }

func (p Path) parent() Path { return p[:len(p)-1] }
func (p Path) last() string { return p[len(p)-1] }

func (p Path) startsWith(start Path) bool {
	return len(p) >= len(start) && slices.Equal(p[:len(start)], start)
}

// cut replaces a part of the source by text, whose lines end in LF.
type cut struct {
	start, end int
	text       string
}

// Doc is a file of settings. After an edit has failed, the others do nothing.
type Doc struct {
	format   Format
	source   string
	encoding text.Encoding
	root     *jsondoc.Value
	err      error
}

// Parse reads settings. A blank file has none.
func Parse(format Format, data []byte) (*Doc, error) {
	d := &Doc{format: format}
	d.source, d.encoding = text.Decode(data)
	var err error
	if d.root, err = format.parse(d.source); err == nil && !d.root.Is(jsondoc.Object) {
		err = errors.New("it is not an object with settings by name")
	}
	return d, err
}

// Bytes returns the file as it is after the edits.
func (d *Doc) Bytes() ([]byte, error) { return d.encoding.Encode(d.source), d.err }

// Get returns a setting, or nil.
func (d *Doc) Get(path Path) *jsondoc.Value { return get(d.root, path) }

// Text returns a setting that is a string, or "".
func (d *Doc) Text(path Path) string {
	if value := d.Get(path); value != nil {
		return value.Text
	}
	return ""
}

// Items returns the items of a setting that is a list.
func (d *Doc) Items(path Path) []*jsondoc.Value {
	if value := d.Get(path); value != nil {
		return value.Items
	}
	return nil
}

// Set gives a setting a value, and makes what leads to it.
func (d *Doc) Set(path Path, value *jsondoc.Value) {
	if jsondoc.Equal(d.Get(path), value) {
		return
	}
	for isMissing(d.Get(path.parent())) {
		path, value = path.parent(), with(&jsondoc.Value{Kind: jsondoc.Object}, Path{path.last()}, value)
	}
	if !d.Get(path.parent()).Is(jsondoc.Object) && d.Get(path) == nil {
		d.fail("its %q is not an object", path.parent())
	}
	d.edit(path, value)
}

// Append adds an item to a list, and makes that if need be.
func (d *Doc) Append(path Path, item *jsondoc.Value) {
	switch list := d.Get(path); {
	case isMissing(list):
		d.Set(path, &jsondoc.Value{Kind: jsondoc.Array, Items: []*jsondoc.Value{item}})
	case list.Is(jsondoc.Array):
		d.edit(path.At(len(list.Items)), item)
	default:
		d.fail("its %q is not a list", path)
	}
}

// Remove takes a setting out, and with it those above that are then left with nothing, not even a comment.
func (d *Doc) Remove(path Path) {
	if d.Get(path) == nil {
		return
	}
	d.edit(path, nil)
	for path = path.parent(); len(path) > 0 && d.err == nil && d.Get(path).IsUnset(); path = path.parent() {
		if d.Get(path) == nil {
			continue // A TOML table without a header goes with its last key.
		}
		before := *d
		if d.edit(path, nil); d.err != nil || commentSigns(d.source) != commentSigns(before.source) {
			*d = before
			return
		}
	}
}

func commentSigns(source string) int { return strings.Count(source, "#") + strings.Count(source, "/") }

func (d *Doc) fail(format string, path Path) { d.err = cmp.Or(d.err, fmt.Errorf(format, path)) }

func (d *Doc) edit(path Path, value *jsondoc.Value) {
	if d.err != nil {
		return
	}
	var next strings.Builder
	newline, done := cmp.Or(text.FirstNewline(d.source), "\n"), 0
	for _, c := range d.format.splice(d.source, d.root, path, value) {
		next.WriteString(d.source[done:c.start] + strings.ReplaceAll(c.text, "\n", newline))
		done = c.end
	}
	next.WriteString(d.source[done:])
	root, err := d.format.parse(next.String())
	if err != nil || !jsondoc.Equal(essence(root), essence(with(d.root, path, value))) {
		d.fail("its %q is written in a way that cannot be changed safely", path[:1])
		return
	}
	d.source, d.root = next.String(), root
}

// Of returns data as a setting.
func Of[T any](data T) *jsondoc.Value {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(data) // What JSON cannot hold gives nil.
	value, _ := jsondoc.Parse(encoded.Bytes())
	return value
}

func isMissing(value *jsondoc.Value) bool { return value == nil || value.Is(jsondoc.Null) }

func get(value *jsondoc.Value, path Path) *jsondoc.Value {
	for _, step := range path {
		if at, err := strconv.Atoi(step); err == nil && value.Is(jsondoc.Array) && at < len(value.Items) {
			value = value.Items[at]
		} else {
			value = value.Get(step)
		}
	}
	return value
}

// with returns a copy of root that has value at path, or nothing there if value is nil.
func with(root *jsondoc.Value, path Path, value *jsondoc.Value) *jsondoc.Value {
	if len(path) == 0 {
		return value
	}
	next, child := *root, with(get(root, path[:1]), path[1:], value)
	if root.Is(jsondoc.Array) {
		at, _ := strconv.Atoi(path[0])
		next.Items = replaced(root.Items, at, child, child != nil)
	} else {
		at := slices.IndexFunc(root.Members, func(member jsondoc.Member) bool { return member.Key == path[0] })
		next.Members = replaced(root.Members, at, jsondoc.Member{Key: path[0], Literal: Of(path[0]).Literal, Value: child}, child != nil)
	}
	return &next
}

// replaced copies a list with another element at a position, or with none. A position outside the list is its end.
func replaced[T any](list []T, at int, element T, keep bool) []T {
	list = slices.Clone(list)
	if at < 0 || at >= len(list) {
		at = len(list)
	} else {
		list = slices.Delete(list, at, at+1)
	}
	if keep {
		list = slices.Insert(list, at, element)
	}
	return list
}

// essence drops the members that hold nothing, which YAML and TOML cannot always tell from missing ones.
func essence(value *jsondoc.Value) *jsondoc.Value {
	kept := *value
	kept.Members = nil
	for _, member := range value.Members {
		if member.Value = essence(member.Value); member.Value.Is(jsondoc.String) || !member.Value.IsUnset() {
			kept.Members = append(kept.Members, member)
		}
	}
	return &kept
}

func lineStart(source string, at int) int { return strings.LastIndexByte(source[:at], '\n') + 1 }

// lineEnd is past the line's ending.
func lineEnd(source string, at int) int {
	if length := strings.IndexByte(source[at:], '\n'); length >= 0 {
		return at + length + 1
	}
	return len(source)
}

// indentAt returns the indentation of the line that holds an offset.
func indentAt(source string, at int) string {
	line := source[lineStart(source, at):]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// insertLines adds whole lines at the start of a line, or at the end of the source.
func insertLines(source string, at int, lines string) []cut {
	if at != lineStart(source, at) {
		lines = "\n" + lines
	}
	return []cut{{at, at, lines}}
}

// bareKey quotes a key only if YAML or TOML needs that.
func bareKey(key string) string {
	if key != "" && strings.Trim(strings.ToLower(key), "abcdefghijklmnopqrstuvwxyz_-") == "" {
		return key
	}
	return Of(key).Literal
}

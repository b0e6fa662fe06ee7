package conf

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/jsondoc"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"go.yaml.in/yaml/v3"
)

// YAML is that format. It is edited only where it is laid out by indentation, and shares nothing through an anchor.
type YAML struct{}

func parseYAML(source string) (*yaml.Node, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(source), &document); err != nil || len(document.Content) == 0 || document.Content[0].Tag == "!!null" {
		return &yaml.Node{Kind: yaml.MappingNode, Column: 1}, err
	}
	return document.Content[0], nil
}

func (YAML) parse(source string) (*jsondoc.Value, error) {
	root, err := parseYAML(source)
	return valueOfYAML(root), err
}

func valueOfYAML(node *yaml.Node) *jsondoc.Value {
	switch {
	case node.Kind == yaml.MappingNode:
		object := &jsondoc.Value{Kind: jsondoc.Object}
		for pair := range slices.Chunk(node.Content, 2) {
			object = with(object, Path{pair[0].Value}, valueOfYAML(pair[1]))
		}
		return object
	case node.Kind == yaml.SequenceNode:
		list := &jsondoc.Value{Kind: jsondoc.Array}
		for _, item := range node.Content {
			list.Items = append(list.Items, valueOfYAML(item))
		}
		return list
	case node.Tag == "!!null":
		return &jsondoc.Value{Kind: jsondoc.Null, Literal: "null"}
	case node.Tag == "!!bool" || node.Tag == "!!int":
		if value, err := jsondoc.Parse([]byte(node.Value)); err == nil {
			return value
		}
	}
	return Of(node.Value)
}

func (y YAML) splice(source string, root *jsondoc.Value, path Path, value *jsondoc.Value) []cut {
	holder, _ := parseYAML(source)
	for depth, step := range path {
		if merge, _ := childOfYAML(holder, "<<"); merge != nil || holder.Anchor != "" {
			return nil
		}
		if depth < len(path)-1 {
			_, holder = childOfYAML(holder, step)
		}
	}
	if holder.Style&yaml.FlowStyle != 0 {
		if len(holder.Content) > 0 || len(path) == 1 {
			return nil
		}
		return y.splice(source, root, path.parent(), get(with(root, path, value), path.parent()))
	}
	indent, isList := strings.Repeat(" ", holder.Column-1), holder.Kind == yaml.SequenceNode
	lines := ""
	if value != nil && isList {
		lines = yamlItem(indent, value)
	} else if value != nil {
		lines = yamlMember(indent, path.last(), value)
	}
	head, old := childOfYAML(holder, path.last())
	switch {
	case head != nil:
		start, end := yamlLines(source, head, len(indent), isList)
		if lines != "" && start+len(indent) <= end {
			lines = source[start:start+len(indent)] + lines[len(indent):] // An item's first member has its dash there.
		}
		return []cut{{start, end, yamlComments(source[start:end], indent, cmp.Or(head.LineComment, old.LineComment)) + lines}}
	case len(path) == 1:
		return insertLines(source, len(source), lines)
	}
	last := len(holder.Content) - 1
	if !isList {
		last--
	}
	_, end := yamlLines(source, holder.Content[last], len(indent), isList)
	return insertLines(source, end, lines)
}

// childOfYAML returns a value and what starts it: its key or, in a list, itself.
func childOfYAML(holder *yaml.Node, step string) (head, value *yaml.Node) {
	for at, node := range holder.Content {
		if holder.Kind == yaml.SequenceNode && strconv.Itoa(at) == step {
			head, value = node, node
		} else if holder.Kind == yaml.MappingNode && at%2 == 0 && node.Value == step {
			head, value = node, holder.Content[at+1]
		}
	}
	return head, value
}

// yamlLines returns the lines of a member or an item. A member's list may be indented no deeper than its key.
func yamlLines(source string, head *yaml.Node, indent int, isItem bool) (start, end int) {
	for range head.Line - 1 {
		start = lineEnd(source, start)
	}
	end = lineEnd(source, start)
	for at := end; at < len(source); at = lineEnd(source, at) {
		line, depth := strings.TrimSpace(source[at:lineEnd(source, at)]), len(indentAt(source, at))
		if line == "" || line[0] == '#' {
			continue
		}
		if depth < indent || depth == indent && (isItem || !strings.HasPrefix(line+" ", "- ")) {
			break
		}
		end = lineEnd(source, at)
	}
	return start, end
}

// yamlComments returns the comments of lines that are to go, so that they can stay.
func yamlComments(lines, indent, firstLineComment string) (comments string) {
	if firstLineComment != "" {
		comments = indent + firstLineComment + "\n"
	}
	for line := range strings.Lines(text.WithLF(lines)) {
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			comments += line
		}
	}
	return comments
}

func yamlMember(indent, key string, value *jsondoc.Value) string {
	if block := yamlBlock(indent+"  ", value); block != "" {
		return indent + bareKey(key) + ":\n" + block
	}
	return indent + bareKey(key) + ": " + string(value.Encode(jsondoc.Style{})) + "\n"
}

func yamlItem(indent string, value *jsondoc.Value) string {
	return indent + "- " + cmp.Or(strings.TrimLeft(yamlBlock(indent+"  ", value), " "), string(value.Encode(jsondoc.Style{}))+"\n")
}

func yamlBlock(indent string, value *jsondoc.Value) (lines string) {
	for _, member := range value.Members {
		lines += yamlMember(indent, member.Key, member.Value)
	}
	for _, item := range value.Items {
		lines += yamlItem(indent, item)
	}
	return lines
}

package conf

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"github.com/relic-sync/relic-sync/internal/model/jsondoc"
)

// TOML is that format.
type TOML struct{}

func (TOML) parse(source string) (*jsondoc.Value, error) {
	settings := map[string]any{}
	err := toml.Unmarshal([]byte(source), &settings)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := syntax.Position()
		err = fmt.Errorf("line %d, column %d: %w", line, column, err)
	}
	return Of(settings), err
}

// statement is a table's header, or a key with its value.
type statement struct {
	// path is in full, and table is the part of it that a header gave.
	path, table       Path
	start, value, end int
	// members are those of an inline table.
	members []statement
}

func (s statement) isHeader() bool { return len(s.path) == len(s.table) }

func tomlStatements(source string) (statements []statement) {
	var parser unstable.Parser
	var table Path
	for parser.Reset([]byte(source)); parser.NextExpression(); {
		next := tomlStatement(source, table, parser.Expression())
		next.start, table = lineStart(source, next.start), next.table
		statements = append(statements, next)
	}
	return statements
}

func tomlStatement(source string, table Path, node *unstable.Node) statement {
	var keys Path
	var keyEnd int
	for key := node.Key(); key.Next(); {
		keys, keyEnd = append(keys, string(key.Node().Data)), int(key.Node().Raw.Offset+key.Node().Raw.Length)
	}
	if node.Kind != unstable.KeyValue {
		return statement{path: keys, table: keys, start: keyEnd, end: keyEnd}
	}
	s := statement{
		path: table.To(keys...), table: table,
		start: int(node.Raw.Offset), value: skipSpace(source, skipSpace(source, keyEnd)+1), end: int(node.Raw.Offset + node.Raw.Length),
	}
	for member := node.Value().Children(); node.Value().Kind == unstable.InlineTable && member.Next(); {
		s.members = append(s.members, tomlStatement(source, s.path, member.Node()))
	}
	return s
}

// spliceValue changes the statement's value, or something inside it.
func (s statement) spliceValue(source string, path Path, value *jsondoc.Value) []cut {
	switch {
	case len(path) == len(s.path):
		return []cut{{s.value, s.end, tomlInline(value)}}
	case source[s.value] == '[' && len(path) == len(s.path)+1:
		return scanSpan(source[:s.end], s.value).splice(source, path.last(), value, jsondoc.Style{Spaced: true})
	case source[s.value] != '{':
		return nil
	}
	for at, member := range s.members {
		switch {
		case !path.startsWith(member.path):
		case value != nil || len(path) > len(member.path):
			return member.spliceValue(source, path, value)
		case at > 0:
			return []cut{{s.members[at-1].end, member.end, ""}}
		case len(s.members) > 1:
			return []cut{{member.start, s.members[1].start, ""}}
		default:
			return []cut{{s.value, s.end, "{}"}}
		}
	}
	if value == nil {
		return nil
	}
	member := tomlKey(path[len(s.path):]) + " = " + tomlInline(value)
	if len(s.members) == 0 {
		return []cut{{s.value + 1, s.value + 1, " " + member + " "}}
	}
	end := s.members[len(s.members)-1].end
	return []cut{{end, end, ", " + member}}
}

func (TOML) splice(source string, _ *jsondoc.Value, path Path, value *jsondoc.Value) []cut {
	statements := tomlStatements(source)
	for _, s := range statements {
		if !s.isHeader() && path.startsWith(s.path) && (value != nil || len(path) > len(s.path)) {
			return s.spliceValue(source, path, value)
		}
	}
	if value == nil {
		return tomlWithout(source, statements, path)
	}
	if !value.Is(jsondoc.Object) || len(path) > 2 {
		for _, s := range slices.Backward(statements) {
			if s.path.startsWith(path.parent()) && path.parent().startsWith(s.table) {
				return insertLines(source, lineEnd(source, s.end), tomlLine(path[len(s.table):], value))
			}
		}
	}
	if !value.Is(jsondoc.Object) {
		path, value = path.parent(), with(&jsondoc.Value{Kind: jsondoc.Object}, Path{path.last()}, value)
	}
	for len(value.Members) == 1 && value.Members[0].Value.Is(jsondoc.Object) {
		path, value = path.To(value.Members[0].Key), value.Members[0].Value
	}
	lines := "[" + tomlKey(path) + "]\n"
	for _, member := range value.Members {
		lines += tomlLine(Path{member.Key}, member.Value)
	}
	if source != "" {
		lines = "\n" + lines
	}
	return insertLines(source, len(source), lines)
}

// tomlWithout cuts all statements at or below a path, and the blank line before a header.
// An empty table stays if comments follow it: they may be its settings, turned off.
func tomlWithout(source string, statements []statement, path Path) (cuts []cut) {
	onlyHeaders := true
	for _, s := range statements {
		if !s.path.startsWith(path) {
			continue
		}
		if before := lineStart(source, max(s.start-1, 0)); s.isHeader() && strings.TrimSpace(source[before:s.start]) == "" {
			s.start = before
		}
		cuts = append(cuts, cut{s.start, lineEnd(source, s.end), ""})
		onlyHeaders = onlyHeaders && s.isHeader()
	}
	if onlyHeaders && len(cuts) > 0 && strings.HasPrefix(strings.TrimSpace(source[cuts[len(cuts)-1].end:]), "#") {
		return nil
	}
	return cuts
}

func tomlLine(keys Path, value *jsondoc.Value) string {
	return tomlKey(keys) + " = " + tomlInline(value) + "\n"
}

func tomlKey(keys Path) string {
	var parts []string
	for _, key := range keys {
		parts = append(parts, bareKey(key))
	}
	return strings.Join(parts, ".")
}

func tomlInline(value *jsondoc.Value) string {
	if !value.Is(jsondoc.Object) {
		return string(value.Encode(jsondoc.Style{Spaced: true}))
	}
	var members []string
	for _, member := range value.Members {
		members = append(members, bareKey(member.Key)+" = "+tomlInline(member.Value))
	}
	return "{ " + strings.Join(members, ", ") + " }"
}

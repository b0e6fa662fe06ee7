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
}

func (s statement) isHeader() bool { return len(s.path) == len(s.table) }

func tomlStatements(source string) (statements []statement) {
	var parser unstable.Parser
	var table Path
	for parser.Reset([]byte(source)); parser.NextExpression(); {
		node := parser.Expression()
		var keys Path
		var keyEnd int
		for key := node.Key(); key.Next(); {
			keys, keyEnd = append(keys, string(key.Node().Data)), int(key.Node().Raw.Offset+key.Node().Raw.Length)
		}
		next := statement{start: lineStart(source, keyEnd), end: keyEnd}
		if node.Kind == unstable.KeyValue {
			next.value, next.end = skipSpace(source, skipSpace(source, keyEnd)+1), int(node.Raw.Offset+node.Raw.Length)
		} else {
			table, keys = keys, nil
		}
		next.path, next.table = table.To(keys...), table
		statements = append(statements, next)
	}
	return statements
}

func (TOML) splice(source string, root *jsondoc.Value, path Path, value *jsondoc.Value) []cut {
	statements := tomlStatements(source)
	if at := slices.IndexFunc(statements, func(s statement) bool { return !s.isHeader() && path.startsWith(s.path) }); at >= 0 {
		s := statements[at]
		switch next := get(with(root, path, value), s.path); {
		case next == nil:
		case len(path) == len(s.path)+1 && next.Is(jsondoc.Array):
			return scanSpan(source[:s.end], s.value).splice(source, path.last(), value, jsondoc.Style{Spaced: true})
		case len(path) == len(s.path) || s.path.startsWith(path.parent()) && len(path) > 2:
			return []cut{{s.value, s.end, tomlInline(next)}}
		default:
			return nil // To spell a table of the user's anew would lose its order and comments.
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
func tomlWithout(source string, statements []statement, path Path) (cuts []cut) {
	for _, s := range statements {
		if !s.path.startsWith(path) {
			continue
		}
		if before := lineStart(source, max(s.start-1, 0)); s.isHeader() && strings.TrimSpace(source[before:s.start]) == "" {
			s.start = before
		}
		cuts = append(cuts, cut{s.start, lineEnd(source, s.end), ""})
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

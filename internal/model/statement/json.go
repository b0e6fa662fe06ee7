package statement

import (
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/jsondoc"
)

// readJSON takes each item of an array, and each plain field outside one, so that what is left is still JSON.
func readJSON(data []byte) File {
	root, err := jsondoc.Parse(data)
	if err != nil {
		return readLines("", data)
	}
	var found records
	found.below(root, false)
	return File{Statements: found.statements, without: func(dropped []int) []byte {
		gone := map[*jsondoc.Value]bool{}
		for _, at := range dropped {
			gone[found.values[at]] = true
		}
		return pruned(root, gone).Encode(jsondoc.StyleOf(data))
	}}
}

// records are the statements of a document, each with its value.
type records struct {
	statements []Statement
	values     []*jsondoc.Value
}

func (r *records) below(value *jsondoc.Value, inItem bool) {
	for _, item := range value.Items {
		r.add(item, describe(item, false))
	}
	for _, member := range value.Members {
		if isPlain := !member.Value.Is(jsondoc.Object) && !member.Value.Is(jsondoc.Array); isPlain && !inItem {
			r.add(member.Value, member.Key+": "+describe(member.Value, false))
		} else {
			r.below(member.Value, inItem)
		}
	}
}

func (r *records) add(value *jsondoc.Value, own string) {
	at := len(r.statements)
	if own != "" {
		r.statements, r.values = append(r.statements, statementOf(0, 0, own)), append(r.values, value)
	}
	if r.below(value, true); own != "" {
		r.statements[at].Inner = len(r.statements) - at - 1
	}
}

// describe spells a value without its escapes, and with its fields in order of name.
func describe(value *jsondoc.Value, withArrays bool) string {
	var parts []string
	switch value.Kind {
	case jsondoc.String:
		return strings.Join(strings.Fields(value.Text), " ")
	case jsondoc.Array:
		for _, item := range value.Items {
			if withArrays {
				parts = append(parts, describe(item, true))
			}
		}
	case jsondoc.Object:
		for _, member := range value.Members {
			if part := describe(member.Value, withArrays); part != "" {
				parts = append(parts, member.Key+": "+part)
			}
		}
		slices.Sort(parts)
	default:
		return value.Literal
	}
	return strings.Join(parts, ", ")
}

func pruned(value *jsondoc.Value, gone map[*jsondoc.Value]bool) *jsondoc.Value {
	left := *value
	left.Items, left.Members = nil, nil
	for _, item := range value.Items {
		if !gone[item] {
			left.Items = append(left.Items, pruned(item, gone))
		}
	}
	for _, member := range value.Members {
		if !gone[member.Value] {
			member.Value = pruned(member.Value, gone)
			left.Members = append(left.Members, member)
		}
	}
	return &left
}

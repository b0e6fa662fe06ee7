package jsondoc

import (
	"slices"
	"strconv"
	"strings"
)

// Equal reports whether two values mean the same. A missing value equals only another.
func Equal(a, b *Value) bool { return a.Canonical() == b.Canonical() }

// Canonical returns a key that two values share exactly if they mean the same, whatever their key order, spacing,
// escapes and spelling of numbers. It is "" for a missing value, and not meant to be shown.
func (v *Value) Canonical() string { return string(v.appendCanonical(nil)) }

// ItemKeys returns the Canonical key of each item of an array, and nil for any other value.
func (v *Value) ItemKeys() (keys []string) {
	for i := 0; v != nil && i < len(v.Items); i++ {
		keys = append(keys, v.Items[i].Canonical())
	}
	return keys
}

func (v *Value) appendCanonical(out []byte) []byte {
	switch {
	case v == nil:
		return out
	case v.Kind == Array:
		out = append(out, '[')
		for _, item := range v.Items {
			out = append(item.appendCanonical(out), ',')
		}
		return append(out, ']')
	case v.Kind == Object:
		out = append(out, '{')
		byKey := func(a, b Member) int { return strings.Compare(a.Key, b.Key) }
		for _, member := range slices.SortedFunc(slices.Values(v.Members), byKey) {
			out = append(member.Value.appendCanonical(strconv.AppendQuote(out, member.Key)), ',')
		}
		return append(out, '}')
	case v.Kind == String:
		return strconv.AppendQuote(out, v.Text)
	case v.Kind == Number:
		return append(out, canonicalNumber(v.Literal)...)
	default:
		return append(out, v.Literal...)
	}
}

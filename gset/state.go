package gset

import (
	"cmp"
	"maps"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/jsondoc"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// mergeJSON merges a State or Records file. If it cannot make one valid document, it keeps both files.
func mergeJSON(fields profile.Fields, v versions) outcome {
	// An unreadable base is as good as none.
	base, _ := jsondoc.Parse(v.base)
	a, _ := jsondoc.Parse(v.sides[first])
	b, _ := jsondoc.Parse(v.sides[second])
	switch {
	case same(v.sides[first], v.sides[second]) && (a == nil || base == nil):
		return outcome{data: v.sides[first]}
	case a != nil && text.IsBlank(v.sides[second]):
		return outcome{data: v.sides[first]}
	case b != nil && text.IsBlank(v.sides[first]):
		return outcome{data: v.sides[second]}
	case a != nil && b == nil:
		return v.keepBoth(first)
	case a == nil || a.Kind != b.Kind:
		return v.keepBoth(second)
	}
	m := jsonMerge{fields: fields, hasBase: base != nil}
	merged := m.value(nil, base, a, b)
	var result outcome
	switch canonical := merged.Canonical(); canonical {
	case b.Canonical():
		result.data = v.sides[second]
	case a.Canonical():
		result.data = v.sides[first]
	default:
		result.data = merged.Encode(changed(jsondoc.StyleOf(v.base), jsondoc.StyleOf(v.sides[first]), jsondoc.StyleOf(v.sides[second])))
	}
	result.clash, result.loser = m.clash, first
	return result
}

type jsonMerge struct {
	fields  profile.Fields
	hasBase bool
	// clash is set if the sides gave a fixed field different values; the merge has the second.
	clash bool
}

// value merges the field that keys lead to. Any of the three may be missing, and so may the result.
func (m *jsonMerge) value(keys []string, base, a, b *jsondoc.Value) *jsondoc.Value {
	if namesField(m.fields.Counters, keys) {
		if total := m.counter(base, a, b); total != nil {
			return total
		}
	}
	stampKey, isLatest := m.stampKey(keys)
	isFixed := namesField(m.fields.Fixed, keys)
	if a.Is(jsondoc.Object) && b.Is(jsondoc.Object) && !isLatest && !isFixed {
		return m.object(keys, base, a, b)
	}
	switch was, inA, inB := base.Canonical(), a.Canonical(), b.Canonical(); {
	case inA == was || a == nil && inB != was:
		return b
	case inB == was || inA == inB || b == nil:
		return a
	case isFixed && (a.IsUnset() || b.IsUnset()):
		return choose(b.IsUnset(), a, b)
	case isFixed:
		m.clash = true
		return b
	case isLatest:
		return choose(compareStamps(a.Get(stampKey), b.Get(stampKey)) > 0, a, b)
	case a.Is(jsondoc.Array) && b.Is(jsondoc.Array):
		return uniteRecords(base, a, b)
	}
	// A list of records outweighs whatever else stands in its place.
	return choose(namesField(m.fields.Latched, keys) && a.IsTrue() || a.Is(jsondoc.Array), a, b)
}

func namesField(patterns, keys []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return jsondoc.Matches(pattern, keys) })
}

func (m *jsonMerge) stampKey(keys []string) (string, bool) {
	for _, pattern := range slices.Sorted(maps.Keys(m.fields.Latest)) {
		if jsondoc.Matches(pattern, keys) {
			return m.fields.Latest[pattern], true
		}
	}
	return "", false
}

func (m *jsonMerge) object(keys []string, base, a, b *jsondoc.Value) *jsondoc.Value {
	inBase, inA, inB := base.ByKey(), a.ByKey(), b.ByKey()
	merged := &jsondoc.Value{Kind: jsondoc.Object}
	onlyInB := slices.DeleteFunc(slices.Clone(b.Members), func(member jsondoc.Member) bool { return inA[member.Key] != nil })
	for _, member := range slices.Concat(a.Members, onlyInB) {
		key := member.Key
		if member.Value = m.value(append(slices.Clip(keys), key), inBase[key], inA[key], inB[key]); member.Value != nil {
			merged.Members = append(merged.Members, member)
		}
	}
	return merged
}

// counter returns the base plus both increments, or nil if the values are not numbers.
func (m *jsonMerge) counter(base, a, b *jsondoc.Value) *jsondoc.Value {
	x, y, start := a.Rat(), b.Rat(), cmp.Or(base.Rat(), new(big.Rat))
	if x == nil || y == nil {
		return nil
	}
	// With no base nothing says how many runs the two have in common, and two resets are not two decrements.
	if !m.hasBase || x.Cmp(start) < 0 && y.Cmp(start) < 0 {
		return choose(x.Cmp(y) > 0, a, b)
	}
	return jsondoc.NewNumber(x.Sub(x.Add(x, y), start))
}

// uniteRecords keeps the records that either side added, and once those that both did.
func uniteRecords(base, a, b *jsondoc.Value) *jsondoc.Value {
	baseKeys, keys := base.ItemKeys(), [2][]string{a.ItemKeys(), b.ItemKeys()}
	match := func(side int) matching {
		found := matchInOrder(baseKeys, keys[side])
		found.matchRest(keyAt(baseKeys), keyAt(keys[side]))
		return found
	}
	records, key := align(match(first), match(second)), func(side, i int) string { return keys[side][i] }
	records.offerNew(records.whole(), key, func(i, j int) bool { records.pair(i, j); return true })
	records.keepLastCopies(key)
	united, items := &jsondoc.Value{Kind: jsondoc.Array}, [2][]*jsondoc.Value{a.Items, b.Items}
	for _, it := range records.arrange(records.whole(), noRank) {
		united.Items = append(united.Items, items[it.side][it.index])
	}
	return united
}

// compareStamps orders two timestamps: as numbers, as times, or else as text, where a missing one is the oldest.
func compareStamps(a, b *jsondoc.Value) int {
	if x, y := a.Rat(), b.Rat(); x != nil && y != nil {
		return x.Cmp(y)
	}
	stamp := func(v *jsondoc.Value) string {
		if v == nil {
			return ""
		}
		return strings.Replace(v.Text, " ", "T", 1)
	}
	x, errA := time.Parse(time.RFC3339, stamp(a))
	y, errB := time.Parse(time.RFC3339, stamp(b))
	if errA != nil || errB != nil {
		return strings.Compare(stamp(a), stamp(b))
	}
	return x.Compare(y)
}

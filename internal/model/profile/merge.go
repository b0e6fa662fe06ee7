package profile

import (
	"bytes"
	"slices"
	"strings"
)

// Merge merges two versions of rules.toml (base may be nil). It is total; on a clash later wins.
// A version that this relic-sync does not wholly understand is never rewritten: it wins whole.
func Merge(base, earlier, later []byte) []byte {
	switch {
	case len(later) == 0:
		return earlier
	case len(earlier) == 0, bytes.Equal(earlier, later), bytes.Equal(earlier, base):
		return later
	case bytes.Equal(later, base):
		return earlier
	}
	a, earlierFaults := read(earlier)
	b, laterFaults := read(later)
	switch {
	case len(laterFaults) > 0:
		return later
	case len(earlierFaults) > 0:
		return earlier
	}
	var old settings
	if len(base) > 0 {
		old, _ = read(base)
	}
	merged := settings{
		Profile:   b.Profile,
		Ignore:    mergeLists(old.Ignore, a.Ignore, b.Ignore, func(pattern string) string { return pattern }),
		Overrides: mergeLists(old.Overrides, a.Overrides, b.Overrides, func(o override) string { return o.Pattern }),
		Pins:      mergeLists(old.Pins, a.Pins, b.Pins, Pin.encode),
	}
	// If one side ignores what the other includes, it stays private.
	patterns := merged.Ignore
	merged.Ignore = slices.DeleteFunc(slices.Clone(patterns), func(pattern string) bool {
		bare, includes := strings.CutPrefix(pattern, includeMark)
		return includes && slices.Contains(patterns, bare)
	})
	if b.Profile == old.Profile {
		merged.Profile = a.Profile
	}
	// A side's own bytes keep the owner's comments.
	switch {
	case merged.equal(b):
		return later
	case merged.equal(a):
		return earlier
	}
	return newRules(merged).Encode()
}

func (s settings) equal(other settings) bool {
	return s.Profile == other.Profile && slices.Equal(s.Ignore, other.Ignore) && slices.Equal(s.Overrides, other.Overrides) &&
		slices.Equal(s.Pins, other.Pins)
}

// mergeLists merges by key. An edit beats a removal, and order is kept, since it decides which pattern wins:
// "a x b" and "a b y" give "a x b y".
func mergeLists[T comparable](base, earlier, later []T, key func(T) string) []T {
	if slices.Equal(later, base) {
		return earlier
	}
	index := func(items []T) map[string]T {
		byKey := map[string]T{}
		for _, item := range slices.Backward(items) {
			byKey[key(item)] = item
		}
		return byKey
	}
	inBase, inEarlier, inLater := index(base), index(earlier), index(later)
	ahead := map[string][]T{}
	var pending, merged []T
	for _, item := range earlier {
		if _, shared := inLater[key(item)]; shared {
			ahead[key(item)], pending = append(ahead[key(item)], pending...), nil
		} else if inBase[key(item)] != item {
			pending = append(pending, item)
		}
	}
	for _, item := range later {
		merged = append(merged, ahead[key(item)]...)
		delete(ahead, key(item))
		if inBase[key(item)] != item {
			merged = append(merged, item)
		} else if theirs, kept := inEarlier[key(item)]; kept {
			merged = append(merged, theirs)
		}
	}
	return append(merged, pending...)
}

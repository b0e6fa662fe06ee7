package origin

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/relic-sync/relic-sync/internal/model/markdown"
)

// tellingBytes is how many bytes of letters and digits make a line one that two writers seldom both come up with.
const tellingBytes = 8

// IsTelling reports whether a writer who has this line has most likely read it. Anyone may write "ok", or today's heading.
func IsTelling(key string) bool {
	letters := 0
	for _, r := range key {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			letters += utf8.RuneLen(r)
		}
	}
	return letters >= tellingBytes && !strings.HasPrefix(key, "#")
}

// mayComeFrom reports whether the write, which differs from earlier by d, is made of that version and shows no sign
// of a later one: neither a copy of a line that came later, nor a rewording.
func (s *search) mayComeFrom(version Version, earlier string, d difference) bool {
	keys := keysOf(earlier)
	if len(keys) == 0 || 2*len(d.removed) > len(keys) {
		return false
	}
	// A second bad write often contains a first that wiped the file or cut it short.
	if version.Refused && (!strings.HasPrefix(s.written, earlier) || strings.HasPrefix(s.held, earlier) || 2*len(earlier) < len(s.held)) {
		return false
	}
	saw, held := count(earlier), count(s.held)
	copied, own := 0, 0
	for _, key := range d.added {
		if held[key] == 0 {
			own++
		} else if saw[key] == 0 && IsTelling(key) {
			copied++
		}
	}
	if s.InLog {
		return copied <= own && (own > 0 || len(d.added) == 0)
	}
	alike, reworded := s.rewordings(keys, saw)
	switch {
	case !s.Illegal:
		return copied == 0 && reworded == 0
	// Where the rule forbids it to drop a line, a slow writer is the likelier, and taking it for one loses nothing.
	case copied > 0:
		return alike == 0 || copied+alike <= own-alike
	}
	return reworded == 0 || version.BySync
}

// rewordings compares the write with the lines that came after the version with these keys, and that it lacks.
// alike counts its lines that stand in the place of one and are like it. reworded leaves out what may be chance: the
// next line of a series, and a single lookalike where several lines are lacking.
func (s *search) rewordings(keys []string, saw map[string]int) (alike, reworded int) {
	unseen := func(keys []string) []string {
		return slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return saw[key] > 0 })
	}
	later := unseen(s.fromHeld.removed)
	if len(later) == 0 {
		return 0, 0
	}
	series := markdown.NewRewordings(slices.Concat(later, keys))
	for _, h := range s.fromHeld.hunks {
		replaced := unseen(h.removed)
		inPlace := markdown.NewRewordings(replaced)
		for _, key := range unseen(h.added) {
			isAlike := inPlace.Has(key)
			if isAlike && IsTelling(key) {
				alike++
			}
			// Someone who types has the line saved again and again as it grows.
			isTyped := len(replaced) > 0 && strings.HasPrefix(key, replaced[len(replaced)-1])
			if isAlike && !series.HasSeveral(key) || !isAlike && isTyped {
				reworded++
			}
		}
	}
	if reworded == 1 && len(later) > 1 {
		reworded = 0
	}
	return alike, reworded
}

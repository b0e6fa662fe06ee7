package origin

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// tellingBytes is how many bytes of letters and digits make a line one that two writers seldom both come up with.
const tellingBytes = 8

// IsTelling reports whether a writer who has this line has most likely read it. Anyone may write "ok", or today's heading.
func IsTelling(key string) bool {
	letters := 0
	for _, r := range key {
		if isInWord(r) {
			letters += utf8.RuneLen(r)
		}
	}
	return letters >= tellingBytes && !strings.HasPrefix(key, "#")
}

func isInWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// mayComeFrom reports whether the write, which differs from earlier by d, is made of that version and shows no sign
// of a later one: neither a copy of a line that came later, nor a rewording.
func (s *search) mayComeFrom(version Version, earlier string, d difference) bool {
	keys := keysOf(earlier)
	// What a sync brought is kept even if the write replaces all that was there before.
	if isRelated := len(keys) > 0 && 2*len(d.removed) <= len(keys); !isRelated && (s.Illegal || !version.BySync) {
		return false
	}
	// A second bad write often contains a first that wiped the file or cut it short.
	if version.Refused && (!strings.HasPrefix(s.written, earlier) || strings.HasPrefix(s.held, earlier) || 2*len(earlier) < len(s.held)) {
		return false
	}
	saw := text.TallyOf(keys)
	copied, own := s.copies(d, saw)
	if s.InLog {
		return copied <= own && (own > 0 || len(d.added) == 0)
	}
	alike, reworded := s.rewordings(version, keys, saw)
	switch {
	// What a forgotten sentence left of its lines is like the lines that it was cut from.
	case version.IsRevived && copied == 0:
		return true
	case !s.Illegal:
		return copied == 0 && reworded == 0 && !s.respells(saw) && !s.takesBack(version, earlier)
	// Where the rule forbids it to drop a line, a slow writer is the likelier, and taking it for one loses nothing.
	case copied > 0:
		return alike == 0 || copied+alike <= own-alike
	}
	return reworded == 0 || version.BySync
}

// copies counts the added lines that came after the version that saw has, and those that are the writer's own.
// A later line in the midst of its own is only a field that two new sections both have.
func (s *search) copies(d difference, saw text.Tally) (copied, own int) {
	held := newCounter(s.held)
	isOwn := func(key string) bool { return held.count(key) == 0 }
	for _, h := range d.hunks {
		copiedHere, ownHere := 0, 0
		for _, key := range h.added {
			if isOwn(key) {
				ownHere++
			} else if !saw.Has(key) && IsTelling(key) {
				copiedHere++
			}
		}
		isSection := ownHere > copiedHere && isOwn(h.added[0]) && (strings.HasPrefix(h.added[0], "#") || isOwn(h.added[len(h.added)-1]))
		if own += ownHere; !isSection || s.Illegal {
			copied += copiedHere
		}
	}
	return copied, own
}

// respells reports whether the write has the very words of a later line in its place, as after a box was ticked or a
// paragraph wrapped anew.
func (s *search) respells(saw text.Tally) bool {
	words := func(keys ...string) string {
		joined := strings.NewReplacer("[x]", "", "[X]", "").Replace(strings.Join(keys, " "))
		return " " + strings.Join(strings.FieldsFunc(joined, func(r rune) bool { return !isInWord(r) }), " ") + " "
	}
	return slices.ContainsFunc(s.fromHeld.hunks, func(h hunk) bool {
		written := words(h.added...)
		return slices.ContainsFunc(h.removed[:min(len(h.removed), mostRespelled)], func(key string) bool {
			return !saw.Has(key) && (IsTelling(key) || strings.Contains(key, "[ ] ")) && strings.Contains(written, words(key))
		})
	})
}

// mostRespelled bounds the lines of one place that are looked for, since each costs a pass over the new text.
const mostRespelled = 100

// takesBack reports whether all that came after a version is this laptop's agents changing lines. A write that has them
// as they were has changed them back: a status, or a ticked box.
func (s *search) takesBack(version Version, earlier string) bool {
	if s.IsOld || version.BySync || version.ByOwner || version.Unmerged {
		return false
	}
	return !slices.ContainsFunc(compare(earlier, s.held).hunks, func(h hunk) bool { return len(h.added) > len(h.removed) })
}

// rewordings compares the write with the lines that came after the version with these keys, and that it lacks.
// alike counts its lines that stand in the place of one and are like it. reworded leaves out what may be chance: the
// next line of a series, and a single lookalike where several lines are lacking or the write has the version's own.
func (s *search) rewordings(version Version, keys []string, saw text.Tally) (alike, reworded int) {
	unseen := func(keys []string) []string {
		return slices.DeleteFunc(slices.Clone(keys), saw.Has)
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
			if isAlike && !series.HasSeveral(key) || !isAlike && len(replaced) == 1 && s.isRetyped(version, keys, replaced[0], key) {
				reworded++
			}
		}
	}
	hasItsOwn := slices.ContainsFunc(s.fromHeld.added, func(key string) bool { return saw.Has(key) && IsTelling(key) })
	if reworded == 1 && (len(later) > 1 || hasItsOwn && version.Unmerged) {
		reworded = 0
	}
	return alike, reworded
}

// isRetyped reports whether key is the later line again, though unlike it. Someone who types has a line saved as it grows.
// If the line was written here, it may also be a field's next value, or the line on which a writer had stopped.
func (s *search) isRetyped(version Version, keys []string, later, key string) bool {
	if strings.HasPrefix(key, later) {
		return true
	}
	if version.BySync || version.Unmerged || s.Illegal {
		return false
	}
	label, _, isField := strings.Cut(later, ": ")
	hasLabel := func(key string) bool { return strings.HasPrefix(key, label+": ") }
	return isField && hasLabel(key) && !slices.ContainsFunc(keys, hasLabel) ||
		text.Key(text.Unfinished(s.held)) == later && text.Key(text.Unfinished(s.written)) == key
}

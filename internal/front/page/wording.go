package page

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/model/plain"
)

func clock(then time.Time) string { return then.Local().Format("15:04") }

func sameDay(a, b time.Time) bool {
	return a.Local().Format(time.DateOnly) == b.Local().Format(time.DateOnly)
}

func dayName(then, now time.Time) string {
	switch then = then.Local(); {
	case sameDay(then, now):
		return "Today"
	case sameDay(then, now.AddDate(0, 0, -1)):
		return "Yesterday"
	case then.Year() == now.Year():
		return then.Format("Monday 2 January")
	}
	return then.Format("2 January 2006")
}

func dateAndClock(then, now time.Time) string {
	if then = then.Local(); then.Year() != now.Year() {
		return then.Format("2 Jan 2006, 15:04")
	}
	return then.Format("2 Jan, 15:04")
}

func clockOrDate(then, now time.Time) string {
	if sameDay(then, now) {
		return clock(then)
	}
	return dateAndClock(then, now)
}

func ago(then, now time.Time) string {
	const day = 24 * time.Hour
	switch age := now.Sub(then); {
	case age < -time.Minute || age >= recentDays*day:
		return "on " + dateAndClock(then, now)
	case age < time.Minute:
		return "just now"
	case age < time.Hour:
		return count(int(age/time.Minute), "minute", "minutes") + " ago"
	case age < 2*day:
		return count(int(age/time.Hour), "hour", "hours") + " ago"
	default:
		return count(int(age/day), "day", "days") + " ago"
	}
}

// grouped writes 12,345.
func grouped(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", grouped(n/1000), n%1000)
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return grouped(n) + " " + many
}

func size(bytes int) string {
	switch {
	case bytes < 1000:
		return count(bytes, "byte", "bytes")
	case bytes < 1000*1000:
		return fmt.Sprintf("%d KB", bytes/1000)
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}

// sentence gives a clause of a message its capital, unless it starts with a name such as notes.md or relic-sync.
func sentence(clause string) string {
	word, _, _ := strings.Cut(clause, " ")
	first, width := utf8.DecodeRuneInString(clause)
	if clause == "" || strings.ContainsAny(word, "./-_") {
		return clause
	}
	return string(unicode.ToUpper(first)) + clause[width:]
}

// who says where a change came from.
func who(revision diary.Revision) string {
	switch {
	case revision.ByOwner:
		return "you, on " + revision.Machine
	case !revision.Message.Repairs.IsZero() || len(revision.Parents) > 1:
		return "relic-sync, while syncing"
	}
	return "on " + revision.Machine
}

// summary says what a change did, without the ids that its subject may have.
func summary(revision diary.Revision) string {
	switch {
	case len(revision.Parents) == 0:
		return "The history begins, with " + count(len(revision.Paths), "file", "files")
	case len(revision.Parents) > 1:
		return "Kept another laptop’s version as " + plain.Some(revision.Paths)
	case !revision.Message.Repairs.IsZero():
		return "Put back " + plain.Some(revision.Paths) + ", after a change that broke the rules"
	case revision.ByOwner && strings.HasPrefix(revision.Summary, "Undo"):
		return "Undo a change to " + filesOrRules(revision.Paths)
	case revision.ByOwner && strings.Contains(revision.Summary, " as of commit "):
		return "Restore an earlier version of " + filesOrRules(revision.Paths)
	}
	return revision.Summary
}

func filesOrRules(paths []string) string {
	if len(paths) == 0 {
		return "the rules"
	}
	return plain.Some(paths)
}

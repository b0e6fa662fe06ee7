package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/spf13/cobra"
)

func newStatusCommand(c *cli) *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:     "status",
		Short:   "Show whether the brain is guarded and in sync, and what needs attention",
		Example: "  relic-sync status\n  relic-sync status --json\n  relic-sync status --all",
		Args:    cobra.NoArgs,
	}
	all := c.allFlag(command, "show every brain in short, as is done if there are several and none is chosen; with --json, a list")
	command.RunE = c.onLaptop(func(ctx context.Context, laptop app.Laptop, _ []string) error {
		if *all || laptop.Several() {
			return c.statusAll(ctx, laptop, asJSON)
		}
		b, err := laptop.Brain()
		if err != nil {
			return err
		}
		report, err := b.Status()
		if err != nil {
			return err
		}
		if asJSON {
			return printJSON(c.out, report)
		}
		if c.brainFlag != "" && b.HasSiblings() {
			c.suggestFor = b.Folder()
		}
		c.printStatus(report, time.Now())
		return nil
	})
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON, for programs")
	return command
}

const (
	// sectionLines bounds each section, coreValueWidth a guarded value, and localsNamed the local files of one kind.
	sectionLines, coreValueWidth, localsNamed = 20, 60, 3
	// Past datedAge, a moment is told by its date.
	datedAge = 48 * time.Hour
)

// statusLine is one line of a section; "" is no colour.
type statusLine struct {
	style colour
	text  string
}

func (c *cli) printStatus(report app.Status, now time.Time) {
	where := "on " + report.Machine
	if report.Profile != "" {
		where = report.Profile + " profile, " + where
	}
	c.printSection("Brain", []statusLine{{"", fmt.Sprintf("%s (%s)", report.Brain, where)}})
	c.printSection("Service", serviceLines(report))
	c.printSection("Paused", pauseLines(report.PausedUntil))
	if report.Head.IsZero() {
		c.printSection("History", []statusLine{{red, "cannot be read"}})
	} else {
		c.printHistoryStatus(report, now)
	}
	c.printSection("Problems", problemLines(report))
	c.printSection("Advice", lines(report.Advice, adviceLine))
}

func adviceLine(advice string) statusLine { return statusLine{yellow, advice} }

func problemLines(report app.Status) (problems []statusLine) {
	for _, problem := range report.Problems {
		if problem.Path != report.Brain {
			problem.Message = problem.Path + ": " + problem.Message
		}
		problems = append(problems, statusLine{red, problem.Message})
	}
	return problems
}

// printHistoryStatus prints the sections that are known only from the history.
func (c *cli) printHistoryStatus(report app.Status, now time.Time) {
	c.printSection("History", []statusLine{{"", fmt.Sprintf("last change %s (%s)", ago(report.LastChange, now), report.Head.Short())}})
	c.printSection("Remotes", remoteLines(report.Remotes, report.PausedUntil != nil, now))
	c.printSection("Guarded", coreLines(report))
	c.printSection("Pinned", lines(report.Pins, pinLine))
	c.printSection("Memory", lines(report.Ledgers, func(ledger app.Ledger) statusLine {
		return statusLine{"", fmt.Sprintf("%s: %s, %s, about %d tokens", ledger.Path,
			plain.Count(ledger.Entries, "entry", "entries"), plain.Count(ledger.Lines, "line", "lines"), ledger.Tokens)}
	}))
	c.printSection("Rejected", rejectionLines(report.Rejected, now))
	c.printSection("Losses", lossLines(report.Losses, now))
	c.printSection("Local", localLines(report.Local, localsNamed))
	c.printSection("Conflicts", lines(report.Conflicts, conflictLine))
}

func conflictLine(conflict app.Conflict) statusLine {
	return statusLine{yellow, fmt.Sprintf("%s has another version in %s; take what you want from it, then: relic-sync rm %s",
		conflict.Path, conflict.Copy, conflict.Copy)}
}

func lines[T any](items []T, line func(T) statusLine) []statusLine {
	var all []statusLine
	for _, item := range items {
		all = append(all, line(item))
	}
	return all
}

func (c *cli) printSection(title string, section []statusLine) {
	if rest := len(section) - sectionLines; rest > 0 {
		section = append(section[:sectionLines], statusLine{dim, fmt.Sprintf("and %d more; see: relic-sync status --json", rest)})
	}
	for _, line := range section {
		text := plain.Line(app.NameBrain(line.text, c.suggestFor))
		if line.style != "" {
			text = c.paint(line.style, text)
		}
		fmt.Fprintf(c.out, "%-10s %s\n", title, text)
		title = ""
	}
}

// coreLines gives the cure if no name is guarded at all, and nothing is pinned in its place.
func coreLines(report app.Status) []statusLine {
	section := lines(report.CoreFields, func(field app.CoreField) statusLine {
		if field.Value == "" {
			return statusLine{dim, fmt.Sprintf("%s, %s: none found; guarded once it is filled in", field.Path, field.Field)}
		}
		return statusLine{"", fmt.Sprintf("%s, %s: %s", field.Path, field.Field, plain.Cut(field.Value, coreValueWidth))}
	})
	const pinCure = "fix any words with: relic-sync rules pin "
	names := slices.DeleteFunc(slices.Clone(report.CoreFields), func(field app.CoreField) bool { return field.Field != string(profile.Name) })
	isPinned := func(field app.CoreField) bool {
		return slices.ContainsFunc(report.Pins, func(pin app.Pin) bool { return pin.Guarded && pin.Path == field.Path })
	}
	switch {
	case len(names) == 0 && len(report.Pins) == 0:
		return append(section, statusLine{dim, "no name was found, since no file here is guarded as the agent's identity; " + pinCure + "FILE TEXT"})
	case len(names) == 0, slices.ContainsFunc(names, func(field app.CoreField) bool { return field.Value != "" || isPinned(field) }):
		return section
	}
	return append(section, statusLine{yellow, fmt.Sprintf(`no name was found, so the agent can be renamed; add a line "Name: …" to %s, or %s%s TEXT`,
		names[0].Path, pinCure, diary.Quote(names[0].Path))})
}

func pinLine(pin app.Pin) statusLine {
	text := fmt.Sprintf(`%s: "%s"`, pin.Path, plain.Cut(pin.Text, coreValueWidth))
	if !pin.Guarded {
		return statusLine{yellow, text + " (not guarded: the words are gone, or the file is local)"}
	}
	return statusLine{"", text}
}

func serviceLines(report app.Status) []statusLine {
	if report.Running {
		return []statusLine{{green, "running"}}
	}
	section := []statusLine{{yellow, "not running, so nothing guards the brain right now; start it with: " + startCure(report)}}
	if report.PassedOver {
		section[0].text = "the service runs, but does not guard this brain right now; to see why: relic-sync service logs"
	}
	if report.Unsaved > 0 {
		section = append(section, statusLine{yellow, plain.Count(report.Unsaved, "changed file is", "changed files are") +
			" not in the history yet; run: relic-sync sync"})
	}
	return section
}

func startCure(report app.Status) string {
	if report.Installed {
		return "relic-sync service start"
	}
	return "relic-sync service install"
}

func remoteState(remote app.RemoteStatus, isPaused bool) statusLine {
	switch {
	case remote.Ahead > 0:
		return statusLine{yellow, plain.Count(remote.Ahead, "commit", "commits") + " to push"}
	case isPaused:
		return statusLine{yellow, "paused"}
	case remote.Error != "":
		return statusLine{yellow, "nothing to push"}
	}
	return statusLine{green, "in sync"}
}

func remoteLines(remotes []app.RemoteStatus, isPaused bool, now time.Time) []statusLine {
	if len(remotes) == 0 {
		return []statusLine{{dim, "none, so the brain is on this laptop only; add one with: relic-sync remote add NAME ADDRESS"}}
	}
	var section []statusLine
	for _, remote := range remotes {
		where, synced := remote.URL, "never synced"
		if remote.Encrypted {
			where += ", encrypted"
		}
		if remote.LastSync != nil {
			synced = "last synced " + ago(*remote.LastSync, now)
		}
		line := remoteState(remote, isPaused)
		line.text = fmt.Sprintf("%s (%s): %s, %s", remote.Name, where, line.text, synced)
		if section = append(section, line); remote.Error != "" {
			section = append(section, statusLine{red, "  " + remote.Error})
		}
	}
	return section
}

func rejectionLines(rejections []app.RecentRejection, now time.Time) []statusLine {
	if len(rejections) == 0 {
		return []statusLine{{"", "nothing in the last 7 days"}}
	}
	var section []statusLine
	for _, rejection := range rejections {
		section = append(section, statusLine{yellow, fmt.Sprintf("%s %s, %s: %s", rejection.ID, ago(rejection.Time, now), rejection.Path, rejection.Reason)})
		section = append(section, lines(rejection.OwnerAdvice, func(advice string) statusLine { return statusLine{dim, "  " + advice} })...)
	}
	return append(section, statusLine{dim, "see all with: relic-sync rejected"})
}

// lossLines has a line for each commit, since that is what undo takes back.
func lossLines(losses []app.Loss, now time.Time) (section []statusLine) {
	for len(losses) > 0 {
		first, total := losses[0], 0
		var paths []string
		for ; len(losses) > 0 && losses[0].Commit == first.Commit; losses = losses[1:] {
			paths, total = append(paths, losses[0].Path), total+losses[0].Lines
		}
		section = append(section, statusLine{yellow, fmt.Sprintf("%s lost %s %s; to bring that back: relic-sync undo %s",
			plain.Some(paths), plain.Count(total, "line", "lines"), ago(first.Time, now), first.Commit.Short())})
	}
	return section
}

func ago(then, now time.Time) string {
	switch age := now.Sub(then); {
	case age < -time.Minute || age >= datedAge:
		return "on " + then.Local().Format("2006-01-02 15:04")
	case age < time.Minute:
		return "just now"
	case age < time.Hour:
		return plain.Count(int(age.Minutes()), "minute", "minutes") + " ago"
	default:
		return plain.Count(int(age.Hours()), "hour", "hours") + " ago"
	}
}

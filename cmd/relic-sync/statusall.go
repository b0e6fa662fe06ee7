package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/model/plain"
)

// attentionLines bounds what is said of one brain among all.
const attentionLines = 6

func (c *cli) statusAll(ctx context.Context, laptop app.Laptop, asJSON bool) error {
	reports, err := laptop.StatusAll(ctx)
	switch {
	case err != nil:
		return err
	case asJSON:
		return printJSON(c.out, reports)
	case len(reports) == 0:
		fmt.Fprintln(c.out, noBrains)
		return nil
	}
	now, troubled := time.Now(), 0
	// That no service runs at all is said once.
	unserved := !laptop.Served() && !slices.ContainsFunc(reports, func(report app.Status) bool { return report.Running })
	for _, report := range reports {
		attention := attentionOf(report, now)
		if !report.Running && !unserved {
			attention = append(serviceLines(report), attention...)
		}
		if len(attention) > 0 {
			troubled++
		}
		c.printBrief(report, attention, now)
	}
	summary := plain.Count(len(reports), "brain", "brains")
	if troubled > 0 {
		summary += ", of which " + plain.Count(troubled, "needs", "need") + " attention"
	}
	fmt.Fprintf(c.out, "\n%s. For all about one: relic-sync --brain FOLDER status\n", summary)
	if unserved {
		fmt.Fprintln(c.out, c.paint(yellow, "The service is not running, so nothing guards them right now; start it with: "+startCure(reports[0])))
	}
	return nil
}

func (c *cli) printBrief(report app.Status, attention []statusLine, now time.Time) {
	fmt.Fprintln(c.out, c.paint(bold, plain.Line(cmp.Or(report.Brain, filepath.Dir(report.Config)))))
	if !report.Head.IsZero() {
		fmt.Fprintln(c.out, "  "+plain.Line(briefOf(report, now)))
	}
	if rest := len(attention) - attentionLines; rest > 0 {
		attention = append(attention[:attentionLines], statusLine{dim, fmt.Sprintf("and %d more; see: relic-sync status", rest)})
	}
	for _, line := range attention {
		fmt.Fprintln(c.out, "  "+c.paint(line.style, plain.Line(app.NameBrain(line.text, report.Brain))))
	}
}

func briefOf(report app.Status, now time.Time) string {
	facts := []string{report.Profile, "not guarded", "last change " + ago(report.LastChange, now)}
	if report.PausedUntil != nil {
		facts[1] = "paused"
	} else if report.Running {
		facts[1] = "guarded"
	}
	if report.Unsaved > 0 {
		facts = append(facts, plain.Count(report.Unsaved, "file", "files")+" unsaved")
	}
	if len(report.Remotes) == 0 {
		facts = append(facts, "no remote")
	}
	for _, remote := range report.Remotes {
		facts = append(facts, remote.Name+": "+remoteState(remote, report.PausedUntil != nil).text)
	}
	return strings.Join(facts, ", ")
}

// attentionOf is what the owner should know of a brain, the gravest first.
func attentionOf(report app.Status, now time.Time) []statusLine {
	attention := problemLines(report)
	for _, remote := range report.Remotes {
		if remote.Error != "" {
			attention = append(attention, statusLine{red, "remote " + remote.Name + ": " + remote.Error})
		}
	}
	attention = slices.Concat(attention, pauseLines(report.PausedUntil), lines(report.Conflicts, conflictLine))
	if len(report.Rejected) > 0 {
		last := report.Rejected[0]
		attention = append(attention, statusLine{yellow, fmt.Sprintf("a change to %s was put back %s; see: relic-sync rejected", last.Path, ago(last.Time, now))})
	}
	return slices.Concat(attention, lossLines(report.Losses, now), lines(report.Advice, adviceLine))
}

package page

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/relic-sync/relic-sync/internal/app"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

// period is a stretch of time that the chart can show, with the days that one bar stands for.
type period struct {
	name         string
	days, perBar int
}

func activityCard(v *visit) (g.Node, error) {
	periods := []period{{"Month", 30, 1}, {"Quarter", 91, 7}, {"Year", 364, 7}}
	chosen := periods[max(slices.IndexFunc(periods, func(p period) bool { return p.days == v.number("days") }), 0)]
	days, err := v.brain.chronicle.Activity(chosen.days)
	if err != nil {
		return nil, err
	}
	var bars []app.Day
	longest := 0
	for run := range slices.Chunk(days, chosen.perBar) {
		bar := sum(run)
		bars, longest = append(bars, bar), max(longest, bar.Learned, bar.Dropped)
	}
	total := sum(days)
	content := para("muted blank", fmt.Sprintf("Nothing was learned or dropped in the last %d days.", chosen.days))
	if total.Learned+total.Dropped > 0 {
		content = g.Group{
			h.P(h.Class("legend"), span("learned", grouped(total.Learned)+" learned"), span("dropped", grouped(total.Dropped)+" dropped"),
				span("scale", "The longest bar is "+grouped(longest))),
			chart(bars, chosen, total),
			div("axis", span("", bars[0].Date.Format("2 Jan")), span("", bars[len(bars)/2].Date.Format("2 Jan")), span("", "Today")),
		}
	}
	return h.Section(h.Class("card"), div("row", h.H2(g.Text("Memories over time")),
		h.Nav(h.Class("switch"), label("Period"), g.Map(periods, func(p period) g.Node {
			return link("", v.with("days", strconv.Itoa(p.days)), p.name, current(p == chosen))
		}))), content), nil
}

// sum has the date of the first day.
func sum(days []app.Day) (total app.Day) {
	for _, day := range slices.Backward(days) {
		total = app.Day{Date: day.Date, Learned: total.Learned + day.Learned, Dropped: total.Dropped + day.Dropped}
	}
	return total
}

// chart draws what was learned above a line and what was dropped below it, to one scale. Its places are in percent.
func chart(bars []app.Day, p period, total app.Day) g.Node {
	// leastHeight keeps one memory visible beside a thousand.
	const leastHeight, barShare = 2.0, 0.66
	above, below := 0, 0
	for _, bar := range bars {
		above, below = max(above, bar.Learned), max(below, bar.Dropped)
	}
	unit, slot := (100-2*leastHeight)/float64(above+below), 100/float64(len(bars))
	line := leastHeight + float64(above)*unit
	percent := func(name string, value float64) g.Node {
		return g.Attr(name, strconv.FormatFloat(value, 'f', 2, 64)+"%")
	}
	box := func(names string, x, y, width, height float64) g.Node {
		return g.El("rect", h.Class(names), percent("x", x), percent("y", y), percent("width", width), percent("height", height), g.Attr("rx", "2"))
	}
	drawn := g.Group{g.El("line", percent("x1", 0), percent("x2", 100), percent("y1", line), percent("y2", line))}
	for i, bar := range bars {
		when := bar.Date.Format("Monday 2 January")
		if p.perBar > 1 {
			when = "The week from " + bar.Date.Format("2 January")
		}
		x, up, down := (float64(i)+(1-barShare)/2)*slot, max(float64(bar.Learned)*unit, leastHeight), max(float64(bar.Dropped)*unit, leastHeight)
		drawn = append(drawn, g.El("g", g.El("title", g.Textf("%s: %d learned, %d dropped", when, bar.Learned, bar.Dropped)),
			box("slot", float64(i)*slot, 0, slot, 100),
			g.If(bar.Learned > 0, box("learned", x, line-up, barShare*slot, up)), g.If(bar.Dropped > 0, box("dropped", x, line, barShare*slot, down))))
	}
	return h.SVG(h.Class("chart"), h.Role("img"),
		label(fmt.Sprintf("%d memories learned and %d dropped in the last %d days", total.Learned, total.Dropped, p.days)), drawn)
}

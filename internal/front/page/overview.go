package page

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

// concernsShown bounds the problems, and the pieces of advice, on the overview.
const concernsShown = 4

func brainsScreen(v *visit) (screen, error) {
	if len(v.brains) == 1 && v.unreadable == nil {
		return screen{redirect: v.home() + v.brains[0].ID() + "/"}, nil
	}
	var body g.Group
	if v.unreadable != nil {
		body = append(body, notice(bad, "A brain cannot be shown", sentence(v.unreadable.Error())))
	}
	if len(v.brains) == 0 {
		body = append(body, empty("folder", "No brain is set up on this laptop",
			"A brain is the folder in which your agent keeps its memory. It shows here as soon as you run: relic-sync init FOLDER"))
	}
	body = append(body, div("columns", g.Map(v.brains, func(b *shownBrain) g.Node { return brainCard(v, b) })))
	return screen{title: "Your brains", body: g.Group{heading("Your brains", ""), h.Div(live("brains"), body)}}, nil
}

func brainCard(v *visit, b *shownBrain) g.Node {
	state := b.freshStanding("")
	tone, words, _ := state.verdict(v.now)
	var laptops, remotes []string
	known, _ := b.Laptops() // The verdict says so if the history cannot be read.
	for _, laptop := range known {
		laptops = append(laptops, laptop.Machine)
	}
	for _, remote := range state.Remotes {
		remotes = append(remotes, remote.Name)
	}
	fact := func(name, value string) g.Node { return g.If(value != "", g.Group{h.Dt(say(name)), h.Dd(say(value))}) }
	return h.A(h.Class("card brain"), h.Href(v.home()+b.ID()+"/"), h.H2(say(state.name())), para("state "+string(tone), words),
		h.Dl(fact("Folder", b.Folder()), g.If(!state.LastChange.IsZero(), fact("Last change", ago(state.LastChange, v.now))),
			fact("Laptops", plain.Some(laptops)), fact("Syncs through", plain.Some(remotes))),
		g.If(state.waiting() > 0, span("tag caution", count(state.waiting(), "thing needs you", "things need you"))))
}

func overviewScreen(v *visit) (screen, error) {
	state := v.brain.freshStanding(v.pulse)
	tone, words, meaning := state.verdict(v.now)
	symbol := "alert"
	if tone == good {
		symbol = "shield"
	} else if state.PausedUntil != nil {
		symbol = "pause"
	}
	if !state.LastChange.IsZero() {
		meaning += " The last change was " + ago(state.LastChange, v.now) + "."
	}
	body := g.Group{
		h.Header(h.Class("verdict "+string(tone)), icon(symbol), div("words", h.H1(say(words)), para("lead", meaning)),
			g.If(tone != bad, div("actions", pauseButton(v, state)))),
		div("notices", concerns(v, state)),
	}
	if !state.Head.IsZero() {
		body = append(body, part(activityCard(v)), div("columns", part(latestCard(v)), div("", part(sizeCard(v, state)), part(laptopsCard(v)), remotesCard(v, state))))
	}
	body = append(body, para("footnote", "This brain is the folder "+state.Brain))
	return screen{title: "Overview", tab: overviewTab, body: h.Div(live("overview"), body)}, nil
}

// part shows the failure of one card in its place, so that the others can still be read.
func part(content g.Node, err error) g.Node {
	if err != nil {
		return notice(bad, "This part cannot be shown", sentence(err.Error()))
	}
	return content
}

// concerns lists what needs attention, each with its cure.
func concerns(v *visit, state *standing) (list g.Group) {
	problems := state.problems()
	for _, problem := range problems[:min(len(problems), concernsShown)] {
		list = append(list, problemNotice(v, state, problem))
	}
	if !state.Running && !state.Head.IsZero() {
		title, cure := "The service is not running", "To have it run now and at every login, type this in a terminal: relic-sync service install"
		if state.Installed {
			cure = "To start it, type this in a terminal: relic-sync service start"
		}
		if state.Unsaved > 0 {
			title += ", and " + count(state.Unsaved, "changed file is", "changed files are") + " not saved yet"
		}
		list = append(list, notice(caution, title, cure))
	}
	for _, remote := range state.Remotes {
		if remote.Error != "" {
			list = append(list, notice(caution, "Syncing through "+remote.Name+" fails", v.naming(sentence(remote.Error))))
		}
	}
	var waiting []string
	add := func(n int, one, many string) {
		if n > 0 {
			waiting = append(waiting, count(n, one, many))
		}
	}
	add(len(problems)-concernsShown, "more problem", "more problems")
	add(len(state.heldFiles()), "file with a credential", "files with a credential")
	add(len(state.Conflicts), "file with two versions", "files with two versions")
	add(len(state.lossesByChange()), "large removal", "large removals")
	add(len(state.refused), "refused change", "refused changes")
	if len(waiting) > 0 {
		list = append(list, notice(caution, "Something needs you", plain.First(waiting, len(waiting))+".", link("button", v.to("needs"), "Take a look")))
	}
	// The card of sizes says when a ledger is due.
	tips := slices.DeleteFunc(slices.Clone(state.Advice), func(tip string) bool {
		return slices.ContainsFunc(state.Ledgers, func(l app.Ledger) bool { return l.Consolidation != app.NotDue && l.Remarks()[0] == tip })
	})
	if len(tips) > 0 {
		list = append(list, h.Details(h.ID("tips"), h.Class("tips"), h.Summary(say(count(len(tips), "thing that is", "things that are")+" good to know")),
			h.Ul(g.Map(tips, func(tip string) g.Node { return h.Li(advice(v.naming(sentence(tip)))) }))))
	}
	return list
}

// naming makes the commands in a text work from any folder, if there are several brains.
func (v *visit) naming(text string) string {
	if v.brain == nil || len(v.brains) < 2 {
		return text
	}
	return app.NameBrain(text, v.brain.Folder())
}

func problemNotice(v *visit, state *standing, problem brain.Problem) g.Node {
	title, cure := sentence(problem.Cause), v.naming(sentence(problem.Cure))
	if problem.Cause == "" {
		title = sentence(problem.Message)
	}
	switch {
	case problem.Kind == brain.FolderAway:
		return notice(bad, "Nothing is guarded while the folder is away",
			"If "+state.Brain+" is on a disk that is unplugged, plug that in. If you moved it, run relic-sync sync there. If it is lost, rebuild it.",
			link("button", v.ask("rebuild"), "Rebuild it…"))
	case problem.Kind == brain.Damaged:
		return g.Group{notice(bad, "The history is damaged", cure), causeOf(problem)}
	case problem.Path != state.Brain:
		title = problem.Path + ": " + problem.Cause
		if problem.Cause == "" {
			title += problem.Message
		}
	}
	return notice(bad, title, cure)
}

func sizeCard(v *visit, state *standing) (g.Node, error) {
	var gauges g.Group
	for _, ledger := range state.Ledgers {
		gauges = append(gauges, gauge(v, ledger.Fill(), "It has grown long for an agent to read. Shortening it moves the older memories to the archive."),
			g.If(ledger.Fill().IsOver(), link("button", v.ask("consolidate", "path", ledger.Path), "Shorten it…")))
	}
	for _, store := range state.Stores {
		gauges = append(gauges, gauge(v, store.Fill(), "Hermes can add nothing to it. Ask Hermes to shorten it, or forget some of it here."))
	}
	fill, err := v.brain.HostFill()
	if len(gauges) == 0 && fill.Limit > 0 {
		gauges = append(gauges, gauge(v, fill, "Your agent may be given only a part of it. Ask it to tidy the file."))
	}
	return g.If(len(gauges) > 0, card("Size of the memory", gauges)), err
}

// gauge gives the cure only if the file is over its limit.
func gauge(v *visit, fill app.Fill, cure string) g.Node {
	amount := fmt.Sprintf("%s of %s %s", grouped(fill.Used), grouped(fill.Limit), fill.Unit)
	name := span("", fill.Path)
	if fill.Used > 0 {
		name = link("", v.to("files", "path", fill.Path), fill.Path)
	}
	return g.Group{div("gauge", div("row", name, span("muted", amount)),
		h.Progress(g.If(fill.IsOver(), h.Class("over")), h.Max(strconv.Itoa(fill.Limit)), h.Value(strconv.Itoa(min(fill.Used, fill.Limit))), label(fill.Path+": "+amount))),
		g.If(fill.IsOver(), para("muted", cure))}
}

func laptopsCard(v *visit) (g.Node, error) {
	laptops, err := v.brain.Laptops()
	return card("Laptops", h.Ul(h.Class("list"), g.Map(laptops, func(laptop app.KnownLaptop) g.Node {
		detail, state := para("muted", "Last saved "+ago(laptop.LastSeen, v.now)), span("state good", "Up to date")
		if laptop.IsThis {
			detail, state = nil, span("tag", "This laptop")
		} else if laptop.Behind > 0 {
			state = h.Span(h.Class("state neutral"), h.Title("A laptop tells how far it has received only when it saves something."),
				say("Up to "+count(laptop.Behind, "change", "changes")+" behind"))
		}
		return h.Li(icon("laptop"), div("words", h.Strong(say(laptop.Machine)), detail), state)
	}))), err
}

func remotesCard(v *visit, state *standing) g.Node {
	if len(state.Remotes) == 0 {
		return card("Syncs through", h.P(h.Class("muted"),
			advice(v.naming("Nothing yet, so this laptop has the only copy. To add a server, a NAS or a USB stick, run: relic-sync remote add NAME ADDRESS"))))
	}
	return card("Syncs through", h.Ul(h.Class("list"), g.Map(state.Remotes, func(remote app.RemoteStatus) g.Node {
		synced, verdict := "Never synced", span("state good", "In sync")
		if remote.LastSync != nil {
			synced = "Synced " + ago(*remote.LastSync, v.now)
		}
		if remote.Encrypted {
			synced += ", encrypted"
		}
		if remote.Error != "" {
			verdict = span("state bad", "Failing")
		} else if remote.Ahead > 0 {
			verdict = span("state caution", count(remote.Ahead, "change", "changes")+" to send")
		}
		return h.Li(icon("remote"), div("words", h.Strong(say(remote.Name)), para("muted", synced), para("muted", remote.URL)), verdict)
	})))
}

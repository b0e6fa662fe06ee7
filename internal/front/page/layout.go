package page

import (
	"errors"
	"net/http"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

// tab is a part of the menu, by the name of its first screen.
type tab string

const (
	overviewTab tab = "./"
	learnedTab  tab = "learned"
	filesTab    tab = "files"
	needsTab    tab = "needs"
)

// screen is what a request is answered with: a body, or the address of another screen.
type screen struct {
	title string
	tab   tab
	body  g.Node
	// still is set if the screen must not change under the reader, as a preview must not.
	still    bool
	status   int
	redirect string
}

func document(title string, body ...g.Node) g.Node {
	return h.Doctype(h.HTML(h.Lang("en"),
		h.Head(h.Meta(h.Charset("utf-8")), h.Meta(h.Name("viewport"), h.Content("width=device-width, initial-scale=1")),
			h.Meta(h.Name("color-scheme"), h.Content("light dark")), h.TitleEl(say(title+" · relic-sync")),
			h.Link(h.Rel("icon"), h.Href(assetsPath+"icon.svg")), h.Link(h.Rel("stylesheet"), h.Href(assetsPath+"page.css")),
			h.Script(h.Type("module"), h.Src(assetsPath+"page.js"))),
		h.Body(body...)))
}

// bare is a screen for someone who has not been let in.
func bare(title string, body ...g.Node) g.Node {
	return document(title, h.Main(h.Class("bare"), div("empty", icon("shield"), h.H1(say(title)), g.Group(body))))
}

func layout(v *visit, s screen) g.Node {
	title, pulseAddress, shownPulse := s.title, v.home()+"pulse", v.pulse
	var state *standing
	if v.brain != nil {
		// The menu can do with the last status: the script sees that it is old, and asks again.
		if state = v.brain.lastStanding(); state == nil {
			state = v.brain.freshStanding(v.pulse)
		}
		title, pulseAddress, shownPulse = title+" · "+state.name(), v.to("pulse"), state.pulse
	}
	return document(title, h.Data("pulse-at", pulseAddress), g.If(!s.still, h.Data("pulse", shownPulse)),
		link("skip", "#main", "Skip to the content"),
		h.Div(h.ID("loading"), h.Role("status"), h.Span(h.Class("unseen"))),
		div("frame", menu(v, s.tab, state), h.Main(h.ID("main"), h.TabIndex("-1"),
			h.Div(h.ID("gone"), h.Role("alert"), h.Hidden(""), notice(bad, "This page is no longer connected",
				"What you see may be out of date. Your brain is not affected. To open the page again, run: relic-sync ui")),
			g.Iff(state != nil, func() g.Node {
				return g.Group{outcomeBanner(v, state), h.Div(live("paused"), pausedBanner(v, s, state))}
			}),
			s.body)))
}

func menu(v *visit, open tab, state *standing) g.Node {
	brand := link("brand", v.home(), "relic-sync", h.Img(h.Src(assetsPath+"icon.svg"), h.Alt("")))
	if state == nil {
		return h.Header(h.Class("menu"), brand)
	}
	item := func(t tab, symbol, text string, more ...g.Node) g.Node {
		return h.A(h.Href(v.to(string(t))), h.ID("tab-"+symbol), current(t == open), icon(symbol), span("", text), g.Group(more))
	}
	tone, words, _ := state.verdict(v.now)
	return h.Header(h.Class("menu"), live("menu"), brand,
		div("whose", para("name", state.name()), para("state "+string(tone), words), g.If(len(v.brains) > 1, link("", v.home(), "All brains"))),
		h.Nav(label("Screens"), item(overviewTab, "home", "Overview"), item(learnedTab, "spark", "Learned"), item(filesTab, "folder", "Files"),
			item(needsTab, "bell", "Needs you", g.If(state.waiting() > 0, span("badge", grouped(state.waiting()))))))
}

// pausedBanner is for the screens that do not say so themselves.
func pausedBanner(v *visit, s screen, state *standing) g.Node {
	if state.PausedUntil == nil || s.tab == overviewTab || s.still {
		return nil
	}
	return notice(caution, "The guard is paused until "+clockOrDate(*state.PausedUntil, v.now),
		"What changes meanwhile shows here once you resume.", pauseButton(v, state))
}

func pauseButton(v *visit, state *standing) g.Node {
	if state.PausedUntil != nil {
		return link("button primary", v.ask("resume"), "Resume…")
	}
	return link("button", v.ask("pause"), "Pause…")
}

// failureScreen stands in for a screen that could not be made, and keeps its place in the menu.
func failureScreen(v *visit, failed screen, err error) screen {
	problem := brain.ProblemOf(err)
	s := screen{title: "Something went wrong", tab: failed.tab, still: failed.still, status: http.StatusInternalServerError}
	explanation := h.P(advice(v.naming(sentence(problem.Message))))
	switch {
	case errors.Is(err, app.UnknownPath):
		s.title, s.status = "Not found", http.StatusNotFound
	case errors.Is(err, brain.BadRequest), errors.Is(err, app.Misuse):
		s.title, s.status = "That cannot be done", http.StatusBadRequest
	case errors.Is(err, brain.Damaged):
		s.title, explanation = "The history cannot be read", g.Group{h.P(advice(v.naming(sentence(problem.Cure)))), causeOf(problem)}
	case errors.Is(err, brain.FolderAway):
		s.title, s.status = "The folder is missing", http.StatusConflict
	}
	back := v.home()
	if v.brain != nil {
		back = v.back()
	}
	s.body = h.Div(live("failure"), div("empty", icon("alert"), h.H1(say(s.title)), explanation,
		link("button", back, "Go back", h.Data("escape", ""))))
	return s
}

// causeOf folds away a cause that only an expert can use.
func causeOf(problem brain.Problem) g.Node {
	return h.Details(h.ID("cause"), h.Class("tips"), h.Summary(g.Text("What exactly is wrong")), para("", sentence(problem.Cause)))
}

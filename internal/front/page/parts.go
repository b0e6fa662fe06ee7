package page

import (
	"strconv"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/plain"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

// say is how any text that is not ours gets into a screen: masked, with control characters spelled out, and escaped.
func say(text string) g.Node { return g.Text(plain.Text(text)) }

func class(names string) g.Node { return g.If(names != "", h.Class(names)) }

func div(names string, children ...g.Node) g.Node { return h.Div(class(names), g.Group(children)) }

func para(names, text string) g.Node { return h.P(class(names), say(text)) }

func span(names, text string) g.Node { return h.Span(class(names), say(text)) }

func code(text string) g.Node { return h.Code(say(text)) }

func link(names, href, text string, more ...g.Node) g.Node {
	return h.A(class(names), h.Href(href), g.Group(more), say(text))
}

// label names a control for a screen reader, where its own text is the same as its neighbours'.
func label(text string) g.Node { return h.Aria("label", plain.Excerpt(text)) }

func current(is bool) g.Node { return g.If(is, h.Aria("current", "page")) }

func hidden(name, value string) g.Node {
	return g.If(value != "", h.Input(h.Type("hidden"), h.Name(name), h.Value(value)))
}

// live marks a part that the script replaces when the brain changes.
func live(id string) g.Node { return g.Group{h.ID(id), h.Data("live", "")} }

func heading(title, lead string, actions ...g.Node) g.Node {
	return h.Header(h.Class("heading"), h.Div(h.H1(say(title)), g.If(lead != "", para("lead", lead))), div("actions", actions...))
}

func card(title string, children ...g.Node) g.Node {
	return h.Section(h.Class("card"), h.H2(say(title)), g.Group(children))
}

func empty(symbol, title, text string, more ...g.Node) g.Node {
	return div("empty", icon(symbol), h.H2(say(title)), h.P(advice(text)), g.Group(more))
}

// notice is something to know, in a tone, with what can be done about it.
func notice(t tone, title, text string, actions ...g.Node) g.Node {
	symbol := map[tone]string{good: "check", caution: "alert", bad: "alert", neutral: "info"}[t]
	return div("notice "+string(t), icon(symbol),
		div("words", g.If(title != "", h.P(h.Strong(say(title)))), g.If(text != "", h.P(advice(text)))), div("actions", actions...))
}

// advice sets apart the command that a cure ends in, as in "see: relic-sync status".
func advice(text string) g.Node {
	before, command, found := strings.Cut(text, ": relic-sync ")
	if !found {
		return say(text)
	}
	end := strings.IndexAny(command+"\n", ";\n")
	return g.Group{say(before + ": "), code("relic-sync " + command[:end]), advice(command[end:])}
}

func searchBox(words, hint string) g.Node {
	return div("search", icon("search"), h.Input(h.Type("search"), h.Name("words"), h.ID("search"), h.Value(plain.Line(words)),
		h.Placeholder(hint), label(hint), h.AutoComplete("off"), h.Aria("keyshortcuts", "/")), h.Kbd(h.Aria("hidden", "true"), g.Text("/")))
}

// pageOf returns the page of items that the argument asks for, and the links to the others.
func pageOf[T any](v *visit, argument string, items []T, size int) ([]T, g.Node) {
	pages := (len(items) + size - 1) / size
	if pages <= 1 {
		return items, nil
	}
	at := min(max(v.number(argument), 1), pages)
	step := func(text string, to int) g.Node {
		return g.If(to != at && to >= 1 && to <= pages, link("button", v.with(argument, strconv.Itoa(to)), text))
	}
	return items[(at-1)*size : min(at*size, len(items))], h.Nav(h.Class("pager"), label("Pages"),
		g.If(at > 2, step("First", 1)), step("Previous", at-1), span("muted", "Page "+grouped(at)+" of "+grouped(pages)),
		step("Next", at+1), g.If(at < pages-1, step("Last", pages)))
}

// icon draws one of a few line symbols on a square of 24.
func icon(name string) g.Node {
	const ring = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z"
	var path string
	switch name {
	case "shield":
		path = "M12 3l7.5 3v5.5c0 4.5-3 8-7.5 9.5-4.5-1.5-7.5-5-7.5-9.5V6zM9 12l2.2 2.2L15.2 10"
	case "check":
		path = ring + "M8.5 12.2l2.4 2.4 4.6-4.9"
	case "alert":
		path = "M12 4l9 16H3zM12 10v4.5M12 17.3v.2"
	case "info":
		path = ring + "M12 11v5M12 7.8v.2"
	case "pause":
		path = ring + "M10 9v6M14 9v6"
	case "clock":
		path = ring + "M12 7.5V12l3 2"
	case "home":
		path = "M4 11l8-7 8 7v9h-5.5v-6h-5v6H4z"
	case "spark":
		path = "M11 4l2 6 6 2-6 2-2 6-2-6-6-2 6-2zM19 3v4M17 5h4"
	case "folder":
		path = "M3 6h6.5l2 2.5H21V19H3z"
	case "file":
		path = "M6 3h8l4 4v14H6zM14 3v4h4M9 12h6M9 16h6"
	case "bell":
		path = "M6 16v-5a6 6 0 0 1 12 0v5l2 2H4zM10 21h4"
	case "search":
		path = "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM15.5 15.5L20 20"
	case "laptop":
		path = "M5 6h14v10H5zM2.5 19h19"
	case "remote":
		path = "M4 5h16v6H4zM4 13h16v6H4zM7.5 8h.2M7.5 16h.2"
	}
	return h.SVG(h.Class("icon"), g.Attr("viewBox", "0 0 24 24"), h.Aria("hidden", "true"), g.El("path", g.Attr("d", path)))
}

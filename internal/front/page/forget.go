package page

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

const (
	// longestSearch is how many characters of a memory are enough to find it by.
	longestSearch = 120
	matchesShown  = 200
)

func forgetLink(v *visit, r diary.Revision, fact diary.Fact) g.Node {
	words := strings.TrimSuffix(plain.Cut(fact.Text, longestSearch), "…")
	return link("quiet", v.ask("forget", "words", words, "change", r.Commit.String(), "memory", fact.ID()), "Forget…", label("Forget "+fact.Text))
}

// search is for the visit's words, and for its memory if it names one.
func (v *visit) search() (search app.Search, err error) {
	search = app.Search{Words: strings.TrimSpace(v.get("words")), Enough: matchesShown + 1, Texts: &v.brain.ahead.texts}
	if v.get("memory") != "" {
		search.Memory, err = v.brain.chronicle.Learned(v.get("change"), v.get("memory"))
	}
	return search, err
}

// forgetAction takes the ticked places or, if none was offered, the visit's memory.
func forgetAction(v *visit) (action, error) {
	search, err := v.search()
	a := action{question: "Forget this?", button: "Forget it", done: "It is forgotten.",
		lead: "An old copy will not bring it back, though your agent may learn it anew. " + everywhere,
		plan: func(ctx context.Context) (app.Plan, error) { return v.brain.PlanForget(ctx, search, v.query["id"]) }}
	switch {
	case v.get("id") != "":
	case v.get("memory") == "" || v.get("chosen") != "":
		return a, brain.Refuse("", "no place was ticked, so there is nothing to forget", "")
	default:
		a.options = h.P(h.Class("found"), link("button small", address(v.to("forget"), maps.Clone(v.query), []string{"do", ""}), "Choose other places too…"))
	}
	return a, err
}

// forgetScreen lets the owner choose among the places that have some words.
func forgetScreen(v *visit) (s screen, err error) {
	s = screen{title: "Forget something", tab: learnedTab, still: true}
	search, err := v.search()
	if err != nil {
		return s, err
	}
	words, isOneMemory := search.Words, v.get("memory") != ""
	matches, err := v.brain.SaveAndMatch(v.request.Context(), search)
	if err != nil {
		return s, err
	}
	ticked := func(match app.Match) bool { return match.IsMemory || !isOneMemory && !match.IsRecord }
	cancel := link("button", v.back(), "Cancel", h.Data("escape", ""))
	result := empty("search", "No file has that now", "It may have been forgotten or reworded already. Try fewer words.", cancel)
	if words == "" {
		result = empty("search", "What should be forgotten?", "Type a few words of it, to see every place that has them all.", cancel)
	} else if len(matches) > 0 {
		result = h.Form(h.Action(v.to("ask")), hidden("do", "forget"), hidden("words", words), hidden("back", v.get("back")),
			hidden("chosen", "yes"), hidden("change", v.get("change")), hidden("memory", v.get("memory")),
			matchList(matches, ticked, false, words, "Memories and notes", ""),
			matchList(matches, ticked, true, words, "Conversations and archives", "These are a record of what was said, and stay unless you tick them."),
			div("decide", h.Button(h.Class("button primary"), g.Text("See what will change")), cancel))
	}
	s.body = g.Group{
		heading(s.title, "Choose the places to remove it from. Nothing changes until you have seen the effect."),
		h.Form(h.Class("filters"), h.Role("search"), h.Action(v.to("forget")), hidden("back", v.get("back")),
			searchBox(words, "Words to look for"), h.Button(h.Class("button"), g.Text("Search"))),
		result,
	}
	return s, nil
}

func matchList(all []app.Match, ticked func(app.Match) bool, records bool, words, title, lead string) g.Node {
	matches := slices.DeleteFunc(slices.Clone(all), func(match app.Match) bool { return match.IsRecord != records })
	if len(matches) == 0 {
		return nil
	}
	// The memory itself comes first, or it could be among those that are not shown.
	rank := map[bool]int{false: 1}
	slices.SortStableFunc(matches, func(a, b app.Match) int { return rank[a.IsMemory] - rank[b.IsMemory] })
	return h.FieldSet(h.Class("card"), h.Legend(say(title)), g.If(lead != "", para("muted", lead)),
		g.Map(matches[:min(len(matches), matchesShown)], func(match app.Match) g.Node {
			return h.Label(h.Class("match"), h.Input(h.Type("checkbox"), h.Name("id"), h.Value(match.ID), g.If(ticked(match), h.Checked())),
				matchText(match, words, span("source", placeOf(match))))
		}),
		g.If(len(matches) > matchesShown, para("muted", "More places have these words, and stay. Add a word to narrow it down.")))
}

func matchText(match app.Match, words string, source g.Node) g.Node {
	return h.Span(h.Class("words"), h.Span(h.Class("fact"), h.Dir("auto"), marked(plain.Cut(match.Text, longestFact), strings.Fields(strings.ToLower(words)))), source)
}

func placeOf(match app.Match) string {
	if match.Line == 0 {
		return match.Path
	}
	return match.Path + ", line " + grouped(match.Line)
}

// inFilesNow is for a search that the timeline cannot answer, as for what the brain knew when its history began.
func inFilesNow(v *visit) (g.Node, error) {
	search := app.Search{Words: v.get("words"), Enough: factsShown, Texts: &v.brain.ahead.texts}
	matches, err := v.brain.Matches(search)
	if len(matches) == 0 {
		return nil, err
	}
	return card("In the files now", h.Ul(h.Class("list"), g.Map(matches[:min(len(matches), factsShown)], func(match app.Match) g.Node {
		return h.Li(matchText(match, search.Words, h.Span(h.Class("source"), link("", v.to("files", "path", match.Path), placeOf(match)))))
	}))), err
}

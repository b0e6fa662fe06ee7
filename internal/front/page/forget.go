package page

import (
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

const (
	// longestSearch is how many characters of a memory are enough to find it by.
	longestSearch = 120
	matchesShown  = 200
)

func forgetLink(v *visit, fact diary.Fact) g.Node {
	// What was masked or escaped is not in the file as it is shown.
	words := slices.DeleteFunc(strings.Fields(fact.Text), func(word string) bool { return strings.ContainsAny(word, `\[]{}`) })
	search := strings.TrimSuffix(plain.Cut(strings.Join(words, " "), longestSearch), "…")
	return link("quiet", v.to("forget", "words", search, "in", fact.Path, "back", v.here()), "Forget…", label("Forget "+fact.Text))
}

// forgetScreen lets the owner choose among the places that have some words.
func forgetScreen(v *visit) (s screen, err error) {
	s = screen{title: "Forget something", tab: learnedTab, still: true}
	words := strings.TrimSpace(v.get("words"))
	var matches []app.Match
	if words != "" {
		if matches, err = v.brain.Matches(words); err != nil {
			return s, err
		}
	}
	ticked := meant(matches, v.get("in"))
	if len(matches) == 1 && len(ticked) == 1 && v.get("in") != "" {
		return screen{redirect: v.ask("forget", "words", words, "id", matches[0].ID)}, nil
	}
	cancel := link("button", v.back(), "Cancel", h.Data("escape", ""))
	result := empty("search", "No file has that now", "It may have been forgotten or reworded already. Try fewer words.", cancel)
	if words == "" {
		result = empty("search", "What should be forgotten?", "Type a few words of it, to see every place that has them all.", cancel)
	} else if len(matches) > 0 {
		result = h.Form(h.Action(v.to("ask")), hidden("do", "forget"), hidden("words", words), hidden("back", v.get("back")),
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

// meant returns the matches to tick at first. If the words are one memory of a file, that is the match with the fewest others.
func meant(matches []app.Match, path string) []app.Match {
	matches = slices.DeleteFunc(slices.Clone(matches), func(match app.Match) bool { return match.IsRecord || path != "" && match.Path != path })
	if path == "" || len(matches) == 0 {
		return matches
	}
	return []app.Match{slices.MinFunc(matches, func(a, b app.Match) int { return len(a.Text) - len(b.Text) })}
}

func matchList(all, ticked []app.Match, records bool, words, title, lead string) g.Node {
	matches := slices.DeleteFunc(slices.Clone(all), func(match app.Match) bool { return match.IsRecord != records })
	if len(matches) == 0 {
		return nil
	}
	rest := len(matches) - matchesShown
	return h.FieldSet(h.Class("card"), h.Legend(say(title)), g.If(lead != "", para("muted", lead)),
		g.Map(matches[:min(len(matches), matchesShown)], func(match app.Match) g.Node {
			return h.Label(h.Class("match"), h.Input(h.Type("checkbox"), h.Name("id"), h.Value(match.ID), g.If(slices.Contains(ticked, match), h.Checked())),
				h.Span(h.Class("words"), h.Span(h.Class("fact"), h.Dir("auto"), marked(plain.Cut(match.Text, longestFact), strings.Fields(strings.ToLower(words)))),
					span("source", match.Path+", line "+grouped(match.Line))))
		}),
		g.If(rest > 0, para("muted", count(rest, "more place has", "more places have")+" these words, and stay. Add a word to narrow it down.")))
}

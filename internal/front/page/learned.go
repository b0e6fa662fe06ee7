package page

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

const (
	changesPerPage = 60
	// A change shows factsShown memories of each sort, each cut to longestFact characters. Its own screen has the rest.
	factsShown, longestFact = 8, 600
	// The overview has latestShown memories.
	latestShown, longestLatest = 5, 140
	// A change that stands out shows what became of up to notableShown files.
	notableShown = 2
)

func learnedScreen(v *visit) (screen, error) {
	s := screen{title: "What was learned", tab: learnedTab}
	query := app.TimelineQuery{Words: v.get("words"), Host: v.get("host"), Machine: v.get("laptop"), Before: v.get("before"), Limit: changesPerPage}
	revisions, more, err := v.brain.chronicle.Timeline(query)
	if err != nil {
		return s, err
	}
	hosts, machines, err := v.brain.chronicle.Sources()
	if err != nil {
		return s, err
	}
	isSearch := strings.TrimSpace(query.Words) != ""
	var list g.Group
	for _, day := range runsOf(revisions, func(a, b diary.Revision) bool { return sameDay(a.Time, b.Time) }) {
		list = append(list, h.Section(h.Class("day"), h.H2(say(dayName(day[0].Time, v.now))), dayList(v, day, isSearch)))
	}
	if len(list) == 0 && isSearch && query.Host+query.Machine == "" {
		if found := part(inFilesNow(v)); found != nil {
			list = g.Group{found}
		}
	}
	switch {
	case len(list) > 0 && isSearch:
		list = slices.Insert(list, 0, h.P(h.Class("row muted found"), span("", "With “"+plain.Excerpt(query.Words)+"”"),
			link("button small", v.to("forget", "words", query.Words, "back", v.here()), "Forget this everywhere…")))
	case len(list) == 0 && (isSearch || query.Host+query.Machine != ""):
		list = g.Group{empty("search", "Nothing matches", "Try fewer words, or another agent or laptop.", link("button", v.to("learned"), "Show everything"))}
	case !more && query.Before == "" && len(revisions) <= 1 && !slices.ContainsFunc(revisions, hasFacts):
		list = g.Group{empty("spark", "Nothing new has been learned yet",
			"When your agent writes something down, it shows here by itself. What it knew before is in its files, and a search finds that too.",
			link("button", v.to("files"), "See its files"))}
	}
	pager := h.Nav(h.Class("pager"), label("Pages"), g.If(query.Before != "", link("button", v.with("before", ""), "Back to the newest")),
		g.Iff(more, func() g.Node {
			return link("button", v.with("before", revisions[len(revisions)-1].Commit.String()), "Older")
		}))
	s.body = g.Group{
		heading(s.title, "What your agent wrote down, on every laptop, as it happens."),
		h.Form(h.Class("filters"), h.Role("search"), h.Action(v.to("learned")), h.Data("instant", ""), searchBox(query.Words, "Search memories"),
			choice("host", "All agents", hosts, query.Host), choice("laptop", "All laptops", machines, query.Machine),
			h.Button(h.Class("button"), g.Text("Search"))),
		h.Div(live("timeline"), list, pager),
	}
	return s, nil
}

func choice(name, all string, options []string, chosen string) g.Node {
	return h.Select(h.Name(name), live("choose-"+name), label("Show only one of "+strings.ToLower(all)), h.Option(h.Value(""), say(all)),
		g.Map(options, func(option string) g.Node {
			return h.Option(h.Value(option), g.If(option == chosen, h.Selected()), say(plain.Cut(option, longestName)))
		}))
}

func hasFacts(r diary.Revision) bool { return len(r.Learned)+len(r.Dropped) > 0 }

// isRoutine is true of a change such as a line more in a conversation.
func isRoutine(r diary.Revision) bool { return !hasFacts(r) && !r.Notable && !r.ByOwner }

// dayList folds routine changes away, so that they do not bury the memories.
func dayList(v *visit, day []diary.Revision, unfolded bool) g.Node {
	return g.Map(runsOf(day, func(a, b diary.Revision) bool { return isRoutine(a) && isRoutine(b) }), func(run []diary.Revision) g.Node {
		if !isRoutine(run[0]) {
			return changeCard(v, run[0])
		}
		lines := g.Map(run, func(r diary.Revision) g.Node {
			return div("routine", h.Time(say(clock(r.Time))), link("", v.to("change", "id", r.Commit.String()), summary(r)), span("", who(r)))
		})
		if len(run) == 1 || unfolded {
			return lines
		}
		return h.Details(h.Class("folded"), h.ID("from-"+run[len(run)-1].Commit.String()),
			h.Summary(say(count(len(run), "change", "changes")+" to conversations and other files")), lines)
	})
}

func changeCard(v *visit, r diary.Revision) g.Node {
	details := v.to("change", "id", r.Commit.String())
	names := "card change"
	if r.Notable {
		names += " notable"
	}
	var lines g.Group
	if r.Notable && !hasFacts(r) && len(r.Changes) <= notableShown {
		lines = g.Map(r.Changes, func(change brain.Change) g.Node { return part(changedLines(v, change, details)) })
	}
	return h.Article(h.Class(names),
		h.Header(h.Time(say(clock(r.Time))), span("muted", who(r)),
			div("actions", link("quiet", details, "Details", label("Details of "+summary(r))), undoLink(v, "quiet", r))),
		g.If(!hasFacts(r) || r.ByOwner || r.Notable,
			h.P(h.Class("summary"), span("", summary(r)), g.If(r.Notable, span("tag notable", "Identity, instructions or skills")))),
		lines,
		factList(v, r, "learned", r.Learned), factList(v, r, "dropped", r.Dropped))
}

// undoLink is nothing for a first commit or a merge, which cannot be undone.
func undoLink(v *visit, names string, r diary.Revision) g.Node {
	return g.If(len(r.Parents) == 1, link(names, v.ask("undo", "id", r.Commit.String()), "Undo…", label("Undo "+summary(r))))
}

func factList(v *visit, r diary.Revision, sort string, facts []diary.Fact) g.Node {
	if len(facts) == 0 {
		return nil
	}
	// What the search found comes first, or it could be among those that are only counted.
	words := strings.Fields(strings.ToLower(v.get("words")))
	if found := slices.DeleteFunc(slices.Clone(facts), func(f diary.Fact) bool { return !hasAll(f.Text, words) }); len(found) > 0 {
		facts = found
	}
	rest := len(facts) - factsShown
	return h.Ul(h.Class("facts "+sort), label(sentence(sort)), g.Map(facts[:min(len(facts), factsShown)], func(fact diary.Fact) g.Node {
		return h.Li(div("words", h.P(h.Class("fact"), h.Dir("auto"), marked(plain.Cut(fact.Text, longestFact), words)),
			h.P(h.Class("source"), g.If(sort == "dropped", span("", "Dropped")), g.If(fact.Gone, span("tag", "Dropped since")),
				g.If(fact.Back, span("tag", "Brought back since")),
				g.If(fact.Host != "", span("host", fact.Host)),
				link("", v.to("files", "path", fact.Path, "at", r.Commit.String(), "view", "changes"), fact.Path),
				g.If(strings.EqualFold(fact.Importance, "high") || fact.Importance == "高", span("tag", "Important")))),
			g.If(sort == "learned" && !fact.Gone, forgetLink(v, r, fact)))
	}), g.If(rest > 0, h.Li(h.Class("rest"), link("", v.to("change", "id", r.Commit.String()), "and "+grouped(rest)+" more"))))
}

func hasAll(text string, words []string) bool {
	text = strings.ToLower(text)
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

// marked highlights the words, which are in lower case.
func marked(text string, words []string) (parts g.Group) {
	text = plain.Text(text)
	// Mapped this way, each character keeps its place.
	letters, lower, from := []rune(text), []rune(strings.Map(unicode.ToLower, text)), 0
	for at := 0; at < len(lower); at++ {
		for _, word := range words {
			if end := at + len([]rune(word)); at >= from && end <= len(lower) && string(lower[at:end]) == word {
				parts, from = append(parts, g.Text(string(letters[from:at])), h.Mark(g.Text(string(letters[at:end])))), end
			}
		}
	}
	return append(parts, g.Text(string(letters[from:])))
}

func latestCard(v *visit) (g.Node, error) {
	revisions, _, err := v.brain.chronicle.Timeline(app.TimelineQuery{Limit: changesPerPage, OnlyMemories: true})
	var items g.Group
	for _, r := range revisions {
		kept := slices.DeleteFunc(r.Learned, func(fact diary.Fact) bool { return fact.Gone })
		for _, fact := range kept[:min(len(kept), latestShown-len(items))] {
			items = append(items, h.Li(div("words", h.P(h.Dir("auto"), say(plain.Cut(fact.Text, longestLatest))),
				para("muted", cmp.Or(fact.Host, fact.Path)+", "+ago(r.Time, v.now)))))
		}
	}
	return h.Section(h.Class("card"), div("row", h.H2(g.Text("Learned lately")), link("", v.to("learned"), "See all")),
		h.Ul(h.Class("list"), items), g.If(len(items) == 0, para("muted", "Nothing lately. What your agent learns shows here by itself."))), err
}

func changeScreen(v *visit) (screen, error) {
	s := screen{title: "One change", tab: learnedTab}
	r, err := v.brain.Revision(v.get("id"))
	if err != nil {
		return s, err
	}
	files, err := changedFiles(v, r.Changes, v.brain.Sides, func(path string) string { return v.to("files", "path", path, "at", r.Commit.String()) })
	s.body = g.Group{
		link("up", v.to("learned"), "What was learned", h.Data("escape", "")),
		heading(summary(r), dayName(r.Time, v.now)+" at "+clock(r.Time)+", "+who(r),
			link("button", v.to("files", "at", r.Commit.String()), "All files as they were then"), undoLink(v, "button", r)),
		files,
	}
	return s, err
}

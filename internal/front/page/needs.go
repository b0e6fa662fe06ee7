package page

import (
	"slices"
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/secrets"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

const (
	cardsPerPage = 10
	// A held file shows heldLinesShown of its lines, each with about aroundCredential characters on either side of the mark.
	heldLinesShown, aroundCredential = 5, 80
)

func needsScreen(v *visit) (screen, error) {
	s := screen{title: "Needs you", tab: needsTab}
	state := v.brain.freshStanding(v.pulse)
	refused, lead := state.refused, "The guard put these files back, and kept what was written. If the guard was right, there is nothing to do: each leaves this list after a week."
	if v.get("older") != "" {
		var err error
		if refused, err = v.brain.refusedSince(time.Time{}); err != nil {
			return s, err
		}
		lead = "All that the guard has refused on this laptop, and that you have not accepted."
	}
	lastHour := slices.IndexFunc(append(slices.Clone(refused), app.Rejection{}), func(r app.Rejection) bool { return v.now.Sub(r.Time) > time.Hour })
	body := g.Group{
		heading(s.title, "What relic-sync will not decide for you. To tidy the folder by hand, pause the guard first.",
			g.If(state.PausedUntil == nil && !state.Head.IsZero(), pauseButton(v, state))),
		group(v, "problems", "Problems", "", state.problems(), func(p brain.Problem) g.Node { return problemNotice(v, state, p) }),
		group(v, "held", "Credentials held back", "These files stay on this laptop, so that a password or key does not reach your remotes.",
			state.heldFiles(), func(held []app.Secret) g.Node { return part(heldCard(v, held)) }),
		group(v, "conflicts", "Two versions of a file", "The same lines were changed in two ways at once. Both versions are kept until you choose.",
			state.Conflicts, func(c app.Conflict) g.Node { return part(conflictCard(v, c, false)) }),
		group(v, "losses", "Large removals", "Your agent is allowed to tidy its memory. Check that it did not drop too much.",
			state.lossesByChange(), func(losses []app.Loss) g.Node { return lossNotice(v, losses) }),
		group(v, "refused", "Refused changes", lead, refused, func(r app.Rejection) g.Node { return part(refusedCard(v, r, false)) },
			g.If(lastHour > 1, link("button small", v.ask("accept-recent"), "Accept all "+grouped(lastHour)+" of the last hour…"))),
		g.If(state.waiting()+len(refused) == 0, empty("check", "Nothing needs you", "No refused change, no clash between laptops, and no credential held back.")),
		g.If(v.get("older") == "" && !state.Head.IsZero(), h.P(h.Class("footnote"), link("", v.to("needs", "older", "yes"), "Also show changes refused over a week ago"))),
	}
	s.body = h.Div(live("needs"), body)
	return s, nil
}

// group is one sort of thing that needs the owner, a page at a time.
func group[T any](v *visit, argument, title, lead string, items []T, show func(T) g.Node, actions ...g.Node) g.Node {
	if len(items) == 0 {
		return nil
	}
	shown, pager := pageOf(v, argument, items, cardsPerPage)
	return h.Section(h.Class("group"), div("row", h.H2(say(title), span("badge", grouped(len(items)))), g.Group(actions)),
		g.If(lead != "", para("muted", lead)), g.Map(shown, show), pager)
}

func fileHeader(v *visit, path string, more ...g.Node) g.Node {
	return h.Header(icon("file"), h.H3(link("", v.to("files", "path", path), plain.Line(path))), g.Group(more))
}

func heldCard(v *visit, held []app.Secret) (g.Node, error) {
	path := held[0].Path
	var place app.Place
	var err error
	if v.canRead() {
		place, err = v.brain.Browse(path, "")
		v.spent += place.Text.Size
	}
	var lines g.Group
	rest := place.Text.Content
	for _, secret := range held[:min(len(held), heldLinesShown)] {
		mark := secrets.HiddenMark(secret.Kind)
		before, after, found := strings.Cut(rest, mark)
		if found {
			rest = after
			start := []rune(before[strings.LastIndexByte(before, '\n')+1:])
			after, _, _ = strings.Cut(after, "\n")
			before = string(start[max(len(start)-aroundCredential, 0):])
		} else {
			before = ""
		}
		lines = append(lines, h.Li(span("muted", "Line "+grouped(secret.Line)), h.Span(h.Class("words"), say(before), h.Mark(say(mark)), say(plain.Cut(after, aroundCredential)))))
	}
	return h.Article(h.Class("card sheet"), fileHeader(v, path, span("muted", count(len(held), "credential", "credentials"))), h.Ul(h.Class("held"), lines),
		h.Footer(link("button primary", v.ask("redact", "path", path), "Take it out of the file…"), link("button", v.ask("allow", "path", path), "Let it through…"))), err
}

func conflictCard(v *visit, conflict app.Conflict, whole bool) (g.Node, error) {
	own := v.to("conflict", "copy", conflict.Copy, "back", "./needs")
	content := link("more", own, "Compare the two versions")
	left, keep, take := "The version in use", "Keep the one in use…", "Take the other…"
	if v.canRead() {
		sides, err := v.brain.ConflictSides(conflict)
		if err != nil {
			return nil, err
		}
		if !sides.Before.Exists {
			left, keep, take = "The file has been deleted", "Leave it deleted…", "Bring this version back…"
		}
		c := comparison{Sides: sides, left: h.Strong(g.Text(left)), right: h.Strong(link("", v.to("files", "path", conflict.Copy), "The other version"))}
		content = c.shown(v, whole, own)
	}
	return h.Article(h.Class("card sheet"), fileHeader(v, conflict.Path), content, h.Footer(h.Class("halves"),
		link("button", v.ask("keep", "copy", conflict.Copy), keep), link("button", v.ask("take", "copy", conflict.Copy), take))), nil
}

func conflictScreen(v *visit) (screen, error) {
	conflict, err := app.ConflictOf(v.get("copy"))
	if err != nil {
		return screen{tab: needsTab}, err
	}
	content, err := conflictCard(v, conflict, true)
	return oneCard(v, "Two versions of a file", content), err
}

func oneCard(v *visit, title string, content g.Node) screen {
	return screen{title: title, tab: needsTab, body: g.Group{link("up", v.to("needs"), "Needs you", h.Data("escape", "")), heading(title, ""), content}}
}

func lossNotice(v *visit, losses []app.Loss) g.Node {
	var paths []string
	lines, id := 0, losses[0].Commit.String()
	for _, loss := range losses {
		paths, lines = append(paths, loss.Path), lines+loss.Lines
	}
	return notice(caution, plain.Some(paths)+" lost "+count(lines, "line", "lines"), sentence(ago(losses[0].Time, v.now)),
		link("button", v.to("change", "id", id), "See what went"), link("button", v.ask("undo", "id", id), "Bring it back…"))
}

func refusedCard(v *visit, r app.Rejection, whole bool) (g.Node, error) {
	own := v.to("refused", "id", r.ID, "back", "./needs")
	content := link("more", own, "See what was written")
	switch {
	case r.Unusable:
		content = nil
	case v.canRead() && (whole || r.Refused.Exists()):
		sides, err := v.brain.Sides(brain.Change{Old: r.Before, New: r.Refused})
		if err != nil {
			return nil, err
		}
		content = comparison{Sides: sides}.shown(v, whole, own)
	case !r.Refused.Exists():
		content = link("more", own, "See what would have been deleted")
	}
	when := ago(r.Time, v.now)
	if r.Remote != "" {
		when += ", from another laptop through " + r.Remote
	}
	footer := link("button", v.ask("accept", "id", r.ID), "Accept it after all…", label("Accept the change to "+r.Path))
	if r.Unusable {
		footer = para("muted", "No brain can hold this, so it cannot be accepted. Put it right on the laptop where it was made.")
	}
	return h.Article(h.Class("card sheet"), fileHeader(v, r.Path, span("muted", when)),
		div("caption", h.P(say(sentence(r.Reason))), g.If(r.Note != "", para("muted", "Kept: "+r.Note))), content, h.Footer(footer)), nil
}

func refusedScreen(v *visit) (screen, error) {
	rejection, err := v.brain.Rejection(v.get("id"))
	if err != nil {
		return screen{tab: needsTab}, err
	}
	content, err := refusedCard(v, rejection, true)
	return oneCard(v, "A refused change", content), err
}

package page

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/app"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

const itemsShown = 20

// outcome is an action that was carried out.
type outcome struct {
	done, remark string
	receipt      app.Receipt
	wasPause     bool
}

func (b *shownBrain) outcome(ticket string) (outcome, bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	done, found := b.outcomes[ticket]
	return done, found
}

// askScreen shows what an action would do. Its form carries the plan's fingerprint, and a ticket that is good for one change.
func askScreen(v *visit) (screen, error) {
	s := screen{still: true}
	a, err := actionOf(v)
	if err != nil {
		return s, err
	}
	plan, err := a.plan(v.request.Context())
	if err != nil {
		return s, err
	}
	defer plan.Close()
	if s.title = a.question; plan.Nothing != "" {
		if a.nothing == "" {
			a.nothing = sentence(plan.Nothing)
		}
		s.body = g.Group{heading(a.question, ""), a.options, notes(plan.Notes),
			empty("check", "There is nothing to do", a.nothing, link("button", v.back(), "Go back", h.Data("escape", "")))}
		return s, nil
	}
	fingerprint, err := plan.Fingerprint()
	if err != nil {
		return s, err
	}
	effects, err := changedFiles(v, plan.Effects, plan.Sides, nil)
	button := "button primary"
	if a.warning != "" {
		button = "button danger"
	}
	s.body = g.Group{
		heading(a.question, a.lead),
		g.If(v.get("changed") != "", notice(caution, "Nothing was done, because the brain changed meanwhile", "This is what would happen now. Please look again.")),
		g.If(a.warning != "", notice(bad, "This cannot be undone", a.warning)),
		a.options, notes(plan.Notes),
		g.If(len(plan.Secrets) > 0, h.Ul(h.Class("card list"), g.Map(plan.Secrets, func(secret app.Secret) g.Node {
			return h.Li(icon("file"), div("words", h.Strong(say(secret.Path)), para("muted", sentence(secret.Kind)+", on line "+grouped(secret.Line))))
		}))),
		g.If(len(plan.Effects) > 0, h.P(h.Class("legend"), span("", count(len(plan.Effects), "file changes", "files change")),
			span("dropped", "taken out"), span("learned", "put in"))),
		effects,
		h.Form(h.Class("decide"), h.Method("post"), h.Action(address(v.to("confirm"), maps.Clone(v.query), []string{"changed", ""})),
			hidden("shown", fingerprint), hidden("ticket", rand.Text()),
			h.Button(h.Class(button), h.ID("confirm"), say(a.button)), link("button", v.back(), "Cancel", h.Data("escape", ""))),
	}
	return s, err
}

func notes(all []app.Note) g.Node {
	all = slices.DeleteFunc(slices.Clone(all), func(note app.Note) bool { return note.Level == app.Flag })
	return g.Group{g.Map(all[:min(len(all), itemsShown)], func(note app.Note) g.Node {
		t := map[app.NoteLevel]tone{app.Remark: neutral, app.Skipped: caution, app.Warning: bad}[note.Level]
		text := note.Text
		for _, item := range note.Items[:min(len(note.Items), itemsShown)] {
			text += "\n" + item
		}
		if rest := len(note.Items) - itemsShown; rest > 0 {
			text += "\nand " + grouped(rest) + " more"
		}
		return notice(t, "", text)
	}), g.If(len(all) > itemsShown, para("muted", "and "+count(len(all)-itemsShown, "more note", "more notes")))}
}

// confirm plans the action again, and carries it out only if it would do what was shown.
func confirm(v *visit) (screen, error) {
	b, ticket, failed := v.brain, v.request.PostFormValue("ticket"), screen{still: true}
	a, err := actionOf(v)
	if err != nil {
		return failed, err
	}
	b.acting.Lock()
	defer b.acting.Unlock()
	finished := screen{redirect: v.back("done", ticket)}
	if _, again := b.outcome(ticket); again {
		return finished, nil
	}
	// A second click, or a closed tab, must not cut the change short.
	ctx := context.WithoutCancel(v.request.Context())
	plan, err := a.plan(ctx)
	if err != nil {
		return failed, err
	}
	defer plan.Close()
	if fingerprint, err := plan.Fingerprint(); err != nil || fingerprint != v.request.PostFormValue("shown") || plan.Nothing != "" || ticket == "" {
		return screen{redirect: address(v.to("ask"), v.query, []string{"changed", "yes"})}, err
	}
	done := outcome{done: a.done, wasPause: v.get("do") == "pause"}
	if done.remark, err = plan.Apply(ctx); err != nil {
		return failed, err
	}
	// The change is made. Without a receipt it can still be undone from the timeline.
	done.receipt, _ = b.Receipt(&plan)
	b.mu.Lock()
	b.outcomes[ticket], b.last = done, nil
	b.mu.Unlock()
	return finished, nil
}

// outcomeBanner heads the screen that the owner comes back to after an action.
func outcomeBanner(v *visit, state *standing) g.Node {
	done, found := v.brain.outcome(v.get("done"))
	if !found || done.wasPause && state.PausedUntil == nil {
		return nil
	}
	var undo g.Node
	if done.receipt.CanTakeBack() {
		undo = link("button", v.ask("take-back", "id", v.get("done")), "Undo…")
	} else if done.wasPause {
		undo, done.remark = link("button", v.ask("resume"), "Undo…"), ""
	}
	return h.Div(h.ID("outcome"), h.Role("status"), h.TabIndex("-1"), notice(good, done.done, strings.ReplaceAll(done.remark, "`", ""), undo, link("quiet", v.with(), "Dismiss")))
}

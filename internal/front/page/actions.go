package page

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/relic-sync/relic-sync/internal/app"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

// action is one thing that the owner can do: its words, and the plan that the commands would make.
type action struct {
	// question heads the preview, button confirms it, and done says so afterwards.
	question, button, done string
	// lead says what it means, and warning what cannot be taken back.
	lead, warning string
	// nothing replaces the plan's own reason for having nothing to do.
	nothing string
	options g.Node
	plan    func(context.Context) (app.Plan, error)
}

const everywhere = "This holds on every laptop, and you can undo it."

// actionOf reads the action from the visit's arguments, which are the same for its preview and its confirmation.
func actionOf(v *visit) (action, error) {
	b, name, id := v.brain, v.get("path"), v.get("id")
	// So that a name such as ~ means that file of the brain.
	var paths []string
	if name != "" {
		paths = []string{"./" + name}
	}
	switch v.get("do") {
	case "undo":
		return undoAction(func(ctx context.Context) (app.Plan, error) { return b.PlanUndo(ctx, id) }), nil
	case "take-back":
		done, found := b.outcome(id)
		if !found {
			return action{}, notFound("that was not done on this page; undo it from What was learned")
		}
		return undoAction(func(ctx context.Context) (app.Plan, error) { return b.PlanTakeBack(ctx, done.receipt) }), nil
	case "forget":
		return forgetAction(v)
	case "restore":
		return restoreAction(v, paths), nil
	case "accept":
		return action{question: "Accept this change after all?", button: "Accept it", done: "The change is accepted.", lead: "You overrule the guard. " + everywhere,
			plan: func(ctx context.Context) (app.Plan, error) { return b.PlanAccept(ctx, []string{id}) }}, nil
	case "accept-recent":
		return action{question: "Accept all that was refused in the last hour?", button: "Accept them", done: "The changes are accepted.", lead: "You overrule the guard. " + everywhere,
			plan: func(ctx context.Context) (app.Plan, error) { return b.PlanAcceptSince(ctx, "1h ago") }}, nil
	case "keep", "take":
		return chooseAction(v)
	case "redact":
		return action{question: "Take the credential out of the file?", button: "Take it out", done: "The credential is out of the file, which syncs again.",
			lead: "A placeholder takes its place, and the file syncs again. If you still need the credential, first copy it from the file itself.",
			plan: func(ctx context.Context) (app.Plan, error) { return b.PlanRedact(ctx, paths) }}, nil
	case "allow":
		return action{question: "Let the credential through?", button: "Let it through for good", done: "The credential was let through.",
			warning: "It goes to your remotes unencrypted, and stays in their history for good. Whoever can read them can read it.",
			plan:    func(ctx context.Context) (app.Plan, error) { return b.PlanAllow(ctx, paths) }}, nil
	case "consolidate":
		return action{question: "Shorten " + name + "?", button: "Shorten it", done: name + " is shorter, and the archive has all of it.",
			lead: "The whole file goes to the archive first. Preferences, decisions, important memories and the latest ones stay, word for word. " + everywhere,
			plan: func(ctx context.Context) (app.Plan, error) { return b.PlanConsolidate(ctx, "./"+name, nil) }}, nil
	case "rebuild":
		return action{question: "Rebuild the folder?", button: "Rebuild it", done: "The folder is rebuilt.",
			lead: "Every file that the history has is written to " + b.Folder() + ". Nothing is removed.",
			plan: func(context.Context) (app.Plan, error) { return b.PlanRebuild() }}, nil
	case "pause":
		return pauseAction(v), nil
	case "resume":
		return action{question: "Resume the guard?", button: "Resume", done: "The guard is back.", plan: b.PlanResume,
			lead: "What was changed during the pause becomes your own change, and goes to every laptop."}, nil
	}
	return action{}, notFound("there is no such action")
}

func undoAction(plan func(context.Context) (app.Plan, error)) action {
	return action{question: "Undo this change?", button: "Undo it", done: "The change is undone.", plan: plan,
		lead: "What happened later stays. " + everywhere, nothing: "What this change did is gone already, or has been changed since."}
}

func restoreAction(v *visit, paths []string) action {
	name, exact := cmp.Or(v.get("path"), "the whole brain"), v.get("exact") != ""
	a := action{question: "Restore " + name + "?", button: "Restore", done: "Restored " + name + ".", lead: "It becomes as it was then. " + everywhere,
		plan: func(ctx context.Context) (app.Plan, error) { return v.brain.PlanRestore(ctx, paths, v.at(), exact) }}
	if len(paths) == 0 {
		a.options = h.Nav(h.Class("switch"), label("Files made since"), link("", v.with("exact", ""), "Keep files made since", current(!exact)),
			link("", v.with("exact", "yes"), "Remove them too", current(exact)))
	}
	return a
}

func chooseAction(v *visit) (action, error) {
	conflict, err := app.ConflictOf(v.get("copy"))
	takeCopy := v.get("do") == "take"
	a := action{question: "Keep the version in use?", button: "Keep it", done: conflict.Path + " has one version again.",
		lead: conflict.Path + " stays as it is, and the other version is removed. " + everywhere,
		plan: func(ctx context.Context) (app.Plan, error) { return v.brain.PlanChoose(ctx, conflict, takeCopy) }}
	var inUse app.Place
	if err == nil {
		inUse, err = v.brain.Browse(conflict.Path, "")
	}
	switch isDeleted := !inUse.Text.Exists; {
	case isDeleted && takeCopy:
		a.question, a.button, a.lead = "Bring this version back?", "Bring it back", "It becomes "+conflict.Path+" again. "+everywhere
	case isDeleted:
		a.question, a.button, a.done = "Leave it deleted?", "Remove it", conflict.Path+" stays deleted."
		a.lead = "Its other version is removed too, so that none is left in the folder. " + everywhere
	case takeCopy:
		a.question, a.button, a.lead = "Take the other version?", "Take it", "It replaces "+conflict.Path+", and its copy is removed. "+everywhere
	}
	return a, err
}

func pauseAction(v *visit) action {
	minutes := cmp.Or(v.number("minutes"), 60)
	length := func(n int, text string) g.Node {
		return link("", v.with("minutes", strconv.Itoa(n)), text, current(n == minutes))
	}
	return action{question: "Pause the guard?", button: "Pause", done: "The guard is paused.",
		lead:    "Tidy the folder as you like. Resume when you are done, and your changes stand. If the time runs out first, the guard judges them as usual.",
		options: h.Nav(h.Class("switch"), label("For how long"), length(15, "15 minutes"), length(60, "1 hour"), length(240, "4 hours")),
		plan: func(ctx context.Context) (app.Plan, error) {
			return v.brain.PlanPause(ctx, time.Duration(minutes)*time.Minute)
		}}
}

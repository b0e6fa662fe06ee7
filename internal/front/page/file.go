package page

import (
	"path"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/app/compare"
	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/hermes"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

const versionsPerPage = 30

// shownFile is one version of a file.
type shownFile struct {
	path string
	app.Place
	// at is the moment that Place was read at. For a deleted file, that is just before it went.
	at string
	// made is the change that made this version, if the visit names it or it is the newest.
	made       *diary.Revision
	wasDeleted bool
}

func fileView(v *visit, name string, place app.Place) (g.Node, error) {
	versions, more, err := v.brain.chronicle.Versions(name, v.get("before"), versionsPerPage)
	if err != nil {
		return nil, err
	}
	if len(versions) == 0 && !place.Text.Exists {
		return nil, notFound("the brain has no file " + name)
	}
	file, err := findVersion(v, name, place, versions)
	if err != nil {
		return nil, err
	}
	banner, err := file.banner(v)
	if err != nil {
		return nil, err
	}
	content, err := file.content(v)
	view := func(value, text string) g.Node {
		return link("", v.with("view", value, "part", ""), text, current(v.get("view") == value))
	}
	return g.Group{
		crumbs(v, name), heading(plain.Line(path.Base(name)), "", momentForm(v)),
		h.Div(live("file"), banner, div("versioned",
			h.Section(h.Class("card sheet"), h.Header(h.Nav(h.Class("switch"), label("View"),
				view("", "Read"), view("changes", "What changed"), view("plain", "Plain text")), span("muted", sizeOf(file.Text))), content),
			versionList(v, file, versions, more))),
	}, err
}

func changeAt(r *diary.Revision, path string) (brain.Change, bool) {
	at := slices.IndexFunc(r.Changes, func(change brain.Change) bool { return change.Path == path })
	if at < 0 {
		return brain.Change{}, false
	}
	return r.Changes[at], true
}

func findVersion(v *visit, name string, place app.Place, versions []diary.Revision) (file shownFile, err error) {
	file = shownFile{path: name, Place: place, at: v.get("at")}
	id := file.at
	if id == "" && v.get("before") == "" && len(versions) > 0 && !place.IsHeld {
		id = versions[0].Commit.String()
	}
	if _, err := brain.ParseID(id); err != nil {
		return file, nil
	}
	revision, err := v.brain.Revision(id)
	change, found := changeAt(&revision, name)
	if err != nil || !found {
		return file, err
	}
	if file.made = &revision; !change.New.Exists() && !place.Text.Exists {
		file.at, file.wasDeleted = revision.Parents[0].String(), true
		file.Place, err = v.brain.Browse(name, file.at)
	}
	return file, err
}

func (f shownFile) banner(v *visit) (g.Node, error) {
	restore := v.ask("restore", "path", f.path, "at", f.at)
	switch {
	case f.IsHeld:
		return notice(caution, "This file is held back", "Its newest version has a credential, or goes with a file that has, so it stays on this laptop.",
			link("button", v.to("needs"), "Take a look")), nil
	case f.wasDeleted:
		return notice(neutral, "Deleted on "+dateAndClock(f.made.Time, v.now), "This is how it was just before.", link("button primary", restore, "Bring back…")), nil
	case f.at == "":
		return nil, nil
	}
	moment, err := shownMoment(v)
	isCurrent := f.Since.Old == f.Since.New
	var detail string
	if isCurrent && f.Text.Exists {
		detail = "It is the same now."
	}
	return notice(neutral, "As it was on "+moment, detail, link("button", v.with("at", "", "before", "", "part", ""), "Back to now"),
		g.If(!isCurrent && f.Text.Exists, link("button primary", restore, "Restore this version…"))), err
}

func (f shownFile) content(v *visit) (g.Node, error) {
	switch {
	case !f.Text.Exists:
		return empty("clock", "The file did not exist then", "Choose one of its versions."), nil
	case v.get("view") == "changes":
		return f.changes(v)
	case isPicture(f.Data):
		return div("prose", h.Img(h.Src(v.to("picture", "path", f.path, "at", f.at)), h.Alt(plain.Line(f.path)))), nil
	case f.Text.Binary:
		return empty("file", "This file is not text", "It cannot be shown here, but its versions are kept and can be restored."), nil
	case strings.TrimSpace(f.Text.Content) == "":
		return empty("file", "This file is empty", ""), nil
	}
	parts := compare.Pieces(f.Text.Content, pageBytes)
	shown, pager := pageOf(v, "part", parts, 1)
	text, earlier := shown[0], parts[:min(max(v.number("part"), 1), len(parts))-1]
	var content g.Node
	switch view := (markdownView{v, f.path}); {
	case v.get("view") == "plain" || !brain.IsMarkdown(f.path):
		content = h.Pre(h.Class("plain"), say(text))
	case f.IsStore:
		content = h.Ul(h.Class("store"), g.Map(hermes.Entries([]byte(text)), func(entry string) g.Node { return h.Li(view.render(entry)) }))
	case len(earlier) == 0:
		content = view.document(text)
	default:
		content = view.render(openFence(earlier) + text)
	}
	return g.Group{div("prose", content), pager}, nil
}

// changes shows what made this version or, for a time, what has become of it since.
func (f shownFile) changes(v *visit) (g.Node, error) {
	change, caption := f.Since, "From then to now"
	if f.made != nil {
		change, _ = changeAt(f.made, f.path)
		caption = "Changed on " + dateAndClock(f.made.Time, v.now) + " · " + who(*f.made)
	} else if f.IsHeld {
		saved, err := v.brain.Browse(f.path, "HEAD")
		if err != nil {
			return nil, err
		}
		change, caption = saved.Since, "What is held back"
	}
	if change.Old == change.New {
		return empty("check", "Nothing has changed since", "Choose a version to see what it changed."), nil
	}
	sides, err := v.brain.Sides(change)
	return g.Group{div("row caption", span("muted", caption), g.Iff(f.made != nil, func() g.Node { return undoLink(v, "quiet", *f.made) })),
		comparison{Sides: sides}.whole(v)}, err
}

func versionList(v *visit, file shownFile, versions []diary.Revision, more bool) g.Node {
	view := v.get("view")
	if v.get("at") == "" && view == "" {
		view = "changes"
	}
	return h.Nav(h.Class("versions"), label("Versions"), h.H2(g.Text("Versions")),
		h.Ol(g.Map(versions, func(r diary.Revision) g.Node {
			return h.Li(h.A(h.Href(v.with("at", r.Commit.String(), "view", view, "part", "")), current(file.made != nil && file.made.Commit == r.Commit),
				h.Strong(say(dateAndClock(r.Time, v.now))), span("muted", who(r))))
		})),
		g.If(len(versions) == 0, para("muted", "None has been saved yet.")),
		g.If(v.get("before") != "", link("more", v.with("before", ""), "Newest versions")),
		g.Iff(more, func() g.Node {
			return link("more", v.with("before", versions[len(versions)-1].Commit.String()), "Older versions")
		}))
}

package page

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

const entriesPerPage = 200

// filesScreen shows a folder or a file, as it is or as it was.
func filesScreen(v *visit) (screen, error) {
	name := v.get("path")
	s := screen{title: cmp.Or(name, "Files"), tab: filesTab}
	place, err := v.brain.Browse(name, v.at())
	_, isTime := v.moment()
	switch {
	case err != nil && isTime && v.brain.standingAt(v.pulse).LastChange.Unix() > 0:
		s.body = g.Group{crumbs(v, name), heading(s.title, ""), div("filters", momentForm(v)), empty("clock", "Nothing to show for that time", sentence(err.Error()))}
		return s, nil
	case err != nil:
		return s, err
	case name == "" || len(place.Files) > 0:
		s.body, err = folderView(v, name, place.Files)
	default:
		s.body, err = fileView(v, name, place)
	}
	return s, err
}

// crumbs links to each folder above the path.
func crumbs(v *visit, name string) g.Node {
	if name == "" {
		return nil
	}
	parts := strings.Split(name, "/")
	var links g.Group
	for i := range parts {
		text := "Files"
		if i > 0 {
			text = plain.Line(parts[i-1])
		}
		links = append(links, link("", v.to("files", "path", strings.Join(parts[:i], "/"), "at", v.get("at")), text, g.If(i == len(parts)-1, h.Data("escape", ""))))
	}
	return h.Nav(h.Class("crumbs"), label("Folders above"), links)
}

func momentForm(v *visit) g.Node {
	then, isTime := v.moment()
	if !isTime {
		then = v.now // So that only a part of it need be typed.
	}
	return h.Form(h.Class("moment"), h.Action(v.to("files")), hidden("path", v.get("path")), h.Label(h.For("moment"), g.Text("As it was on")),
		h.Input(h.Type("datetime-local"), h.ID("moment"), h.Name("at"), h.Required(), h.Value(then.Format(momentLayout))),
		h.Button(h.Class("button"), g.Text("Show")))
}

// shownMoment words the time or the version that the visit is about.
func shownMoment(v *visit) (string, error) {
	if then, isTime := v.moment(); isTime {
		return dateAndClock(then, v.now), nil
	}
	revision, err := v.brain.Revision(v.get("at"))
	return dateAndClock(revision.Time, v.now), err
}

// entry is a file, or a folder with its count of files.
type entry struct {
	name  string
	files int
}

// entriesOf lists the folder's own folders and then its files or, for a search, the matching files at any depth.
func entriesOf(folder string, files, words []string) []entry {
	var folders, own []entry
	for _, file := range files {
		name := strings.TrimPrefix(file[len(folder):], "/")
		first, _, isDeeper := strings.Cut(name, "/")
		switch last := len(folders) - 1; {
		case !hasAll(name, words):
		case !isDeeper || len(words) > 0:
			own = append(own, entry{name: name})
		case last >= 0 && folders[last].name == first:
			folders[last].files++
		default:
			folders = append(folders, entry{first, 1})
		}
	}
	return slices.Concat(folders, own)
}

func folderView(v *visit, folder string, files []string) (g.Node, error) {
	words := strings.Fields(strings.ToLower(v.get("words")))
	entries, pager := pageOf(v, "page", entriesOf(folder, files, words), entriesPerPage)
	list := h.Ul(h.Class("card entries"), g.Map(entries, func(e entry) g.Node {
		symbol := "file"
		if e.files > 0 {
			symbol = "folder"
		}
		return h.Li(h.A(h.Href(v.to("files", "path", path.Join(folder, e.name), "at", v.get("at"))), h.Class(symbol), icon(symbol),
			h.Span(h.Class("words"), marked(plain.Line(e.name), words)), g.If(e.files > 0, span("muted", count(e.files, "file", "files")))))
	}))
	if len(files) == 0 {
		list = empty("folder", "No files", "What your agent saves in the brain’s folder shows here.")
	} else if len(entries) == 0 {
		list = empty("search", "No file has that name", "This looks only at names. To find a memory, search what was learned.",
			link("button", v.to("learned", "words", v.get("words")), "Search memories"))
	}
	var past g.Node
	if v.get("at") != "" {
		moment, err := shownMoment(v)
		if err != nil {
			return nil, err
		}
		restore := "Restore this folder…"
		if folder == "" {
			restore = "Restore the whole brain…"
		}
		past = notice(neutral, "As it was on "+moment, "", link("button", v.with("at", ""), "Back to now"),
			link("button primary", v.ask("restore", "path", folder, "at", v.get("at")), restore))
	}
	title, lead := plain.Line(path.Base(folder)), ""
	if folder == "" {
		title, lead = "Files", "Open a file to see its versions, or choose a time to see and restore the whole brain."
	}
	return g.Group{
		crumbs(v, folder), heading(title, lead, link("button", v.to("deleted"), "Deleted files")),
		div("filters", h.Form(h.Class("grow"), h.Role("search"), h.Action(v.to("files")), h.Data("instant", ""), hidden("path", folder), hidden("at", v.get("at")),
			searchBox(v.get("words"), "Find a file by its name")), momentForm(v)),
		h.Div(live("entries"), past, list, pager),
	}, nil
}

func deletedScreen(v *visit) (screen, error) {
	s := screen{title: "Deleted files", tab: filesTab}
	all, err := v.brain.chronicle.Deleted()
	deleted, pager := pageOf(v, "page", all, entriesPerPage)
	list := h.Ul(h.Class("card list"), g.Map(deleted, func(file app.DeletedFile) g.Node {
		return h.Li(icon("file"), div("words", link("", v.to("files", "path", file.Path), plain.Line(file.Path)),
			para("muted", "Deleted "+ago(file.By.Time, v.now)+" · "+who(file.By))),
			link("button small", v.ask("restore", "path", file.Path, "at", file.By.Commit.String()+"~1"), "Bring back…", label("Bring back "+file.Path)))
	}))
	if len(all) == 0 {
		list = empty("check", "No file has been deleted", "One that is stays in the history, and can be brought back from here.")
	}
	s.body = g.Group{link("up", v.to("files"), "Files", h.Data("escape", "")), heading(s.title, "The history keeps every one of them."), h.Div(live("deleted"), list, pager)}
	return s, err
}

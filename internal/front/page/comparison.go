package page

import (
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/app/compare"
	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

const (
	// A page of a comparison has about pageBytes of text, and an excerpt excerptBytes. A row counts for at least leastRowBytes.
	pageBytes, excerptBytes, leastRowBytes = 48 << 10, 3 << 10, 150
	// readingBudget is how many bytes one screen reads for excerpts. Past it there are only links.
	readingBudget = 2 << 20
	filesPerPage  = 25
)

// comparison is two versions of a file, and how to lay them out.
type comparison struct {
	app.Sides
	// left and right, if set, are the headings of two columns. Otherwise the old lines stand above the new.
	left, right g.Node
	// bare leaves out the unchanged lines.
	bare bool
}

// pages cuts the rows into runs of about size bytes.
func (c comparison) pages(size int) (pages [][]compare.Row) {
	rows, start, filled := compare.Rows(c.Before, c.After), 0, 0
	rows = slices.DeleteFunc(rows, func(row compare.Row) bool { return c.bare && !row.Changed() })
	for i, row := range rows {
		if filled += max(len(row.Before), len(row.After), leastRowBytes); filled >= size || i == len(rows)-1 {
			pages, start, filled = append(pages, rows[start:i+1]), i+1, 0
		}
	}
	return pages
}

// whole shows the page that the visit asks for.
func (c comparison) whole(v *visit) g.Node {
	page, pager := pageOf(v, "part", c.pages(pageBytes), 1)
	return g.Group{c.table(slices.Concat(page...)), pager}
}

// excerpt shows the first changes, and leads to the rest.
func (c comparison) excerpt(v *visit, rest string) g.Node {
	v.spent += c.Before.Size + c.After.Size
	pages := c.pages(excerptBytes)
	return g.Group{c.table(slices.Concat(pages[:min(len(pages), 1)]...)), g.If(len(pages) > 1, link("more", rest, "There is more. Show all of it"))}
}

func (c comparison) shown(v *visit, whole bool, rest string) g.Node {
	if whole {
		return c.whole(v)
	}
	return c.excerpt(v, rest)
}

// changedLines is a short excerpt, with nothing of what stayed the same.
func changedLines(v *visit, change brain.Change, rest string) (g.Node, error) {
	if !v.canRead() {
		return nil, nil
	}
	sides, err := v.brain.Sides(change)
	return comparison{Sides: sides, bare: true}.excerpt(v, rest), err
}

func (v *visit) canRead() bool { return v.spent < readingBudget }

func (c comparison) table(rows []compare.Row) g.Node {
	names, head := "comparison", g.Node(nil)
	if c.left != nil {
		names, head = "comparison split", div("pair head", h.Div(c.left), h.Div(c.right))
	}
	switch {
	case c.Before.Binary || c.After.Binary:
		return div(names, head, para("skipped", "This is not text, so only its size can be compared: "+sizeOf(c.Before)+", and "+sizeOf(c.After)+"."))
	case len(rows) == 0 && c.Before.Exists != c.After.Exists:
		return div(names, head, para("skipped", "The file is empty."))
	case len(rows) == 0:
		return div(names, head, para("skipped", "The words are the same. At most the line endings, the encoding, a permission or a hidden credential differ."))
	}
	return div(names, head, g.Map(rows, func(row compare.Row) g.Node {
		if row.Skipped > 0 {
			return para("skipped", count(row.Skipped, "line is", "lines are")+" the same")
		}
		if !row.Changed() {
			return div("pair", h.Div(h.Class("same"), say(row.Before)), g.If(c.left != nil, h.Div(h.Class("same again"), h.Aria("hidden", "true"), say(row.After))))
		}
		before, after := row.Words()
		return div("pair", side(h.Del, before), side(h.Ins, after))
	}))
}

func sizeOf(text compare.Text) string {
	if !text.Exists {
		return "no file"
	}
	return size(text.Size)
}

func side(element func(...g.Node) g.Node, spans []compare.Span) g.Node {
	if len(spans) == 0 {
		return div("none")
	}
	return element(g.Map(spans, func(s compare.Span) g.Node {
		if s.Changed && strings.TrimSpace(s.Text) != "" {
			return h.Mark(say(s.Text))
		}
		return say(s.Text)
	}))
}

// changedFiles shows the start of each file's changes, or all of those of the file that the visit asks for.
// If address is set, each name links to its file.
func changedFiles(v *visit, changes []brain.Change, read func(brain.Change) (app.Sides, error), address func(path string) string) (g.Node, error) {
	only := slices.IndexFunc(changes, func(change brain.Change) bool { return change.Path == v.get("only") })
	var list g.Group
	shown, pager := pageOf(v, "page", changes, filesPerPage)
	if only >= 0 {
		shown, pager = changes[only:only+1], nil
		if len(changes) > 1 {
			list = append(list, link("up", v.with("only", "", "part", ""), "All "+count(len(changes), "file", "files")))
		}
	}
	for _, change := range shown {
		content := link("more", v.with("only", change.Path), "Show the changes")
		if v.canRead() {
			sides, err := read(change)
			if err != nil {
				return nil, err
			}
			content = comparison{Sides: sides}.shown(v, only >= 0, v.with("only", change.Path))
		}
		name := span("", diary.Name(change.Path))
		if address != nil && change.Path != brain.RulesPath {
			name = link("", address(change.Path), plain.Line(change.Path))
		}
		list = append(list, h.Section(h.Class("card sheet"), h.Header(icon("file"), h.H2(name), fate(change)), content))
	}
	return append(list, pager), nil
}

func fate(change brain.Change) g.Node {
	switch {
	case !change.Old.Exists():
		return span("tag good", "New file")
	case !change.New.Exists():
		return span("tag bad", "File removed")
	}
	return nil
}

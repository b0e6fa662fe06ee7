package page

import (
	"fmt"
	"io"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer"
	"github.com/yuin/goldmark/v2/renderer/html"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

// markdownView renders a file of the brain. Whatever could load something, run something or hide words is shown as text.
type markdownView struct {
	v *visit
	// path is the file's, which its links start from.
	path string
}

func (m markdownView) render(content string) g.Node {
	extensions := []parser.Extension{extension.NewStrikethroughParser(), extension.NewTaskListItemParser()}
	if hasRegularTables(content) {
		extensions = append(extensions, extension.NewTableParser())
	}
	// The simple rule for emphasis is the one that works between Chinese characters.
	read := parser.New(parser.WithParseDelimiterFunc(parser.ParseDelimiterSimple), parser.WithExtensions(extensions...))
	write := html.New(html.WithExtensions(extension.NewTableHTMLRenderer(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)),
		extension.NewStrikethroughHTMLRenderer(), extension.NewTaskListItemHTMLRenderer(), m))
	source := []byte(plain.Text(content))
	var out strings.Builder
	if err := write.Render(&out, source, read.Parse(source)); err != nil {
		return h.Pre(say(content))
	}
	return g.Raw(out.String())
}

// hasRegularTables is false if a table would lose the cells that its header lacks, or be padded with very many.
func hasRegularTables(content string) bool {
	const mostPadding = 10_000
	columns, padding := 0, 0
	for line := range strings.Lines(content) {
		line = strings.Trim(line, " \t\n>")
		inner := strings.TrimSuffix(strings.TrimPrefix(strings.ReplaceAll(line, `\|`, ""), "|"), "|")
		switch cells := strings.Count(inner, "|") + 1; {
		case line == "":
			columns = 0
		case columns == 0 && strings.Contains(line, "|") && strings.Trim(line, "|:- \t") == "":
			columns = cells
		case columns > 0:
			if padding += columns - cells; cells > columns || padding > mostPadding {
				return false
			}
		}
	}
	return true
}

// RendererOptions makes the view an extension of goldmark, which overrides its own way with these nodes.
func (m markdownView) RendererOptions(*html.Config) []html.Option {
	return []html.Option{html.WithNodeRenderers(map[ast.NodeKind]html.NodeRenderer{
		ast.KindText: leaf(func(n *ast.Text, source []byte) g.Node {
			// An entity such as &#x202E; is a control character only now.
			return g.Group{say(n.Value.Value(source)), g.If(n.HardLineBreak() || n.SoftLineBreak(), h.Br())}
		}),
		ast.KindHTMLBlock: leaf(func(n *ast.HTMLBlock, source []byte) g.Node { return h.Pre(say(n.Value.Str(source))) }),
		ast.KindCodeBlock: leaf(func(n *ast.CodeBlock, source []byte) g.Node {
			info := n.Info.Value(source)
			return h.Pre(g.If(info != "", span("muted", info+"\n")), code(n.Value.Str(source)))
		}),
		ast.KindRawHTML: leaf(func(n *ast.RawHTML, source []byte) g.Node { return say(n.Value.Value(source)) }),
		ast.KindLinkReferenceDefinition: leaf(func(n *ast.LinkReferenceDefinition, source []byte) g.Node {
			return para("muted", fmt.Sprintf("[%s]: %s %s", n.Label.Value(source), n.Destination.Value(source), n.Title.Value(source)))
		}),
		ast.KindAutoLink: leaf(func(n *ast.AutoLink, source []byte) g.Node {
			if href, ok := m.target(n.Destination.Value(source)); ok {
				return link("", href, n.Label.Value(source), h.Rel("noreferrer"))
			}
			return say(n.Text.Value(source))
		}),
		ast.KindLink: around(func(n *ast.Link, source []byte) (before, after g.Node) {
			to, title := n.Destination.Value(source), n.Title.Value(source)
			first, isText := n.FirstChild().(*ast.Text)
			isBlank := !n.HasChildren() || isText && n.ChildCount() == 1 && strings.TrimSpace(first.Value.Value(source)) == ""
			if href, ok := m.target(to); ok && !isBlank {
				return g.Raw(`<a rel="noreferrer" href="` + escaped(href) + `">`), g.Group{g.Raw("</a>"), g.If(title != "", span("muted", " ("+title+")"))}
			}
			return say("["), say("](" + strings.TrimSpace(to+" "+title) + ")")
		}),
		ast.KindImage: around(func(n *ast.Image, source []byte) (before, after g.Node) {
			to := n.Destination.Value(source)
			shown := say(to)
			if href, ok := m.target(to); ok && strings.HasPrefix(href, "/") {
				shown = link("", href, to)
			}
			return say("!["), g.Group{say("]("), shown, say(strings.TrimRight(" "+n.Title.Value(source), " ") + ")")}
		}),
	})}
}

func escaped(text string) string {
	var out strings.Builder
	_ = g.Text(text).Render(&out) // A Builder takes everything.
	return out.String()
}

// around renders a node as what stands before and after its children.
func around[N ast.Node](build func(N, []byte) (before, after g.Node)) html.NodeRenderer {
	return html.NodeRendererFunc(func(w io.Writer, source []byte, node ast.Node, entering bool, _ renderer.Context) (ast.WalkStatus, error) {
		before, after := build(node.(N), source)
		if entering {
			return ast.WalkContinue, before.Render(w)
		}
		return ast.WalkContinue, after.Render(w)
	})
}

func leaf[N ast.Node](build func(N, []byte) g.Node) html.NodeRenderer {
	return html.NodeRendererFunc(func(w io.Writer, source []byte, node ast.Node, entering bool, _ renderer.Context) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		return ast.WalkSkipChildren, build(node.(N), source).Render(w)
	})
}

// target is where a link may lead: to the web, to an e-mail, or to a file of this brain at the same moment.
func (m markdownView) target(destination string) (href string, ok bool) {
	to, err := url.Parse(destination)
	switch {
	case err != nil || plain.Line(destination) != destination:
		return "", false
	case to.Scheme != "" || to.Host != "":
		return to.String(), slices.Contains([]string{"http", "https", "mailto"}, to.Scheme) && to.Host != m.v.request.Host && (to.Host != "" || to.Scheme == "mailto")
	}
	name := path.Join(path.Dir(m.path), to.Path)
	if to.Path == "" {
		name = m.path
	} else if path.IsAbs(to.Path) {
		name = path.Clean(to.Path)[1:]
	}
	if name == "." {
		name = ""
	}
	return m.v.to("files", "path", name, "at", m.v.get("at")), name != ".." && !strings.HasPrefix(name, "../")
}

// document shows front matter as a table of properties, above the rest.
func (m markdownView) document(content string) g.Node {
	lines, properties := markdown.FrontMatterOf(content)
	for _, line := range lines {
		content = strings.TrimPrefix(content, line.Raw)
	}
	return g.Group{g.If(len(properties) > 0, h.Dl(h.Class("properties"), g.Map(properties, func(p markdown.Property) g.Node {
		var raw strings.Builder
		for _, line := range p.Lines {
			raw.WriteString(line.Raw)
		}
		name, value, _ := strings.Cut(raw.String(), ":")
		return g.Group{h.Dt(say(name)), h.Dd(say(strings.TrimPrefix(strings.Trim(value, " \n"), "\n")))}
	}))), m.render(content)}
}

// openFence returns the line that began a block of code that the text ends inside, or "".
func openFence(parts []string) (fence string) {
	for _, part := range parts {
		for line := range strings.Lines(part) {
			if isFence := strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~"); isFence && fence == "" {
				fence = line[:len(line)-len(strings.TrimLeft(line, line[:1]))] + "\n"
			} else if isFence && strings.HasPrefix(line, strings.TrimSpace(fence)) {
				fence = ""
			}
		}
	}
	return fence
}

package page_test

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/front/page"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
)

// site is a page that is being served.
type site struct {
	*page.Page
	link string
	stop func()
}

func serve(t *testing.T, l app.Laptop) site {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	require.NoError(t, err)
	p, done := page.New(l, page.Options{Address: listener.Addr().String()}), make(chan error)
	ctx, cancel := context.WithCancel(context.Background())
	go func() { done <- p.Serve(ctx, listener) }()
	stop := sync.OnceFunc(func() {
		cancel()
		assert.NoError(t, <-done)
		p.Close()
	})
	t.Cleanup(stop)
	return site{p, p.NewLink(), stop}
}

// client is a browser without script.
type client struct {
	t *testing.T
	*http.Client
}

func newClient(t *testing.T) client {
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	return client{t, &http.Client{Jar: jar, Transport: &http.Transport{DisableKeepAlives: true}}}
}

// enter returns the first screen of the laptop's page.
func enter(l laptop) shown { return newClient(l.t).get(serve(l.t, l.front()).link) }

// shown is a screen that a client got.
type shown struct {
	client
	*http.Response
	source string
	root   *html.Node
}

func (c client) send(request *http.Request) shown {
	response, err := c.Do(request)
	require.NoError(c.t, err)
	defer response.Body.Close()
	source, err := io.ReadAll(response.Body)
	require.NoError(c.t, err)
	root, err := html.Parse(strings.NewReader(string(source)))
	require.NoError(c.t, err)
	return shown{c, response, string(source), root}
}

func (c client) request(method, address string, form url.Values) *http.Request {
	request, err := http.NewRequestWithContext(c.t.Context(), method, address, strings.NewReader(form.Encode()))
	require.NoError(c.t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return request
}

func (c client) get(address string) shown {
	s := c.send(c.request(http.MethodGet, address, nil))
	if s.StatusCode == http.StatusAccepted {
		return s.visit("")
	}
	return s
}

func (s shown) resolve(address string) string {
	whole, err := s.Request.URL.Parse(address)
	require.NoError(s.t, err)
	return whole.String()
}

// visit goes to an address that is relative to this screen.
func (s shown) visit(address string) shown { return s.get(s.resolve(address)) }

func attribute(node *html.Node, name string) string {
	if at := slices.IndexFunc(node.Attr, func(a html.Attribute) bool { return a.Key == name }); at >= 0 {
		return node.Attr[at].Val
	}
	return ""
}

func elements(root *html.Node, name string) (found []*html.Node) {
	for node := range root.Descendants() {
		if node.Type == html.ElementNode && node.Data == name {
			found = append(found, node)
		}
	}
	return found
}

func textOf(root *html.Node) string {
	var text strings.Builder
	for node := range root.Descendants() {
		if node.Type == html.TextNode {
			text.WriteString(node.Data)
		}
	}
	return text.String()
}

func (s shown) text() string { return textOf(s.root) }

// texts has the text of each element of a name.
func (s shown) texts(name string) (all []string) {
	for _, node := range elements(s.root, name) {
		all = append(all, textOf(node))
	}
	return all
}

// click follows the first link that has the words, for each of them in turn.
func (s shown) click(all ...string) shown {
	s.t.Helper()
	for _, words := range all {
		links := elements(s.root, "a")
		at := slices.IndexFunc(links, func(a *html.Node) bool { return strings.Contains(attribute(a, "aria-label")+textOf(a), words) })
		require.GreaterOrEqual(s.t, at, 0, "no link says %q in: %s", words, s.text())
		s = s.visit(attribute(links[at], "href"))
	}
	return s
}

// submission is the request that the screen's last form makes.
func (s shown) submission() *http.Request {
	s.t.Helper()
	forms, values := elements(s.root, "form"), url.Values{}
	require.NotEmpty(s.t, forms, s.text())
	form := forms[len(forms)-1]
	for _, input := range elements(form, "input") {
		if attribute(input, "type") != "checkbox" || slices.ContainsFunc(input.Attr, func(a html.Attribute) bool { return a.Key == "checked" }) {
			values.Add(attribute(input, "name"), attribute(input, "value"))
		}
	}
	if attribute(form, "method") == "post" {
		return s.request(http.MethodPost, s.resolve(attribute(form, "action")), values)
	}
	return s.request(http.MethodGet, s.resolve(attribute(form, "action"))+"?"+values.Encode(), nil)
}

func (s shown) submit() shown { return s.send(s.submission()) }

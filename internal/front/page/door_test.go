package page_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyTheFirstUserOfTheLinkReads(t *testing.T) {
	site, owner, agent := serve(t, small(t, "Likes rye bread").front()), newClient(t), newClient(t)
	ahead := agent.request(http.MethodGet, site.link, nil)
	ahead.Header.Set("Sec-Purpose", "prefetch")
	assert.Equal(t, http.StatusForbidden, agent.send(ahead).StatusCode, "looking ahead does not use the link up")
	assert.Equal(t, http.StatusForbidden, agent.get(site.link+"A").StatusCode)

	first := owner.get(site.link)
	require.Contains(t, first.text(), "Likes rye bread")
	for _, address := range []string{site.link, first.resolve("/"), first.resolve("/open/"), first.resolve(""), first.resolve("pulse"),
		first.resolve("files?path=MEMORY.md"), first.resolve("picture?path=MEMORY.md"), first.resolve("/assets/") + ".." + first.Request.URL.Path} {
		got := agent.get(address)
		assert.GreaterOrEqual(t, got.StatusCode, http.StatusForbidden, address)
		assert.NotContains(t, got.source, "rye", address)
	}

	root, err := url.Parse(first.resolve("/"))
	require.NoError(t, err)
	assert.Empty(t, owner.Jar.Cookies(root), "another server on this host is not sent the cookie")

	link := site.NewLink()
	assert.Equal(t, http.StatusForbidden, first.visit("").StatusCode, "a new link shuts out the last one's user")
	assert.Equal(t, http.StatusOK, agent.get(link).StatusCode)
}

func TestOtherHostsAndOriginsAreRefused(t *testing.T) {
	l := small(t, "Is vegan")
	preview := enter(l).click("Learned", "Forget Is vegan")
	assert.Contains(t, preview.Header.Get("Content-Security-Policy"), "default-src 'none'")
	assert.NotContains(t, preview.Header.Get("Content-Security-Policy"), "unsafe")

	for name, change := range map[string]func(*http.Request){
		"host":       func(r *http.Request) { r.Host = "rebound.example:" + r.URL.Port() },
		"other port": func(r *http.Request) { r.Header.Set("Sec-Fetch-Site", "same-site") },
		"origin":     func(r *http.Request) { r.Header.Set("Origin", "http://other.example") },
		"a link":     func(r *http.Request) { r.Method = http.MethodGet },
	} {
		request := preview.submission()
		change(request)
		assert.GreaterOrEqual(t, preview.send(request).StatusCode, http.StatusBadRequest, name)
		assert.Contains(t, l.read("MEMORY.md"), "Is vegan", name)
	}
	preview.submit()
	assert.NotContains(t, l.read("MEMORY.md"), "Is vegan")
}

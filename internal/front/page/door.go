package page

import (
	"crypto/rand"
	"crypto/subtle"
	"net/http"
	"slices"
	"strings"
	"sync"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

const (
	cookieName = "relic-sync"
	linkPath   = "/open/"
	// policy lets a page use our own style, script and pictures, and nothing else.
	policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

// Entry is what became of a try at a link.
type Entry int

const (
	// Admitted is the first use of the link.
	Admitted Entry = iota
	// TurnedAway is a second use: the owner's own, or the owner's after someone else was first.
	TurnedAway
)

// door admits one browser. A browser sends a cookie to every port of its host, so the cookie is bound to a path
// that is as secret as itself, and that only the answer to the link tells.
type door struct {
	mu sync.Mutex
	// token is the link that is still good, and used are those that were.
	token string
	used  []string
	// room is the secret path, and pass the cookie's value. Both are "" while nobody is admitted.
	room, pass string
}

// NewLink returns a link that works once. It ends the last one, and shuts out whoever came in by it.
func (p *Page) NewLink() string {
	d := &p.door
	d.mu.Lock()
	defer d.mu.Unlock()
	d.token, d.room, d.pass = rand.Text(), "", ""
	return "http://" + p.options.Address + linkPath + d.token
}

func isSecret(given, secret string) bool {
	return secret != "" && subtle.ConstantTimeCompare([]byte(given), []byte(secret)) == 1
}

// exchange returns no cookie for a token that is not good.
func (d *door) exchange(token string) (cookie *http.Cookie, wasUsed bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !isSecret(token, d.token) {
		return nil, slices.Contains(d.used, token)
	}
	d.token, d.used, d.room, d.pass = "", append(d.used, token), rand.Text(), rand.Text()
	return &http.Cookie{Name: cookieName, Value: d.pass, Path: "/" + d.room + "/", HttpOnly: true, SameSite: http.SameSiteStrictMode}, false
}

func (d *door) admits(r *http.Request) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	room, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	// Another server on this host can plant a cookie of the same name.
	return isSecret(room, d.room) && slices.ContainsFunc(r.CookiesNamed(cookieName), func(c *http.Cookie) bool { return isSecret(c.Value, d.pass) })
}

// ServeHTTP lets only the admitted browser past the style sheet.
func (p *Page) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", policy)
	header.Set("Cache-Control", "no-store")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("X-Frame-Options", "DENY")
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	switch {
	case r.Host != p.options.Address:
		http.Error(w, "This page answers only at 127.0.0.1. Open the link that relic-sync ui printed.", http.StatusMisdirectedRequest)
	case strings.HasPrefix(r.URL.Path, assetsPath):
		serveAsset(w, r)
	case strings.HasPrefix(r.URL.Path, linkPath):
		p.open(w, r)
	case p.door.admits(r):
		p.screens.ServeHTTP(w, r)
	default:
		refuse(w, "This page opens with its own link", "Your agents can reach this address too, so the address alone shows nothing.")
	}
}

func (p *Page) open(w http.ResponseWriter, r *http.Request) {
	// A browser that only looks ahead, as its address bar does, must not use the link up.
	if r.Method != http.MethodGet || r.Header.Get("Sec-Purpose") != "" {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	cookie, wasUsed := p.door.exchange(strings.TrimPrefix(r.URL.Path, linkPath))
	switch {
	case wasUsed:
		p.options.Tell(TurnedAway)
		refuse(w, "This link has been used", "It works only once. If the page is open in another tab, carry on there. "+
			"If you did not open it, another program did: a new link shuts that program out.")
	case cookie == nil:
		refuse(w, "This link is not valid", "It may be incomplete, or a newer one has replaced it.")
	default:
		p.options.Tell(Admitted)
		http.SetCookie(w, cookie)
		if r.Header.Get("Sec-Fetch-Site") != "cross-site" {
			http.Redirect(w, r, cookie.Path, http.StatusSeeOther)
			return
		}
		// A redirect would count as the other site's, such as a terminal in the browser, and go without the cookie.
		w.Header().Set("Refresh", "0; url="+cookie.Path)
		send(w, http.StatusOK, bare("Opening…", link("button primary", cookie.Path, "Open the page")))
	}
}

func refuse(w http.ResponseWriter, title, why string) {
	send(w, http.StatusForbidden, bare(title, para("", why),
		h.P(g.Text("For a new link, press "), h.Kbd(g.Text("Enter")), g.Text(" in the terminal where "), code("relic-sync ui"), g.Text(" runs, or run it again."))))
}

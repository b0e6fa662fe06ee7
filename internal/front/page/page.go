// Package page is the local web page of `relic-sync ui`: what the agent learned, its files, and what needs the owner.
//
// Every screen is HTML that the server builds. It uses gomponents rather than html/template, whose reflection would keep
// every method of the program in the binary, and so in the memory of the idle service. For the same reason nothing here
// is made before New.
package page

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	g "maragu.dev/gomponents"
)

const (
	assetsPath    = "/assets/"
	headerTimeout = 10 * time.Second
)

//go:embed assets
var assets embed.FS

// Options say where a Page is.
type Options struct {
	// Address is the host and port that it is served at. A request for any other is refused.
	Address string
	// Tell, if set, hears of each try at a link.
	Tell func(Entry)
}

// Page is the http.Handler for all of a laptop's brains. A client gets in by following NewLink, and keeping its cookie.
type Page struct {
	laptop  app.Laptop
	options Options
	door    door
	screens http.Handler

	mu     sync.Mutex
	brains map[string]*shownBrain
}

// New makes a page that nobody can open yet. The caller closes it.
func New(laptop app.Laptop, options Options) *Page {
	if options.Tell == nil {
		options.Tell = func(Entry) {}
	}
	p := &Page{laptop: laptop, options: options, brains: map[string]*shownBrain{}}
	mux := http.NewServeMux()
	mux.Handle("GET /{room}/{$}", p.show(brainsScreen))
	mux.HandleFunc("GET /{room}/pulse", p.servePulse)
	mux.HandleFunc("GET /{room}/{brain}/pulse", p.servePulse)
	mux.HandleFunc("GET /{room}/{brain}/picture", p.servePicture)
	mux.Handle("POST /{room}/{brain}/confirm", p.show(confirm))
	for name, build := range map[string]builder{
		"{$}": overviewScreen, "learned": learnedScreen, "change": changeScreen, "forget": forgetScreen,
		"files": filesScreen, "deleted": deletedScreen, "needs": needsScreen, "refused": refusedScreen,
		"conflict": conflictScreen, "ask": askScreen,
	} {
		mux.Handle("GET /{room}/{brain}/"+name, p.show(build))
	}
	mux.Handle("GET /{room}/", p.show(func(*visit) (screen, error) { return screen{}, notFound("there is no such screen") }))
	p.screens = http.NewCrossOriginProtection().Handler(mux)
	return p
}

// Serve answers on the listener until ctx ends.
func (p *Page) Serve(ctx context.Context, listener net.Listener) error {
	server := http.Server{Handler: p, ReadHeaderTimeout: headerTimeout}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// Close waits for a change that is being made, and releases the histories.
func (p *Page) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, b := range p.brains {
		b.close()
	}
	clear(p.brains)
}

// builder makes one screen.
type builder func(*visit) (screen, error)

func (p *Page) show(build builder) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var s screen
		v, err := p.begin(r)
		if v.brain != nil && r.Method == http.MethodGet && !v.brain.isIndexed() {
			sendWaiting(w)
			return
		}
		if err == nil {
			s, err = build(v)
		}
		if err != nil {
			s = failureScreen(v, s, err)
		}
		if s.redirect != "" {
			http.Redirect(w, r, s.redirect, http.StatusSeeOther)
			return
		}
		send(w, max(s.status, http.StatusOK), layout(v, s))
	})
}

func send(w http.ResponseWriter, status int, document g.Node) {
	var out strings.Builder
	_ = document.Render(&out) // A Builder takes everything.
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	fmt.Fprint(w, out.String())
}

func serveAsset(w http.ResponseWriter, r *http.Request) {
	// The types are named here, since on Windows the registry may have others.
	kinds := map[string]string{"page.css": "text/css; charset=utf-8", "page.js": "text/javascript; charset=utf-8", "icon.svg": "image/svg+xml"}
	name := strings.TrimPrefix(r.URL.Path, assetsPath)
	if kinds[name] == "" {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", kinds[name])
	http.ServeFileFS(w, r, assets, "assets/"+name)
}

// servePulse tells the script whether the screen is out of date.
func (p *Page) servePulse(w http.ResponseWriter, r *http.Request) {
	v, _ := p.begin(r) // A brain that is gone has another pulse, and the screen then says why.
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(v.pulse) // The reader may have left.
	if v.brain != nil {
		v.brain.standingAt(v.pulse)
	}
}

// servePicture sends a file of the brain only if it is a picture that can hold no script.
func (p *Page) servePicture(w http.ResponseWriter, r *http.Request) {
	var place app.Place
	v, err := p.begin(r)
	if err == nil {
		place, err = v.brain.Browse(v.get("path"), v.at())
	}
	if err != nil || !isPicture(place.Data) {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", http.DetectContentType(place.Data))
	_, _ = w.Write(place.Data) // The reader may have left.
}

func isPicture(data []byte) bool { return strings.HasPrefix(http.DetectContentType(data), "image/") }

func notFound(cause string) error { return brain.NewProblem(app.UnknownPath, "", cause, "") }

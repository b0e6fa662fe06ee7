package page

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// visit is one request for a screen.
type visit struct {
	page    *Page
	request *http.Request
	query   url.Values
	now     time.Time
	// brains are all that the page shows, and unreadable says why any other is missing.
	brains     []*shownBrain
	unreadable error
	// brain is the one that the screen is about, if there is one.
	brain *shownBrain
	// pulse was taken before anything was read, so that no change can fall between the two.
	pulse string
	// spent counts the bytes that were read for excerpts.
	spent int
}

// begin returns a visit even with an error.
func (p *Page) begin(r *http.Request) (*visit, error) {
	v := &visit{page: p, request: r, query: r.URL.Query(), now: time.Now()}
	v.brains, v.unreadable = p.listBrains()
	// "Two minutes ago" goes out of date too.
	v.pulse = v.now.Format("1504")
	id := r.PathValue("brain")
	for _, b := range v.brains {
		if id == b.ID() {
			v.brain = b
		}
		if id == b.ID() || id == "" {
			v.pulse += b.Pulse()
		}
	}
	if id != "" && v.brain == nil {
		return v, notFound("this brain is not set up on this laptop any more")
	}
	return v, nil
}

func (v *visit) get(name string) string { return v.query.Get(name) }

// number is 0 for anything but a count.
func (v *visit) number(name string) int {
	n, _ := strconv.ParseUint(v.get(name), 10, 30)
	return int(n)
}

// at is the moment that the screen is about, as the commands take it.
func (v *visit) at() string {
	if then, isTime := v.moment(); isTime {
		// A version that is listed at this minute is part of it.
		if then = then.Add(time.Minute - time.Second); then.After(v.now) {
			return "HEAD"
		}
		return then.Format(time.DateTime)
	}
	return v.get("at")
}

// momentLayout is how a browser sends a date and time.
const momentLayout = "2006-01-02T15:04"

func (v *visit) moment() (then time.Time, isTime bool) {
	then, err := time.ParseInLocation(momentLayout, v.get("at"), time.Local)
	return then, err == nil
}

// home is the address of the list of brains.
func (v *visit) home() string { return "/" + v.request.PathValue("room") + "/" }

// to is the address of one of the brain's screens. Its arguments are names and values in turn.
func (v *visit) to(name string, arguments ...string) string {
	return address(v.home()+v.brain.ID()+"/"+name, url.Values{}, arguments)
}

// with is the address of this screen, with some arguments changed; "" removes one.
func (v *visit) with(arguments ...string) string {
	query := maps.Clone(v.query)
	query.Del("done")
	return address(v.request.URL.Path, query, arguments)
}

func address(path string, query url.Values, arguments []string) string {
	for pair := range slices.Chunk(arguments, 2) {
		if query.Del(pair[0]); pair[1] != "" {
			query.Set(pair[0], pair[1])
		}
	}
	if len(query) == 0 {
		return path
	}
	return path + "?" + query.Encode()
}

// here names this screen for a later back: its address within the brain.
func (v *visit) here() string {
	if v.get("back") != "" {
		return v.get("back")
	}
	return "./" + strings.TrimPrefix(v.with(), v.to(""))
}

// ask is the address of an action's preview, which leads back here.
func (v *visit) ask(name string, arguments ...string) string {
	return v.to("ask", append(arguments, "do", name, "back", v.here())...)
}

// back is the address of the screen that an action was begun on. It cannot lead out of the brain.
func (v *visit) back(arguments ...string) string {
	name, rawQuery, _ := strings.Cut(strings.TrimPrefix(v.get("back"), "./"), "?")
	query, _ := url.ParseQuery(rawQuery)
	if !slices.Contains([]string{"learned", "change", "files", "deleted", "needs"}, name) {
		name, query = "", url.Values{}
	}
	return address(v.to(name), query, arguments)
}

package main

import (
	"bufio"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/internal/dev/rig"
)

const screenLimit = 300

// visitor reads the page as a browser does, but draws nothing.
type visitor struct {
	http.Client
	first *url.URL
}

// openPage returns once the first screen has come.
func (p laptop) openPage() *visitor {
	command := p.Command("ui", "--no-open")
	output := rig.Must(command.StdoutPipe())
	p.Start(command)
	link := strings.TrimSpace(rig.Must(bufio.NewReader(output).ReadString('\n')))
	v := &visitor{http.Client{Jar: rig.Must(cookiejar.New(nil))}, rig.Must(url.Parse(link))}
	_, v.first = v.get(link)
	return v
}

func (v *visitor) get(address string) (body string, final *url.URL) {
	response := rig.Must(v.Get(rig.Must(v.first.Parse(address)).String()))
	defer response.Body.Close()
	if response.StatusCode == http.StatusAccepted {
		return v.get(response.Request.URL.String()) // The history is still being read.
	}
	if body = string(rig.Must(io.ReadAll(response.Body))); response.StatusCode != http.StatusOK {
		rig.Check(fmt.Errorf("%s: %s\n%s", address, response.Status, body))
	}
	return body, response.Request.URL
}

// find returns what the pattern's group first matches in a screen.
func (v *visitor) find(address, pattern string) string {
	body, _ := v.get(address)
	return html.UnescapeString(regexp.MustCompile(pattern).FindStringSubmatch(body)[1])
}

func pageScreens(l *lab) {
	a := l.laptop("a").filled(*fileCount)
	a.do("init", "--remote", l.hub("a.git"))
	a.age(*commitCount/2, 100)
	// The page takes a time to the minute.
	halfway := time.Now().Truncate(time.Minute).Add(time.Minute)
	time.Sleep(time.Until(halfway.Add(time.Minute)))
	a.age(*commitCount/2, 100)
	a.do("rm", "SESSIONS/2000-01", "--yes")
	rig.Check(os.Remove(filepath.Join(a.Brain, "SOUL.md")))
	a.do("sync")

	var v *visitor
	for _, when := range []string{"the first time", "again"} {
		l.StopAll()
		a.Serve()
		fmt.Printf("| From `ui` to the overview, %s | %s ms | | | |\n", when, round(timed(func() { v = a.openPage() })))
	}
	then, oldFile := halfway.Format("2006-01-02T15:04"), "SESSIONS/2000-02/400.md"
	change := v.find("learned?words=Bench", `change\?id=(\w+)`)
	for _, screen := range [][2]string{
		{"Overview", "./"}, {"Overview, a year", "./?days=364"}, {"Needs you", "needs"},
		{"Learned", "learned"}, {"Learned, a search with no match", "learned?words=nowhere"}, {"One change", "change?id=" + change},
		{"Files", "files"}, {"Files, halfway back", "files?at=" + then}, {"Files, a search", "files?words=99"}, {"Deleted files", "deleted"},
		{"`MEMORY.md`", "files?path=" + memory}, {"`MEMORY.md`, what changed", "files?view=changes&path=" + memory},
		{"`MEMORY.md`, halfway back", "files?path=" + memory + "&at=" + then}, {"A file that never changed", "files?path=" + oldFile},
		{"Forget: the places", "forget?words=The+first+Bench"},
		{"Forget: the preview", "ask?do=forget&words=The+first+Bench&id=" + v.find("forget?words=The+first+Bench", `name="id" value="(\w+)"`)},
		{"Forget: one memory", v.find("learned?words=Bench", `"([^"]*do=forget[^"]*)"`)},
		{"Undo: the preview", "ask?do=undo&id=" + change}, {"Restore the brain: the preview", "ask?do=restore&at=" + then},
	} {
		bound(screen[0], "ms", median(func(n int) float64 {
			// A new memory each time, so that nothing is shown from the time before.
			a.commit(fmt.Sprint(screen[0], n))
			return timed(func() { v.get(screen[1]) })
		}), screenLimit)
	}
}

package page_test

import (
	"context"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestInChromium(t *testing.T) {
	inChromium(t, map[string]func(*testing.T, browser){
		"filled":   func(t *testing.T, b browser) { tour(t, b, english) },
		"chinese":  func(t *testing.T, b browser) { tour(t, b, chinese) },
		"empty":    emptyTour,
		"troubled": troubledTour,
		"live":     updatesByItself,
		"keyboard": worksByKeyboard,
		"hostile":  memoriesStayText,
	})
}

// guard runs the laptop's service until the test ends.
func (l laptop) guard() {
	b, done := l.brain(), make(chan error)
	ctx, stop := context.WithCancel(context.Background())
	go func() { done <- app.Serve(ctx, l.folder, io.Discard) }()
	l.t.Cleanup(func() {
		stop()
		assert.NoError(l.t, <-done)
	})
	require.Eventually(l.t, func() bool { return b.Service().Running }, patience, 10*time.Millisecond)
}

// step follows a control, and inspects the screen that it leads to, which must have some words.
func (b browser) step(click, name, words string) {
	b.t.Helper()
	b.click(click)
	assert.Contains(b.t, b.text(), words, name)
	b.inspect(name)
}

func tour(t *testing.T, b browser, s story) {
	here, _ := filled(t, s)
	here.guard()
	b.open(serve(t, here.front()).link)
	b.step("Overview", "overview", "travel")
	b.step("Learned", "learned", s.wrong)
	b.step("Forget "+s.wrong, "forget-one", "SESSIONS/today.md")
	b.step("Choose other places", "forget", "Conversations and archives")
	b.step("See what will change", "forget-preview", "The history still has")
	b.step("Forget it", "forgotten", "It is forgotten.")
	assert.NotContains(t, here.read("MEMORY.md"), s.wrong)
	b.step("Details", "change", s.wrong)

	b.step("Files", "files", "PROJECTS")
	b.click("PROJECTS")
	b.step(strings.TrimPrefix(s.project, "PROJECTS/"), "file", "Versions")
	b.step("What changed", "file-changes", s.ours)
	b.follow(chromedp.Click(chromedp.CSS(".versions li:last-child a")))
	b.step("Read", "file-then", "As it was on")
	b.step("Restore this version", "restore-preview", s.word)
	b.click("Cancel")
	b.click("Files")
	b.step("Deleted files", "deleted", "PROJECTS/garden.md")
	b.click("Files")
	run(b, chromedp.SetValue(chromedp.CSS("#moment"), time.Now().Add(-3*day).Format("2006-01-02T15:04")))
	b.step("Show", "files-then", "As it was on")
	b.step("Restore the whole brain", "restore-all", s.memories[len(s.memories)-1])

	b.step("Needs you", "needs", "hidden]")
	b.step("Let it through", "allow-preview", "This cannot be undone")
	b.click("Cancel")
	b.step("Pause", "pause-preview", "1 hour")
	b.follow(chromedp.Click(chromedp.CSS("#confirm")))
	b.step("Overview", "paused", "Paused until")
}

func emptyTour(t *testing.T, b browser) {
	l := laptop{t: t, home: t.TempDir()}
	site := serve(t, l.front())
	b.open(site.link)
	b.inspect("no-brain")
	assert.Contains(t, b.text(), "relic-sync init FOLDER")
	_, err := l.front().Init(t.Context(), app.Setup{Folder: t.TempDir(), Machine: "studio"})
	require.NoError(t, err)
	run(b, chromedp.WaitVisible(chromedp.CSS("#overview")))
	b.step("Overview", "overview", "The service is not running")
	b.step("Learned", "learned", "Nothing new has been learned yet")
	b.step("Files", "files", "MEMORY.md")
	b.step("MEMORY.md", "file", "Versions")
	b.click("Files")
	b.step("Deleted files", "deleted", "No file has been deleted")
	b.step("Needs you", "needs", "Nothing needs you")

	_, err = l.front().Init(t.Context(), app.Setup{Folder: t.TempDir(), Machine: "studio"})
	require.NoError(t, err)
	b.step("relic-sync", "brains", "Your brains")
	b.open(site.link)
	assert.Contains(t, b.text(), "This link has been used")
	b.inspect("used-link")
}

func troubledTour(t *testing.T, b browser) {
	l := curated(t)
	site := serve(t, l.front())
	b.open(site.link)
	b.step("Needs you", "loss", "MEMORY.md lost 8 lines")
	b.step("Learned", "dropped", "Dropped")
	require.NoError(t, os.RemoveAll(l.folder))
	b.step("Overview", "folder-away", "The folder is missing")
	require.NoError(t, os.RemoveAll(l.store.Repository()))
	b.step("Overview", "damaged", "doctor --repair")
	b.step("Learned", "failure", "The history cannot be read")
	site.stop()
	b.await("This page is no longer connected", true)
	b.inspect("gone")
}

func updatesByItself(t *testing.T, b browser) {
	l := small(t)
	l.guard()
	b.open(serve(t, l.front()).link)
	b.click("Learned")
	run(b, chromedp.Evaluate[bool]("window.sameScreen = true"))
	l.add("MEMORY.md", entry("Likes rye bread", "Claude")+entry("对花生过敏", "Claude"))
	b.await("Likes rye bread", true)

	// Unlike a real key, this one is typed though the script has taken it.
	run(b, chromedp.KeyEvent("/"+kb.Backspace+"花生"))
	b.await("Likes rye bread", false)
	l.add("MEMORY.md", entry("不吃花生酱", "Claude"))
	b.await("不吃花生酱", true)
	assert.True(t, b.is(`window.sameScreen && document.activeElement.value === "花生"`), "the search keeps its words and the focus")
}

func worksByKeyboard(t *testing.T, b browser) {
	l := small(t, "Is vegan")
	b.open(serve(t, l.front()).link)
	press := func(words string) {
		b.tabTo(words)
		b.follow(chromedp.KeyEvent(kb.Enter))
	}
	press("Learned")
	press("Forget Is vegan")
	b.follow(chromedp.KeyEvent(kb.Escape))
	assert.Contains(t, l.read("MEMORY.md"), "Is vegan")
	press("Forget Is vegan")
	press("Forget it")
	assert.NotContains(t, l.read("MEMORY.md"), "Is vegan")
	press("Undo…")
	press("Undo it")
	assert.Contains(t, l.read("MEMORY.md"), "Is vegan")
}

func memoriesStayText(t *testing.T, b browser) {
	l := small(t, hostile)
	b.open(serve(t, l.front()).link)
	first := run(b, chromedp.Location())
	for _, next := range []string{"", "learned", "files?path=MEMORY.md", "files?path=MEMORY.md&view=changes", "forget?words=pixel"} {
		b.open(first + next)
		assert.Contains(t, b.text(), "<script>document.title='ran'</script>", next)
		assert.True(t, b.is(`document.title !== "ran" && !document.querySelector("main :is(img, script, a[href^=javascript])")`), next)
	}
	// Were any markup to get through, the policy would still stop it.
	assert.Equal(t, "script-src-elem", run(b, chromedp.Evaluate[string](`new Promise((tell) => {
		addEventListener("securitypolicyviolation", (event) => tell(event.effectiveDirective));
		document.body.append(Object.assign(document.createElement("script"), {text: "document.title = 'ran'"}));
	})`, chromedp.EvalAwaitPromise)))
}

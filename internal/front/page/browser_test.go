package page_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/relic-sync/relic-sync/internal/dev/isolate"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var pictures = flag.String("pictures", "", "a folder in which to save a picture of every screen")

// patience only keeps a broken test from hanging.
const patience = time.Minute

// inChromium runs the subtests with a browser that can reach only this process.
func inChromium(t *testing.T, subtests map[string]func(*testing.T, browser)) {
	names := []string{"chromium", "chromium-browser", "google-chrome"}
	found := slices.IndexFunc(names, func(name string) bool { _, err := exec.LookPath(name); return err == nil })
	if found < 0 {
		isolate.Skip(t, "none of these is on PATH: "+strings.Join(names, ", "))
	}
	isolate.Run(t, func() {
		home, err := os.MkdirTemp("", "chromium-")
		require.NoError(t, err)
		defer os.RemoveAll(home) // Not t.TempDir, which fails if the browser's last process still writes.
		// In its namespace the test is root, as whom Chromium starts only without its sandbox.
		options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(names[found]), chromedp.NoSandbox, chromedp.DisableGPU,
			chromedp.NoInheritEnv, chromedp.Env("HOME="+home, "PATH=/usr/bin:/bin"), chromedp.StartTimeout(patience))
		allocator, stop := chromedp.NewExecAllocator(t.Context(), options...)
		defer stop()
		first, stop := chromedp.NewContext(allocator)
		defer stop()
		require.NoError(t, chromedp.Do(first))
		for name, subtest := range subtests {
			t.Run(name, func(t *testing.T) {
				tab, stop := chromedp.NewContext(first)
				defer stop()
				require.NoError(t, chromedp.Do(tab))
				b := browser{t, tab}
				b.look(wide, "light")
				subtest(t, b)
			})
		}
	})
}

// browser is one tab.
type browser struct {
	t   *testing.T
	tab context.Context
}

func run[T any](b browser, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, stop := context.WithTimeout(b.tab, patience)
	defer stop()
	result, err := chromedp.Run(ctx, action)
	require.NoError(b.t, err)
	return result
}

func (b browser) open(address string) {
	run(b, chromedp.Navigate(address))
	run(b, chromedp.WaitReady(chromedp.CSS("main:not(:has(.waiting))")))
}

// follow does something that leads to another screen, and waits for that.
func (b browser) follow(action chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, stop := context.WithTimeout(b.tab, patience)
	defer stop()
	_, err := chromedp.RunResponse(ctx, action)
	require.NoError(b.t, err)
}

// control finds the first link or button that has these words.
func control(words string) chromedp.JSPath {
	return chromedp.JSPath(fmt.Sprintf(`[...document.querySelectorAll("a, button")].find((c) => (c.ariaLabel + c.textContent).includes(%q))`, words))
}

func (b browser) click(words string) {
	b.t.Helper()
	b.follow(chromedp.Click(control(words)))
}

// tabTo presses Tab until the control with these words has the focus.
func (b browser) tabTo(words string) {
	b.t.Helper()
	for range 200 {
		if run(b, chromedp.KeyEvent("\t")); b.is("document.activeElement === " + string(control(words))) {
			return
		}
	}
	require.Fail(b.t, "Tab never reaches "+words)
}

func (b browser) is(condition string) bool { return run(b, chromedp.Evaluate[bool](condition)) }

func (b browser) text() string { return run(b, chromedp.Evaluate[string]("document.body.innerText")) }

func (b browser) await(words string, shown bool) {
	b.t.Helper()
	for start := time.Now(); strings.Contains(b.text(), words) != shown; time.Sleep(50 * time.Millisecond) {
		require.Less(b.t, time.Since(start), patience, "%q is shown: %t\n%s", words, !shown, b.text())
	}
}

const wide, narrow = 1200, 360

func (b browser) look(width int64, theme string) {
	run(b, chromedp.EmulateViewport(width, 800))
	_, err := chromedp.Call(b.tab, emulation.SetEmulatedMedia,
		emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: theme}}})
	require.NoError(b.t, err)
}

// inspect checks the screen wide and light, and narrow and dark.
func (b browser) inspect(name string) {
	b.t.Helper()
	var grounds []string
	for _, view := range []struct {
		width int64
		theme string
	}{{narrow, "dark"}, {wide, "light"}} {
		b.look(view.width, view.theme)
		assert.True(b.t, b.is("document.documentElement.scrollWidth <= innerWidth"), "%s is wider than %d", name, view.width)
		grounds = append(grounds, run(b, chromedp.Evaluate[string]("getComputedStyle(document.body).backgroundColor")))
		if *pictures != "" {
			file := filepath.Join(*pictures, fmt.Sprintf("%s-%s-%s.png", filepath.Base(b.t.Name()), name, view.theme))
			require.NoError(b.t, os.WriteFile(file, run(b, chromedp.FullScreenshot(100)), 0o644))
		}
	}
	assert.NotEqual(b.t, grounds[0], grounds[1], "%s has two themes", name)
	assert.True(b.t, b.is(`[...document.querySelectorAll("a, button, select, input:not([type=hidden], [disabled])")].every(
		(c) => c.ariaLabel || c.textContent.trim() || c.labels?.length)`), "every control of %s has a name", name)
}

package notify

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

// recorded returns a Notifier, and a function that lets time pass and returns what was shown meanwhile.
func recorded(t *testing.T) (*Notifier, func(time.Duration) []string) {
	shown := make(chan string, 100)
	n := start(func(title, body string) { shown <- title + ": " + body })
	t.Cleanup(n.Close)
	return n, func(d time.Duration) (all []string) {
		time.Sleep(d)
		synctest.Wait()
		for len(shown) > 0 {
			all = append(all, <-shown)
		}
		return all
	}
}

func TestBurstBecomesOneNotification(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n, shownIn := recorded(t)
		for i := range 500 {
			n.Notify("Put back", fmt.Sprint("file ", i))
		}
		require.Equal(t, []string{"Put back: file 0 (and 499 more: see relic-sync status)"}, shownIn(gather))

		n.Notify("Conflict", "$HOME.md")
		require.Empty(t, shownIn(spacing-time.Second))
		require.Equal(t, []string{"Conflict: ＄HOME.md"}, shownIn(time.Second))
	})
}

func TestSameNoticeIsNotRepeatedSoon(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n, shownIn := recorded(t)
		n.Notify("Put back", "SOUL.md")
		require.Len(t, shownIn(time.Minute), 1)
		n.Notify("Put back", "SOUL.md")
		require.Empty(t, shownIn(repeatAfter))
		n.Notify("Put back", "SOUL.md")
		require.Len(t, shownIn(time.Minute), 1)
	})
}

func TestHungDesktopBlocksNobody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hang := make(chan struct{})
		defer close(hang)
		n := start(func(string, string) { <-hang })
		began := time.Now()
		for i := range 10 {
			n.Notify("Put back", fmt.Sprint(i))
			time.Sleep(time.Minute)
		}
		n.Close()
		n.Notify("Put back", "after Close")
		require.Equal(t, 10*time.Minute, time.Since(began))
	})
}

func TestNoSessionMeansNoDesktop(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux can lack a desktop")
	}
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "")
	t.Setenv("DISPLAY", "")
	t.Setenv("XDG_RUNTIME_DIR", t.TempDir())
	require.False(t, hasDesktop())
	t.Setenv("DISPLAY", ":0")
	require.True(t, hasDesktop())
}

func TestTextStaysText(t *testing.T) {
	for text, want := range map[string]string{
		`记忆.md: "2" entries`:       `记忆.md: "2" entries`,
		"$(date) `n":               "＄(date) 'n",
		"a\n\"@\nb":                `a "@ b`,
		"]]><b>R&D</b>":            "]]›‹b›R＆D‹/b›",
		`\074b`:                    "⧵074b",
		" --help":                  "‐-help",
		"a\x00\x1b\u202e\xffb":     "a   \ufffdb",
		strings.Repeat("长", 10000): strings.Repeat("长", maxRunes) + "…",
	} {
		require.Equal(t, want, plain(text))
	}
}

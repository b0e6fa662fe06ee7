package page_test

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
)

// crawl follows the links, but of those that differ only in a version or in where they lead back to, only a few.
func crawl(first shown, check func(shown)) (screens int) {
	seen := map[string]int{}
	for queue := []shown{first}; len(queue) > 0; queue, screens = queue[1:], screens+1 {
		check(queue[0])
		for _, link := range elements(queue[0].root, "a") {
			to, err := queue[0].Request.URL.Parse(attribute(link, "href"))
			require.NoError(first.t, err)
			query := to.Query()
			query.Del("back")
			sort := to.Path + query.Get("do") + query.Get("path") + strings.Join(slices.Sorted(maps.Keys(query)), " ")
			if seen[sort]++; seen[sort] == 1 && to.Host == first.Request.URL.Host {
				queue = append(queue, first.get(to.String()))
			}
		}
	}
	return screens
}

func TestEveryLinkLeadsToAScreenWithNoCredentialAndNoUsersMarkup(t *testing.T) {
	here, _ := filled(t, english)
	here.add("MEMORY.md", entry(hostile+" \x1b[2J\u202e", "<b>Host</b>"))
	here.write("PROJECTS/a&b #1 %41?.md", hostile+"\n\n<div onclick=x>\n\n[up](../../x) <javascript:x> [data](data:text/html,x)\n")
	here.add("SOUL.md", hostile+"\n")
	here.write("SESSIONS/week-1.md", "The key was "+token+"\n")
	here.sync()
	before := here.files()
	screens := crawl(enter(here), func(s shown) {
		address := s.Request.URL.String()
		require.Equal(t, http.StatusOK, s.StatusCode, "%s: %s", address, s.text())
		for _, unwanted := range []string{token[4:], "\x1b", "\u202e", "<b>", "cannot be shown"} {
			assert.NotContains(t, s.source, unwanted, address)
		}
		assert.Len(t, elements(s.root, "script"), 1, address)
		assert.Len(t, elements(s.root, "img"), 1, address)
		for node := range s.root.Descendants() {
			for _, a := range node.Attr {
				assert.False(t, strings.HasPrefix(a.Key, "on") || a.Key == "style", "%s has %s", address, a.Key)
				assert.False(t, (a.Key == "href" || a.Key == "src") && !strings.ContainsAny(a.Val[:1], "/#"), "%s leads to %s", address, a.Val)
			}
		}
	})
	assert.Greater(t, screens, 50)
	assert.Equal(t, before, here.files())
}

func TestWrongAddressesAreExplained(t *testing.T) {
	first := enter(small(t, "Is vegan"))
	for _, address := range []string{
		"nothing", "../0123/", "files?path=nothing.md", "files?path=../x", "files?at=teatime", "change?id=abc",
		"learned?before=abc", "refused?id=abc", "conflict?copy=MEMORY.md", "ask?do=nothing", "ask?do=undo&id=abc", "ask?do=forget",
		"ask?do=take-back&id=abc", "picture?path=MEMORY.md",
	} {
		assert.Contains(t, []int{http.StatusBadRequest, http.StatusNotFound}, first.visit(address).StatusCode, address)
	}
	assert.Contains(t, first.visit("files?at=2001-01-01T00:00").text(), "Nothing to show for that time")
}

func TestTheTimelineIsFilteredByWordsHostAndLaptop(t *testing.T) {
	here, _ := filled(t, chinese)
	first := enter(here)
	memories := func(query string) (found []string) {
		for _, p := range elements(first.visit("learned?"+query).root, "p") {
			if attribute(p, "class") == "fact" {
				found = append(found, textOf(p))
			}
		}
		return found
	}
	m := chinese.memories
	assert.Len(t, memories(""), len(m)+1)
	assert.Equal(t, []string{m[8]}, memories("words="+url.QueryEscape("花生")))
	assert.Equal(t, []string{m[7], m[4], m[1]}, memories("host=OpenClaw"))
	assert.Equal(t, []string{m[4]}, memories("laptop=travel&words="+url.QueryEscape("会议")))
	assert.Contains(t, first.visit("learned").texts("ins"), chinese.style, "a change of identity shows its words")
}

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	const text, changed = "# 小船\n\n再刷**两**遍清漆。\n", "# 小船\n\n再刷**三**遍清漆。\n"
	l := small(t)
	first := enter(l)
	for name, encoding := range map[string]encoding.Encoding{
		"plain": unicode.UTF8, "marked": unicode.UTF8BOM, "wide": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "legacy": simplifiedchinese.GBK,
	} {
		for _, version := range []string{text, changed} {
			saved, err := encoding.NewEncoder().String(strings.ReplaceAll(version, "\n", "\r\n"))
			require.NoError(t, err)
			l.write("PROJECTS/"+name+".md", saved)
			l.sync()
		}
		file := first.visit("files?path=PROJECTS/" + name + ".md")
		assert.Contains(t, file.source, "<h1>小船</h1>\n<p>再刷<strong>三</strong>遍清漆。</p>", name)
		assert.Equal(t, []string{"两", "三"}, file.click("What changed").texts("mark"), name)
	}
}

func TestReadingHidesNoWords(t *testing.T) {
	l := small(t)
	wide := strings.Repeat("|a", 1000) + "|\n" + strings.Repeat("|-", 1000) + "|\n" + strings.Repeat("|padded\n", 1000)
	first := enter(l)
	for words, text := range map[string]string{
		"overflow": "| a | b |\n|---|---|\n| 1 | 2 | overflow |\n", "aside": "```sh aside\nls\n```\n", "bare.md": "[](bare.md)\n",
		"comment": "<!-- comment -->\n", "unused": "[unused]: x.md\n", "padded": wide,
	} {
		l.write("PROJECTS/notes.md", text)
		l.sync()
		file := first.visit("files?path=PROJECTS/notes.md")
		assert.Contains(t, file.text(), words)
		assert.Less(t, len(file.source), 100_000, words)
	}
}

func TestATimeHasAllOfItsMinute(t *testing.T) {
	l := small(t)
	then := time.Now().Add(-time.Hour).Truncate(time.Minute).Add(30 * time.Second)
	l.add("MEMORY.md", entry("Is vegan", "Claude"))
	l.syncAt(time.Since(then))
	assert.Contains(t, enter(l).visit("files?path=MEMORY.md&at="+then.Format("2006-01-02T15:04")).text(), "Is vegan")
}

func TestASearchFindsWhatWasKnownFromTheStart(t *testing.T) {
	assert.Contains(t, enter(small(t)).visit("learned?words=WARM").text(), "Brief and warm.SOUL.md, line 9")
}

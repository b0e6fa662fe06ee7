package page_test

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (l laptop) files() files {
	all := files{}
	require.NoError(l.t, fs.WalkDir(os.DirFS(l.folder), ".", func(path string, file fs.DirEntry, err error) error {
		if err == nil && !file.IsDir() && !strings.HasPrefix(path, ".relic-sync/") {
			all[path] = l.read(path)
		}
		return err
	}))
	return all
}

func TestEachActionIsShownFirstAndCanBeUndone(t *testing.T) {
	here, _ := filled(t, english)
	first, before := enter(here), here.files()
	then := "files?at=" + time.Now().Add(-3*day).Format("2006-01-02T15:04")
	for _, c := range []struct {
		from   string
		clicks []string
		// The file then has gains and lacks loses. The preview shows both.
		file, gains, loses string
	}{
		{"learned", []string{"Forget Allergic"}, "MEMORY.md", "", "peanuts"},
		{"learned", []string{"Undo SOUL.md"}, "SOUL.md", "", "Asks before"},
		{then + "&path=MEMORY.md", []string{"Restore this version"}, "MEMORY.md", "", "window seat"},
		{then + "&path=PROJECTS", []string{"Restore this folder"}, "PROJECTS/garden.md", "Beans", ""},
		{then, []string{"Restore the whole brain"}, english.project, "**two**", "**three**"},
		{then, []string{"Restore the whole brain", "Remove them too"}, "SESSIONS/today.md", "", "Is vegan"},
		{"deleted", []string{"Bring back"}, "PROJECTS/garden.md", "Beans", ""},
		{"needs", []string{"Take the other"}, english.project, "**five**", "**three**"},
		{"needs", []string{"Keep the one in use"}, english.project, "Sand the hull", ""},
		{"needs", []string{"Take it out"}, "PROJECTS/deploy.md", "until June", ""},
		{"needs", []string{"Accept it after all"}, "MEMORY.md", "", "rye bread"},
	} {
		preview := first.visit(c.from).click(c.clicks...)
		require.Equal(t, before, here.files(), "%s: a preview changes nothing", c.clicks)
		assert.Contains(t, preview.text(), c.gains, c.clicks)
		assert.Contains(t, preview.text(), c.loses, c.clicks)

		done := preview.submit()
		require.NotEqual(t, before, here.files(), "%s: %s", c.clicks, done.text())
		assert.Contains(t, here.read(c.file), c.gains, c.clicks)
		assert.False(t, c.loses != "" && strings.Contains(here.read(c.file), c.loses), c.clicks)

		undone := done.click("Undo…").submit()
		require.Equal(t, before, here.files(), "%s: %s", c.clicks, undone.text())
	}
}

func TestAnActionDoesOnlyWhatWasShownAndOnlyOnce(t *testing.T) {
	l := small(t, "Is vegan", "Likes rye bread")
	restore := enter(l).visit("files?path=MEMORY.md&at=" + time.Now().Add(-time.Hour).Format("2006-01-02T15:04")).click("Restore this version")
	forget := restore.click("Learned", "Forget Is vegan")
	l.add("MEMORY.md", entry("Walks at dusk", "Claude"))

	again := restore.submit()
	assert.Contains(t, again.text(), "Nothing was done")
	assert.Contains(t, again.text(), "Walks at dusk")
	assert.Contains(t, l.read("MEMORY.md"), "Walks at dusk")

	done := forget.submit()
	assert.Equal(t, english.memory+entry("Likes rye bread", "Claude")+entry("Walks at dusk", "Claude"), l.read("MEMORY.md"))
	assert.Contains(t, done.text(), "Dropped since")
	assert.NotContains(t, done.click("Overview").text(), "Is vegan")
	done.click("Undo…").submit()
	forget.submit()
	assert.Contains(t, l.read("MEMORY.md"), "Is vegan", "a form that is sent again does nothing")
}

func TestForgettingOneMemoryTakesOnlyThatOne(t *testing.T) {
	kept := []string{"Her sister is vegan", "Deploy to [staging]", "Bob owes Alice", "用户喜欢咖啡"}
	gone := []string{"Is vegan", "Deploy to [production]", "Alice owes Bob", "用户喜欢[绿茶]和咖啡", "[[Wiki]]", "Rings \a twice", "Its key is " + token, strings.Repeat("Very **long** indeed. ", 40) + "End"}
	l := small(t, kept...)
	before, first := l.read("MEMORY.md"), enter(l)
	for _, memory := range gone {
		l.add("MEMORY.md", entry(memory, "Claude"))
		l.add("SESSIONS/today.md", memory+"\n")
		l.sync()
		preview := first.click("Learned", "Forget "+memory[:min(len(memory), 6)])
		assert.Equal(t, !strings.Contains(memory, "\a") && !strings.Contains(memory, token), strings.Contains(preview.text(), "SESSIONS/today.md: "), "another place is named")
		chosen := preview.click("Choose other places").submit()
		assert.Equal(t, preview.texts("del"), chosen.texts("del"), "only the memory is ticked")
		preview.submit()
		require.Equal(t, before, l.read("MEMORY.md"), memory)
	}
	first.visit("learned?words=VEGAN").click("Forget this everywhere").submit().submit()
	assert.NotContains(t, l.read("MEMORY.md"), "vegan")
	assert.Equal(t, strings.Join(gone, "\n")+"\n", l.read("SESSIONS/today.md"))
}

func TestAMemoryThatIsAFileGoesWithItsLineInTheIndex(t *testing.T) {
	const index = "# Memory\n- [cat](cat.md) — the cat\n"
	l := newLaptop(t, "studio", "claude-code", "", day, files{"MEMORY.md": index, "cat.md": "The cat is Tom.\n"})
	l.add("MEMORY.md", "- [dog](dog.md) — the dog\n")
	l.write("dog.md", "---\nname: dog\ndescription: The dog\n---\nThe dog is Rex. He is old.\n\n**Why:** said so\n**How to apply:** ask\n")
	l.sync()
	enter(l).click("Learned", "Forget The dog is Rex").submit()
	assert.Equal(t, files{"MEMORY.md": index, "cat.md": "The cat is Tom.\n"}, l.files())
}

func TestAPrivateKeyIsForgottenWholeOrNotAtAll(t *testing.T) {
	body := strings.Repeat("MIIEowIBAAKCAQEA7bq98s1kZx0Yv3LpTn5Uc2Wd4Rf6Gh8Jk0Lm2Nb4Vc6Xz8Qw\n", 4)
	key := "-----BEGIN RSA " + "PRIVATE KEY-----\n" + body + "-----END RSA PRIVATE KEY-----\n"
	l := small(t)
	for _, name := range []string{"key.md", "key.cfg"} {
		l.write("PROJECTS/"+name, "# Key\n"+key+"# Kept\n")
	}
	preview := enter(l).visit("forget?words=BEGIN+RSA").submit()
	assert.NotContains(t, preview.source, body[:20])
	preview.submit()
	assert.Equal(t, strings.Repeat("# Key\n# Kept\n", 2), l.read("PROJECTS/key.md")+l.read("PROJECTS/key.cfg"))
}

func TestAnActionDuringAPauseIsUndoneWithThePausesChanges(t *testing.T) {
	l := small(t, "Is vegan")
	paused := enter(l).click("Pause…").submit()
	l.add("MEMORY.md", entry("Eats fish", "Claude"))
	before := l.files()
	done := paused.visit("files?path=MEMORY.md&at=" + time.Now().Add(-time.Hour).Format("2006-01-02T15:04")).click("Restore this version").submit()
	require.Equal(t, english.memory, l.read("MEMORY.md"))
	done.click("Undo…").submit()
	assert.Equal(t, before, l.files())
}

func TestAChoiceCanBeMadeAgainAfterItsUndo(t *testing.T) {
	here, there := filled(t, english)
	there.sync()
	for style, l := range map[string]laptop{"Terse.": here, "Chatty.": there} {
		l.replace("SOUL.md", "Brief and warm.", style)
	}
	there.sync()
	here.sync()
	here.own(here.brain().PlanRemove(t.Context(), []string{english.project}))
	needs := enter(here).click("Needs you")
	assert.Contains(t, needs.click("Leave it deleted").text(), "none is left in the folder")
	done := needs.click("Take the other").submit()
	assert.NotContains(t, done.text(), "Take the other")
	assert.Contains(t, done.click("Undo…").submit().text(), "Take the other")
}

func TestPauseAndResume(t *testing.T) {
	l := small(t, "Is vegan")
	paused := enter(l).click("Pause…", "15 minutes").submit()
	status, err := l.brain().Status()
	require.NoError(t, err)
	require.NotNil(t, status.PausedUntil)
	assert.Contains(t, paused.text(), "Paused until")

	l.write("MEMORY.md", english.memory+entry("Eats fish", "Claude"))
	preview := paused.click("Resume…")
	assert.Contains(t, preview.text(), "Eats fish")
	resumed := preview.submit()
	assert.NotContains(t, resumed.text(), "Paused until")
	l.sync()
	assert.NotContains(t, l.read("MEMORY.md"), "Is vegan")
	resumed.click("Undo…").submit()
	assert.Equal(t, english.memory+entry("Is vegan", "Claude"), l.read("MEMORY.md"))
}

func TestACredentialThatIsLetThroughSyncs(t *testing.T) {
	here, there := filled(t, english)
	done := enter(here).click("Needs you", "Let it through").submit()
	assert.NotContains(t, done.text(), "Credentials held back")
	here.sync()
	there.sync()
	assert.Contains(t, there.read("PROJECTS/deploy.md"), token)
	assert.NotContains(t, done.visit("files?path=PROJECTS/deploy.md").source, token)
}

func TestALossIsBroughtBackAndALostFolderRebuilt(t *testing.T) {
	l := curated(t)
	first := enter(l)
	assert.Contains(t, first.text(), "of 20,000 characters")
	assert.Contains(t, first.click("Needs you", "Bring it back").submit().text(), "Nothing needs you")
	require.NoError(t, os.RemoveAll(l.folder))
	first.click("Overview", "Rebuild it").submit()
	assert.Contains(t, l.read("MEMORY.md"), english.memories[0])
}

func TestALongMemoryIsShortenedAndManyRefusalsAccepted(t *testing.T) {
	l := small(t)
	for n := range 200 {
		l.add("MEMORY.md", entry(fmt.Sprint("Small thing ", n), "Claude"))
	}
	l.write("SESSIONS/a.md", "One.\n")
	l.write("SESSIONS/b.md", "Two.\n")
	l.sync()
	first := enter(l)
	assert.Contains(t, first.text(), "204 of 200 lines")
	assert.NotContains(t, first.click("Shorten it").submit().text(), "Shorten it")

	l.write("SESSIONS/a.md", "Three.\n")
	l.write("SESSIONS/b.md", "Four.\n")
	l.sync()
	assert.Contains(t, first.click("Needs you", "Accept all 2").submit().text(), "Nothing needs you")
	assert.Equal(t, "Three.\nFour.\n", l.read("SESSIONS/a.md")+l.read("SESSIONS/b.md"))
}

package engine_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/app/owner"
	"github.com/relic-sync/relic-sync/internal/dev/disktest"
	"github.com/relic-sync/relic-sync/internal/engine"
	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const vegan = "- Ida has become vegan\n"

// planForget chooses the matches in these files, or in all.
func (p *laptop) planForget(words string, paths ...string) (amendment amend.Amendment) {
	p.view(func(view *history.View) {
		matches, err := diary.Matches(view, diary.Search{Words: words})
		require.NoError(p.t, err)
		isSpared := func(match diary.Match) bool { return len(paths) > 0 && !slices.Contains(paths, match.Path) }
		spared := slices.DeleteFunc(slices.Clone(matches), func(match diary.Match) bool { return !isSpared(match) })
		amendment, err = owner.Forget(view, slices.DeleteFunc(matches, isSpared), spared)
		require.NoError(p.t, err)
	})
	return amendment
}

func (p *laptop) forgetVegan(paths ...string) {
	require.NoError(p.t, p.Amend(p.planForget("vegan", paths...), nil))
}

func (p *laptop) filesWith(words string) []string {
	files := p.files()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool { return !strings.Contains(files[name], words) })
}

// believers have the false belief, and a line after it, in each sort of file.
func believers(t *testing.T) (a, b *laptop) {
	a, b = newLab(t).pair()
	for _, name := range append([]string{archive}, filesThatAgentsThinkAbout...) {
		a.append(name, vegan+nuts)
	}
	converge(a, b)
	return a, b
}

func TestForgottenStaysOutOfAStaleWriteOfAnyAge(t *testing.T) {
	for _, age := range []time.Duration{time.Minute, 90 * 24 * time.Hour} {
		for _, name := range append([]string{archive}, filesThatAgentsThinkAbout...) {
			for how, edit := range map[string]func(string) string{
				"unchanged": func(old string) string { return old },
				"appended":  func(old string) string { return old + oboe },
				"beside it": func(old string) string { return strings.Replace(old, vegan, vegan+oboe, 1) },
			} {
				if how == "beside it" && (name == session || name == archive) {
					continue // These only grow at their end.
				}
				t.Run(age.String()+" "+name+" "+how, func(t *testing.T) {
					a, b := believers(t)
					written := edit(b.read(name))
					a.forgetVegan()
					converge(a, b)
					a.wait(age)
					b.start().write(name, written)
					converge(b, a)
					assert.Empty(t, a.filesWith("vegan"))
					requireOnce(t, a, name, nuts)
					assert.Equal(t, strings.Contains(written, oboe), len(a.filesWith(oboe)) > 0)
				})
			}
		}
	}
}

func TestForgottenStaysOutOfAStaleStoreOrRecords(t *testing.T) {
	records := func(facts ...string) string {
		return "[\n  {\n    \"fact\": \"" + strings.Join(facts, "\"\n  },\n  {\n    \"fact\": \"") + "\"\n  }\n]\n"
	}
	store := func(facts ...string) string { return strings.Join(facts, "\n§\n") }
	for name, c := range map[string]struct {
		profile string
		spell   func(...string) string
	}{"profile.json": {profile.Soul, records}, "memories/USER.md": {profile.Hermes, store}} {
		for _, age := range []time.Duration{time.Minute, 90 * 24 * time.Hour} {
			a := newLab(t).laptop("a", disktest.Linux, map[string]string{name: c.spell("Wakes at four", "Ida is vegan", "Bakes rye")})
			require.NoError(t, a.Init(t.Context(), engine.Setup{Profile: c.profile}, nil))
			a.forgetVegan()
			a.wait(age)
			a.write(name, c.spell("Wakes at four", "Ida is vegan", "Bakes rye", "Plays the oboe"))
			a.sync()
			assert.Equal(t, map[string]string{name: c.spell("Wakes at four", "Bakes rye", "Plays the oboe")}, a.files())
			anew := c.spell("Wakes at four", "Bakes rye", "Plays the oboe", "Ida is vegan")
			a.write(name, anew)
			a.sync()
			assert.Equal(t, anew, a.read(name))
		}
	}
}

func TestForgottenMayBeLearnedAnew(t *testing.T) {
	for _, age := range []time.Duration{time.Minute, 90 * 24 * time.Hour} {
		a, b := believers(t)
		oldCopy := b.files()
		a.forgetVegan()
		converge(a, b)
		a.wait(age)
		for _, name := range filesThatAgentsThinkAbout {
			b.append(name, vegan)
		}
		a.append(memory, oboe)
		converge(b, a, a.laptop("c", disktest.Linux, oldCopy).join(hub))
		assert.Subset(t, a.filesWith("vegan"), filesThatAgentsThinkAbout)
		assert.Empty(t, b.rejected())
	}
}

func TestForgottenStaysOutOfAnOldCopyThatJoins(t *testing.T) {
	a, b := believers(t)
	oldCopy := b.files()
	oldCopy[memory] = strings.ReplaceAll(oldCopy[memory]+oboe, "\n", "\r\n")
	oldCopy["PROJECTS/menu.md"], oldCopy["PROJECTS/diet.md"] = "* Ida has become **vegan**\n"+bike, vegan
	a.forgetVegan()
	a.sync()
	converge(a.laptop("c", disktest.Linux, oldCopy).join(hub), a, b)
	assert.Empty(t, b.filesWith("vegan"))
	assert.Equal(t, []string{memory}, b.filesWith("oboe"))
	assert.Equal(t, bike, b.read("PROJECTS/menu.md"))
	assert.Len(t, b.files(), len(testBrain())+1, "no copies, and no empty file")
}

func TestForgottenStaysOutOfWhatALaptopDidOffline(t *testing.T) {
	a, b := believers(t)
	a.forgetVegan()
	b.replace(user, nuts, "- Allergic to pecans\n")
	b.write("SKILLS/moved.md", b.read(skill))
	b.remove(skill)
	b.write("ARCHIVE/2026-06.raw.md", b.read(memory))
	b.append(session, oboe)
	converge(b, a)
	assert.Empty(t, a.filesWith("vegan"))
	assert.Equal(t, []string{user}, a.filesWith("pecans"))
	assert.Equal(t, []string{session}, a.filesWith("oboe"))
	assert.ElementsMatch(t, []string{memory, session, archive, "ARCHIVE/2026-06.raw.md", "SKILLS/moved.md"}, a.filesWith("walnuts"))
}

func TestWhatTheOwnerSparedStaysWhereverItMoves(t *testing.T) {
	for _, chosen := range [][]string{{memory}, {memory, user, skill}} {
		a, b := believers(t)
		a.forgetVegan(chosen...)
		b.write("SKILLS/moved.md", b.read(skill))
		b.remove(skill)
		b.write("SESSIONS/new.md", vegan)
		converge(b, a)
		want := []string{archive, session, "SESSIONS/new.md"}
		if len(chosen) == 1 {
			want = append(want, user, "SKILLS/moved.md")
		}
		assert.ElementsMatch(t, want, a.filesWith("vegan"))
	}
}

func TestAnUndoneForgettingTakesNothingOut(t *testing.T) {
	a, b := believers(t)
	before := a.files()
	a.forgetVegan()
	a.view(func(view *history.View) {
		commit, err := view.Repo.ReadCommit(view.Head)
		require.NoError(t, err)
		amendment, _, err := owner.Undo(view, commit)
		require.NoError(t, err)
		require.NoError(t, a.Amend(amendment, nil))
	})
	assert.Equal(t, before, a.files())
	b.write("PROJECTS/diet.md", vegan)
	converge(b, a)
	assert.Len(t, a.filesWith("vegan"), 6)
}

func TestForgettingKeepsWhatCameAfterItWasPlanned(t *testing.T) {
	a, _ := believers(t)
	planned := a.planForget("vegan")
	a.replace(skill, vegan+nuts, oboe+vegan+"- Allergic to pecans\n")
	require.NoError(t, a.Amend(planned, nil))
	assert.Empty(t, a.filesWith("vegan"))
	assert.Contains(t, a.read(skill), oboe+"- Allergic to pecans\n")
	assert.Len(t, a.files(), len(testBrain()))
}

func TestAForgottenSentenceStaysOutOfAStaleWriteAndAnOldCopy(t *testing.T) {
	a, b := newLab(t).pair()
	a.append(skill, "\nIda lives in Leeds. She is\nvegan since March. Her allergy is\nsevere.\n\n"+nuts)
	converge(a, b)
	oldCopy := b.files()
	a.forgetVegan()
	converge(a, b)
	want := a.read(skill) + oboe
	a.wait(90 * 24 * time.Hour)
	b.start().write(skill, oldCopy[skill]+oboe)
	converge(b, a)
	assert.Equal(t, want, a.read(skill))
	converge(a.laptop("c", disktest.Linux, oldCopy).join(hub), a)
	assert.Empty(t, a.filesWith("vegan"))
	assert.Contains(t, a.read(skill), "Ida lives in Leeds.\nHer allergy is\nsevere.\n")
}

func TestAForgettingDoesNotWaitForAHold(t *testing.T) {
	a, b := believers(t)
	oldCopy, secret := b.files(), "- The token is "+token+"\n"
	a.append(memory, secret+oboe)
	a.sync()
	a.forgetVegan()
	a.sync()
	b.sync()
	assert.Empty(t, b.filesWith("vegan"))
	assert.Empty(t, b.filesWith(token))
	assert.Contains(t, a.read(memory), secret)
	require.NoError(t, a.start().ownerWrites(memory, strings.Replace(a.read(memory), secret, "", 1)))
	converge(a, b, a.laptop("c", disktest.Linux, oldCopy).join(hub))
	assert.Empty(t, b.filesWith("vegan"))
	requireOnce(t, b, memory, oboe)
	assert.Len(t, b.files(), len(testBrain()))
}

func TestWhatTheBranchNeverHadStaysForgotten(t *testing.T) {
	for _, age := range []time.Duration{time.Minute, 90 * 24 * time.Hour} {
		for _, isPaused := range []bool{true, false} {
			a, _ := newLab(t).pair()
			if isPaused {
				a.pause()
			} else {
				a.append(memory, "- The token is "+token+"\n")
			}
			a.append(memory, vegan+nuts)
			a.notice(memory)
			a.sync()
			stale := a.read(memory)
			if a.forgetVegan(); isPaused {
				a.resume()
			}
			a.wait(age)
			a.write(memory, stale+oboe)
			a.sync()
			assert.Empty(t, a.filesWith("vegan"))
			assert.Contains(t, a.read(memory), nuts+oboe)
		}
	}
}

func TestUndoKeepsALaterForgetting(t *testing.T) {
	a, b := believers(t)
	require.NoError(t, a.ownerWrites(memory, strings.Replace(a.read(memory), vegan+nuts, "", 1)))
	removal := a.head()
	a.forgetVegan()
	var amendment amend.Amendment
	a.view(func(view *history.View) {
		commit, err := view.Repo.ReadCommit(removal)
		require.NoError(t, err)
		amendment, _, err = owner.Undo(view, commit)
		require.NoError(t, err)
	})
	require.NoError(t, a.Amend(amendment, nil))
	converge(a, b)
	assert.Empty(t, b.filesWith("vegan"))
	requireOnce(t, b, memory, nuts)
}
